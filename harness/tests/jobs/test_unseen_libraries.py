"""A race that a library without hooks may have ordered says so, and any other race doesn't."""

import subprocess
from pathlib import Path

import pytest

POOL = Path(__file__).resolve().parent / "unseen/pool.c"
USER = POOL.with_name("uses_pool.c")
ORDERED = ["the_library_runs_a_job", "the_library_carries_a_message"]
RACY = ["neither_thread_uses_the_library", "only_one_thread_uses_the_library"]


def build(retake, library, compiler="gcc", *flags):
    kind = "-shared" if library.endswith(".so") else "-c"
    path = retake.folder / library
    subprocess.run(["cc", "-O2", "-g", "-fPIC", kind, POOL, "-o", path], check=True)
    return retake.build(f'#include "{USER}"', flags=[path, *flags], compiler=compiler)


def hints(report):
    assert report["verdict"] == "data-race"
    return {s["note"] for f in report["findings"] for s in f["sites"] if s["role"] == "hint"}


@pytest.mark.parametrize(
    ("library", "named", "toolchain"),
    [
        ("libpool.so", "libpool.so", ["gcc", "-O0"]),
        ("libpool.so", "libpool.so", ["clang", "-fno-plt"]),
        ("pool.o", "the library that has ", ["gcc"]),
    ],
)
def test_only_a_race_near_the_library_names_it(retake, library, named, toolchain):
    program = build(retake, library, *toolchain)
    for name in ORDERED:
        (hint,) = hints(retake.json("run", "--", program, name))
        assert hint.startswith(named)
    for name in RACY:
        assert not hints(retake.json("run", "--", program, name))


def test_the_hint_is_printed_and_recorded_even_for_a_deep_stack(retake):
    program = build(retake, "libpool.so")
    found = retake("explore", "--db", "deep.db", "--", program, "the_job_has_a_deep_stack")
    for done in found, retake("replay", "deep.db"), retake("show", "deep.db"):
        assert "\n  hint: libpool.so may be the cause" in done.stdout
        assert "build it with `retake cc`, or suppress the race\n" in done.stdout


def test_each_remedy_of_the_hint_works(retake):
    rules = ["--suppressions", retake.write("data-race:libpool.so\n", "rules")]
    program = build(retake, "libpool.so")
    assert retake.json("explore", "--runs", 20, *rules, "--", program, ORDERED[0]).status == 0
    program = retake.build(f'#include "{USER}"', flags=[POOL])
    for name in ORDERED:
        assert retake.json("explore", "--runs", 50, "--", program, name)["verdict"] == "ok"
