"""Seeing a replay: --pictures, --video, --watch, and a finding's picture."""

from __future__ import annotations

import json
import subprocess
import time
from typing import TYPE_CHECKING

from pictures import GREEN, GROUND, places_of, record, rows_of, square
from table import PATIENCE_S, Play, build
from test_windows import play_xlib

if TYPE_CHECKING:
    from conftest import Retake


def test_pictures_are_of_the_frames_asked_for(retake: Retake) -> None:
    record(retake, "walk", 40)
    part = retake.json("replay", "play.db", "--pictures", "a/b", "--frame", 20, "--frames", 22)
    assert (part["verdict"], part["frames"]) == ("ok", 22)
    assert "after frame 22 of 40" in part["note"]
    shots = sorted((retake.folder / "a/b").iterdir())
    assert [shot.name for shot in shots] == ["000020.png", "000021.png", "000022.png"]
    for frame, shot in enumerate(shots, 20):
        assert places_of(GREEN, shot) == square(frame)
        assert len(places_of(GROUND, shot)) == 64 * 48 - 4
    whole = retake.json("replay", "play.db", "--pictures", "all")
    assert (whole["verdict"], whole["note"]) == ("ok", None)
    assert len(list((retake.folder / "all").iterdir())) == 40


def test_a_late_picture_has_what_much_earlier_frames_drew(retake: Retake) -> None:
    record(retake, "walk", 25, "trail")
    assert retake("replay", "play.db", "--pictures", "late", "--frame", 24).returncode == 0
    for last in (24, 25):
        trail = set().union(*(square(frame) for frame in range(10, last + 1)))
        assert places_of(GREEN, retake.folder / f"late/0000{last}.png") == trail
    record(retake, "surface")
    assert retake("replay", "play.db", "--pictures", "parts", "--frame", 9).returncode == 0
    top = rows_of(retake.folder / "parts/000009.png")[0]
    assert top[:44:4] == [20, 20, *range(40, 181, 20), 20]


def test_a_picture_has_the_size_that_the_player_gave_the_window(
    retake: Retake, screen: str
) -> None:
    play = Play(retake, screen, "--", build(retake, "sketcher"), "walk", 8, "grow")
    play.wait_for("growing")
    play.send("search", "--name", "^sketcher$", "windowsize", 100, 70)
    assert play.end() == 0, play.output
    assert retake("replay", "play.db", "--pictures", "shots").returncode == 0
    sizes = [
        (len(rows[0]), len(rows)) for rows in map(rows_of, sorted(retake.folder.glob("shots/*")))
    ]
    assert sizes == [(64, 48)] * 5 + [(100, 70)] * 3


def test_a_finding_comes_with_its_last_picture(retake: Retake) -> None:
    live = record(retake, "walk", 90, "crash")
    assert (live["verdict"], live["picture"]) == ("assertion", "play.run1.png")
    assert places_of(GREEN, retake.folder / "play.run1.png") == square(90)
    command = "show play.db --run 1 --format png -o 000090.png"
    assert f"picture: retake {command}\n" in retake("replay", "play.db").stdout
    assert retake("merge", "play2.db", "play.db").returncode == 0
    assert retake(*command.replace("play", "play2").split()).returncode == 0
    assert places_of(GREEN, retake.folder / "000090.png") == square(90)

    found = retake.json("explore", "--from", "play.db", "--runs", 1, "--", "./game")
    assert places_of(GREEN, retake.folder / found["picture"]) == square(90)
    assert record(retake, "walk", 3, db="fine.db")["picture"] is None
    assert "holds no picture" in retake("show", "fine.db", "--format", "png").stderr


def test_a_video_has_every_frame_and_keeps_the_plays_time(retake: Retake) -> None:
    live = record(retake, "walk", 20, "paced")
    assert retake("replay", "play.db", "--video", "-a: b.mp4").returncode == 0
    words = ["ffprobe", "-v", "error", "-show_streams", "-of", "json", "file:-a: b.mp4"]
    (video,) = json.loads(subprocess.check_output(words, cwd=retake.folder))["streams"]
    assert (video["width"], video["height"]) == (64, 48)
    assert int(video["nb_frames"]) >= 20
    ((first, last),) = live.query("SELECT min(time_ns), max(time_ns) FROM frames")
    assert float(video["duration"]) >= (last - first) / 1e9 - 0.1

    retake.write("mine", "old.unknown")
    before = set(retake.folder.iterdir())
    assert "ffmpeg failed" in retake.refusal("replay", "play.db", "--video", "old.unknown")
    assert (retake.folder / "old.unknown").read_text(encoding="utf-8") == "mine"
    bare = retake.env | {"PATH": "/nowhere"}
    assert "needs ffmpeg" in retake.refusal("replay", "play.db", "--video", "a.mp4", env=bare)
    assert set(retake.folder.iterdir()) == before


def test_what_cant_be_shown_is_refused(retake: Retake) -> None:
    record(retake, "walk", 9)
    retake.run("main { mark one }", "--db", "other.db")
    for words, message in [
        ("play.db --pictures a --frame 10", "has no frame 10"),
        ("play.db --pictures a --frame 5 --frames 4", "not a count"),
        ("play.db --frames 4", "--frames needs"),
        ("play.db --pictures game/a", "game"),
        ("play.db --video play.db", "would overwrite"),
        ("play.db --video .", "not a plain file"),
        ("play.db --watch --db a.db", "can't be used with --db"),
        ("play.db --watch", "can't open a window"),
        ("other.db --pictures a", "is no play"),
    ]:
        assert message in retake.refusal("replay", *words.split())
    assert not (retake.folder / "a").exists()


def test_watching_pauses_steps_seeks_and_changes_speed(retake: Retake, screen: str) -> None:
    record(retake, "walk", 900, "crash")
    env = retake.env | {"DISPLAY": screen, "SDL_RENDER_DRIVER": "software"}

    def ask(*words: object) -> str:
        command = ["xdotool", "search", "--name", " - retake$", *map(str, words)]
        return subprocess.run(command, env=env, capture_output=True, text=True, check=False).stdout

    def wait_for(start: str, end: str = ", paused") -> None:
        deadline = time.monotonic() + PATIENCE_S
        while not (title := ask("getwindowname")).startswith(start) or f"{end} - " not in title:
            assert time.monotonic() < deadline, title
            time.sleep(0.02)

    def press(*keys: str) -> None:
        ask("mousemove", "--window", "%1", 20, 20)  # With no window manager, keys follow it.
        subprocess.run(["xdotool", "key", *keys], env=env, check=True)

    with retake.start("replay", "play.db", "--watch", "--frame", 200, env=env) as watch:
        try:
            wait_for("frame 200 of 900,")
            press("Right", "Right", "Left")
            wait_for("frame 201 of")
            press("Home")  # Before the frames that are kept.
            wait_for("frame 1 of")
            ask("mousemove", "--window", "%1", 480, 390)
            subprocess.run(["xdotool", "click", "1"], env=env, check=True)
            wait_for("frame 843 of")
            press("Up", "Up", "Down", "space")
            wait_for("frame 900 of", "speed 2, paused")
            press("q")
            assert "verdict: assertion" in watch.communicate(timeout=PATIENCE_S)[0]
        finally:
            watch.kill()

    record(retake, "walk", 9)
    alone = retake.json("replay", "play.db", "--watch", env=env)
    assert (alone["verdict"], alone["frames"]) == ("ok", 9)


def test_a_gl_game_is_drawn_off_screen(retake: Retake, screen: str) -> None:
    game = build(retake, "painter", output="gl")
    live = retake.json(
        "record", "--db", "play.db", "--", game, env=retake.env | {"DISPLAY": screen}
    )
    assert live["verdict"] == "ok"
    assert retake("replay", "play.db", "--pictures", "shots").returncode == 0
    shots = sorted(retake.folder.glob("shots/*"))
    assert [len(places_of(0x285078, shot)) for shot in shots] == [32 * 24] * 7

    # In this frame the game leaves its top row unpainted.
    words = ["--inputs-only", "--pictures", "other", "--frame", 5, "--", game, "immediate"]
    assert "32 pixels differ, from (0, 0) to (31, 0)" in retake("replay", "play.db", *words).stdout

    no_driver = retake.env | {"__EGL_VENDOR_LIBRARY_DIRS": "none"}
    assert "needs libEGL" in retake.refusal("replay", "play.db", "--pictures", "a", env=no_driver)


def test_a_gl_window_is_cleared_by_the_newer_call_too(retake: Retake, screen: str) -> None:
    source = """
        #define GL_GLEXT_PROTOTYPES
        #define SDL_DISABLE_IMMINTRIN_H
        #include <GL/gl.h>
        #include <SDL2/SDL.h>
        int main(void) {
            SDL_Init(SDL_INIT_VIDEO);
            SDL_Window *window = SDL_CreateWindow("", 0, 0, 8, 4, SDL_WINDOW_OPENGL);
            SDL_GL_CreateContext(window);
            glClearBufferfv(GL_COLOR, 0, (float[]){0, 1, 0, 1});
            SDL_GL_SwapWindow(window);
            SDL_Quit();
        }
    """
    retake.build(source, flags=["-lSDL2", "-lGL"], name="game")
    assert record(retake, DISPLAY=screen)["verdict"] == "ok"
    assert retake("replay", "play.db", "--pictures", ".").returncode == 0
    assert rows_of(retake.folder / "000001.png") == [[GREEN] * 8] * 4


def test_an_xlib_games_pictures_are_drawn_too(retake: Retake, screen: str) -> None:
    play = play_xlib(retake, screen, "put")
    assert (
        retake("replay", "play.db", "--pictures", "shots", "--frame", 3, "--frames", 3).returncode
        == 0
    ), play.output
    red = places_of(0xFF0000, retake.folder / "shots/000003.png")
    assert red == {(x, y) for x in range(20) for y in range(290, 300)}
