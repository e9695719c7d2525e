"""No thread starves: a program that needs each thread to get its share always ends."""

import os
import random
import re
from pathlib import Path

import pytest

SOURCE = Path(__file__).with_name("fairness.c")
PRIMITIVES = [
    *("mutex", "trylock", "spinlock", "semaphore", "rwlock"),
    *("condition", "atomic", "futex", "pipe"),
]
TABLE = (Path(__file__).parents[2] / "common/strategies.h").read_text()
STRATEGIES = re.findall(r"ROW\((\w+), \w+, true\)", TABLE)  # Those that users may name.
assert "mix" in STRATEGIES
ROUNDS = int(os.environ.get("RETAKE_TEST_ROUNDS", "1"))


@pytest.fixture
def program(retake):
    return retake.build_once("cc", "-O2", "-g", "-pthread", SOURCE)


@pytest.mark.parametrize("primitive", PRIMITIVES)
def test_every_run_ends_under_any_strategy_and_rhythm(retake, program, primitive):
    chance = random.Random(primitive)
    for strategy in STRATEGIES * ROUNDS:
        # Most of the periods divide a turn, so that each turn would end at the same place.
        rhythm = [
            chance.choice(["spin", "yield", "sleep"]),
            chance.randrange(2),
            chance.randrange(2, 5),
            chance.choice([0, 1, 2, 3, 7, 8, 17, 18, 22, 23]),
        ]
        runs = 1 if strategy == "canonical" else 16
        options = ["--strategy", strategy, "--runs", runs, "--seed", chance.randrange(1000)]
        limits = ["--jobs", 1, "--max-steps", 2_000_000]
        report = retake.json("explore", *options, *limits, "--", program, primitive, *rhythm)
        assert (report["verdict"], report["runs"]) == ("ok", runs), (options, rhythm, report)


def test_a_run_that_needed_the_rule_replays(retake, program):
    run = retake.json("run", "--", program, "semaphore", "sleep", 0, 2, 0)
    assert run["verdict"] == "ok"
    assert run.query("SELECT count(*) FROM choices WHERE kind = 0")[0][0] > 0
    replay = retake.json("replay", run["recording"])
    assert (replay["verdict"], replay["steps"]) == ("ok", run["steps"])
