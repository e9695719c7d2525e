"""Games that are recorded as they play, and then replayed."""

from __future__ import annotations

import os
import random
import shutil
import sqlite3
import subprocess
import time
from collections.abc import Iterator
from contextlib import closing

from going_back import moves_in
from measure import HERE, RETAKE, ROOT, WORK, Broken, Cost, best, call, fresh, measure
from rows import Row
from xvfb import display

SECONDS = int(os.environ.get("RETAKE_BENCH_PLAY_SECONDS", "30"))
TEN_MINUTES = 600
RENDERED_FRAMES = 240


def one_second_of_input(hand: random.Random) -> list[str]:
    """For xdotool: the mouse moves 50 times, with a click and two turns of the frog."""
    words: list[str] = []
    for _ in range(2):
        key = hand.choice(["Left", "Right", "Up", "Down"])
        words += ["keydown", key]
        for _ in range(25):
            place = [str(hand.randrange(300, 700)), str(hand.randrange(200, 550))]
            words += ["mousemove", *place, "sleep", "0.02"]
        words += ["keyup", key]
    return [*words, "click", "1"]


def play_with(words: list[object], environment: dict[str, str]) -> None:
    hand = random.Random(1)
    command = [str(word) for word in words]
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as game:
        end = time.monotonic() + SECONDS
        while time.monotonic() < end and game.poll() is None:
            subprocess.run(["xdotool", *one_second_of_input(hand)], env=environment, check=True)
        subprocess.run(["xdotool", "key", "q"], env=environment, check=True)
        said = game.communicate()[0]
    if game.returncode:
        raise Broken(f"the play ended with status {game.returncode}: {said[-800:]}")


def play() -> Iterator[Row | str]:
    """Recording a real game with 100 flies, and its replay with no display"""
    if missing := [tool for tool in ("Xvfb", "xdotool") if not shutil.which(tool)]:
        raise Broken(f"it needs {' and '.join(missing)}")
    game, recording = WORK / "frogfly", fresh("play.db")
    sources = sorted((ROOT / "scenarios/frogfly/game").glob("*.c"))
    sdl = call(["pkg-config", "--cflags", "--libs", "sdl2"]).split()
    call([RETAKE, "cc", "-O2", *sources, "--retake-runtime", *sdl, "-o", game])
    with display() as screen:
        environment = os.environ | {"DISPLAY": screen, "SDL_AUDIODRIVER": "dummy"}
        record: list[object] = [RETAKE, "record", "--db", recording, "--"]
        play_with([*record, game, "--flies", 100, "--steady"], environment)
    with closing(sqlite3.connect(recording)) as db:
        times = [row[0] / 1e9 for row in db.execute("SELECT time_ns FROM frames ORDER BY seq")]

    # The first second has the window's opening in it.
    steady = [at for at in times if at > times[0] + 1]
    rate = round((len(steady) - 1) / (steady[-1] - steady[0]), 1)
    yield Row(f"frames a second, over {times[-1]:.0f} s", rate, "/s", target=(">=", 60))
    replay = measure([RETAKE, "replay", recording], one_core=False)
    yield Row(
        "the play's real time, against its replay's", times[-1], "s", replay.real_s, (">=", 20)
    )
    size_mb = recording.stat().st_size / 1e6 * TEN_MINUTES / times[-1]
    work = "ten minutes on disk" + ("" if SECONDS == TEN_MINUTES else ", scaled from this play")
    yield Row(work, size_mb, "MB", target=("<", 50))
    yield from moves_in(recording, len(times) - 1)


def light() -> Iterator[Row | str]:
    """Recording a software renderer with a sound callback, against playing it without retake"""
    sdl = call(["pkg-config", "--cflags", "--libs", "sdl2"]).split()
    compilers: dict[str, list[object]] = {
        "native": ["cc"],
        "light": [RETAKE, "cc", "--retake-light"],
        "checked": [RETAKE, "cc"],
    }
    games = {name: WORK / f"renderer-{name}" for name in compilers}
    for name, compiler in compilers.items():
        call([*compiler, "-O2", HERE / "programs/renderer.c", *sdl, "-lm", "-o", games[name]])
    devices = ["env", "SDL_VIDEODRIVER=dummy", "SDL_AUDIODRIVER=dummy"]

    def record(name: str) -> Cost:
        words = [RETAKE, "record", "--db", fresh(f"{name}.db"), "--", games[name], RENDERED_FRAMES]
        return measure([*devices, *words], one_core=False)

    recorded, native = best(
        lambda: record("light"),
        lambda: measure([*devices, games["native"], RENDERED_FRAMES], one_core=False),
    )
    yield Row("a light build's recording", recorded.cpu_s, "s", native.cpu_s, ("<=", 1.5))
    replay = measure([RETAKE, "replay", WORK / "light.db", "--", games["checked"]])
    yield Row("its replay in a checked build", replay.cpu_s, "s", native.cpu_s)
