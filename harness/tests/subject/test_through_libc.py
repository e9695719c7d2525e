"""What threads share through libc: files, streams, its hidden state, and libraries' memory.

Each line of a program in libc/ that starts with `MACRO(name, "verdict: words"` is a case.
"""

import os
import re
import subprocess
from pathlib import Path

import pytest

PROGRAMS = Path(__file__).resolve().parent / "libc"
CASE = re.compile(r'^[A-Z_]+\((\w+), "([^"]*)"', re.MULTILINE)
CASES = {
    name: (source, expected)
    for source in sorted(PROGRAMS.glob("*.c*"))
    for name, expected in CASE.findall(source.read_text())
}
# These poll, or make many calls on one pipe, and so have too many schedules to try them all. And an
# exhaustive search holds back no free from the program's own allocator.
NOT_EXHAUSTIVE = re.compile("polls|hands_over|published|more_than|pooled")


@pytest.fixture(scope="module")
def codecs(tmp_path_factory):
    """The library as a distribution builds it, and as an object to link in."""
    folder = tmp_path_factory.mktemp("codec")
    command = [os.environ.get("CC", "cc"), "-w", "-fPIC", PROGRAMS / "codec.c"]
    flags = {"shared": ["-shared", "-O2", "-D_FORTIFY_SOURCE=2"], "static": ["-c", "-fno-builtin"]}
    built = {"shared": folder / "libcodec.so", "static": folder / "codec.o"}
    for kind, path in built.items():
        subprocess.run([*command, *flags[kind], "-o", path], check=True)
    return built


@pytest.fixture
def explore(retake, codecs):
    def explored(name, *options, compiler="gcc"):
        source = CASES[name][0]
        words = ["cc", "-std=gnu11"] if source.suffix == ".c" else ["c++", "-std=c++17"]
        words += ["-w", "-O2" if source.suffix == ".c" else "-O0", source]
        if source.stem.endswith("in_library"):
            words.append(codecs["shared" if compiler == "gcc" else "static"])
        program = retake.build_once(*words, compiler=compiler, name=source.stem)
        return retake.json("explore", "--jobs", 1, *options, "--", program, name)

    return explored


def assert_is_as_expected(report, name):
    source, expected = CASES[name]
    verdict, _, words = expected.partition(": ")
    assert report["verdict"] == verdict, report
    if verdict == "inconclusive":
        assert words in report["reason"]
    elif verdict != "ok":
        assert any(words in finding["message"] for finding in report["findings"]), report
        lines = source.read_text().splitlines()
        named = {
            lines[site["line"] - 1]
            for finding in report["findings"]
            for site in finding["sites"]
            if Path(site["file"] or "").name == source.name
        }
        assert any("// here" in line for line in named) if "// here" in "".join(lines) else named


@pytest.mark.parametrize("name", CASES)
def test_a_search_gives_the_verdict(explore, name):
    runs = 20 if CASES[name][1] == "ok" else 1000
    assert_is_as_expected(explore(name, "--runs", runs, "--no-shrink"), name)


@pytest.mark.parametrize("name", [name for name in CASES if not NOT_EXHAUSTIVE.search(name)])
def test_an_exhaustive_search_gives_it_too(explore, name):
    report = explore(name, "--exhaustive", "--no-shrink", compiler="clang")
    assert_is_as_expected(report, name)
    assert report["verdict"] != "ok" or report["coverage"] == "all"


def test_threads_that_share_no_file_need_one_run(explore):
    assert explore("threads_keep_to_their_own_files", "--exhaustive")["runs"] == 1


@pytest.mark.parametrize(
    "name",
    [
        "seek_then_read_on_one_descriptor",
        "a_shader_is_loaded_half_written",
        "file_locks_are_taken_in_both_orders",
        "a_command_stays_in_the_buffer",
        "freed_between_an_unlock_and_the_librarys_read",
    ],
)
def test_a_search_repeats_and_replays_on_every_back_end(retake, explore, name):
    outcomes = set()
    for backend in ["threads", "fork", "fibers"]:
        found = explore(name, "--seed", 7, "--backend", backend)
        assert_is_as_expected(found, name)
        replay = retake.json("replay", found["recording"])
        assert (replay["verdict"], replay["trace_hash"]) == (found["verdict"], found["trace_hash"])
        outcomes.add((found["first_failing_run"], found["steps"], found["trace_hash"]))
    assert len(outcomes) == 1


def test_a_program_runs_on_its_own_as_before(retake):
    words = ["-std=gnu11", "-w", "-O2", PROGRAMS / "piped_streams.c"]
    program = retake.build_once("cc", *words, compiler="gcc", name="piped_streams")
    name = "a_stream_on_a_pipe_fails_as_it_does_natively"
    assert subprocess.run([program, name], check=False, timeout=120).returncode == 0
