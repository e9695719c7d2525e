"""A game that calls GL itself: its answers are on the tape, and its calls in the picture's hash."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pytest
from table import build, line_of

if TYPE_CHECKING:
    from conftest import Report, Retake

NO_DRIVER = {"__EGL_VENDOR_LIBRARY_DIRS": "none"}
# Each change that painter.c can make, and the frame that shows it.
CHANGES = {
    **{"array": 1, "buffer": 2, "mapped": 3, "persistent": 4, "texture": 5, "immediate": 5},
    **{"uniform": 6, "shader": 6, "block": 7, "harmless": None},
}


def record(retake: Retake, screen: str, game: str) -> Report:
    live = retake.json(
        "record", "--db", "play.db", "--", game, env=retake.env | {"DISPLAY": screen}
    )
    assert (live["verdict"], live["frames"]) == ("ok", 7), live
    return live


def test_a_replay_needs_no_driver_and_sees_each_change_to_the_picture(
    retake: Retake, screen: str
) -> None:
    game = build(retake, "painter")
    live = record(retake, screen, game)
    retake.env |= NO_DRIVER
    replay = retake.json("replay", "play.db")
    assert (replay["verdict"], replay["output"]) == ("ok", live["output"])
    assert "no display" not in live["output"]
    assert "lack glBegin" in live["output"]
    assert retake.json("explore", "--from", "play.db", "--runs", 3)["verdict"] == "ok"

    def departure(change: str) -> int | None:
        report = retake.json("replay", "play.db", "--inputs-only", "--", game, change)
        assert report["verdict"] == "ok", report
        return report["departed_frame"]

    assert {change: departure(change) for change in CHANGES} == CHANGES


def test_a_bad_pointer_is_a_crash_at_the_games_line_with_no_driver(retake: Retake) -> None:
    retake.env |= NO_DRIVER
    game = build(retake, "painter")
    (finding,) = retake.json("run", "--", game, "crash")["findings"]
    assert "crashed in glLoadMatrixf" in finding["message"]
    assert finding["sites"][0]["line"] == line_of("painter", "bad call")


def test_what_a_game_reads_back_is_recorded(retake: Retake, screen: str) -> None:
    live = record(retake, screen, build(retake, "painter", "-DREADS_BACK"))
    assert "frame 7 is 40 80 120" in live["output"]
    replay = retake.json("replay", "play.db", env=retake.env | NO_DRIVER)
    assert (replay["verdict"], replay["output"]) == ("ok", live["output"])


@pytest.mark.parametrize("command", [["run"], ["explore", "--every-run", "--runs", 2]])
def test_with_no_play_only_reading_back_takes_a_driver(
    retake: Retake, command: list[object]
) -> None:
    bare = retake.env | NO_DRIVER
    assert retake.json(*command, "--", build(retake, "painter"), env=bare)["verdict"] == "ok"
    reader = build(retake, "painter", "-DREADS_BACK")
    found = retake.json(*command, "--", reader, "harmless")  # It asserts each frame's colour.
    assert found["verdict"] == "ok", found
    found = retake.json(*command, "--", reader, env=bare)
    assert found["verdict"] == "inconclusive"
    assert "called glReadPixels, and only a GL driver can answer" in found["reason"]


def test_a_programs_own_function_of_gls_name_is_left_alone(retake: Retake) -> None:
    retake.write("int glGetError(void) { return 7; }", "mock.c")
    assert retake("cc", "-shared", "-fPIC", "mock.c", "-o", "libmock.so").returncode == 0
    source = "int glGetError(void);\nint main(void) { return glGetError() != 7; }"
    program = retake.build(source, flags=["-L.", "-lmock", "-Wl,-rpath,$ORIGIN"])
    assert retake.json("run", "--", program)["verdict"] == "ok"
