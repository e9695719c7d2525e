"""Users' own programs: a fault is found at its line and replays, and correct code stays clean."""

import json
import os
import platform
import re
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
EXAMPLES = sorted((HERE.parents[2] / "scenarios/programs").glob("*.c*"))
COMPILERS = ["clang", "gcc"]
RUNS = int(os.environ.get("RETAKE_TEST_RUNS", "200"))
CASES = [
    pytest.param(source, name, verdict, id=name)
    for source in sorted((HERE / "programs").glob("*.c*"))
    for name, verdict in re.findall(r'^CASE\((\w+), "(.*)"\)', source.read_text(), re.MULTILINE)
]
# On AArch64 most frames have no top that retake can find.
NEED_A_FRAMES_TOP = {"local_outlived_by_its_thread", "a_capture_by_reference_outlives_its_function"}


def ask(retake, command, *args, **options):
    done = retake(command, "--json", *args, **options)
    assert done.stdout, done.stderr
    return json.loads(done.stdout)


def header(source, key):
    found = re.search(rf"^// {key}: (.*)$", source.read_text(), re.MULTILINE)
    return found[1].replace(",", " ").split() if found else []


@pytest.fixture
def build(retake):
    def built(source, compiler, *flags):
        command = ["cc", "-std=gnu11"] if source.suffix == ".c" else ["c++", "-std=c++20"]
        command += ["-w", *flags, source, *header(source, "link")]
        return retake.build_once(*command, compiler=compiler, name=source.stem)

    return built


def assert_found_at_a_marked_line(retake, report, source):
    lines = source.read_text().splitlines()
    sites = [site for finding in report["findings"] for site in finding["sites"]]
    named = [lines[s["line"] - 1] for s in sites if Path(s["file"] or "").name == source.name]
    assert any("// here" in line for line in named), report["findings"]
    replay = retake.json("replay", report["recording"])
    assert (replay["verdict"], replay["trace_hash"]) == (report["verdict"], report["trace_hash"])


@pytest.mark.parametrize(("compiler", "level"), [("gcc", "-O2"), ("clang", "-O2"), ("gcc", "-O0")])
@pytest.mark.parametrize(("source", "name", "expected"), CASES)
def test_a_case_gets_its_verdict(retake, build, source, name, expected, compiler, level):
    if name in NEED_A_FRAMES_TOP and platform.machine() == "aarch64":
        pytest.skip("not seen on AArch64")
    verdict, _, cause = expected.partition(": ")
    runs = RUNS if verdict == "ok" else 2000
    report = ask(retake, "explore", "--runs", runs, "--", build(source, compiler, level), name)
    assert report["verdict"] == verdict, report
    if cause:
        assert cause in report["reason"]
    elif verdict != "ok" and name != "stack_overflow":
        assert_found_at_a_marked_line(retake, report, source)


@pytest.mark.parametrize("source", EXAMPLES, ids=lambda source: source.stem)
def test_an_example_is_found_and_its_fix_is_clean(retake, build, source):
    compiler = COMPILERS[EXAMPLES.index(source) % 2]
    kind, *side_effects = header(source, "expect")
    ignore = ["--ignore", ",".join(side_effects)] if side_effects else []
    report = ask(retake, "explore", "--runs", 2000, *ignore, "--", build(source, compiler, "-O1"))
    assert report["verdict"] == kind
    assert_found_at_a_marked_line(retake, report, source)
    fixed = build(source, compiler, "-O1", "-DFIXED")
    assert ask(retake, "explore", "--runs", RUNS, "--", fixed)["verdict"] == "ok"


def test_a_function_that_the_linker_inlines_ends_no_frame(retake, build):
    program = build(HERE / "programs/locals.c", "clang", "-O2", "-flto")
    report = ask(retake, "explore", "--runs", RUNS, "--", program, "a_helper_in_line_lends_a_local")
    assert report["verdict"] == "ok"


def test_addresses_and_identities_are_the_same_in_every_process(retake, build):
    program = build(HERE / "programs/standard.cpp", "gcc", "-O2")
    outputs = {
        ask(retake, "run", "--", program, "print_addresses", env={"PAD": "x" * size})["output"]
        for size in [1, 999, 5000]
    }
    assert len(outputs) == 1
    assert outputs.pop().endswith(" 4")


@pytest.mark.parametrize(
    ("source", "name"),
    [
        ("threads.c", "every_lock_orders"),
        ("threads.c", "exit_runs_handlers_and_destructors"),
        ("system.c", "wide_compare_and_swap"),
        ("system.c", "a_pipe_orders_its_read"),
        ("libraries.c", "sdl_atomics_order"),
        ("standard.cpp", "job_system"),
        ("standard.cpp", "once_and_static_locals"),
        ("standard.cpp", "too_large_to_allocate"),
    ],
)
def test_a_program_still_runs_on_its_own(build, source, name):
    program = build(HERE / "programs" / source, "gcc", "-O2")
    assert subprocess.run([program, name], check=False, timeout=120).returncode == 0
