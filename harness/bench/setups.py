"""How a search's speed holds up under a long set-up, a large heap, files and many threads."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from measure import Broken, Cost, best, build, measure, retake
from rows import Row


def search(runs: int, *target: object, backend: str = "fibers") -> Cost:
    options = ["--runs", runs, "--jobs", 1, "--backend", backend]
    cost = measure(retake("explore", *options, "--", *target))
    if cost.report["runs"] != runs:
        raise Broken(f"the search made {cost.report['runs']} runs of {runs}")
    return cost


def setup() -> Iterator[Row]:
    """The time of a schedule after a set-up of 200,000 tiles, against one with no set-up"""
    level, bare = build("programs/level.c"), build("programs/level.c", "-DTILES=0")
    for backend, runs in (("fibers", 100_000), ("fork", 1000)):
        ours, floor = best(*(partial(search, runs, it, backend=backend) for it in (level, bare)))
        work, each = f"{runs:,} schedules on {backend}", 1e6 / runs
        yield Row(work, ours.cpu_s * each, "us", floor.cpu_s * each, ("<=", 3))


def resets() -> Iterator[Row]:
    """The time of a schedule with a heap of 256 MB, and of one that saves a file"""
    world, many = build("programs/world.c"), 20_000
    small, large = best(*(partial(search, many, world, size) for size in (1, 256)))
    yield Row("256 MB, against 1 MB", large.cpu_s / many * 1e6, "us", small.cpu_s / many * 1e6)
    many = 2000
    saves = partial(search, many, world, 1, "save.txt")
    ours, forked = best(saves, partial(saves, backend="fork"))
    yield Row(
        "a saved file, against forks", ours.cpu_s / many * 1e6, "us", forked.cpu_s / many * 1e6
    )


def threads() -> Iterator[Row]:
    """The time of 100 schedules, against a quarter of the threads"""
    throng = build("programs/throng.c")
    for count in (100, 500):
        few, many = best(*(partial(search, 100, throng, n) for n in (count // 4, count)))
        yield Row(f"{count} threads", many.cpu_s, "s", few.cpu_s, ("<=", 6))
