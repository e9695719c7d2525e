"""What the search gains by learning, and by taking a spin for one wait."""

from __future__ import annotations

import json
import math
from collections.abc import Iterator
from statistics import fmean

from finding import SEEDS
from measure import Broken, build, call, retake
from rows import Row

MOST_RUNS = 200_000


def mean_runs(source: str, *arguments: object) -> float:
    program = build(f"programs/{source}")
    runs = []
    for seed in SEEDS:
        options = ["--seed", seed, "--runs", MOST_RUNS, "--no-shrink", "--ignore", "data-race"]
        report = json.loads(call(retake("explore", *options, "--", program, *arguments), (0, 1)))
        if report["verdict"] not in ("ok", "assertion"):
            raise Broken(f"{source} has a finding that it shouldn't: {report['verdict']}")
        runs.append(report["first_failing_run"] or math.inf)
    return fmean(runs)


def lessons() -> Iterator[Row]:
    """Mean schedules to find bugs that take several switches, or a race that is met late"""
    for work, most, source, *arguments in [
        ("a free list's head comes back", 200, "free_list.c"),
        ("sixteen switches in a row", 40_000, "ratchet.c", "8"),
        ("a race on a path that 1 run in 200 takes", 10_000, "late_race.c", "200"),
        ("a race that a join hides in 199 runs of 200", 10_000, "late_race.c", "200", "any"),
    ]:
        yield Row(work, mean_runs(source, *arguments), "runs", target=("<=", most))


def spins() -> Iterator[Row]:
    """Runs that --exhaustive takes on a ticket lock, against the orders of its threads"""
    program = build("programs/ticket.c")
    for threads in (3, 4):
        report = json.loads(call(retake("explore", "--exhaustive", "--", program, threads)))
        if not report["exhaustive"]:
            raise Broken("the search wasn't exhaustive")
        yield Row(f"{threads} threads", report["runs"], "", math.factorial(threads), ("<", 20))
