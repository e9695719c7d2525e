"""Every version opens the recordings and goldens of every earlier format, whole."""

from __future__ import annotations

import json
import shutil
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from conftest import Retake

HERE = Path(__file__).parent
SAMPLES = ["1/scenario", "1/program", "2/replayed", "3/turns"]
Runs = list[dict[str, Any]]


@pytest.fixture(params=SAMPLES)
def runs(request: pytest.FixtureRequest, retake: Retake) -> Runs:
    """What a sample holds. The test gets copies of its files, as old.db and old.golden."""
    for suffix in (".db", ".golden"):
        shutil.copyfile(HERE / (request.param + suffix), retake.folder / f"old{suffix}")
    return list(json.loads((HERE / f"{request.param}.json").read_text(encoding="utf-8")))


def cut_to(model: Any, value: Any) -> Any:
    """The value, without the members that have been added since the model was written."""
    if isinstance(model, dict) and isinstance(value, dict):
        return {key: cut_to(model[key], value[key]) for key in model if key in value}
    if isinstance(model, list) and isinstance(value, list) and len(model) == len(value):
        return list(map(cut_to, model, value))
    return value


def assert_holds(retake: Retake, recording: str, runs: Runs, first_id: int = 1) -> None:
    for number, run in enumerate(runs, first_id):
        assert cut_to(run, retake.json("show", recording, "--run", number)) == run


def test_show_gives_every_run_whole_and_changes_nothing(retake: Retake, runs: Runs) -> None:
    before = (retake.folder / "old.db").read_bytes()
    assert_holds(retake, "old.db", runs)
    for form in ("text", "html", "perfetto"):
        done = retake("show", "old.db", "--format", form)
        assert done.returncode == 0
        assert runs[-1]["findings"][0]["message"] in done.stdout
    assert (retake.folder / "old.db").read_bytes() == before


def test_the_golden_matches_its_recording(retake: Retake, runs: Runs) -> None:
    summary = f"the same: {len(runs[-1]['events'])} events, verdict {runs[-1]['verdict']}"
    assert retake.json("diff", "old.golden", "old.db")["summary"] == summary


def test_a_run_can_be_added(retake: Retake, runs: Runs) -> None:
    added = retake.run("main { mark later; assert 0 }", "--db", "old.db")
    assert added["run"] == len(runs) + 1
    assert retake.json("replay", "old.db")["verdict"] == "assertion"
    assert_holds(retake, "old.db", runs)


def test_a_merge_carries_every_run_into_a_new_recording(retake: Retake, runs: Runs) -> None:
    retake.run("main { mark first }", "--db", "new.db")
    assert retake.json("merge", "new.db", "old.db")["runs"] == len(runs)
    assert_holds(retake, "new.db", runs, first_id=2)


@pytest.mark.parametrize("recording", ["old.db", "new.db"])
def test_the_public_tables_answer_sql(retake: Retake, runs: Runs, recording: str) -> None:
    assert retake("merge", "new.db", "old.db").returncode == 0

    def check(table: str, columns: str, where: str, items: list[dict[str, Any]]) -> None:
        rows = retake.query(recording, f"SELECT {columns} FROM {table} WHERE {where}")
        assert rows == [tuple(item[name] for name in columns.split(", ")) for item in items]

    for number, run in enumerate(runs, 1):
        check("runs", "target, variant, seed, verdict, trace_hash", f"id = {number}", [run])
        check("findings", "kind, object, message", f"run = {number}", run["findings"])
        columns = "seq, frame, time_ns, thread, event, object, detail"
        check("events", columns, f"run = {number} ORDER BY seq", run["events"])
        frees = {it["object"]: it["seq"] for it in run["events"] if it["event"] == "free"}
        lives = [
            {"name": it["object"], "created_seq": it["seq"], "freed_seq": frees.get(it["object"])}
            for it in run["events"]
            if it["event"] == "new"
        ]
        columns = "name, created_seq, freed_seq"
        check("objects", columns, f"run = {number} AND kind != '' ORDER BY created_seq", lives)


def test_a_new_build_gets_the_recorded_standard_input_and_cores(retake: Retake) -> None:
    shutil.copyfile(HERE / "1/input.db", retake.folder / "old.db")
    program = retake.build((HERE / "1/input.c").read_text(encoding="utf-8"))
    replay = retake.json("replay", "old.db", "--", program)
    assert (replay["verdict"], replay["output"]) == ("assertion", "3 cores: 6c 00 ff 0a\n")


def test_weak_outcomes_and_unset_reads_are_kept(retake: Retake) -> None:
    shutil.copyfile(HERE / "1/weak.db", retake.folder / "old.db")
    assert retake("merge", "new.db", "old.db").returncode == 0
    for recording in ("old.db", "new.db"):
        assert_holds(retake, recording, json.loads((HERE / "1/weak.json").read_text("utf-8")))
        kinds = retake.query(recording, "SELECT DISTINCT run, kind FROM choices ORDER BY run")
        assert kinds == [(1, 3), (2, 4)]


@pytest.fixture
def play(retake: Retake) -> dict[str, Any]:
    """What the live play holds. The test gets a copy, and a new build of its game."""
    shutil.copyfile(HERE / "2/play.db", retake.folder / "play.db")
    retake.write("2", "level.txt")
    retake.build((HERE / "2/game.c").read_text(encoding="utf-8"), flags=["-lSDL2"], name="game")
    return dict(json.loads((HERE / "2/play.json").read_text(encoding="utf-8"))[0])


@pytest.mark.parametrize("recording", ["play.db", "merged.db"])
def test_a_plays_input_gives_a_new_build_the_same_game(
    retake: Retake, play: dict[str, Any], recording: str
) -> None:
    shutil.copyfile(HERE / "1/program.db", retake.folder / "merged.db")
    assert retake("merge", "merged.db", "play.db").returncode == 0
    assert cut_to(play, retake.json("show", recording)) == play
    replay = retake.json("replay", recording, "--inputs-only", "--", "./game")
    for key in ("verdict", "output", "frames"):
        assert replay[key] == play[key]
    # Not the play's own hash: since that was made, the hero's free has become an event.
    assert replay["trace_hash"] == "760f112a79d68421"
    assert (replay["departed_frame"], replay["changed_files"]) == (None, [])


def test_a_play_can_be_added(retake: Retake, runs: Runs) -> None:
    retake.env["SDL_VIDEODRIVER"] = "dummy"
    body = "rtk_probe_frame_begin(), rtk_probe_frame_end();"
    program = retake.build(f"#include <retake/probe.h>\nint main(void) {{ {body} }}")
    assert retake.json("record", "--db", "old.db", "--", program)["run"] == len(runs) + 1
    assert retake.json("replay", "old.db")["verdict"] == "ok"
    assert_holds(retake, "old.db", runs)


def test_a_plays_pictures_are_kept_and_their_hashes_stay_the_same(retake: Retake) -> None:
    shutil.copyfile(HERE / "3/pictures.db", retake.folder / "old.db")
    assert retake("merge", "new.db", "old.db").returncode == 0
    assert retake("show", "new.db", "--format", "png", "-o", "a.png").returncode == 0
    ((png,),) = retake.query("old.db", "SELECT png FROM pictures WHERE NOT small")
    assert (retake.folder / "a.png").read_bytes() == png

    retake.build((HERE / "3/sketch.c").read_text(encoding="utf-8"), flags=["-lSDL2"], name="game")
    replay = retake.json("replay", "old.db", "--inputs-only", "--", "./game")
    assert (replay["verdict"], replay["departed_frame"]) == ("assertion", None)
    golden = ["--golden", HERE / "3/pictures.golden", "--frames", 17]
    assert retake("check", "--from", "old.db", *golden, "--", "./game").returncode == 0


def test_a_light_builds_schedule_fits_a_new_build(retake: Retake) -> None:
    shutil.copyfile(HERE / "3/light.db", retake.folder / "old.db")
    assert retake.query("old.db", "SELECT DISTINCT kind FROM choices ORDER BY kind") == [(5,), (6,)]
    program = retake.build((HERE / "3/light.c").read_text(encoding="utf-8"))
    replay = retake.json("replay", "old.db", "--", program)
    assert (replay["verdict"], replay["frames"]) == ("ok", 3), replay["reason"]
    assert replay["output"] == retake.json("show", "old.db")["output"]


def test_a_desync_keeps_its_cause_and_both_its_runs(retake: Retake) -> None:
    shutil.copyfile(HERE / "3/desync.db", retake.folder / "old.db")
    assert retake("merge", "new.db", "old.db").returncode == 0
    (finding,) = retake.json("show", "new.db")["findings"]
    assert (finding["kind"], finding["cause"]) == ("desync", "clock")
    assert finding["sites"][0]["line"] == 6
    assert retake.json("show", "new.db", "--run", 1)["verdict"] == "ok"
