"""The search: its strategies, its back ends, exhaustive coverage, shrinking and pins."""

import random
from functools import cache
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[2]
BENCH = ROOT / "harness/bench/programs"


def brute_force(scripts):
    """Every outcome of programs/machine.c, from every order of its threads' operations."""

    def step(state, thread):
        places, seen, cells, holders, tokens = (list(part) for part in state)
        text, name, at = scripts[thread], thread + 1, places[thread]
        operation, i = text[at], int(text[at + 1])
        value = None
        places[thread] += 2
        if operation in "lt" and holders[i] == name:
            value, cells[2 + i], holders[i] = cells[2 + i], name, 0
        elif operation in "lt" and not holders[i]:
            holders[i], places[thread] = name, at
        elif operation == "l":
            return None
        elif operation == "t":
            value = 5
        elif operation == "r":
            value = cells[i]
        elif operation in "wc":
            value = None if operation == "w" else int(not cells[i])
            cells[i] = name if operation == "w" or value else cells[i]
        elif operation in "ps":
            value = None if operation == "p" else int(tokens[0] > 0)
            tokens[0] += 1 if operation == "p" else -value
        elif cells[i]:
            places[thread] += 2
        if value is not None:
            seen[thread] = seen[thread] * 7 + value + 1
        return tuple(map(tuple, (places, seen, cells, holders, tokens)))

    @cache
    def outcomes(state):
        running = [t for t, text in enumerate(scripts) if state[0][t] < len(text)]
        if not running:
            return frozenset([" ".join(map(str, state[1] + state[2]))])
        return frozenset().union(*(outcomes(s) for t in running if (s := step(state, t))))

    return outcomes(((0, 0, 0), (0, 0, 0), (0, 0, 0, 0), (0, 0), (0,)))


def random_scripts(seed):
    draw = random.Random(seed)
    operations = draw.choice(["rw", "rwck", "ll", "llt", "rwlk", "psrw", "rwcltpsk"])
    threads = draw.choice([2, 3, 3])
    return [
        "".join(
            draw.choice(operations) + draw.choice("001")
            for _ in range(draw.randint(1, 5 - threads))
        )
        for _ in range(threads)
    ]


def test_exhaustive_reaches_exactly_the_outcomes_of_brute_force(retake, tmp_path):
    program = retake.build((HERE / "programs/machine.c").read_text())
    for seed in range(60):
        scripts, log = random_scripts(seed), tmp_path / f"{seed}.txt"
        logging = ["--real-files", "--env", f"OUTCOMES={log}"]
        report = retake.json("explore", "--exhaustive", *logging, "--", program, *scripts)
        assert (report["verdict"], report["exhaustive"]) == ("ok", True), scripts
        assert set(log.read_text().splitlines()) == brute_force(scripts), scripts


def bench_program(retake, name):
    return retake.build((BENCH / f"{name}.c").read_text(), flags=["-I", BENCH])


def test_exhaustive_tries_each_order_of_a_lock_once(retake):
    report = retake.json("explore", "--exhaustive", "--", bench_program(retake, "locks"), 3)
    assert (report["exhaustive"], report["runs"]) == (True, 1680)


def test_a_bound_on_preemptions_is_kept_and_is_not_called_exhaustive(retake):
    program = bench_program(retake, "switches")
    reports = [
        retake.json("explore", "--exhaustive", "--preemptions", n, "--", program) for n in (2, 3)
    ]
    assert [(r["verdict"], r["exhaustive"]) for r in reports] == [
        ("ok", False),
        ("assertion", False),
    ]


@pytest.mark.parametrize(
    ("body", "verdict"),
    [
        ("spawn t { n = n + 1 }; n = n + 1; join t; assert n == 2", "assertion"),
        ("spawn t { lock a { n = n + 1 } }; lock a { n = n + 1 }; join t; assert n == 2", "ok"),
        ("spawn t { lock a { lock b {} } }; lock b { lock a {} }; join t", "deadlock"),
        ("spawn t { n = 1 }; sleep 5ms; assert n == 1; join t", "assertion"),
        ("spawn t { n = 1 }; while !n {}; join t", "ok"),
        ("spawn a { mark a }; spawn b { mark b }; join a; join b", "ok"),
        ("x = strong new Component; w = weak x; spawn t { assert w }; drop x; join t", "assertion"),
        ("spawn t { assert frame < 2 }; run 2; join t", "assertion"),
        ("assert random(40) + random(40) != 78", "assertion"),
    ],
)
def test_exhaustive_on_scenarios(retake, body, verdict):
    report = retake.explore(f"main {{ {body} }}", "--exhaustive")
    assert (report["verdict"], report["exhaustive"]) == (verdict, verdict == "ok")


def test_a_large_random_number_is_not_covered(retake):
    report = retake.explore("main { n = random(100000) }", "--exhaustive")
    assert (report["verdict"], report["exhaustive"]) == ("ok", False)


@pytest.mark.parametrize("strategy", ["mix", "random", "hold", "pair", "pct", "pos", "walk"])
def test_each_strategy_finds_a_window_and_shrinks_it_to_one_switch(retake, strategy):
    report = retake.json("explore", "--strategy", strategy, "--", bench_program(retake, "reorder"))
    (finding,) = report["findings"]
    assert (finding["kind"], finding["preemptions"]) == ("assertion", 1)
    assert finding["sites"][-1]["role"] == "switch"


@pytest.mark.parametrize("name", ["reorder", "stages"])
def test_fairness_leaves_a_window_open_while_many_threads_come_to_it(retake, name):
    program = bench_program(retake, name)
    for seed in range(1, 6):
        report = retake.json("explore", "--seed", seed, "--no-shrink", "--", program, 120)
        assert report["verdict"] == "assertion"
        assert report["first_failing_run"] <= 8


def test_a_bug_that_needs_three_preemptions_shrinks_to_three(retake):
    program = bench_program(retake, "switches")
    for seed in range(1, 6):
        report = retake.json("explore", "--seed", seed, "--runs", 20000, "--", program)
        assert report["findings"][0]["preemptions"] == 3


def mine(retake, *flags):
    return retake.build((HERE / "programs/mine.c").read_text(), flags=flags)


@pytest.mark.parametrize("flags", [[], ["-DUNPACED"], ["-DUNLOCKED"]], ids=str)
def test_a_long_run_that_any_switch_changes_shrinks_to_a_switch_or_two(retake, flags):
    search = ["--ignore", "data-race", "--", mine(retake, *flags)]
    # With no lock, two miners may also both take the last load.
    kinds = ["use-after-free", *["double-free"] * ("-DUNLOCKED" in flags)]
    assert retake.json("explore", "--no-shrink", *search)["findings"][0]["preemptions"] > 20
    for seed in range(1, 4):
        report = retake.json("explore", "--seed", seed, *search)
        (finding,) = report["findings"]
        assert finding["kind"] in kinds
        assert finding["sites"][-1]["role"] == "switch"
        assert finding["preemptions"] <= 2
    again = retake.json("explore", "--seed", seed, "--backend", "fork", *search)
    assert again["trace_hash"] == report["trace_hash"]


def test_a_long_run_that_needs_two_windows_at_once_shrinks_to_two_switches(retake):
    program = mine(retake, "-DBLASTING")
    for seed in range(1, 4):
        (finding,) = retake.json("explore", "--seed", seed, "--", program)["findings"]
        assert (finding["kind"], finding["preemptions"]) == ("assertion", 2)


@pytest.mark.parametrize("start", [[], ["--frame", 30]], ids=str)
def test_a_finding_in_a_play_shrinks_to_a_switch_or_two(retake, start):
    assert retake.json("record", "--db", "play.db", "--", mine(retake))["verdict"] == "ok"
    (finding,) = retake.json("explore", "--from", "play.db", *start)["findings"]
    assert finding["kind"] == "use-after-free"
    assert finding["preemptions"] <= 2


def test_every_back_end_makes_the_same_runs(retake):
    loader = ROOT / "scenarios/threads/loader.scn"
    machine = retake.build((HERE / "programs/machine.c").read_text())
    seen = {}
    for backend in ["threads", "fork", "fibers"]:
        options = ["--backend", backend, "--jobs", 1]
        hashes = [
            retake.json("run", loader, "--variant", "fixed", "--seed", seed, *options[:2])[
                "trace_hash"
            ]
            for seed in range(1, 4)
        ]
        search = retake.json("explore", loader, "--variant", "fixed", "--runs", 40, *options)
        for seed in range(5):
            log = ["--real-files", "--env", f"OUTCOMES={backend}.txt"]
            retake.json(
                "explore", "--runs", 30, *options, *log, "--", machine, *random_scripts(seed)
            )
        seen[backend] = (hashes, search["steps"], (retake.folder / f"{backend}.txt").read_text())
    assert seen["threads"] == seen["fork"] == seen["fibers"]


LEFTOVERS = {
    "globals, TLS and keys": "static int n; static _Thread_local int t; pthread_key_t key;\n"
    "pthread_key_create(&key, NULL); assert(!n++ && !t++ && key == 0);",
    "stdio and atexit": 'printf("%d\\n", argc); atexit(nothing);',
    "the environment and arguments": "assert(!getenv(\"LEFT\") && argv[0][0] == '/');\n"
    'setenv("LEFT", "1", 1); argv[0][0] = 0;',
    "an open file": 'FILE *file = fopen("/dev/null", "r"); assert(file && fileno(file) < 20);',
    "the working folder": 'assert(access("test.c", F_OK) == 0 && chdir("/") == 0);',
    "a signal's handler": "assert(signal(SIGUSR1, SIG_IGN) == SIG_DFL);",
    "libc's own state": "assert(rand() == 1804289383);",
    "the rounding mode": "assert(fegetround() == FE_TONEAREST); fesetround(FE_UPWARD);",
}


@pytest.mark.parametrize("name", LEFTOVERS)
def test_no_run_sees_what_an_earlier_one_left(retake, name):
    headers = ["assert", "fenv", "pthread", "signal", "stdio", "stdlib", "unistd"]
    source = "".join(f"#include <{header}.h>\n" for header in headers)
    source += (
        f"static void nothing(void) {{}}\nint main(int argc, char **argv) {{ {LEFTOVERS[name]} }}"
    )
    report = retake.json(
        "explore", "--every-run", "--runs", 100, "--", retake.build(source, flags=["-w", "-lm"])
    )
    assert (report["verdict"], report["runs"]) == ("ok", 100)


def test_each_library_finding_shrinks_to_its_fewest_preemptions_and_pins(retake):
    pinned = 0
    for scenario in retake.json("list", ROOT / "scenarios")["scenarios"]:
        text = Path(scenario["file"]).read_text()
        for variant in scenario["variants"]:
            kinds = {expected["kind"] for expected in variant["expect"]} - {"data-race"}
            if not kinds or variant["pinned"] or "spawn" not in text:
                continue
            options = ["--variant", variant["variant"], "--ignore", "data-race"]
            found = [
                retake.json("explore", scenario["file"], *options, "--seed", s) for s in (1, 2, 3)
            ]
            (fewest,) = {report["findings"][0]["preemptions"] for report in found}
            if fewest and "loader" not in scenario["file"]:
                bound = ["--exhaustive", "--preemptions", fewest - 1]
                assert retake.json("explore", scenario["file"], *options, *bound)["verdict"] == "ok"

            block = retake("pin", found[-1]["recording"])
            assert block.returncode == 0, block.stderr
            again = retake.run(text + block.stdout, *options)
            assert again["trace_hash"] == found[-1]["trace_hash"], block.stdout
            pinned += 1
    assert pinned >= 6


HIDDEN_CONFLICTS = {
    "use-after-free": """
        int *block, seen;
        void *other(void *unused) { pthread_mutex_lock(&lock); seen = *block; return unused; }
        void before(void) { block = calloc(1, sizeof *block); }
        void beside(void) { free(block); }
    """,
    "assertion": """
        _Alignas(16) union { unsigned __int128 whole; long halves[2]; } pair;
        void *other(void *unused) { return (void *)__sync_add_and_fetch(&pair.halves[1], 1); }
        void before(void) {}
        void beside(void) { assert(!__atomic_load_n(&pair.whole, __ATOMIC_SEQ_CST)); }
    """,
}


@pytest.mark.parametrize("verdict", HIDDEN_CONFLICTS)
def test_exhaustive_sees_an_untouched_block_and_half_of_a_wide_atomic(retake, verdict):
    source = "".join(f"#include <{header}.h>\n" for header in ["assert", "pthread", "stdlib"])
    source += "pthread_mutex_t lock;\n" + HIDDEN_CONFLICTS[verdict]
    source += "int main(void) { pthread_t t; before(); pthread_create(&t, 0, other, 0);"
    source += " beside(); pthread_join(t, 0); }"
    options = ["--exhaustive", "--ignore", "data-race"]
    assert retake.json("explore", *options, "--", retake.build(source))["verdict"] == verdict


@pytest.mark.parametrize(
    "body",
    [
        "n = 0; spawn t { n = n + 1 }; n = n + 1; join t; assert n == 2",
        "spawn t { lock a { lock b {} } }; lock b { lock a {} }; join t",
        "spawn t { n = 0 }; n = random(3); run 1; assert n != 2; join t",
        "spawn t { n = 1 }; sleep 1ms; assert n; join t",
    ],
)
def test_a_finding_with_no_event_before_it_pins(retake, body):
    text = f"main {{ {body} }}\n"
    for seed in range(1, 4):
        found = retake.explore(text, "--seed", seed)
        block = retake("pin", found["recording"])
        assert block.returncode == 0, block.stderr
        assert retake.run(text + block.stdout)["verdict"] == found["verdict"] != "ok"


@pytest.mark.parametrize("strategy", ["random", "pos", "pct", "walk", "hold"])
def test_in_a_crowd_each_strategy_lets_any_thread_go_first(retake, strategy):
    source = """
        #include <assert.h>
        #include <pthread.h>
        enum { THREADS = 40 };
        pthread_barrier_t gate;
        _Atomic int passed;
        void *race(void *number) {
            pthread_barrier_wait(&gate);
            assert(passed++ || (long)number != 29);
            return 0;
        }
        int main(void) {
            pthread_t threads[THREADS];
            pthread_barrier_init(&gate, 0, THREADS);
            for (long i = 0; i < THREADS; i++) pthread_create(&threads[i], 0, race, (void *)i);
            for (int i = 0; i < THREADS; i++) pthread_join(threads[i], 0);
        }
    """
    program = retake.build_once("cc", "-pthread", "crowd.c", sources={"crowd.c": source})
    report = retake.json(
        "explore", "--strategy", strategy, "--runs", 5000, "--no-shrink", "--", program
    )
    assert report.kinds == ["assertion"]
