"""Games that have their window from Xlib or xcb, directly or through GLFW or SFML."""

from __future__ import annotations

import signal
import socket
import subprocess
from typing import TYPE_CHECKING

import pytest
import xvfb
from pictures import places_of
from table import PROGRAMS, Play, line_of, own_lines

if TYPE_CHECKING:
    from pathlib import Path

    from conftest import Retake

LIBRARIES = {
    "xlib.c": ["-lX11", "-lXext"],
    "ways.c": [],
    "glfw.c": ["-lglfw", "-lGL"],
    "sfml.cpp": ["-lsfml-window", "-lsfml-system", "-lGL"],
}


def game(retake: Retake, source: str) -> Path:
    driver = "cc" if source.endswith(".c") else "c++"
    return retake.build_once(driver, "-O1", "-g", PROGRAMS / source, *LIBRARIES[source])


def require_same_replay(retake: Retake, play: Play, times: int = 2) -> None:
    """From another folder, and with another size of environment each time."""
    for number in range(times):
        env = retake.env | {f"EXTRA_{i}": "x" for i in range(number * 9)}
        done = retake("replay", retake.folder / "play.db", cwd="/", env=env)
        assert (done.returncode, own_lines(done.stdout)) == (0, own_lines(play.output)), done.stdout


def play_xlib(retake: Retake, screen: str, how: str) -> Play:
    play = Play(retake, screen, "--", game(retake, "xlib.c"), how)
    play.wait_for("frame 1")
    play.send("mousemove", 50, 60, "click", 1, "key", "a", "key", "b", "key", "q")
    assert play.end() == 0, play.output
    return play


def inputs(output: str) -> list[str]:
    return [line for line in own_lines(output) if line.startswith(("key", "click"))]


@pytest.mark.parametrize("how", ["put", "shm", "shapes", "direct"])
def test_each_picture_of_an_xlib_game_is_a_frame_with_a_hash(
    retake: Retake, screen: str, how: str
) -> None:
    play = play_xlib(retake, screen, how)
    assert inputs(play.output) == ["click 50,60", "key a 1", "key b 2"]
    assert "(5 frames " in play.output
    require_same_replay(retake, play)

    program = game(retake, "xlib.c")
    done = retake("replay", "play.db", "--inputs-only", "--", program, how, "green")
    assert "frame 3" in done.stdout.partition("play ends")[2], done.stdout
    assert "picture" in done.stdout

    retake("replay", "play.db", "--pictures", "shots", "--frame", 4, "--frames", 4)
    red = places_of(0xFF0000, retake.folder / "shots/000004.png")
    assert red == {(x, y) for x in range(30) for y in range(290, 300)}
    if how == "shm":  # Shared memory mustn't rule out going backwards.
        assert "1 -> 2" in retake("why", "play.db", "--value", "keys").stdout


def test_a_rebuilt_game_gets_the_input_or_learns_what_the_play_lacks(
    retake: Retake, screen: str
) -> None:
    play = play_xlib(retake, screen, "put")
    words = ["replay", "play.db", "--inputs-only", "--", game(retake, "xlib.c"), "put"]
    done = retake(*words, "more")
    assert (done.returncode, inputs(done.stdout)) == (0, inputs(play.output)), done.stdout
    assert "picture" not in done.stdout
    for change, cause in [("keymap", "XQueryKeymap"), ("extension", "an X extension")]:
        lacking = retake.json(*words, change)
        assert (lacking.status, cause in lacking["reason"]) == (3, True), lacking

    words = ["explore", "--from", "play.db", "--runs", 5, "--", game(retake, "xlib.c"), "put"]
    assert retake.json(*words)["verdict"] == "ok"
    assert retake.json(*words, "race")["verdict"] == "data-race"


def test_with_no_play_a_game_gets_a_display_of_retakes_own(retake: Retake) -> None:
    program = game(retake, "xlib.c")
    with socket.create_server(("127.0.0.1", 0)) as real:
        retake.env["DISPLAY"] = f"127.0.0.1:{real.getsockname()[1] - 6000}"
        for how in ("put", "shm", "shapes"):
            clean = retake.json("explore", "--runs", 10, "--", program, how, "once")
            assert clean["verdict"] == "ok", clean
        real.setblocking(False)
        with pytest.raises(BlockingIOError):
            real.accept()
    del retake.env["DISPLAY"]
    done = retake("explore", "--runs", 10, "--", program, "put", "race")
    assert f"xlib.c:{line_of('xlib', 'races')}" in done.stdout
    for change, cause in [("", "none came"), ("image", "XGetImage")]:
        stuck = retake.json("run", "--", program, "put", change)
        assert (stuck.status, cause in stuck["reason"]) == (3, True), stuck


@pytest.mark.parametrize(
    ("source", "word", "shown"),
    [
        ("glfw.c", "glx", "play in 220x210"),
        ("glfw.c", "egl", "play holds own text at 30,40"),
        ("sfml.cpp", "", "devices 1920 wide"),
    ],
)
def test_with_no_play_a_gl_game_needs_no_display(
    retake: Retake, source: str, word: str, shown: str
) -> None:
    words = ["--frames", 2, "--", game(retake, source), word, "alone"]
    once = retake.json("run", *words)
    assert (once["verdict"], shown in once["output"]) == ("ok", True), once
    assert retake.json("explore", "--runs", 5, *words)["verdict"] == "ok"


def test_a_play_may_end_by_ctrl_c_while_the_game_waits(retake: Retake, screen: str) -> None:
    play = Play(retake, screen, "--", game(retake, "xlib.c"), "put")
    play.wait_for("frame 1")
    play.process.send_signal(signal.SIGINT)
    assert play.end() == 0, play.output
    require_same_replay(retake, play, 1)


def test_a_display_that_goes_away_does_so_in_the_replay_too(retake: Retake) -> None:
    with xvfb.display() as screen:
        play = Play(retake, screen, "--", game(retake, "xlib.c"), "put")
        play.wait_for("frame 1")
    assert play.end() == 1
    again = retake.json("replay", "play.db")
    assert (again.status, again["verdict"]) == (1, "assertion"), again


@pytest.mark.parametrize("api", ["glx", "egl"])
def test_a_glfw_game_replays_with_no_display(retake: Retake, screen: str, api: str) -> None:
    program, env = game(retake, "glfw.c"), retake.env | {"DISPLAY": screen}
    with subprocess.Popen([program, "offer"], env=env, stdout=subprocess.PIPE) as other:
        try:
            assert other.stdout
            assert other.stdout.readline() == b"offered\n"
            play = Play(retake, screen, "--", program, api)
            window = play.wait_for(", window ").split()[-1]
            play.wait_for("frame 1 ")
            play.send("windowsize", window, 300, 240, "mousemove", 50, 60, "click", 1)
            play.wait_for("click 50,60")
            play.send("key", "A", "key", "v")
            play.wait_for("key pastes some text")
            play.send("key", "m", "mousemove_relative", 5, 5)
            play.wait_for("key m")
            subprocess.run([game(retake, "xlib.c"), "close", window], env=env, check=True)
            assert play.end() == 0, play.output
        finally:
            other.kill()
    for text in ("devices refuse", "devices 1024 wide", "play in 300x240", "key A 1"):
        assert text in play.output
    require_same_replay(retake, play)
    done = retake("replay", "play.db", "--inputs-only", "--", program, api, "white")
    assert inputs(done.stdout) == inputs(play.output)
    assert "picture" in done.stdout
    if api == "glx":
        retake("replay", "play.db", "--pictures", "shots", "--frames", 1)
        assert len(places_of(0x0000FF, retake.folder / "shots/000001.png")) == 200 * 200


def test_the_swap_with_which_glfw_makes_a_window_is_no_frame(retake: Retake, screen: str) -> None:
    play = Play(retake, screen, "--", game(retake, "glfw.c"), "glx", "nothing")
    assert (play.end(), "showed no frame" in play.output) == (3, True), play.output


def test_shrinking_takes_a_wait_for_events_out_with_its_frame(retake: Retake, screen: str) -> None:
    play = Play(retake, screen, "--", game(retake, "glfw.c"), "glx")
    play.wait_for("frame 2 ")
    for letter in "axbc":
        play.send("sleep", 0.2, "key", letter)
        play.wait_for(f"key {letter}")
    play.send("sleep", 0.2, "key", "z")
    assert play.end() == 1, play.output
    small = retake.json("shrink", "play.db", "--db", "small.db")
    presses = [it["text"] for it in small["actions"] if it["text"].startswith("press")]
    assert presses == ["press X", "press Z"], small
    last_clock = "SELECT bytes FROM inputs WHERE source = 'X clock' ORDER BY seq DESC LIMIT 1"
    before, after = (
        int.from_bytes(retake.query(db, last_clock)[0][0], "little")
        for db in ("play.db", "small.db")
    )
    assert after < before - 200_000_000


def test_a_held_keys_repeats_are_no_presses(retake: Retake, screen: str) -> None:
    play = Play(retake, screen, "--", game(retake, "xlib.c"), "put", "repeat")
    play.wait_for("frame 1")
    play.send("keydown", "a")
    play.wait_for("key a 3")
    play.send("keyup", "a", "key", "q")
    assert play.end() == 0, play.output
    page = retake("show", "play.db", "--format", "html").stdout
    assert (page.count('"press A"'), page.count('"release A"')) == (1, 1)
    assert page.count('"press A (a repeat)"') >= 2


def test_an_sfml_game_replays_with_no_display(retake: Retake, screen: str) -> None:
    play = Play(retake, screen, "--", game(retake, "sfml.cpp"))
    play.wait_for("frame 2 ")
    play.send("mousemove", 50, 60, "keydown", "Left")
    play.wait_for("mouse 50, held 1")
    play.send("keyup", "Left", "key", "q")
    assert play.end() == 0, play.output
    require_same_replay(retake, play)


def test_an_sdl3_game_replays_in_another_environment(retake: Retake, screen: str) -> None:
    if subprocess.call(["pkg-config", "--exists", "sdl3"]) != 0:
        pytest.skip("SDL3 is not installed")
    source = """
        #include <SDL3/SDL.h>
        #include <stdio.h>
        #include <stdlib.h>
        int main(void) {
            setenv("SDL_FRAMEBUFFER_ACCELERATION", "0", 1);
            SDL_Init(SDL_INIT_VIDEO);
            SDL_Window *window = SDL_CreateWindow("", 1000, 700, 0);
            for (SDL_Event event = {0}; event.type != SDL_EVENT_KEY_DOWN; SDL_WaitEvent(&event)) {
                SDL_FillSurfaceRect(SDL_GetWindowSurface(window), NULL, event.type);
                SDL_UpdateWindowSurface(window);
                printf("frame after %x at %lu\\n", event.type, SDL_GetTicks());
            }
            printf("play ends %s, %s\\n", SDL_GetHint("SDL_FRAMEBUFFER_ACCELERATION"),
                   SDL_GetHint("SDL_OF_THE_PLAYER"));
            printf("play ends with %p\\n", (void *)SDL_CreateMutex());
        }
    """
    flags = subprocess.check_output(["pkg-config", "--cflags", "--libs", "sdl3"], text=True).split()
    program = retake.build(source, flags=flags)
    retake.env |= {"SDL_OF_THE_PLAYER": "set", "SDL_VIDEO_DRIVER": "wayland"}
    play = Play(retake, screen, "--", program)
    play.wait_for("frame after")
    play.send("key", "a")
    assert play.end() == 0, play.output
    assert "play ends 0, set" in play.output
    del retake.env["SDL_OF_THE_PLAYER"]
    require_same_replay(retake, play)


def test_a_game_that_finds_xcb_by_dlsym_is_kept_from_wayland(retake: Retake, screen: str) -> None:
    play = Play(retake, screen, "--", game(retake, "ways.c"), "xcb")
    play.wait_for("frame after 12")
    play.send("key", "a")
    assert play.end() == 0, play.output
    assert "(2 frames " in play.output
    require_same_replay(retake, play, 1)


def test_what_a_play_cannot_hold_is_named(retake: Retake) -> None:
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
        for words, cause in [
            (["nothing"], "showed no frame"),
            (["vulkan"], "showed no frame"),  # Only to ask for it is no reason.
            (["vulkan", "use"], "draws with Vulkan"),
            (["send", port], "uses the network"),
            (["wait", port], "uses the network"),
        ]:
            (retake.folder / "play.db").unlink(missing_ok=True)
            live = retake.json("record", "--db", "play.db", "--", game(retake, "ways.c"), *words)
            for outcome in (live, retake.json("replay", "play.db")):
                assert (outcome.status, cause in outcome["reason"]) == (3, True), outcome
