"""A name comes through every output as text. test_timeline.py has the page."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING
from xml.etree import ElementTree

import pytest
from awkward import NAMES, PROGRAM

if TYPE_CHECKING:
    from conftest import Retake

QUOTED = ["</script><b>", '"\'; DROP TABLE events;--"', '"é\\"\\\\"']  # As a trace has them.


@pytest.mark.parametrize("first", range(len(NAMES)))
def test_a_finding_and_its_recording_keep_the_name(retake: Retake, first: int) -> None:
    names = NAMES[first:] + NAMES[:first]
    name, program = names[0], retake.build(PROGRAM)
    report = retake.json("run", "--", program, *names)
    recording = report["recording"]
    assert (report["verdict"], report["findings"][0]["object"]) == ("use-after-free", name)

    assert report.query("SELECT name, kind FROM objects") == [(it, it) for it in names]
    assert report.query("SELECT object FROM findings") == [(name,)]
    logged = "SELECT thread, object, detail FROM events WHERE event = ?"
    assert report.query(logged, name) == [(name, name, name)]

    for command in ("show", "replay"):
        assert f"use-after-free: '{name}' was read" in retake(command, recording).stdout
    assert f"main  new {QUOTED[first]}\n" in retake("show", recording).stdout
    events = retake.json("show", recording, "--object", name)["events"]
    assert [(it["event"], it["object"]) for it in events] == [
        (event, name) for event in ("new", name, "free")
    ]

    trace = json.loads(retake("show", recording, "--format", "perfetto").stdout)["traceEvents"]
    lives = [(it["name"], it["args"]["freed"]) for it in trace if it["ph"] == "b"]
    assert lives == [(it, True) for it in names]
    assert name in [it["args"]["name"] for it in trace if it["name"] == "thread_name"]

    retake("check", "--golden", "a.golden", "--junit", "a.xml", "--", program, *names)
    [failure] = ElementTree.parse(retake.folder / "a.xml").iter("failure")
    assert f"'{name}' was read" in (failure.text or "")


def test_a_golden_gives_the_names_back_and_a_diff_says_them(retake: Retake) -> None:
    program = retake.build(PROGRAM)
    check = ("check", "--golden", "a.golden", "--runs", 2, "--env", "CLEAN=1")
    assert retake(*check, "--update", "--", program, *NAMES).returncode == 0
    golden = (retake.folder / "a.golden").read_text(encoding="utf-8")
    assert all(f"main  new {word}\n" in golden for word in QUOTED)
    assert retake(*check, "--", program, *NAMES).returncode == 0

    for index, name in enumerate(NAMES):
        others = NAMES[:index] + NAMES[index + 1 :]
        fewer = retake.json("run", "--env", "CLEAN=1", "--", program, *others)
        diff = retake.json("diff", "a.golden", fewer["recording"])
        assert f"'{name}'" in diff["summary"]
        assert f"- main  new {QUOTED[index]}\n" in diff["diff"]
