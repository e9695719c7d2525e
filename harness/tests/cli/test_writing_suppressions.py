"""--write-suppressions: its rules outlive edits and builds, and hide no new finding."""

import pytest

GAME = """
    #include <thread>
    #include <vector>
    int frames, gold, *volume = new int, *score = new int;
    template <class T> struct Meter {
        static void bump(T *cell) { *cell += 1 < 2 & 3; } // A ` and a # too.
    };
    std::vector<int> log(2);
    void mix() { Meter<int>::bump(volume); }
    void award() { Meter<int>::bump(score); }
    void tick(char extra) {
        frames++;
        if (extra == 'g') gold++;
        mix();
        if (extra == 's') award();
        if (extra == 'f') frames = 0;
        log.assign(2, 1);
    }
    int main(int argc, char **argv) {
        char extra = argc > 1 ? argv[1][0] : 0;
        std::thread other([=] { tick(extra); });
        tick(extra);
        other.join();
    }"""
WRITING = ("--write-suppressions", "known.txt")
KNOWN = ("--suppressions", "known.txt")


def test_the_rules_hold_in_other_builds_and_hide_no_new_race(retake):
    first = retake("explore", *WRITING, "--runs", 50, "--", retake.build(GAME, ".cpp", ["-O1"]))
    rules = (retake.folder / "known.txt").read_text()
    assert first.returncode == 0
    assert first.stderr == f"known.txt: note: wrote {len(rules.splitlines())} rules\n"
    assert (
        "data-race: frames & tick `frames++;` < *operator()* & tick `frames++;` < main\n" in rules
    )

    moved = "\n    // Two more\n    // lines.\n" + GAME.replace("frames++;", "frames ++; // More.")
    for compiler, level in [("clang", "-O2"), ("gcc", "-O0")]:
        program = retake.build(moved, ".cpp", [level], compiler)
        assert retake.json("explore", *KNOWN, "--runs", 50, "--", program)["verdict"] == "ok"
    for extra, word in [("g", "gold"), ("s", "award"), ("f", "frames")]:
        report = retake.json("explore", *KNOWN, "--runs", 50, "--", program, extra)
        assert report["verdict"] == "data-race"
        assert word in str(report["findings"][0])

    assert retake("explore", *WRITING, "--runs", 50, "--", program).returncode == 0
    assert (retake.folder / "known.txt").read_text() == rules


LATE = """
    #include <assert.h>
    #include <pthread.h>
    #include <stdatomic.h>
    #include <stdlib.h>
    atomic_int turn;
    int shared;
    void *volatile lost;
    void *work(void *unused) {
        for (int i = 0; i < 3; i++) turn++;
        return unused;
    }
    int main(int argc, char **argv) {
        pthread_t thread;
        lost = malloc(8), lost = 0;
        pthread_create(&thread, 0, work, 0);
        int seen = turn;
        pthread_join(thread, 0);
        assert(argc == 1 || seen != 2);
    }"""


@pytest.fixture
def late(retake):
    return retake.build_once("cc", "-O1", "late.c", sources={"late.c": LATE})


def test_a_leak_hides_no_worse_finding(retake, late):
    worse = retake.json("explore", "--", late, "fails")
    assert (worse["verdict"], worse["first_failing_run"] > 1) == ("assertion", True)
    leak = retake.json("explore", "--runs", 60, "--", late)
    assert (leak["verdict"], leak["first_failing_run"], leak["runs"]) == ("leak", 1, 60)


def test_what_cant_be_suppressed_is_reported_and_the_file_keeps_its_form(retake, late):
    old = b"\xef\xbb\xbf# Ours\r\nrace:vendor"
    (retake.folder / "known.txt").write_bytes(old)
    assert retake.json("explore", *WRITING, "--", late, "fails")["verdict"] == "assertion"
    added = b"\r\nleak: main `lost = malloc(8), lost = 0;`\r\n"
    assert (retake.folder / "known.txt").read_bytes() == old + added


def test_with_nothing_to_write_the_file_is_still_made(retake):
    assert retake.explore("main { mark a }", *WRITING)["verdict"] == "ok"
    assert (retake.folder / "known.txt").read_text() == ""


def test_a_scenarios_rule_quotes_its_line(retake):
    scenario = "main {\n  a = new Thing\n}\nkind Thing {}\n"
    assert retake.run(scenario, *WRITING)["verdict"] == "ok"
    assert "test.scn `a = new Thing`" in (retake.folder / "known.txt").read_text()
    assert retake.run("# Moved.\n" + scenario, *KNOWN)["verdict"] == "ok"


@pytest.mark.parametrize(
    ("path", "content", "message"),
    [
        ("game.c", b"int main;\n", "game.c:1:1: error: no kind of finding"),
        ("wide.txt", "leak:a\n".encode("utf-16"), "wide.txt:1:1: error: retake adds rules only"),
        ("no/such.txt", None, "no/such.txt: error: can't write suppressions here"),
    ],
)
def test_a_file_that_cant_take_rules_is_refused_and_left(retake, path, content, message):
    if content:
        (retake.folder / path).write_bytes(content)
    assert retake.refusal("run", "a.scn", "--write-suppressions", path).startswith(message)
    assert not content or (retake.folder / path).read_bytes() == content


def test_a_search_resumes_past_each_known_race_in_any_number_of_jobs(retake):
    source = """
        #include <pthread.h>
        #include <stdatomic.h>
        atomic_int turn;
        int cells[9];
        void *work(void *unused) {
            for (int i = 0; i < 8; i++) atomic_fetch_add_explicit(&turn, 1, memory_order_relaxed);
            for (int i = 0; i < 9; i++) cells[i] = 1;
            return unused;
        }
        int main(void) {
            pthread_t thread;
            pthread_create(&thread, 0, work, 0);
            int seen = atomic_load_explicit(&turn, memory_order_relaxed);
            if (seen == 3) cells[3]++;
            if (seen == 5) cells[5]++;
            if (seen == 7) cells[7]++;
            return pthread_join(thread, 0);
        }"""
    program, written = retake.build(source, flags=["-O0"]), []
    for jobs in (1, 2):
        report = retake.json("explore", *WRITING, "--jobs", jobs, "--", program)
        assert (report["verdict"], report["runs"]) == ("ok", 1000)
        written.append((retake.folder / "known.txt").read_text())
        (retake.folder / "known.txt").unlink()
    assert written[0] == written[1]
    assert len(written[0].splitlines()) == 3


WAITS = """
    #include <cassert>
    #include <condition_variable>
    #include <thread>
    std::mutex mutex;
    std::condition_variable changed;
    int stage, level;
    void advance() {
        std::lock_guard<std::mutex> lock(mutex);
        stage++;
        changed.notify_all();
    }
    void work(char extra) {
        std::unique_lock<std::mutex> lock(mutex);
        if (stage < 1) changed.wait(lock);
        assert(level == 1);
        if (extra == 'w' && stage < 2) changed.wait(lock);
        while (extra != 'w' && stage < 2) changed.wait(lock);
        assert(stage == 2 && extra != 'a');
    }
    int main(int argc, char **argv) {
        std::thread worker(work, argv[1][0]);
        level = 1;
        advance();
        advance();
        worker.join();
    }"""


def test_a_wait_with_no_loop_gets_a_rule_that_hides_no_other(retake):
    program = retake.build(WAITS, ".cpp", ["-O0"])
    assert retake.json("explore", "--", program, "-")["verdict"] != "ok"
    assert retake.json("explore", *WRITING, "--", program, "-")["verdict"] == "ok"
    rules = (retake.folder / "known.txt").read_text()
    assert rules == "spurious-wake: work `if (stage < 1) changed.wait(lock);`\n"
    for options in (["--seed", 7], ["--exhaustive"]):
        done = retake("explore", *KNOWN, *options, "--", program, "-")
        assert (done.returncode, done.stderr) == (0, "")

    other = retake.json("explore", *KNOWN, "--", program, "w")
    woken = [site["line"] for site in other["findings"][0]["sites"] if site["role"] == "spurious"]
    assert (other["verdict"], len(woken)) == ("assertion", 1)
    assert "extra == 'w'" in (retake.folder / "test.cpp").read_text().splitlines()[woken[0] - 1]
    assert retake.json("replay", other["recording"])["verdict"] == "assertion"
    assert retake.json("explore", *WRITING, "--", program, "a")["verdict"] == "assertion"
    assert (retake.folder / "known.txt").read_text() == rules


def test_a_race_after_a_set_up_of_many_places_still_has_its_callers(retake):
    program = retake.build(
        """
        #include <pthread.h>
        int made, gold;
        void set_up(int depth) { if (made++, depth) set_up(depth - 1), set_up(depth - 1); }
        void add(void) { gold++; }
        void *award(void *unused) { add(); return unused; }
        int main(void) {
            pthread_t other;
            set_up(17);
            pthread_create(&other, 0, award, 0);
            add();
            pthread_join(other, 0);
        }""",
        flags=["-O0"],
    )
    assert retake("run", *WRITING, "--", program).returncode == 0
    rule = "data-race: gold & add `void add(void) { gold++; }` < award & add `"
    assert (retake.folder / "known.txt").read_text().startswith(rule)
