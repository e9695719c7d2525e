"""Subjects that crash, hang, are killed or misbehave, and a host that is interrupted."""

from __future__ import annotations

import json
import os
import shlex
import shutil
import signal
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import pytest
from samples import RARE, SCREEN, THREADS

if TYPE_CHECKING:
    from conftest import Retake

ENDLESS = "main {\n repeat 300 { mark early }\n while 1 { n = n + 1 }\n}"
NO_LIMIT = ("--max-steps", 10**15)
MARKS = "SELECT count(*) FROM events WHERE event = 'mark'"
STATE, PARENT, GROUP, CPU_TICKS = 0, 1, 2, slice(11, 15)  # Of /proc/PID/stat, after the name.


def processes() -> Iterator[tuple[int, list[str]]]:
    for path in Path("/proc").glob("[0-9]*"):
        try:
            fields = (path / "stat").read_text(errors="replace").rpartition(")")[2].split()
        except OSError:  # It has just ended.
            continue
        if fields[STATE] != "Z":
            yield int(path.name), fields


def wait_for(answer: Callable[[], int]) -> int:
    for _ in range(6000):
        if result := answer():
            return result
        time.sleep(0.01)
    raise TimeoutError


def busy_child(host: int) -> int:
    """A child whose group has worked long enough to be past its first events, or 0."""
    alive = dict(processes())
    busy = (int(it[GROUP]) for it in alive.values() if sum(map(int, it[CPU_TICKS])) >= 10)
    return next((pid for pid in busy if pid in alive and int(alive[pid][PARENT]) == host), 0)


@contextmanager
def under_way(retake: Retake, *args: object) -> Iterator[tuple[subprocess.Popen[str], int]]:
    """Give the host and its subject. Afterwards, nothing in the subject's group may be left."""
    with retake.start(*args, *NO_LIMIT, "--json") as host:
        try:
            subject = wait_for(lambda: busy_child(host.pid))
            yield host, subject
        finally:
            host.kill()
    assert wait_for(lambda: all(int(fields[GROUP]) != subject for _, fields in processes()))


def reason_of(host: subprocess.Popen[str]) -> str:
    report = json.loads(host.communicate()[0])
    assert (host.returncode, report["verdict"]) == (3, "inconclusive")
    return str(report["reason"])


def test_a_crash_is_recorded_with_every_event(retake: Retake) -> None:
    report = retake.run("main { repeat 300 { mark early }; zero = 0; n = 1 / zero }")
    assert (report.status, report["verdict"]) == (1, "crash")
    assert report.query(MARKS) == [(300,)]


def test_a_killed_subject_is_recorded_with_every_event(retake: Retake) -> None:
    with under_way(retake, "run", retake.write(ENDLESS), "--db", "a.db") as (host, subject):
        os.kill(subject, signal.SIGKILL)
        assert reason_of(host).startswith("test.scn:3: the subject was killed by SIGKILL")
    assert retake.query("a.db", MARKS) == [(300,)]


def test_a_subject_that_stands_still_is_stopped(retake: Retake) -> None:
    args = ("run", retake.write(ENDLESS), "--db", "a.db", "--timeout", "1500ms")
    with under_way(retake, *args) as (host, subject):
        os.kill(subject, signal.SIGSTOP)
        assert reason_of(host).startswith("test.scn:3: the subject made no progress for 1.5 s")
    assert retake.query("a.db", MARKS) == [(300,)]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_is_recorded(retake: Retake, number: signal.Signals) -> None:
    with under_way(retake, "run", retake.write(ENDLESS), "--db", "a.db") as (host, _):
        host.send_signal(number)
        assert reason_of(host) == f"interrupted by {number.name}"
    assert retake.query("a.db", MARKS) == [(300,)]


def test_an_interrupted_search_is_not_a_pass(retake: Retake) -> None:
    with under_way(retake, "explore", retake.write(THREADS), "--time", "1h") as (host, _):
        host.send_signal(signal.SIGINT)
        assert reason_of(host) == "interrupted by SIGINT"


def test_an_interrupted_search_keeps_its_findings(retake: Retake) -> None:
    args = (
        "explore",
        retake.write("main { assert 0 }"),
        "--time",
        "1h",
        "--keep-going",
        "--every-run",
    )
    with under_way(retake, *args) as (host, _):
        host.send_signal(signal.SIGINT)
        report = json.loads(host.communicate()[0])
    assert (host.returncode, report["reason"]) == (1, "interrupted by SIGINT")
    assert retake.json("replay", report["recording"])["verdict"] == "assertion"


def test_an_interrupted_update_changes_no_golden(retake: Retake) -> None:
    retake.write(THREADS, "scenarios/a.scn")
    orphan = retake.folder / retake.write("", "goldens/orphan.golden")
    with under_way(retake, "check", "--update", "--runs", 10**9) as (host, _):
        host.send_signal(signal.SIGINT)
        [result] = json.loads(host.communicate()[0])["results"]
    assert result["status"] == "inconclusive"
    assert list(orphan.parent.iterdir()) == [orphan]


def test_a_killed_host_loses_no_earlier_run_and_leaves_no_subject(retake: Retake) -> None:
    earlier = retake.run(THREADS, "--db", "a.db")
    chatty = retake.write("main { while 1 { mark again; n = n + 1 } }")
    with under_way(retake, "run", chatty, "--db", "a.db") as (host, _):
        host.kill()
    assert retake.json("replay", "a.db")["trace_hash"] == earlier["trace_hash"]
    assert retake.run(THREADS, "--db", "a.db")["run"] == 2


def install(retake: Retake, script: str | None) -> None:
    """Use a copy of the command, whose player is a shell script. $player is the real one."""
    player = retake.command.parents[1] / "libexec/retake-player"
    (retake.folder / "bin").mkdir()
    retake.command = Path(shutil.copy(retake.command, retake.folder / "bin"))
    if script is not None:
        text = f"#!/bin/sh\nplayer={shlex.quote(str(player))}\n{script}\n"
        (retake.folder / retake.write(text, "libexec/retake-player")).chmod(0o755)


def test_a_missing_player_is_named(retake: Retake) -> None:
    install(retake, None)
    assert "libexec/retake-player: error: " in retake.refusal("run", retake.write(RARE))


def test_a_subject_that_never_attaches_is_not_a_pass(retake: Retake) -> None:
    install(retake, "echo last words")
    for report in (retake.run(RARE), retake.explore(RARE)):
        assert (report.status, report["output"]) == (3, "last words\n")
        assert "never attached" in report["reason"]


@pytest.mark.parametrize("command", ["run", "explore"])
def test_a_finding_that_does_not_come_back_is_inconclusive(retake: Retake, command: str) -> None:
    only_once = '[ -e ran ] && exec "$player"; : > ran; exec "$player" --engine cna-racy'
    install(retake, only_once)
    report = retake.json(command, retake.write(SCREEN))
    assert (report.status, report["findings"]) == (3, [])
    assert "use-after-free" in report["reason"]
