"""To an exhaustive search a spin is one wait and neighbours are apart, and it misses nothing."""

import random
from functools import cache
from pathlib import Path

import pytest

SOURCE = Path(__file__).resolve().parent / "programs/spinners.c"
STUCK = "stuck"


def operate(operation, i, name, memory):
    """Changes `memory`, and returns what the thread sees: None for nothing, STUCK if it waits."""
    if operation in "wzg":
        memory[2 if operation == "g" else i] = 0 if operation == "z" else name
    elif operation in "rb":
        return memory[i] if operation == "r" else memory[0] + memory[1] * 256
    elif operation in "FPH":
        return memory[i if operation == "F" else 2] or STUCK
    elif operation in "ES":
        return None if (any(memory[:2]) if operation == "E" else memory[i]) else STUCK
    elif memory[i] & (7 if operation == "C" else 4):
        return STUCK
    else:
        memory[i] |= 4
    return None


def brute_force(scripts):
    """Every outcome of programs/spinners.c, if each spin is one step that waits until it passes."""

    @cache
    def outcomes(places, seen, memory):
        found = set()
        for t, (text, at) in enumerate(zip(scripts, places, strict=True)):
            after = list(memory)
            value = operate(text[at], int(text[at + 1]), t + 1, after) if text[at:] else STUCK
            if value == STUCK:
                continue
            saw = seen[t] if value is None else seen[t] * 7 + value + 1
            moved = (*places[:t], at + 2, *places[t + 1 :])
            found |= outcomes(moved, (*seen[:t], saw, *seen[t + 1 :]), tuple(after))
        if places == tuple(map(len, scripts)):
            return {" ".join(map(str, seen + memory[:2]))}
        return found or {STUCK}

    return outcomes((0,) * len(scripts), (0,) * len(scripts), (0, 0, 0))


def random_scripts(seed):
    draw = random.Random(seed)
    spins = draw.choice(["F", "F", "X", "Y", "D", "C", "XC", "FX", "PH"])

    def part():
        i, kind = draw.choice("001"), draw.choice([*spins, *spins, *"wwrbz"])
        if kind in "XYDC":
            return f"{kind}{i}{draw.choice(['', 'r0', 'r1', 'w1'])}z{i}"
        return ("g" if kind == "w" and spins == "PH" else kind) + i

    scripts = ["".join(part() for _ in range(draw.randint(1, 2))) for _ in range(2)]
    return [*scripts, "g0" if spins == "PH" else "w0w1" if "F" in spins else part()]


@pytest.fixture
def spinners(retake):
    def build(level="-O2"):
        return retake.build_once("cc", level, SOURCE, name=f"spinners{level}")

    return build


def search(retake, program, scripts):
    log = retake.folder / "outcomes"
    log.write_text("")
    options = ["--exhaustive", "--runs", 3000, "--no-shrink", "--real-files"]
    report = retake.json("explore", *options, "--", program, log, *scripts)
    return report, set(log.read_text().splitlines())


def check_against_brute_force(retake, program, scripts):
    expected = brute_force(scripts)
    report, outcomes = search(retake, program, scripts)
    if STUCK in expected:
        assert report["verdict"] == "livelock", scripts
        assert outcomes <= expected, scripts
    else:
        assert (report["verdict"], report["exhaustive"]) == ("ok", True), scripts
        assert outcomes == expected, scripts


@pytest.mark.parametrize("seed", range(16))
def test_random_spins_have_the_outcomes_and_livelocks_of_brute_force(retake, spinners, seed):
    check_against_brute_force(retake, spinners("-O2" if seed % 4 else "-O0"), random_scripts(seed))


@pytest.mark.parametrize(
    "text",
    [
        "F0 w0z0",  # It can miss the pulse.
        "P0 H0 w0",
        "E0r0r1 w0 w1",
        "X0 X0 r0",
        "H0 P0 g0",
        "S0 w0",
    ],
)
def test_a_spin_has_the_outcomes_and_livelocks_of_brute_force(retake, spinners, text):
    check_against_brute_force(retake, spinners(), text.split())


def test_a_spinner_goes_on_once_a_long_sleep_has_ended(retake, spinners):
    report, outcomes = search(retake, spinners(), ["F0r1", "s0w0w1"])
    assert report["exhaustive"]
    assert outcomes == brute_force(["F0r1", "w0w1"])


def test_a_loop_that_a_library_counts_is_no_spin(retake, spinners):
    report, outcomes = search(retake, spinners(), ["K0w1", "r1w0"])
    assert report["exhaustive"]
    # In the last, the loop has ended by itself before the other thread's first step.
    assert outcomes == {"2 1 2 1", "1 1 2 1", "1 2 2 1"}


def search_hidden_progress(retake, *words, options=(), runs=60):
    program = retake.build_once("cc", "-O1", SOURCE.with_name("hidden_progress.c"), name="hidden")
    options = ["--exhaustive", "--runs", runs, "--no-shrink", *options]
    return retake.json("explore", *options, "--", program, *words)


@pytest.mark.parametrize("place", ["global", "heap", "stack", "mapping", "tls"])
def test_a_library_loop_that_outlasts_the_long_trial_is_not_covered(retake, place):
    report = search_hidden_progress(retake, place, 1000000, "alone")
    assert (report["verdict"], report["coverage"]) == ("ok", "some")


def test_a_search_that_ends_with_rounds_untried_says_so(retake):
    options = ["--preemptions", 0]
    report = search_hidden_progress(retake, "global", 1000, "alone", options=options, runs=5000)
    assert (report["verdict"], report["coverage"]) == ("ok", "some")
    assert report["runs"] < 5000


@pytest.mark.parametrize(
    ("shape", "options"), [("beside-a-sleeper", []), ("alone", ["--preemptions", 1])], ids=str
)
def test_a_spin_that_is_not_halted_needs_the_proof_too(retake, shape, options):
    report = search_hidden_progress(retake, "global", 10, shape, options=options)
    assert report["verdict"] == "assertion"


def test_a_long_library_loop_that_ends_is_no_livelock(retake):
    program = retake.build_once("cc", "-O1", SOURCE.with_name("hidden_progress.c"), name="hidden")
    assert retake.json("run", "--", program, "global", 50000, "uncancelled")["verdict"] == "ok"
    assert retake.json("run", "--", program, "global", 0, "uncancelled")["verdict"] == "livelock"


@pytest.mark.parametrize("backend", ["fibers", "threads"])
def test_a_spin_through_a_library_that_changes_nothing_is_covered(retake, backend):
    report = search_hidden_progress(retake, "heap", 0, "alone", options=["--backend", backend])
    assert (report["verdict"], report["exhaustive"]) == ("ok", True)


@pytest.mark.parametrize("model", ["c11", "sc"])
@pytest.mark.parametrize("script", ["T0", "X0z0", "Y0z0", "D0z0", "C0z0"])
def test_three_threads_at_a_spinlock_take_few_runs(retake, spinners, script, model):
    options = ["--exhaustive", "--memory-model", model, "--runs", 1000]
    assert retake.json("explore", *options, "--", spinners(), "", *[script] * 3)["exhaustive"]


@pytest.mark.parametrize("script", ["A0", "L0", "M0", "R0"])
def test_a_loop_of_weak_exchanges_or_tries_ends_with_every_order(retake, spinners, script):
    report, outcomes = search(retake, spinners(), [script] * 3)
    assert (report["exhaustive"], len(outcomes)) == (True, 6)
    assert report["runs"] <= 1000


@pytest.mark.parametrize("options", [[], ["--ignore", "data-race"]], ids=str)
def test_neighbouring_bytes_need_one_run(retake, spinners, options):
    scripts = ["w0r0z0w0", "w1r1z1w1"]
    report = retake.json("explore", "--exhaustive", *options, "--", spinners(), "", *scripts)
    assert (report["exhaustive"], report["runs"]) == (True, 1)
