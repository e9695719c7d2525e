"""A tester's play on the programmer's machine, with its other folders, files and variables."""

from __future__ import annotations

import resource
import shutil
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest
from table import build, line_of

if TYPE_CHECKING:
    from conftest import Retake

SAVES = "home/.local/share/org/game"


class Machine:
    """A folder with the game, its files and a home."""

    def __init__(self, retake: Retake, name: str, files: dict[str, str]) -> None:
        self.retake, self.folder = retake, retake.folder / name
        self.env = retake.env | {"SDL_VIDEODRIVER": "dummy", "HOME": str(self.folder / "home")}
        self.env.pop("XDG_DATA_HOME", None)
        (self.folder / "home").mkdir(parents=True)
        shutil.copy(retake.folder / "game", self.folder)
        for path, text in files.items():
            (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / path).write_text(text)

    def json(self, *words: object) -> Any:
        return self.retake.json(*words, env=self.env, cwd=self.folder)

    def record(self, script: str) -> Any:
        words = ["--db", self.retake.folder / "play.db", "--", "./game", *script.split()]
        return self.json("record", *words)

    def replay(self, *words: str) -> Any:
        return self.json("replay", self.retake.folder / "play.db", *words, "--", "./game")

    def files(self) -> dict[Path, bytes]:
        return {path: path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}


@pytest.fixture(autouse=True)
def keeper(retake: Retake) -> None:
    build(retake, "keeper")


def test_saved_games_go_with_the_play_and_leave_the_programmers_alone(retake: Retake) -> None:
    theirs = {f"{SAVES}/slot": "1", "scores": "2", "old": "3", "quick": "4", "logs/x": "", "a": "5"}
    tester = Machine(retake, "tester", theirs)
    live = tester.record(
        "load P/slot save P/auto list P/ add scores load scores drop old back quick load backup "
        "look saves make saves list saves save saves/1 load saves/1 list saves "
        "save none/x save logs/run load B/a save ./a load B/a note b add b note b load b"
    )
    assert live["verdict"] == "ok"
    assert " ".join(live["output"].split()).startswith("1 0 . .. auto slot 0 0 27 0 0 4 ")

    own = dict.fromkeys([f"{SAVES}/auto", "scores", "old", "backup", "saves/1", "none/x"], "9")
    others = [Machine(retake, "a/far/longer/path/to/it", own), Machine(retake, "x", {})]
    for machine in (tester, *others):
        before = machine.files()
        for words in ([], ["--inputs-only"]):
            replay = machine.replay(*words)
            assert (replay["verdict"], replay["note"]) == ("ok", None), replay["reason"]
            assert replay["output"] == live["output"]
        assert machine.files() == before


def test_a_folder_of_saves_may_be_swapped_for_a_new_one(retake: Retake) -> None:
    tester = Machine(retake, "tester", {f"{SAVES}/slot/world": "1", f"{SAVES}/slot/map": "2"})
    live = tester.record(
        "move P/ load slot/world make new save new/world drop slot back slot take new "
        "load backup/world load backup/map look slot/world drop backup/world drop backup/map "
        "drop backup look backup back new take slot load slot/world list slot look new"
    )
    assert (
        " ".join(live["output"].split()) == "0 1 0 0 -1 0 -1 1 2 -1 0 0 0 -1 0 0 7 . .. world 0 -1"
    )
    for machine in (
        tester,
        Machine(retake, "x", {}),
        Machine(retake, "y", {f"{SAVES}/backup/z": ""}),
    ):
        before = machine.files()
        replay = machine.replay()
        assert (replay["verdict"], replay["output"]) == ("ok", live["output"]), replay["reason"]
        assert machine.files() == before


def test_a_game_may_save_more_files_than_it_could_have_open(retake: Retake) -> None:
    tester = Machine(retake, "tester", {})
    live = tester.record(" ".join(f"save P/{number}" for number in range(100)))
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    replay = retake.json(
        "replay",
        "play.db",
        env=tester.env,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (64, most)),
    )
    assert (replay["verdict"], replay["output"]) == ("ok", live["output"])


def test_a_game_that_moves_to_its_own_folder_may_start_in_any(retake: Retake) -> None:
    tester = Machine(retake, "tester", {"slot": "1"})
    script = ["move", "B/", "load", "slot", "save", "slot"]
    live = retake.json("record", "--db", "play.db", "--", "tester/game", *script, env=tester.env)
    replay = Machine(retake, "elsewhere", {}).replay()
    assert (replay["verdict"], replay["output"]) == ("ok", live["output"])


def test_a_game_that_ends_before_its_first_frame_doesnt_pass(retake: Retake) -> None:
    Machine(retake, "tester", {}).record("look a")
    program = retake.build("int main(void) { return 0; }")
    for words in (["replay", "play.db", "--inputs-only"], ["explore", "--from", "play.db"]):
        assert "before its first frame" in retake.json(*words, "--", program)["reason"]
    program = retake.build("#include <unistd.h>\nint main(void) { for (;;) sleep(1); }")
    replay = retake.json("replay", "play.db", "--inputs-only", "--", program)
    assert "still before its first frame" in replay["reason"]


def test_a_rebuilt_game_that_makes_the_folder_can_then_save(retake: Retake) -> None:
    tester = Machine(retake, "tester", {})
    assert tester.record("look a save new/x")["output"].split() == ["-1", "-2"]
    fixed = ["--inputs-only", "--", "./game", "make", "new", "save", "new/x"]
    assert tester.json("replay", "../play.db", *fixed)["output"].split() == ["0", "0"]


def test_an_added_asset_is_named_and_the_order_of_a_folder_doesnt_matter(retake: Retake) -> None:
    assets = {f"levels/{number}": "1" for number in range(9)}
    live = Machine(retake, "tester", assets).record("list B/levels look extra load B/levels/1")
    assert live["output"].startswith(". .. 0 1 2 3 4 5 6 7 8 ")
    same = Machine(retake, "some/other/place", dict(reversed(assets.items())))
    assert same.replay()["verdict"] == "ok"

    more = Machine(retake, "more", assets | {"levels/9": "", "extra": "", "levels/1": "2"}).replay()
    assert (more.status, more["changed_files"]) == (3, ["levels", "extra", "levels/1"])


def test_a_file_by_another_name_is_compared_too(retake: Retake) -> None:
    tester = Machine(retake, "tester", {"a": "1", "b": "1", "c": "2"})
    tester.record("load a")
    for name, verdict in [("b", "ok"), ("c", "inconclusive"), ("d", "inconclusive")]:
        assert (
            tester.json("replay", "../play.db", "--", "./game", "load", name)["verdict"] == verdict
        )


def test_a_game_with_no_probes_departs_where_it_draws_otherwise(retake: Retake) -> None:
    tester = Machine(retake, "tester", {})
    tester.env["SPEED"] = "1"
    tester.record("look a draw SPEED")
    tester.env["SPEED"] = "2"
    replay = tester.replay()
    assert (replay.status, replay["departed_frame"]) == (3, 3)
    assert "draws another picture" in replay["reason"]
    assert "the variable SPEED" in replay["reason"]
    replay = tester.replay("--inputs-only")
    assert (replay.status, replay["departed_frame"]) == (0, 3)


def test_sdls_own_assertion_is_a_finding_and_opens_no_dialog(retake: Retake) -> None:
    tester = Machine(retake, "tester", {})
    for report in (
        tester.record("fly away"),
        tester.replay(),
        tester.json("run", "--", "./game", 1, 2),
    ):
        assert report.kinds == ["assertion"]
        assert report["findings"][0]["sites"][0]["line"] == line_of("keeper", "assertion")


def test_a_play_with_any_value_changed_is_refused(retake: Retake) -> None:
    Machine(retake, "tester", {"a": "1"}).record("load a")
    for damage in [
        "UPDATE inputs SET bytes = x'00' WHERE source = 'seed'",
        "UPDATE inputs SET frame = frame + 1",
        "UPDATE frames SET steps = 0",
        "UPDATE files SET hash = NULL",
        "UPDATE plays SET cut = 1",
        "PRAGMA user_version = 1",
    ]:
        shutil.copy(retake.folder / "play.db", retake.folder / "bad.db")
        retake.query("bad.db", damage)
        assert "is damaged" in retake.refusal("replay", "bad.db"), damage
