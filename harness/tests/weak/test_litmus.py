"""Each outcome that RC11 allows a litmus test appears in a search, and none that it forbids."""

import random
from pathlib import Path

import pytest
import rc11

HERE = Path(__file__).resolve().parent

# In litmus.c's notation, with the outcome that the test is about, and whether RC11 allows that.
TESTS = {
    "store buffering": ("Wx0Ry0 Wy0Rx0", "aaaa", True),
    "store buffering, release and acquire": ("Wx3Ry2 Wy3Rx2", "aaaa", True),
    "store buffering, seq_cst": ("Wx5Ry5 Wy5Rx5", "aaaa", False),
    "store buffering, fences": ("Wx0Fx5Ry0 Wy0Fx5Rx0", "aaaaaa", False),
    "store buffering, acq_rel fences": ("Wx0Fx4Ry0 Wy0Fx4Rx0", "aaaaaa", True),
    "message passing": ("Wx0Wy0 Ry0Rx0", "aaca", True),
    "message passing, release and acquire": ("Wx0Wy3 Ry2Rx0", "aaca", False),
    "message passing, fences": ("Wx0Fx3Wy0 Ry0Fx2Rx0", "aaadaa", False),
    "message passing, one fence": ("Wx0Fx3Wy0 Ry0Rx0", "aaada", True),
    "message passing, a release sequence": ("Wx0Wy3 Uy0 Ry2Rx0", "aacda", False),
    "coherence of reads": ("Wx0Wx0 Rx0Rx0", "aacb", False),
    "coherence of reads, fences": ("Wx0Fx5Wx0 Rx0Fx5Rx0", "aaadab", False),
    "coherence of two readers": ("Wx0 Wx0 Rx0Rx0 Rx0Rx0", "aabccb", False),
    "two and two writes": ("Wx0Wy0 Wy0Wx0", "aaaabd", True),
    "two and two writes, fences": ("Wx0Fx5Wy0 Wy0Fx5Wx0", "aaaaaabe", False),
    "load buffering": ("Rx0Wy0 Ry0Wx0", "eaca", False),
    "IRIW": ("Wx0 Wy0 Rx0Ry0 Ry0Rx0", "aabaca", True),
    "IRIW, release and acquire": ("Wx3 Wy3 Rx2Ry2 Ry2Rx2", "aabaca", True),
    "IRIW, seq_cst": ("Wx5 Wy5 Rx5Ry5 Ry5Rx5", "aabaca", False),
    "IRIW, fences": ("Wx0 Wy0 Rx0Fx5Ry0 Ry0Fx5Rx0", "aabaacaa", False),
}


@pytest.fixture
def outcomes(retake):
    program = retake.build_once("cc", "-O1", HERE / "litmus.c", name="litmus")

    def seen(threads, *options):
        file = retake.folder / "outcomes"
        file.unlink(missing_ok=True)
        report = retake.json("explore", "--real-files", *options, "--", program, file, *threads)
        assert report["verdict"] == "ok", report
        assert report["exhaustive"] or "--exhaustive" not in options
        return set(file.read_text().split())

    return seen


@pytest.mark.parametrize("name", TESTS)
def test_an_exhaustive_search_has_just_the_allowed_outcomes(outcomes, name):
    text, telling, is_allowed = TESTS[name]
    allowed = rc11.outcomes(text.split())
    assert any(outcome.startswith(telling) for outcome in allowed) == is_allowed
    assert outcomes(text.split(), "--exhaustive") == allowed


@pytest.mark.parametrize("name", ["store buffering", "message passing", "IRIW", "IRIW, fences"])
def test_the_default_search_reaches_them_all(outcomes, name):
    threads = TESTS[name][0].split()
    assert outcomes(threads) == rc11.outcomes(threads)


def test_sequential_consistency_has_the_outcomes_of_seq_cst(outcomes):
    relaxed, seq_cst = (TESTS[name][0].split() for name in ["IRIW", "IRIW, seq_cst"])
    assert outcomes(relaxed, "--exhaustive", "--memory-model", "sc") == rc11.outcomes(seq_cst)


@pytest.mark.parametrize("seed", range(3))
def test_a_random_program_has_the_allowed_outcomes(outcomes, seed):
    draw = random.Random(seed)
    orders = {"W": "0035", "R": "0025", "U": "02345", "C": "045", "F": "2345"}

    def operation():
        kind = draw.choice("WWWRRRUCF")
        return kind + draw.choice("xy") + draw.choice(orders[kind])

    for _ in range(8):
        lengths = draw.choice([(3, 3), (2, 2, 2), (1, 2, 3)])
        threads = ["".join(operation() for _ in range(length)) for length in lengths]
        seen = outcomes(threads, "--exhaustive")
        assert seen <= rc11.outcomes(threads), threads
        # seq_cst stores and fences are ordered as they run, which is a little stricter.
        assert seen == rc11.outcomes(threads) or "5" in "".join(threads), threads
