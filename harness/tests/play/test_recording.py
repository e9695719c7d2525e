"""`retake record` on a real window, and the replay of what it leaves, with no display."""

from __future__ import annotations

import os
import signal
import time
from typing import TYPE_CHECKING

import pytest
from table import PATIENCE_S, REPLAYS, Play, build, line_of, own_lines

if TYPE_CHECKING:
    from conftest import Retake


def start_plain(retake: Retake, screen: str) -> Play:
    play = Play(retake, screen, "--", build(retake, "plain"))
    play.pass_frames(5)
    return play


def wait_until_saved(retake: Retake, condition: str) -> None:
    deadline = time.monotonic() + PATIENCE_S
    while not retake.query("play.db", f"SELECT 1 FROM plays WHERE {condition}"):
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_a_game_with_no_probes_replays_to_the_same_output_every_time(
    retake: Retake, screen: str
) -> None:
    play = start_plain(retake, screen)
    play.send("mousemove", 50, 60, "click", 1, "keydown", "Left")
    play.wait_for("click 50,60")
    play.wait_for("key Left")
    play.pass_frames(3)
    play.send("keyup", "Left", "key", "q")
    assert play.end() == 0, play.output
    lines = own_lines(play.output)
    assert lines[1].startswith("devices x11 1024x768 ")
    assert "mouse 50,60" in lines[-2]
    assert " held 0 " not in lines[-2]
    assert " heard 0 " not in lines[-2]
    assert lines[-1] == "watched 2"
    assert abs(int(lines[0].split()[-1]) - time.time()) < 3600
    for _ in range(REPLAYS):
        done = retake("replay", "play.db")
        assert (done.returncode, own_lines(done.stdout)) == (0, lines)


def test_each_play_has_other_random_numbers_unless_it_is_given_a_seed(retake: Retake) -> None:
    game = build(retake, "plain")
    retake.env["SDL_VIDEODRIVER"] = "dummy"

    def chance(*words: object) -> list[str]:
        return own_lines(retake.json("record", *words, "--", game, 1)["output"])[0].split()[1:3]

    assert chance() != chance()
    assert chance("--seed", 5) == chance("--seed", 5)


def test_a_thread_that_computes_doesnt_stop_the_frames_and_its_switches_replay(
    retake: Retake, screen: str
) -> None:
    play = start_plain(retake, screen)
    play.send("key", "l")
    play.wait_for("key L")
    assert "loaded 0" in play.wait_for("frame ")
    assert "loaded 0" in play.wait_for("frame ")
    play.wait_for("loaded 1")
    play.send("key", "q")
    assert play.end() == 0
    assert retake.query("play.db", "SELECT 1 FROM choices WHERE kind = 0")
    done = retake("replay", "play.db")
    assert (done.returncode, own_lines(done.stdout)) == (0, own_lines(play.output))


def test_a_crash_replays_to_its_line(retake: Retake, screen: str) -> None:
    play = start_plain(retake, screen)
    play.send("key", "c")
    assert play.end() == 1
    assert f"plain.c:{line_of('plain', 'crash')}" in play.output
    replay = retake.json("replay", "play.db")
    assert (replay.status, replay.kinds) == (1, ["crash"])
    assert replay["findings"][0]["sites"][0]["line"] == line_of("plain", "crash")
    assert own_lines(replay["output"]) == own_lines(play.output)


def test_ctrl_c_quits_a_game_with_sound_and_a_timer(retake: Retake, screen: str) -> None:
    play = start_plain(retake, screen)
    play.process.send_signal(signal.SIGINT)
    assert play.end() == 0
    assert own_lines(play.output)[-1] == "watched 0"
    replay = retake.json("replay", "play.db")
    assert (replay["verdict"], replay["cut_short"]) == ("ok", False)
    assert own_lines(replay["output"]) == own_lines(play.output)


@pytest.mark.parametrize("victim", ["game", "retake"])
def test_a_kill_leaves_a_recording_that_replays(retake: Retake, screen: str, victim: str) -> None:
    play = start_plain(retake, screen)
    play.send("key", "a")
    frame = int(play.wait_for("key A").split()[-1])
    wait_until_saved(retake, f"frame_count > {frame}")
    os.kill(play.game_id() if victim == "game" else play.process.pid, signal.SIGKILL)
    assert play.end() == (3 if victim == "game" else -signal.SIGKILL)

    replay = retake.json("replay", "play.db")
    lines = own_lines(replay["output"])
    assert (replay["verdict"], replay["cut_short"]) == ("ok", True)
    assert "killed" in replay["note"]
    assert f"key A in {frame}" in lines
    assert lines == own_lines(play.output)[: len(lines)]


def test_a_game_that_hung_replays_into_its_hang(retake: Retake, screen: str) -> None:
    play = start_plain(retake, screen)
    play.send("key", "h")
    play.wait_for("key H")
    wait_until_saved(retake, "last_step > 1")
    play.cut_off()
    assert play.end() == 0
    replay = retake.json("replay", "play.db")
    assert replay["verdict"] == "ok"
    assert "if the game hung" in replay["note"]
    with (retake.folder / retake.write("bt\nquit\n", "typed.txt")).open() as typed:
        stack = retake("replay", "play.db", "--gdb", stdin=typed).stdout
    assert f"plain.c:{line_of('plain', 'hang')}" in stack


def test_a_game_that_cant_be_stopped_is_told_of_at_its_line(retake: Retake, screen: str) -> None:
    play = start_plain(retake, screen)
    play.send("key", "s")
    play.wait_for("key S")
    play.cut_off()
    assert play.end() == 3
    assert "didn't respond: it is spinning" in play.output
    replay = retake.json("replay", "play.db")
    assert replay["verdict"] == "ok"
    assert "plain.c:" in replay["note"]


def test_a_game_that_only_waits_for_events_replays(retake: Retake, screen: str) -> None:
    play = Play(retake, screen, "--", build(retake, "cases"), "waits")
    play.wait_for("ready")
    play.send("key", "w")
    assert play.end() == 0
    for words in ([], ["--inputs-only"]):
        replay = retake.json("replay", "play.db", *words)
        assert replay["verdict"] == "ok"
        assert own_lines(replay["output"]) == own_lines(play.output) != []


def test_a_game_that_calls_gl_replays_with_or_without_a_display(
    retake: Retake, screen: str
) -> None:
    play = Play(retake, screen, "--", build(retake, "cases"), "gl")
    assert play.end() == 0, play.output
    assert own_lines(play.output)[-1].startswith("frame 10 red 10 ")
    retake.env["__EGL_VENDOR_LIBRARY_DIRS"] = "none"  # With EGL, retake could draw off screen.
    for env in (play.env, retake.env):
        replay = retake.json("replay", "play.db", env=env)
        assert (replay["verdict"], own_lines(replay["output"])) == ("ok", own_lines(play.output))
    assert retake.json("explore", "--from", "play.db", "--runs", 2)["verdict"] == "ok"


def test_a_live_play_keeps_no_events_until_a_replay_fills_them_in(retake: Retake) -> None:
    retake.env["SDL_VIDEODRIVER"] = "dummy"
    live = retake.json("record", "--db", "a.db", "--", build(retake, "level"), 12)
    assert (live["frames"], live.events()) == (12, [])
    assert "12 frames" in retake("show", "a.db").stdout
    assert "--db events.db" in retake.refusal("diff", "a.db", "a.db")

    filled = retake.json("replay", "a.db", "--db", "b.db")
    assert [event[2] for event in filled.events()] == ["state"] * 12
    assert retake.json("merge", "c.db", "a.db", "b.db")["runs"] == 2
    hashes = {retake.json("replay", "c.db", "--run", run)["trace_hash"] for run in (1, 2)}
    assert hashes == {live["trace_hash"]}


def test_a_play_with_inputs_missing_is_refused(retake: Retake) -> None:
    retake.env["SDL_VIDEODRIVER"] = "dummy"
    retake.json("record", "--db", "a.db", "--", build(retake, "level"), 3)
    retake.query("a.db", "DELETE FROM inputs WHERE seq = 4")
    assert "inputs, frames or files are missing" in retake.refusal("replay", "a.db")


def test_bad_usage_is_refused(retake: Retake) -> None:
    scenario = retake.write("main { run 2 }")
    retake("run", scenario, "--db", "a.db")
    for words, message in [
        (["record", scenario], "needs -- PROGRAM"),
        (["record", "--", "true"], "wasn't built with"),
        (["replay", "a.db", "--inputs-only"], "holds no player's input"),
        (["run", "--from", "a.db"], "holds no player's input"),
        (["explore", "--from", "none.db"], "none.db"),
        (["explore", "--from", "a.db", scenario], "each name a target"),
        (["explore", scenario, "--frame", 2], "--frame needs --from"),
    ]:
        assert message in retake.refusal(*words)
