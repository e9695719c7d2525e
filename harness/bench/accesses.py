"""What one run of real work costs, beside both ThreadSanitizers and the floor."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from measure import Broken, Cost, best, build, measure, retake
from rows import Row

Target = tuple[str, float] | None


def one_run(*words: object) -> Cost:
    return measure(retake("run", "--max-steps", 10**10, "--", *words))


def against_sanitizers(source: str, target: Target) -> Iterator[Row]:
    """The target is for the faster of the two. The floor is retake's build, run by itself."""
    program = build(source, "-lm")
    peers = {
        # ThreadSanitizer can't start under the widest randomisation of addresses.
        f"{compiler}'s ThreadSanitizer": [
            "setarch",
            "-R",
            build(source, "-fsanitize=thread", "-lm", compiler=compiler),
        ]
        for compiler in ("gcc", "clang")
    }
    ours, floor, native, *theirs = best(
        partial(one_run, program),
        partial(measure, [program]),
        partial(measure, [build(source, "-lm", compiler="cc")]),
        *(partial(measure, words) for words in peers.values()),
    )
    if ours.report["output"] != native.output:
        raise Broken(f"{source} printed {ours.report['output']!r}, and natively {native.output!r}")
    fastest = min(theirs, key=lambda cost: cost.cpu_s)
    for name, cost in zip(peers, theirs, strict=True):
        yield Row(
            f"against {name}", ours.cpu_s, "s", cost.cpu_s, target if cost is fastest else None
        )
    yield Row("against the same build, with idle hooks", ours.cpu_s, "s", floor.cpu_s)
    yield Row("against a native build", ours.cpu_s, "s", native.cpu_s)


def textures() -> Iterator[Row]:
    """One run of two threads that encode and decode PNG files with stb"""
    return against_sanitizers("programs/textures.c", ("<=", 0.75))


def physics() -> Iterator[Row]:
    """One run of four threads that step 16,384 colliding balls"""
    return against_sanitizers("programs/physics.c", ("<=", 0.75))


def terrain() -> Iterator[Row]:
    """One run of four threads that draw and compress terrain with stb"""
    return against_sanitizers("programs/terrain.c", None)


def heap() -> Iterator[Row]:
    """Peak memory within the default limit, against a heap that two threads have touched"""
    program = build("programs/touch.c")
    sizes: list[tuple[int, int, Target]] = [
        (1024, 16 << 20, ("<=", 2.5)),
        (256, 1024, ("<=", 2.5)),
        (64, 64, None),
    ]
    for megabytes, block, target in sizes:
        cost = one_run(program, megabytes, block)
        yield Row(f"in blocks of {block:,} bytes", cost.peak_mb, "MB", megabytes, target)
