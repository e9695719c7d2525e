"""A program or the user's own player as the target: starting, recording and replaying it."""

from __future__ import annotations

import shutil
import subprocess
from pathlib import Path
from typing import TYPE_CHECKING

import pytest
from programs import ECHO, FRAMES, RACE
from samples import SCREEN

if TYPE_CHECKING:
    from conftest import Retake


def script(retake: Retake, text: str) -> Path:
    path = retake.folder / retake.write(f"#!/bin/sh\n{text}\n", "wrapper")
    path.chmod(0o755)
    return path


def test_a_program_gets_its_arguments_folder_and_environment(retake: Retake) -> None:
    retake.build(ECHO, name="echo-test")
    env = retake.env | {"TOKEN": "t", "PATH": f"/nowhere:{retake.folder}"}
    with (retake.folder / "echo-test.c").open() as stdin:
        report = retake.json("run", "--", "echo-test", "--help", "", "a b", env=env, stdin=stdin)
    assert report["output"].startswith("<--help><><a b> t - ")
    assert report["output"].endswith(f" in {retake.folder}, input {ord(ECHO.lstrip()[0])}\n")
    assert (report.status, report["recording"]) == (0, ".retake/echo-test.db")


def test_a_replay_works_from_anywhere_and_no_secret_is_recorded(retake: Retake) -> None:
    retake.build(ECHO)
    env = retake.env | {"TOKEN": "hunter2", "LEVEL": "7", "GTEST_FILTER": "A.*"}
    quiet = script(retake, 'exec ./test "$@" >"${OUT:-/dev/null}"')
    report = retake.json("run", "--env", "LEVEL", "--", quiet, "x", env=env)
    recording = retake.folder / report["recording"]
    assert b"hunter2" not in recording.read_bytes()

    env = retake.env | {"TOKEN": "mine", "GTEST_FILTER": "B.*", "OUT": "/dev/stdout"}
    replay = retake.json("replay", recording, cwd="/", env=env)
    assert replay["verdict"] == "ok"
    printed = replay["output"]
    assert printed.startswith("<x> mine 7 A.* ")
    assert f" in {retake.folder}," in printed


def test_a_finding_shows_the_end_of_the_output_and_a_replay_all_of_it(retake: Retake) -> None:
    found = retake("explore", "--", retake.build(RACE))
    assert found.returncode == 1
    assert "output, last 20 lines:\n  line 11\n" in found.stdout
    again = retake("replay", ".retake/test.db")
    assert again.returncode == 1
    assert "output:\n  line 1\n" in again.stdout


@pytest.mark.parametrize("flags", [[], ["-Wl,--build-id=none"]])
def test_a_replay_says_that_the_binary_changed(retake: Retake, flags: list[str]) -> None:
    retake.json("run", "--", retake.build(FRAMES, flags=flags))
    assert not retake.json("replay", ".retake/test.db")["binary_changed"]

    retake.build(FRAMES + "int unused = 1;", flags=flags)
    same = retake("replay", ".retake/test.db")
    assert same.returncode == 0
    assert "test has changed since it was recorded" in same.stdout

    retake.build(FRAMES, flags=[*flags, '-DWORD="new"'])
    other = retake.json("replay", ".retake/test.db")
    assert (other.status, other["binary_changed"]) == (3, True)
    assert "has changed" in other["reason"]
    assert "departs at event 2: the recording has `main mark old` in frame 2" in other["reason"]


def test_a_replay_takes_a_program_that_has_moved(retake: Retake) -> None:
    found = retake.json("run", "--", retake.build(FRAMES), "early")
    (retake.folder / "test").rename(retake.folder / "moved")
    assert "-- PROGRAM" in retake.refusal("replay", found["recording"])
    again = retake.json("replay", found["recording"], "--", "./moved")
    assert (again["verdict"], again["binary_changed"]) == ("use-after-free", False)


def test_check_diffs_a_program_with_its_golden_and_then_searches(retake: Retake) -> None:
    check = ("check", "--golden", "a.golden", "--runs", 20)
    retake.build(FRAMES)
    missing = retake(*check, "--", "./test")
    assert missing.returncode == 1
    assert "retake check --update --golden a.golden -- ./test\n" in missing.stdout
    assert retake(*check, "--update", "--", "./test").returncode == 0
    assert retake(*check, "--", "./test").returncode == 0

    retake.build(FRAMES, flags=['-DWORD="new"'])
    [result] = retake.json(*check, "--", "./test")["results"]
    assert (result["status"], result["golden_status"]) == ("failed", "differs")

    golden = (retake.folder / "a.golden").read_text()
    racy = retake(*check, "--update", "--", retake.build(RACE))
    assert racy.returncode == 1
    assert "expected ok, but found:" in racy.stdout
    assert (retake.folder / "a.golden").read_text() == golden


def test_a_plain_program_is_refused_before_it_runs(retake: Retake) -> None:
    message = retake.refusal("explore", "--", "touch", "ran")
    assert "touch: error: this program wasn't built with `retake cc`\n  hint: " in message
    assert list(retake.folder.iterdir()) == []


def test_a_program_that_was_only_linked_is_not_taken_on_trust(retake: Retake) -> None:
    subprocess.run(["cc", "-c", retake.write(ECHO, "a.c")], cwd=retake.folder, check=True)
    assert retake("cc", "a.o").returncode == 0
    assert "none of it was compiled with that" in retake.refusal("run", "--", "./a.out")
    assert retake("cc", "a.o", "-Wl,--no-as-needed", "-luv").returncode == 0
    assert "warning: none of this file" in retake("run", "--", "./a.out").stderr


@pytest.mark.parametrize("command", ["run", "explore"])
def test_a_script_that_starts_no_subject_is_not_a_pass(retake: Retake, command: str) -> None:
    report = retake.json(command, "--", script(retake, "true"))
    assert report.status == 3
    assert "wasn't built with `retake cc`" in report["reason"]


def test_a_script_that_fails_after_its_subject_is_not_a_pass(retake: Retake) -> None:
    retake.build(FRAMES)
    assert retake.json("explore", "--runs", 3, "--", script(retake, "./test")).status == 0
    assert retake.json("explore", "--runs", 3, "--", script(retake, "./test; false")).status == 3


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("run --", "needs a program"),
        ("run -- ./missing", "./missing: error: can't run this"),
        ("run -- tool", "did you mean './tool'?"),
        ("run tool", "put `--` before it"),
        ("run -- test.scn", "this is a scenario"),
        ("run test.scn -- ./tool", "not both"),
        ("run --variant racy -- ./tool", "--variant is for scenarios"),
        ("run test.scn --env A=1", "--env is for programs"),
        ("run --env UNSET_NAME -- ./tool", "no such variable"),
        ("run test.scn --player tool --engine cna", "each name an engine"),
        ("run test.scn --player true", "wasn't built with `retake cc`"),
        ("check -- ./tool", "give --golden FILE"),
        ("check --golden a.golden", "--golden is for programs"),
        ("replay a.db --frame 2", "--frame needs --gdb"),
    ],
)
def test_bad_usage_with_a_program_says_why(retake: Retake, words: str, message: str) -> None:
    retake.write(SCREEN)
    (retake.folder / retake.write("#!/bin/sh\nexit 0\n", "tool")).chmod(0o755)
    assert message in retake.refusal(*words.split())


def test_a_player_runs_the_variants_that_name_no_engine(retake: Retake) -> None:
    player = shutil.copy(retake.command.parents[1] / "libexec/retake-player", retake.folder / "own")
    retake.write("main { mark a }\nvariant any { }\nvariant old { engine cna }", "scenarios/a.scn")
    assert retake("check", "--update").returncode == 0
    report = retake.json("check", "--player", "own")
    assert [result["variant"] for result in report["results"]] == ["any"]
    assert (report.status, report["left_out"], report["orphans"]) == (0, 1, [])
    assert "names an engine" in retake.refusal("check", "--player", "own", "--variant", "old")

    run = retake.json("run", "scenarios/a.scn", "--player", "own")
    assert run.query("SELECT kind, binary FROM setups") == [("scenario", str(player))]
    assert retake.json("replay", retake.folder / run["recording"], cwd="/").status == 0
