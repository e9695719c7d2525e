"""Runs the benchmarks that are named, or every one that has a target."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable

import accesses
import finding
import learning
import live
import ownership
import setups
import speed
from measure import WORK, Broken
from rows import HEADING, Row

Benchmark = Callable[[], Iterable[Row | str]]

WITH_TARGETS: list[Benchmark] = [
    speed.shuttle,
    speed.restart,
    setups.setup,
    setups.resets,
    setups.threads,
    finding.reorder,
    finding.stages,
    finding.window,
    finding.buried,
    finding.exhaustive,
    learning.lessons,
    learning.spins,
    finding.programs,
    speed.sanitizer,
    accesses.textures,
    accesses.physics,
    accesses.terrain,
    accesses.heap,
    speed.recording,
    speed.runtime,
    speed.scaling,
    ownership.cycles,
    ownership.chain,
    speed.memory,
    speed.check,
    live.play,
    live.light,
]
BY_NAME = {benchmark.__name__: benchmark for benchmark in [*WITH_TARGETS, finding.strategies]}


def usage() -> str:
    lines = "".join(f"  {name:<11} {it.__doc__}\n" for name, it in BY_NAME.items())
    statuses = "0 every target was met; 1 one was missed, or couldn't be measured; 2 bad usage"
    return f"usage: ./dev bench [NAME...]\n\n{lines}\nexit status: {statuses}"


def run(benchmark: Benchmark) -> bool:
    """Print its rows. True if it met its targets."""
    print(f"\n{benchmark.__name__}: {benchmark.__doc__}", flush=True)
    met = True
    try:
        for row in benchmark():
            print(f"  {row}", flush=True)
            met &= not (isinstance(row, Row) and row.missed)
    except Broken as error:
        print(f"  FAILED: {error}", flush=True)
        return False
    return met


def main(names: list[str]) -> int:
    if {"-h", "--help"} & set(names):
        print(usage())
        return 0
    if unknown := [name for name in names if name not in BY_NAME]:
        print(f"error: no benchmark is named '{unknown[0]}'\n{usage()}", file=sys.stderr)
        return 2
    WORK.mkdir(parents=True, exist_ok=True)
    print(f"  {HEADING}")
    short = [it.__name__ for it in [BY_NAME[name] for name in names] or WITH_TARGETS if not run(it)]
    print(f"\nfell short: {', '.join(short)}" if short else "\nno target was missed")
    return 1 if short else 0


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
