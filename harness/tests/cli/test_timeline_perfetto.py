"""A recording in the Trace Event format."""

from __future__ import annotations

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

from samples import SCREEN

if TYPE_CHECKING:
    from conftest import Report, Retake

Entry = dict[str, Any]

LOADER = Path(__file__).parents[3] / "scenarios/threads/loader.scn"
HANDOVER = """
main {
    spawn worker { victim = new Component; free victim }
    run 2
    join worker
    use victim
}
"""


def export(retake: Retake, report: Report, *args: str) -> list[Entry]:
    done = retake("show", report["recording"], "--format", "perfetto", *args)
    return list(json.loads(done.stdout)["traceEvents"])


def slices(trace: list[Entry], category: str) -> list[Entry]:
    return [it for it in trace if it["ph"] == "X" and it["cat"] == category]


def holds(outer: Entry, inner: Entry) -> bool:
    end = inner["ts"] + inner.get("dur", 0)
    inside = outer["ts"] <= inner["ts"] and end <= outer["ts"] + outer["dur"]
    return bool(outer["tid"] == inner["tid"] and inside)


def test_each_event_is_a_slice_on_its_threads_track(retake: Retake) -> None:
    report = retake.run(HANDOVER)
    trace = export(retake, report)
    threads = {it["tid"]: it["args"]["name"] for it in trace if it["name"] == "thread_name"}
    assert [
        (it["ts"] // 1000, it["args"]["frame"], threads[it["tid"]], it["args"].get("object"))
        for it in slices(trace, "event")
    ] == report.query("SELECT seq, frame, thread, object FROM events ORDER BY seq")


def test_slices_nest_as_callbacks_do(retake: Retake) -> None:
    report = retake.run(SCREEN, "--variant", "racy")
    trace = export(retake, report)
    events = slices(trace, "event")
    depths = [(sum(holds(outer, it) for outer in events) - 1,) for it in events]
    assert depths == report.query("SELECT depth FROM events ORDER BY seq")
    assert [it["name"] for it in slices(trace, "frame")] == ["frame 0", "frame 1", "frame 2"]


def test_a_life_runs_from_new_to_free_or_to_the_end(retake: Retake) -> None:
    report = retake.run(SCREEN, "--variant", "racy")
    edges = [(it["name"], it["ts"] // 1000) for it in export(retake, report) if it["ph"] in "be"]
    last = len(report.events())
    assert edges == [("manager", 1), ("manager", last + 2), ("victim", 3), ("victim", last + 1)]


def test_arrows_join_a_findings_sites_across_threads(retake: Retake) -> None:
    trace = export(retake, retake.run(HANDOVER))
    sites = [it for it in slices(trace, "finding") if it["name"].startswith("use-after-free")]
    made, freed, use = sites
    assert made["tid"] == freed["tid"] != use["tid"]
    assert [it["args"]["line"] for it in sites] == [2, 2, 5]
    ends = [it for it in trace if it["name"] == "use-after-free"]
    assert [it["ph"] for it in ends] == ["s", "f", "s", "f"]
    assert all(map(holds, [made, freed, freed, use], ends))
    assert ends[0]["id"] == ends[1]["id"] != ends[2]["id"] == ends[3]["id"]


def test_a_site_claims_a_range_only_if_its_cell_is_not_recorded(retake: Retake) -> None:
    report = retake.json("run", LOADER, "--variant", "pinned")
    made = slices(export(retake, report), "finding")[0]["args"]
    assert made["earliest_seq"] == made["latest_seq"]
    report.query("DELETE FROM site_cells")
    made = slices(export(retake, report), "finding")[0]["args"]
    frame = report["findings"][0]["sites"][0]["frame"]
    in_frame = "SELECT min(seq), max(seq) FROM events WHERE frame = ?"
    assert [(made["earliest_seq"], made["latest_seq"])] == report.query(in_frame, frame)


def test_the_object_option_keeps_one_objects_slices(retake: Retake) -> None:
    trace = export(retake, retake.run(SCREEN, "--variant", "racy"), "--object", "manager")
    assert {it["args"]["object"] for it in slices(trace, "event")} == {"manager"}
    assert slices(trace, "finding") == []
