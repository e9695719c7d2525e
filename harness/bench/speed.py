"""What retake costs, beside a peer or a floor: by default, in processor time on one core."""

from __future__ import annotations

import json
import shutil
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial

from measure import BUILD, HERE, ROOT, WORK, Broken, Cost, best, build, call, fresh, measure, retake
from rows import Row

SHUTTLE_SCHEDULERS = ("random", "pct", "urw", "dfs", "round-robin")
CROWD = HERE / "programs/crowd.scn"


def search_locks(runs: int, *options: object) -> Cost:
    program = build("programs/locks.c")
    cost = measure(retake("explore", "--runs", runs, "--jobs", 1, *options, "--", program))
    if cost.report["runs"] != runs:
        raise Broken(f"the search made {cost.report['runs']} runs of {runs}")
    return cost


def shuttle() -> Iterator[Row | str]:
    """Schedules a second on the three-thread test, against Shuttle's fastest scheduler"""
    if not shutil.which("cargo"):
        yield "skipped: Shuttle is built with cargo, which isn't in PATH"
        return
    # In a copy, so that cargo writes nothing among the sources.
    crate = shutil.copytree(HERE / "shuttle", WORK / "shuttle", dirs_exist_ok=True)
    call(["cargo", "build", "--release", "--quiet", "--target-dir", "target"], folder=crate)
    peer, runs, peer_runs = crate / "target/release/shuttle-locks", 100_000, 20_000
    peers = [partial(measure, [peer, name, peer_runs]) for name in SHUTTLE_SCHEDULERS]
    ours, *theirs = best(partial(search_locks, runs), *peers)
    rates = [peer_runs / cost.cpu_s for cost in theirs]
    for name, rate in zip(SHUTTLE_SCHEDULERS, rates, strict=True):
        target = (">=", 3) if rate == max(rates) else None
        yield Row(f"against its {name} scheduler", runs / ours.cpu_s, "/s", rate, target)


def restart() -> Iterator[Row]:
    """Schedules a second on the three-thread test, against starting it again natively"""
    runs, forks, starts = 100_000, 3000, 1000
    ours, forked, native = best(
        partial(search_locks, runs),
        partial(search_locks, forks, "--backend", "fork"),
        partial(measure, [build("programs/locks.c", compiler="cc")], count=starts),
    )
    rate = starts / native.cpu_s
    yield Row("with a reset in place", runs / ours.cpu_s, "/s", rate, (">=", 200))
    yield Row("with a fork for each run", forks / forked.cpu_s, "/s", rate, (">=", 3))


def sanitizer() -> Iterator[Row | str]:
    """One controlled run of a memory-heavy frame loop, against ThreadSanitizer"""
    source = "programs/particles.c"
    program = build(source)
    for compiler, target in (("gcc", ("<=", 1)), ("clang", None)):
        try:
            # ThreadSanitizer can't start under the widest randomisation of addresses.
            peer = ["setarch", "-R", build(source, "-fsanitize=thread", compiler=compiler)]
            call([*peer, 1])
        except Broken as error:
            yield f"skipped {compiler}: {error}"
            continue
        ours, theirs = best(
            lambda: measure(retake("run", "--max-steps", 10**10, "--", program)),
            partial(measure, peer),
        )
        yield Row(f"against {compiler}'s", ours.cpu_s, "s", theirs.cpu_s, target)


def crowd(components: int, frames: int) -> list[object]:
    return [CROWD, "--set", f"COMPONENTS={components}", "--set", f"FRAMES={frames}"]


def recording() -> Iterator[Row]:
    """All that a recorded run costs for each event, against a bare batched insert"""
    program = build("programs/events.c")
    floor = build("floors/inserts.c", "-lsqlite3", compiler="cc")
    path = json.loads(call(retake("run", "--", program)))["recording"]
    with closing(sqlite3.connect(path)) as db:
        [(events,)] = db.execute("SELECT event_count FROM runs")
    costs = best(
        lambda: measure(retake("run", "--", program)),
        lambda: measure([floor, fresh("floor.db"), events, "keyed"]),
        lambda: measure([floor, fresh("floor.db"), events, "plain"]),
    )
    ours, keyed, plain = (cost.cpu_s / events * 1e9 for cost in costs)
    yield Row("against rows with the same columns and key", ours, "ns", keyed, ("<=", 1.5))
    yield Row("against rows of seven columns with no key", ours, "ns", plain, ("<=", 1.5))


def runtime() -> Iterator[Row]:
    """The runtime without the harness, against a bare loop of calls"""
    flags = [f"-I{ROOT}/runtime/include", str(BUILD / "lib/libretake-runtime.a"), "-luv"]
    program = build("floors/loop.c", *flags, compiler="cc")
    ours, bare = map(float, measure([program, 200_000]).output.split())
    yield Row("each callback of 200,000 components", ours, "ns", bare, ("<=", 2))


def recorded_run(target: list[object]) -> Cost:
    return measure(retake("run", *target))


def scaling() -> Iterator[Row]:
    """A recorded run of ten times the size, against the smaller one"""
    loads: list[tuple[str, int, Callable[[int], list[object]]]] = [
        ("components", 20_000, lambda count: crowd(count, 2)),
        ("frames", 10_000, lambda count: crowd(5, count)),
        ("short-lived threads", 2000, lambda count: ["--", build("programs/churn.c"), count]),
    ]
    for name, size, target in loads:
        small, large = best(*(partial(recorded_run, target(n)) for n in (size, 10 * size)))
        work = f"{10 * size:,} {name}"
        yield Row(f"{work}: time", large.cpu_s, "s", small.cpu_s, ("<=", 15))
        yield Row(f"{work}: memory", large.peak_mb, "MB", small.peak_mb, ("<=", 15))


def memory() -> Iterator[Row]:
    """Peak memory over a million schedules, against ten thousand"""
    few, many = search_locks(10_000), search_locks(1_000_000)
    yield Row("the larger of the two processes", many.peak_mb, "MB", few.peak_mb, ("<=", 1.1))


def check() -> Iterator[Row]:
    """Real time for `retake check` on the whole library, on every core"""
    cost = measure(retake("check"), one_core=False, folder=ROOT)
    yield Row(f"{cost.report['passed']} variants", cost.real_s, "s", target=("<", 10))
