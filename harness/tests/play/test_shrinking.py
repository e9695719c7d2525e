"""`retake shrink`, on one real play that has the input for each of a game's faults."""

from __future__ import annotations

from typing import TYPE_CHECKING

from table import PROGRAMS, Play, build

if TYPE_CHECKING:
    from conftest import Report, Retake

# The verdict, and the inputs that are left, but for releases.
FAULTS = {
    "keys": ("use-after-free", ["press S", "press D"]),
    "hold": ("assertion", ["press Right", "press Space"]),
    "late": ("assertion", ["press S", "press Space"]),
    "fuse": ("assertion", ["press S"]),
    "text": ("assertion", ['type "o"', 'type "k"']),
    "drag": ("assertion", ["press the left button at 40, 40", "move the mouse to 180, 60"]),
    "leak": ("leak", ["press S", "press Q"]),
    "race": ("data-race", ["press S"]),
}


def play_everything(retake: Retake, screen: str, game: str) -> None:
    play = Play(retake, screen, "--", game, "none")
    play.pass_frames(5)
    play.send("mousemove", 20, 20, "key", "a", "d", "space", "b", "s", "Left", "o", "x")
    play.send("mousemove", 40, 40, "mousedown", 1)
    play.wait_for("click at 40")
    play.send("mousemove", 180, 60)
    play.wait_for("click at 180")
    play.send("mouseup", 1, "key", "o", "k", "keydown", "Right")
    play.wait_for("key held")
    play.pass_frames(20)
    play.send("keyup", "Right", "key", "c", "d", "space", "e", "q")
    assert play.end() == 0, play.output


def steps_of(shrunk: Report) -> list[str]:
    return [it["text"] for it in shrunk["actions"] if not it["text"].startswith("release")]


def test_each_fault_shrinks_to_its_own_input(retake: Retake, screen: str) -> None:
    game = build(retake, "faults")
    play_everything(retake, screen, game)
    assert "no finding to keep" in retake.refusal("shrink", "play.db")

    results = {}
    for fault, (verdict, steps) in FAULTS.items():
        retake.json("replay", "play.db", "--inputs-only", "--db", f"{fault}.db", "--", game, fault)
        shrunk = results[fault] = retake.json("shrink", f"{fault}.db")
        assert (shrunk["verdict"], shrunk.status, steps_of(shrunk)) == (verdict, 1, steps), fault
        assert shrunk["inputs"] == len(shrunk["actions"]) <= 2 * len(steps)
        replay = retake.json("replay", f"{fault}.shrunk.db")
        assert (replay["verdict"], replay["frames"]) == (verdict, shrunk["frames"]), fault
        assert replay["note"] is None

    # Frame 1 only shows the first picture.
    frames = {fault: shrunk["frames"] for fault, shrunk in results.items()}
    assert (frames["keys"], frames["hold"], frames["fuse"], frames["race"]) == (1, 13, 10, 2)

    alone = retake.json("shrink", "hold.db", "--db", "alone.db", "--jobs", 1)
    assert (alone["actions"], alone["runs"]) == (
        results["hold"]["actions"],
        results["hold"]["runs"],
    )
    text = retake("shrink", "keys.shrunk.db", "--db", "again.db").stdout
    assert text.startswith("to reproduce:\n  frame 2 ")
    assert text.endswith("replay: retake replay again.db --run 1\n")

    # The canonical schedule doesn't have this one.
    words = ["--from", "play.db", "--ignore", "data-race", "--db", "found.db", "--no-shrink"]
    assert retake.json("explore", *words, "--", game, "schedule")["verdict"] == "use-after-free"
    shrunk = retake.json("shrink", "found.db")
    assert (shrunk["verdict"], steps_of(shrunk)) == ("use-after-free", ["press S"])
    assert retake.json("replay", "found.shrunk.db")["verdict"] == "use-after-free"


def test_a_light_play_of_a_game_that_waits_for_events(retake: Retake, screen: str) -> None:
    light = build(retake, "faults", "--retake-light", output="light")
    play = Play(retake, screen, "--", light, "keys", "waits")
    play.pass_frames(1)
    play.send("key", "--delay", 30, "a", "d", "b", "s", "c", "Left", "d", "e", "q")
    play.end()

    shrunk = retake.json("shrink", "play.db", "--db", "small.db", "--", build(retake, "faults"))
    assert (shrunk["verdict"], steps_of(shrunk)) == ("use-after-free", ["press S", "press D"])
    assert retake.json("replay", "small.db")["verdict"] == "use-after-free"


def test_a_play_at_the_x_connection_shrinks_too(retake: Retake, screen: str) -> None:
    game = retake.build_once("cc", "-O1", PROGRAMS / "x_faults.c", "-lX11")
    play = Play(retake, screen, "--", game, "none")
    play.pass_frames(3)
    play.send("key", "a", "d", "s", "Left", "click", 3, "key", "b", "d", "mousemove", 170, 20)
    play.send("keydown", "Up", "keydown", "Right", "mousedown", 1)
    play.wait_for("has both")
    play.send("mouseup", 1, "keyup", "Right", "keyup", "Up", "key", "q")
    assert play.end() == 0, play.output

    for fault, steps in {
        "keys": ["press S", "press D"],
        "states": ["press Right", "press the left button at 170, 20"],
    }.items():
        retake.json("replay", "play.db", "--inputs-only", "--db", f"{fault}.db", "--", game, fault)
        shrunk = retake.json("shrink", f"{fault}.db")
        assert (shrunk["verdict"], steps_of(shrunk)) == ("assertion", steps)
        assert retake.json("replay", f"{fault}.shrunk.db")["verdict"] == "assertion"


def test_only_a_play_can_be_shrunk(retake: Retake) -> None:
    retake.run("main { run 1 }", "--db", "run.db")
    assert "holds no player's input" in retake.refusal("shrink", "run.db")
    assert not (retake.folder / "run.shrunk.db").exists()
