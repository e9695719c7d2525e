"""The format of a recording, and files that aren't what they should be."""

from __future__ import annotations

import json
import os
import resource
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import pytest
from samples import SCREEN, THREADS

if TYPE_CHECKING:
    from conftest import Retake


def test_a_recording_is_format_3(retake: Retake) -> None:
    report = retake.run(SCREEN, "--variant", "racy")
    assert report.query("PRAGMA application_id") == [(int.from_bytes(b"RTKE", "big"),)]
    assert report.query("PRAGMA user_version") == [(3,)]
    assert report.query("SELECT id, target, variant, seed, verdict, trace_hash FROM runs") == [
        (1, "test.scn", "racy", 0, "use-after-free", report["trace_hash"])
    ]
    assert report.query("SELECT run, kind, object, message FROM findings") == [
        (1, "use-after-free", "victim", report["findings"][0]["message"])
    ]
    events = "SELECT run, seq, frame, time_ns, thread, event, object FROM events ORDER BY seq"
    assert report.query(events)[1] == (1, 2, 0, 0, "main", "add", "manager")
    assert report.query("SELECT run, name, kind, created_seq, freed_seq FROM objects") == [
        (1, "manager", "Manager", 1, None),
        (1, "victim", "Component", 3, len(report.events())),
    ]


def patch(offset: int, value: bytes) -> Callable[[bytes], bytes]:
    return lambda whole: whole[:offset] + value + whole[offset + len(value) :]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda _: b"my notes\n", "not an SQLite file"),
        (patch(68, b"ELSE"), "another program's"),
        (patch(60, b"\0\0\0\4"), "format 4, newer"),
        (lambda whole: whole[:50], "truncated"),
        (lambda whole: whole[: len(whole) // 2], "truncated"),
        (lambda whole: whole[:-1], "truncated"),
    ],
)
def test_a_file_that_is_no_sound_recording_is_refused_and_kept(
    retake: Retake, spoil: Callable[[bytes], bytes], message: str
) -> None:
    retake.run(THREADS, "--db", "a.db")
    path = retake.folder / "a.db"
    spoilt = spoil(path.read_bytes())
    path.write_bytes(spoilt)
    for words in ("show", "replay", "run test.scn --db", "explore test.scn --db", "check . --db"):
        refusal = retake.refusal(*words.split(), "a.db")
        assert refusal.startswith("a.db: error: ")
        assert message in refusal
    assert path.read_bytes() == spoilt


@pytest.mark.parametrize(
    "damage",
    [
        "DELETE FROM event_rows WHERE seq = 2",
        "DELETE FROM names WHERE id = 1",
        "DELETE FROM setups",
        "UPDATE event_rows SET thread = 9999",
        "UPDATE runs SET verdict = 'splendid'",
        "UPDATE sites SET finding = 7",
        "DROP TABLE choices",
    ],
)
def test_damaged_rows_are_refused(retake: Retake, damage: str) -> None:
    report = retake.run(SCREEN, "--variant", "racy")
    report.query(damage)
    for command in ("show", "replay"):
        assert "the recording is damaged" in retake.refusal(command, report["recording"])


def test_two_writers_each_get_a_whole_run(retake: Retake) -> None:
    name = retake.write(THREADS)
    args = ("run", name, "--set", "COUNT=5000", "--db", "new/a.db", "--json")
    writers = [retake.start(*args) for _ in range(4)]
    ids = [json.loads(writer.communicate()[0])["run"] for writer in writers]
    assert sorted(ids) == [1, 2, 3, 4]
    marks = "SELECT count(*) FROM events WHERE event = 'mark' GROUP BY run"
    assert retake.query("new/a.db", marks) == [(10000,)] * 4


def test_a_file_in_place_of_a_folder_is_refused(retake: Retake) -> None:
    name = retake.write(THREADS)
    for command in ("run", "explore"):
        assert "Not a directory" in retake.refusal(command, name, "--db", f"{name}/a.db")


@pytest.mark.skipif(os.geteuid() == 0, reason="root may write anywhere")
def test_a_read_only_folder_is_refused_but_can_be_read(retake: Retake) -> None:
    retake.run(THREADS, "--db", "kept/a.db")
    Path(retake.folder, "kept").chmod(0o555)
    assert "Permission denied" in retake.refusal("run", "test.scn", "--db", "kept/a.db")
    assert retake.json("replay", "kept/a.db").status == 0


def test_a_write_that_fails_leaves_earlier_runs_intact(retake: Retake) -> None:
    def limit_files() -> None:  # Above the size of the stream, which counts as a file too.
        resource.setrlimit(resource.RLIMIT_FSIZE, (5 << 20, 5 << 20))

    retake.run(THREADS, "--db", "a.db")
    before = (retake.folder / "a.db").read_bytes()
    args = ("run", "test.scn", "--set", "COUNT=200000", "--db", "a.db")
    assert "can't write the recording" in retake.refusal(*args, preexec_fn=limit_files)
    assert (retake.folder / "a.db").read_bytes() == before
    assert not (retake.folder / "a.db-journal").exists()
