"""How soon the search finds a bug. Counts of schedules are the same on every machine."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Iterator
from statistics import fmean
from typing import NamedTuple

from measure import ROOT, Broken, build, call, measure, retake
from rows import Row, number

SEEDS = range(1, 21)
THREADS = (2, 10, 100)
STRATEGIES = ("mix", "hold", "pair", "random", "pct", "pos", "walk")
MOST_RUNS = 2000
MOST_RUNS_TO_COMPARE = 500


class Shape(NamedTuple):
    name: str
    source: str
    argument: int = 0
    flags: tuple[str, ...] = ()


def family(name: str, source: str, *flags: str) -> list[Shape]:
    return [Shape(name.format(count), source, count, flags) for count in THREADS]


REORDER = family("between two stores, {} writers", "reorder.c")
STAGES = family("two locked stages, {} writers", "stages.c")
WINDOW = family("one frame of 300, {} threads", "window.c")
BURIED = [
    *family("between two stores, buried, {} writers", "reorder.c", "-DBURIED"),
    *family("two locked stages, buried, {} writers", "stages.c", "-DBURIED"),
]
OTHERS = [
    Shape("work-stealing queue", "stealing.c"),
    Shape("three switches", "switches.c"),
    Shape("the earlier thread runs last", "order.c", 0),
    Shape("the later thread runs last", "order.c", 1),
]


def first_failures(shape: Shape, strategy: str, most: int) -> Iterator[int | None]:
    """For each seed, the first schedule that fails, if one of the first `most` does."""
    program = build(f"programs/{shape.source}", *shape.flags)
    for seed in SEEDS:
        options = ["--seed", seed, "--runs", most, "--strategy", strategy, "--no-shrink"]
        words = retake("explore", *options, "--", program, shape.argument)
        report = json.loads(call(words, (0, 1)))
        if report["verdict"] not in ("ok", "assertion"):
            raise Broken(f"{shape.name} has a finding that it shouldn't: {report['verdict']}")
        yield report["first_failing_run"]


def means(shapes: list[Shape], most: float) -> Iterator[Row]:
    for shape in shapes:
        runs = [run or math.inf for run in first_failures(shape, "mix", MOST_RUNS)]
        yield Row(shape.name, fmean(runs), "runs", target=("<=", most))


def reorder() -> Iterator[Row]:
    """Mean schedules to find a reader between two stores"""
    return means(REORDER, 5)


def stages() -> Iterator[Row]:
    """Mean schedules to find a reader between two locked stages"""
    return means(STAGES, 8)


def window() -> Iterator[Row]:
    """Mean schedules to find a window in one late frame"""
    return means(WINDOW, 100)


def buried() -> Iterator[Row]:
    """Mean schedules to find the first two among 100 other shared sites"""
    return means(BURIED, 200)


def exhaustive() -> Iterator[Row]:
    """Runs that --exhaustive takes, against the orders in which the lock can be taken"""
    words = retake("explore", "--exhaustive", "--", build("programs/locks.c"), 3)
    report = json.loads(call(words))
    if not report["exhaustive"]:
        raise Broken("the search wasn't exhaustive")
    orders = math.factorial(9) // math.factorial(3) ** 3
    yield Row("three threads, one lock, three times each", report["runs"], "", orders, ("<", 2))


def header(text: str, name: str) -> list[str]:
    """The words of a program's `// NAME:` line."""
    match = re.search(rf"^// {name}:(.*)", text, re.MULTILINE)
    return match[1].replace(",", " ").split() if match else []


def programs() -> Iterator[Row]:
    """Real time to the finding, shrunk and recorded, in each of scenarios/programs"""
    for source in sorted((ROOT / "scenarios/programs").glob("*.c*")):
        text = source.read_text()
        kind, *others = header(text, "expect")
        options = ["--ignore", ",".join(others)] if others else []
        program = build(str(source), *header(text, "link"))
        cost = measure(retake("explore", *options, "--", program), one_core=False, statuses=[1])
        if cost.report["verdict"] != kind:
            raise Broken(f"{source.name} gave {cost.report['verdict']}, not {kind}")
        yield Row(source.name, cost.real_s, "s", target=("<", 1))


def comparison_cell(shape: Shape, strategy: str) -> str:
    runs: list[int | None] = []
    for run in first_failures(shape, strategy, MOST_RUNS_TO_COMPARE):
        runs.append(run)
        if runs == [None] * 3:  # The other seeds would take long, and say little more.
            return "-"
    mean = fmean(run or MOST_RUNS_TO_COMPARE for run in runs)
    return number(mean) if all(runs) else f">{number(mean)}"


def strategies() -> Iterator[str]:
    """Mean schedules for each strategy on each shape of bug; it runs only when named"""
    yield f"{'':<47}" + "".join(f"{name:>8}" for name in STRATEGIES)
    for shape in [*REORDER, *STAGES, *WINDOW, *BURIED, *OTHERS]:
        cells = (comparison_cell(shape, strategy) for strategy in STRATEGIES)
        yield f"{shape.name:<47}" + "".join(f"{cell:>8}" for cell in cells)
    yield f"> some seeds missed it in {MOST_RUNS_TO_COMPARE} schedules; - the first three all did"
