"""Each detector fires on a fault, at its line, and stays silent on the nearest correct script.

`# here` marks a line that the finding must name.
"""

import re
import textwrap

import pytest

FAULTS = {
    "use of a freed object": ("use-after-free", "x", "x = new Component; free x\nuse x # here"),
    "field of a freed object": ("use-after-free", "x", "x = new Component; free x\nx.a = 1 # here"),
    "strong of a freed object": (
        "use-after-free",
        "x",
        "x = new Component; free x\ny = strong x # here",
    ),
    "raw copy of a strong reference": (
        "use-after-free",
        "x",
        "x = strong new Component; y = x; drop x\nuse y # here",
    ),
    "freed but never removed": (
        "use-after-free",
        "x",
        "add x = new Component; run 1\nfree x # here\nrun 1",
    ),
    "use after dispose": ("use-after-dispose", "x", "x = new Component; dispose x\nuse x # here"),
    "update after dispose": (
        "use-after-dispose",
        "x",
        "add x = new Component; run 1\ndispose x # here\nrun 1",
    ),
    "two frees": ("double-free", "x", "x = new Component; free x\nfree x # here"),
    "free of a counted object": ("double-free", "x", "x = strong new Component\nfree x # here"),
    "unordered writes": (
        "data-race",
        "x",
        "x = strong new Component; spawn t { x.a = 1 }\nx.a = 2 # here\njoin t",
    ),
    "an integer flag orders nothing": (
        "data-race",
        "x",
        "x = strong new Component; spawn t { x.a = 1; up = 1 }\n"
        "while !up {}\ny = x.a # here\njoin t",
    ),
    "a sleep orders nothing": (
        "data-race",
        "x",
        "x = strong new Component; spawn t { x.a = 1 }\nsleep 1s\ny = x.a # here\njoin t",
    ),
    "contains orders nothing": (
        "data-race",
        "x",
        "x = strong new Component; c = strong new Component\nspawn t { x.a = 1; add c }\n"
        "while !contains(c) {}\ny = x.a # here\njoin t",
    ),
    "two locks guard nothing": (
        "data-race",
        "items",
        "spawn t { lock a { append items, 1 } }\nlock b { append items, 2 } # here\njoin t",
    ),
    "locks in both orders": (
        "deadlock",
        None,
        "spawn t { lock a { lock b {} } }\nlock b { lock a {} } # here\njoin t",
    ),
    "a lock taken twice": ("deadlock", "a", "lock a {\nlock a {} # here\n}"),
    "a latch that nobody opens": ("deadlock", "go", "await go # here"),
    "joining oneself": (
        "deadlock",
        None,
        "spawn t { await go\njoin t # here\n}\nsignal go; join t",
    ),
    "send while main joins": ("deadlock", None, "spawn t {\nsend {} # here\n}\njoin t"),
    "send on main": ("deadlock", None, "send {} # here"),
    "a lock cycle beside running frames": (
        "deadlock",
        None,
        "spawn t { lock a { lock b {} } }\nspawn u { lock b { lock a {} } } # here\n"
        "run until done(t) && done(u); join t; join u",
    ),
    "a loop that changes nothing": ("livelock", None, "x = 0\nwhile !x { let y = 1 } # here"),
    "threads that spin on each other": (
        "livelock",
        None,
        "spawn t { while !a {}; b = 1 }\nwhile !b {} # here\na = 1; join t",
    ),
    "an object never freed": ("leak", "x", "x = new Component # here"),
    "a cycle": ("leak", "x", "x = strong new Component # here\nx.me = strong x"),
    "a thread never joined": ("leak", "t", "spawn t {} # here\nsleep 1s"),
    "code on the wrong thread": (
        "wrong-thread",
        None,
        "spawn t {\nassert on main # here\n}\njoin t",
    ),
    "work is not on main": ("wrong-thread", None, "work {\nassert on main # here\n}\nrun 20"),
    "a lost update": (
        "assertion",
        None,
        "spawn t { n = n + 1 }; n = n + 1; join t\nassert n == 2 # here",
    ),
    "a short sleep is no synchronisation": (
        "assertion",
        None,
        "spawn t { n = 1 }; sleep 5ms\nassert n == 1 # here\njoin t",
    ),
    "a rare random number": ("assertion", None, "assert random(20) != 7 # here"),
    "division by zero": ("crash", None, "x = 0\ny = 1 / x # here"),
    "remainder by zero": ("crash", None, "x = 0\ny = 1 % x # here"),
    "a field of none": ("crash", None, "x = none\ny = x.hp # here"),
    "an order of none": ("crash", None, "x = none\nx.order = 1 # here"),
    "joining none": ("crash", None, "x = none\njoin x # here"),
    "arithmetic on an object": ("crash", None, "x = new Component\ny = x + 1 # here"),
}

CORRECT = {
    "a weak reference": "x = strong new Component; w = weak x; drop x; assert w == none",
    "a weak reference locked on a thread": "x = strong new Component; w = weak x\n"
    "spawn t { let s = strong w; if s { use s } }; drop x; join t",
    "removing a stale pointer": "x = new Component; free x; remove x",
    "initialize after dispose": "run 1; add x = new Component; dispose x; remove x; add x; run 1\n"
    "remove x; free x",
    "a field that is never set": "x = strong new Component; assert x.target == none",
    "freeing none": "x = none; free x",
    "one lock": "x = strong new Component\n"
    "spawn t { lock a { x.a = 1 } }; lock a { x.a = 2 }; join t",
    "different fields": "x = strong new Component; spawn t { x.a = 1 }; x.b = 2; join t",
    "two reads": "x = strong new Component; x.a = 1; spawn t { y = x.a }; z = x.a; join t",
    "a published reference": "spawn t { let o = strong new Component; o.a = 1; x = strong o }\n"
    "while !x {}; assert x.a == 1; join t",
    "a latch": "x = strong new Component\n"
    "spawn t { x.a = 1; signal go }; await go; x.a = 2; join t",
    "done": "x = strong new Component; spawn t { x.a = 1 }; while !done(t) {}; x.a = 2; join t",
    "the last holder frees": "let x = strong new Component\n"
    "spawn t { x.a = 1 }; spawn u { x.b = 1 }; drop x; join t; join u",
    "post and send": "x = strong new Component\n"
    "spawn t { x.a = 1; send { assert on main; x.a = 2 }; assert x.a == 2 }\n"
    "run until done(t); join t",
    "work and then": "x = strong new Component\n"
    "repeat 3 { work { lock a { x.a = x.a + 1 } } then { assert on main; n = n + 1 } }\n"
    "run until n == 3; assert x.a == 3",
    "work that the game outlives": "let x = strong new Component\n"
    "work { sleep 1s; use x } then { use x }",
    "a dropped post": "let x = strong new Component; post { assert 0 }",
    "locks in one order": "spawn t { lock a { lock b {} } }; lock a { lock b {} }; join t",
    "a spin on a sleeper": "spawn t { sleep 60s; up = 1 }; while !up {}; join t",
    "a spin under a lock": "spawn t { lock a { up = 1 } }\n"
    "let seen = 0; while !seen { lock a { seen = up } }; join t",
    "a loop on a local": "let x = none; while !x { x = 1 }",
    "a long guard doesn't fire": "spawn t { n = 1 }; sleep 10s; assert n == 1; join t",
    "a thread on its own name": "spawn t { assert on t }; join t",
    "two joins": "spawn t {}; join t; join t",
    "the least integer by minus one": "x = -9223372036854775807 - 1; assert x / -1 == x",
}


def script(body):
    return "main {\n" + textwrap.indent(body, "    ") + "\n}\n"


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_is_found_at_its_line(retake, name):
    kind, culprit, body = FAULTS[name]
    text = script(body)
    report = retake.explore(text, "--runs", 300)
    assert (report.status, report["verdict"]) == (1, kind)
    finding = next(f for f in report["findings"] if f["kind"] == kind)
    marked = next(n for n, line in enumerate(text.splitlines(), 1) if "# here" in line)
    assert marked in [site["line"] for site in finding["sites"]]
    assert culprit in (None, finding["object"])
    assert retake.json("replay", report["recording"])["trace_hash"] == report["trace_hash"]


@pytest.mark.parametrize("name", CORRECT)
def test_a_correct_script_raises_nothing(retake, name):
    report = retake.explore(script(CORRECT[name]), "--runs", 150)
    assert (report["verdict"], report["findings"], report["reason"]) == ("ok", [], None)


def test_a_race_does_not_end_the_run(retake):
    report = retake.run(
        script("x = strong new Component; spawn t { x.a = 1 }; x.a = 2; join t; assert 0")
    )
    assert (report["verdict"], sorted(report.kinds)) == ("assertion", ["assertion", "data-race"])


def test_an_ignored_finding_ends_no_run(retake):
    text = script("x = new Component; free x; use x; mark after")
    report = retake.run(text, "--ignore", "use-after-free")
    assert (report["verdict"], report.events()[-1][2:]) == ("ok", ("mark", "after"))


def test_leaks_of_one_line_are_one_finding(retake):
    report = retake.run(script("repeat 500 { new Component }"))
    assert report.kinds == ["leak"]
    assert "499 more" in report["findings"][0]["message"]


RACING_GLOBALS = """
    #include <string>
    #include <thread>
    namespace game { int score; }
    namespace { int lives; }
    static int level;
    std::string title;
    template <class T> struct Pool { static inline int count; };
    void touch(char which) {
        static volatile int calls;
        if (which == 's') game::score++;
        if (which == 'l') lives++;
        if (which == 'v') level++;
        if (which == 't') title = "pond";
        if (which == 'p') Pool<int>::count++;
        if (which == 'c') calls = 1;
    }
    int main(int, char **argv) {
        std::thread other(touch, *argv[1]);
        touch(*argv[1]);
        other.join();
        return lives + level > 2;
    }
"""


def test_a_race_names_a_global_as_the_source_does(retake):
    program = retake.build(RACING_GLOBALS, ".cpp", ["-std=c++17"])
    names = {"s": "game::score", "l": "lives", "v": "level", "t": "title"}
    names |= {"p": "Pool<int>::count", "c": "touch(char)::calls"}
    for which, name in names.items():
        message = retake.json("run", "--", program, which)["findings"][0]["message"]
        assert f"the global '{name}'" in message


SELF_DELETING = """
    #include <pthread.h>
    #include <unistd.h>
    int score;
    static void *add(void *unused) { return score++, unused; }
    int main(int argc, char **argv) {
        pthread_t other;
        if (argc != 1 || unlink(argv[0]) != 0) return 1;
        pthread_create(&other, NULL, add, NULL);
        add(NULL);
        return pthread_join(other, NULL);
    }
"""


def test_a_global_keeps_its_name_if_a_build_removes_the_running_program(retake):
    report = retake.json("run", "--", retake.build(SELF_DELETING))
    assert "the global 'score'" in report["findings"][0]["message"]


def test_the_races_between_two_lines_are_told_once(retake):
    source = """
        #include <map>
        #include <thread>
        #include <vector>
        std::vector<int> row;
        std::map<int, int> table;
        void fill() {
            row.push_back(1);
            table[1] = 1;
        }
        int main() { std::thread other(fill); fill(), other.join(); }
    """
    program = retake.build(source, ".cpp")
    findings = retake.json("run", "--", program)["findings"]
    pairs = {tuple(site["line"] for site in finding["sites"]) for finding in findings}
    assert pairs == {(7, 7), (8, 8)}
    text = retake("run", "--", program).stdout
    counts = re.findall(r"^  and (\d+) more races? between these lines$", text, re.MULTILINE)
    told = text.count("data-race: ")  # Once for each line and object.
    assert told == len({(it["object"], it["sites"][0]["line"]) for it in findings})
    assert told + sum(map(int, counts)) == len(findings)
    assert counts
