"""A play holds the bytes of a saved file only if the game read it, and replays either way."""

from __future__ import annotations

import re
import shutil
from typing import TYPE_CHECKING, Any

import pytest
from table import build

if TYPE_CHECKING:
    from conftest import Retake

SAVES = "home/.local/share/game"
UNREAD = ["stat", "open", "measure", "append", "replace", "truncate", "rename", "remove"]
UNREAD += ["fd-write", "fd-cut-write-pread"]
READ = ["append-load", "rename-load", "load-replace", "fd-pread-write", "fd-write-pread", "fd-map"]


def record(retake: Retake, paths: list[str]) -> Any:
    retake.env = {key: value for key, value in retake.env.items() if not key.startswith("XDG_")}
    retake.env["HOME"] = str(retake.folder / "home")
    for path in paths:
        if not (retake.folder / path).exists():
            retake.write(f"...<{path.split('/')[-1]}>", path)
    return retake.json("record", "--db", "play.db", "--", build(retake, "reader"), *paths)


def held(retake: Retake) -> set[str]:
    inputs = retake.query("play.db", "SELECT bytes FROM inputs")
    return {name.decode() for (data,) in inputs for name in re.findall(rb"<([a-z-]+)>", data)}


@pytest.mark.parametrize("folder", [SAVES, "saves"])
def test_only_what_was_read_is_held_and_the_rest_replays_by_its_size(
    retake: Retake, folder: str
) -> None:
    # Elsewhere, a file that is left as it was is an asset, which a replay must have.
    unread = UNREAD if folder == SAVES else UNREAD[3:]
    read = [*READ, "measure-load"] if folder == SAVES else READ
    live = record(retake, [f"{folder}/{deed}" for deed in unread + read])
    assert (live["verdict"], held(retake)) == ("ok", set(read))
    shutil.rmtree(retake.folder / folder)
    replay = retake.json("replay", "play.db")
    assert (replay["verdict"], replay["note"], replay["output"]) == ("ok", None, live["output"])


def test_a_file_that_was_read_just_before_a_crash_is_held(retake: Retake) -> None:
    assert record(retake, [f"{SAVES}/load-crash"]).kinds == ["assertion"]
    shutil.rmtree(retake.folder / "home")
    assert retake.json("replay", "play.db").kinds == ["assertion"]


def test_settings_are_held_unless_only_their_owner_may_read_them(retake: Retake) -> None:
    secret = retake.folder / retake.write("<key>", "home/.keys/measure-load")
    secret.chmod(0o600)
    live = record(retake, ["home/.config/measure-load", "home/.keys/measure-load"])
    assert (live["verdict"], held(retake)) == ("ok", {"measure-load"})
    assert retake.json("replay", "play.db")["verdict"] == "ok"
    shutil.rmtree(retake.folder / "home")
    replay = retake.json("replay", "play.db")
    assert (replay.status, replay["changed_files"]) == (3, ["~/.keys/measure-load"])


def test_a_rebuilt_game_that_reads_what_the_play_lacks_is_inconclusive(retake: Retake) -> None:
    record(retake, [f"{SAVES}/stat"])
    rebuilt = build(retake, "reader", "-DREADS_ALL", output="rebuilt")
    replay = retake.json("replay", "play.db", "--inputs-only", "--", rebuilt)
    assert replay.status == 3
    assert "~/.local/share/game/stat, which the play doesn't hold" in replay["reason"]
