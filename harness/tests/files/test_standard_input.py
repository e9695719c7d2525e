"""Every run reads the same standard input, and a run that didn't get it is no pass."""

import os
import pty
import shutil
import subprocess

import pytest
from trees import program

READ_ALL = """
    long count = 0;
    while (getchar() == 'x') count++;
    assert(count == COUNT);
"""
SAVED = "SELECT value FROM setup_lists WHERE list = 'stdin'"


def reader(retake, count):
    return retake.build(program(READ_ALL), flags=[f"-DCOUNT={count}"])


@pytest.fixture
def moves(retake):
    """Its first line has been read by someone else."""
    with (retake.folder / retake.write("skip\nxxx", "moves")).open("rb", buffering=0) as file:
        file.seek(5)
        yield file


@pytest.fixture
def pipe():
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as cat:
        yield cat


@pytest.mark.parametrize("backend", ["threads", "fork", "fibers"])
def test_each_run_reads_a_file_from_where_the_caller_was(retake, moves, backend):
    words = [
        "--every-run",
        "--runs",
        50,
        "--jobs",
        2,
        "--backend",
        backend,
        "--",
        reader(retake, 3),
    ]
    report = retake.json("explore", *words, stdin=moves)
    assert (report["verdict"], report["backend"]) == ("ok", backend)
    assert moves.tell() == 5


@pytest.mark.parametrize("command", ["run", "record"])
def test_a_recording_holds_the_input_for_its_replays(retake, moves, command):
    report = retake.json(command, "--", reader(retake, 0), stdin=moves)
    assert report["verdict"] == "assertion"
    assert report.query(SAVED) == [(b"xxx",)]
    assert retake.json("replay", report["recording"])["verdict"] == "assertion"
    assert retake.json("explore", "--from", report["recording"])["verdict"] == "assertion"
    if shutil.which("gdb"):
        assert "in main" in retake("replay", report["recording"], "--gdb").stdout


@pytest.mark.parametrize("command", ["run", "record"])
def test_a_recording_holds_no_input_that_was_never_read(retake, moves, command):
    source = program("rtk_probe_frame_begin(), rtk_probe_frame_end();")
    built = retake.build(source, flags=["-include", "retake/probe.h"])
    report = retake.json(command, "--", built, stdin=moves)
    assert report["verdict"] == "ok"
    assert report.query(SAVED) == []


@pytest.mark.parametrize("count", [3, 200_000])
def test_a_pipe_is_fed_once_it_has_ended(retake, count):
    game = reader(retake, count)
    writer = f"head -c {count} /dev/zero | tr '\\0' x"
    with subprocess.Popen(writer, shell=True, stdout=subprocess.PIPE) as source:
        report = retake.json("explore", "--every-run", "--runs", 5, "--", game, stdin=source.stdout)
    assert report["verdict"] == "ok"


def test_a_pipe_that_the_program_doesnt_read_is_left_alone(retake, pipe):
    pipe.stdin.write(b"for the shell's loop")
    pipe.stdin.flush()
    game = retake.build(program(""))
    assert (
        retake.json("explore", "--every-run", "--runs", 5, "--", game, stdin=pipe.stdout)["verdict"]
        == "ok"
    )
    pipe.stdin.close()
    assert pipe.stdout.read() == b"for the shell's loop"


def test_reading_a_pipe_that_stays_open_is_inconclusive(retake, pipe):
    report = retake.json(
        "explore", "--every-run", "--runs", 5, "--", reader(retake, 0), stdin=pipe.stdout
    )
    assert report["verdict"] == "inconclusive"
    assert "a pipe that hadn't ended" in report["reason"]


def test_reading_a_terminal_is_inconclusive_and_having_one_is_not(retake):
    outer, inner = pty.openpty()
    report = retake.json("run", "--", reader(retake, 0), stdin=inner)
    assert report["verdict"] == "inconclusive"
    assert "terminal" in report["reason"]
    assert retake.json("run", "--", retake.build(program("")), stdin=inner)["verdict"] == "ok"
    os.close(outer)
    os.close(inner)


def test_reading_too_large_a_file_is_inconclusive(retake):
    with (retake.folder / "huge").open("w+b") as huge:
        huge.truncate((64 << 20) + 1)
        report = retake.json("run", "--", reader(retake, 0), stdin=huge)
    assert report["verdict"] == "inconclusive"
    assert "64 MB" in report["reason"]


@pytest.mark.parametrize("way", ["dup(0)", 'open("/dev/stdin", O_RDONLY)'])
def test_a_slow_pipe_is_fed_by_another_descriptor_too(retake, way):
    game = retake.build(program(f"char bytes[8]; assert(read({way}, bytes, 8) == 3);"))
    with subprocess.Popen("sleep 0.5; echo go", shell=True, stdout=subprocess.PIPE) as source:
        report = retake.json("explore", "--every-run", "--runs", 5, "--", game, stdin=source.stdout)
    assert report["verdict"] == "ok"


@pytest.mark.parametrize("command", ["run", "explore"])
def test_failing_for_lack_of_withheld_input_is_no_finding(retake, command):
    with open("/dev/zero", "rb") as device:
        report = retake.json(command, "--", reader(retake, 3), stdin=device)
    assert report["verdict"] == "inconclusive"
    assert "another device" in report["reason"]
