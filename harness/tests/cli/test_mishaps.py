"""A full disk, a read-only folder, a kill and a rival writer lose nothing that was there before.

test_recordings.py has files that are no recordings, and test_supervision.py subjects that die.
"""

from __future__ import annotations

import json
import os
import shlex
import sqlite3
import subprocess
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import pytest
from samples import THREADS
from test_supervision import CPU_TICKS, PARENT, processes, wait_for

if TYPE_CHECKING:
    from conftest import Retake

CHATTY = "main { while 1 { mark again; n = n + 1 } }"
FORMATS = ["text", "json", "html", "perfetto"]


def wrap(retake: Retake, *words: object) -> None:
    """From now on, these words come before the command."""
    script = retake.folder / "wrapper"
    script.write_text(f'#!/bin/sh\nexec {shlex.join(map(str, [*words, retake.command]))} "$@"\n')
    script.chmod(0o755)
    retake.command = script


class Disk:
    """A small file system in a mount namespace of its own, where the command then runs."""

    def __init__(self, retake: Retake, holder: int) -> None:
        self._holder = holder
        self._enter = ["nsenter", f"-t{holder}", "-U", "-m", "-w", "--preserve-credentials"]
        wrap(retake, *self._enter)
        self.folder = retake.folder = Path(f"/proc/{holder}/cwd")

    def fill(self) -> None:
        with pytest.raises(OSError, match="No space"):
            (self.folder / "filler").write_bytes(bytes(2 << 20))

    def others(self) -> list[int]:
        """The processes in the namespace, but for the one that holds it."""
        found = []
        for pid, _ in processes():
            with suppress(OSError):
                if os.path.samefile(f"/proc/{pid}/ns/mnt", f"/proc/{self._holder}/ns/mnt"):
                    found.append(pid)
        found.remove(self._holder)
        return found

    def protect(self) -> None:
        subprocess.run([*self._enter, "mount", "-o", "remount,bind,ro", "."], check=True)


@pytest.fixture
def disk(retake: Retake) -> Iterator[Disk]:
    (retake.folder / "disk").mkdir()
    script = "mount -t tmpfs -o size=1m none disk && cd disk && echo ready && read -r _"
    with subprocess.Popen(
        ["unshare", "--map-root-user", "--mount", "sh", "-c", script],
        cwd=retake.folder,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    ) as holder:
        assert holder.stdout
        if not holder.stdout.readline():
            pytest.skip("this user may not mount a file system in a namespace")
        yield Disk(retake, holder.pid)


def contents(folder: Path) -> dict[Path, bytes]:
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def descendants(root: int) -> set[int]:
    parents = {pid: int(fields[PARENT]) for pid, fields in processes()}
    found = {root}
    while more := {pid for pid, parent in parents.items() if parent in found} - found:
        found |= more
    return found - {root}


def is_searching(host: int) -> bool:
    started = descendants(host)
    return any(sum(map(int, it[CPU_TICKS])) >= 10 for pid, it in processes() if pid in started)


def kill_once(host: subprocess.Popen[str], is_ready: Callable[[], bool]) -> None:
    """Kill the host when it is ready, and see that all that it started ends too."""
    with host:
        try:
            wait_for(lambda: is_ready() or host.poll() is not None)
            started = descendants(host.pid)
        finally:
            host.kill()
    assert started
    assert wait_for(lambda: started.isdisjoint(pid for pid, _ in processes()))


def prepare(retake: Retake) -> None:
    """Make a recording, an export, and a golden that is out of date."""
    retake.write(THREADS, "scenarios/a.scn")
    retake.write(CHATTY, "chatty.scn")
    assert retake("check", "--update", "--runs", 2).returncode == 0
    assert retake("run", "scenarios/a.scn", "--db", "a.db").returncode == 0
    assert retake("show", "a.db", "-o", "export").returncode == 0
    retake.write(THREADS.replace("mark a", "mark c"), "scenarios/a.scn")


def assert_nothing_can_be_written(retake: Retake, *causes: str) -> None:
    before = contents(retake.folder)
    attempts = [
        ("a.db", "run chatty.scn --db a.db"),
        ("new.db", "run chatty.scn --db new.db"),
        ("new.db", "merge new.db a.db"),
        ("goldens/a.golden", "check --update --runs 2"),
        *(("export", f"show a.db -o export --format {it}") for it in FORMATS),
    ]
    for path, words in attempts:
        done = retake(*words.split())
        said = done.stdout + done.stderr
        assert done.returncode == (1 if "check" in words else 2), said
        assert f"{path}: error: can't write" in said
        assert any(cause in said for cause in causes), said
        assert {k: v for k, v in contents(retake.folder).items() if v} == before, words
    assert retake.json("replay", "a.db").status == 0


def test_a_full_disk_is_named_and_changes_no_file(retake: Retake, disk: Disk) -> None:
    prepare(retake)
    disk.fill()
    assert_nothing_can_be_written(retake, "the disk is full", "No space left")


def test_a_disk_that_fills_during_a_run_ends_it(retake: Retake, disk: Disk) -> None:
    prepare(retake)
    before = contents(disk.folder)
    refusal = retake.refusal("run", "chatty.scn", "--db", "a.db")
    assert "the disk is full" in refusal
    assert "earlier runs are intact" in refusal
    assert contents(disk.folder) == before
    assert disk.others() == []
    assert retake.json("run", "scenarios/a.scn", "--db", "a.db")["run"] == 2


def test_a_read_only_disk_is_named_and_can_be_read(retake: Retake, disk: Disk) -> None:
    prepare(retake)
    disk.protect()
    assert_nothing_can_be_written(retake, "read-only", "Read-only")


def test_a_read_only_folder_is_named_and_can_be_read(retake: Retake) -> None:
    prepare(retake)
    if os.geteuid() == 0:  # Root heeds permissions only without this capability.
        wrap(retake, "setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override")
    folders = [retake.folder, retake.folder / "goldens"]
    for folder in folders:
        folder.chmod(0o555)
    try:
        assert_nothing_can_be_written(retake, "read-only", "Permission denied")
    finally:
        for folder in folders:
            folder.chmod(0o755)


def test_a_host_that_is_killed_halfway_through_a_write_loses_only_that_run(retake: Retake) -> None:
    prepare(retake)
    path = retake.folder / "a.db"
    before = path.read_bytes()
    host = retake.start("run", "chatty.scn", "--db", "a.db")
    kill_once(host, lambda: path.stat().st_size > len(before))
    assert retake.json("show", "a.db")["run"] == 1
    assert path.read_bytes() == before


@pytest.mark.parametrize("command", ["explore scenarios/a.scn", "check --update"])
def test_a_killed_search_leaves_no_job_running(retake: Retake, command: str) -> None:
    prepare(retake)
    before = contents(retake.folder)
    host = retake.start(*command.split(), "--runs", 10**9, "--jobs", 2)
    kill_once(host, lambda: is_searching(host.pid))
    assert contents(retake.folder) == before


def test_a_second_writer_says_that_it_waits_and_then_adds_its_run(retake: Retake) -> None:
    first = retake.run(THREADS, "--db", "a.db")
    with closing(sqlite3.connect(retake.folder / "a.db")) as rival:
        rival.execute("BEGIN EXCLUSIVE")
        second = retake.start("run", "test.scn", "--db", "a.db", "--json")
        assert second.stderr
        note = second.stderr.readline()
    assert json.loads(second.communicate()[0])["run"] == 2
    assert note == "a.db: note: waiting for another process to finish with it\n"
    assert retake.json("replay", "a.db", "--run", 1)["trace_hash"] == first["trace_hash"]


def test_two_updates_at_once_leave_one_whole_golden(retake: Retake) -> None:
    prepare(retake)
    writers = [retake.start("check", "--update", "--runs", 2) for _ in range(3)]
    outputs = [writer.communicate() for writer in writers]
    assert [writer.returncode for writer in writers] == [0, 0, 0], outputs
    assert os.listdir(retake.folder / "goldens") == ["a.golden"]
    assert retake("check", "--runs", 2).returncode == 0


@pytest.mark.parametrize(
    ("at", "patch", "message"),
    [(68, b"ELSE", "another program's"), (60, b"\0\0\0\4", "newer"), (9000, None, "truncated")],
)
def test_every_reader_refuses_an_unsound_recording_and_keeps_its_output(
    retake: Retake, at: int, patch: bytes | None, message: str
) -> None:
    prepare(retake)
    whole = (retake.folder / "a.db").read_bytes()
    rest = patch + whole[at + len(patch) :] if patch else b""
    (retake.folder / "bad.db").write_bytes(whole[:at] + rest)
    before = contents(retake.folder)
    shows = [f"show bad.db -o export --format {it}" for it in FORMATS]
    for words in [*shows, "diff a.db bad.db", "merge a.db bad.db", "merge bad.db a.db"]:
        done = retake(*words.split())
        assert (done.returncode, done.stdout) == (2, ""), words
        assert done.stderr.startswith("bad.db: error: ")
        assert message in done.stderr
    assert contents(retake.folder) == before
