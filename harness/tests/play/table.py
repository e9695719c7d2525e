"""Where a test plays a game: real keys and clicks, and the output."""

from __future__ import annotations

import os
import shutil
import signal
import subprocess
import threading
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from conftest import Retake

PROGRAMS = Path(__file__).parent / "programs"
FROGFLY = Path(__file__).parents[3] / "scenarios/frogfly/game"
PATIENCE_S = 120
REPLAYS = int(os.environ.get("RETAKE_TEST_REPLAYS", "100"))


def build(retake: Retake, name: str, *flags: str, output: str = "game") -> str:
    sources = sorted(FROGFLY.glob("*.c")) if name == "frogfly" else [PROGRAMS / f"{name}.c"]
    extras = {"frogfly": ["--retake-runtime"], "cases": ["-lGL"], "painter": ["-lGL"]}.get(name, [])
    sdl = subprocess.check_output(["pkg-config", "--cflags", "--libs", "sdl2"], text=True).split()
    sdl.append("-DSDL_DISABLE_IMMINTRIN_H")  # That header takes most of the time to compile SDL.h.
    built = retake.build_once("cc", "-O2", *sources, *extras, *sdl, *flags, name=name)
    (retake.folder / output).unlink(missing_ok=True)  # As a linker does: it may be running.
    shutil.copy(built, retake.folder / output)
    return f"./{output}"


def line_of(name: str, mark: str) -> int:
    lines = (PROGRAMS / f"{name}.c").read_text(encoding="utf-8").splitlines()
    return next(number for number, line in enumerate(lines, 1) if line.endswith(f"// {mark}"))


def own_lines(output: str) -> list[str]:
    """What the game printed, without retake's report or what a driver said."""
    starts = ("chance", "devices", "frame ", "frames ", "key", "click", "watched", "play ")
    return [line for line in output.splitlines() if line.startswith(starts)]


class Play:
    """`retake record`, under way. The replays of a test get no display."""

    def __init__(self, retake: Retake, screen: str | None, *words: object) -> None:
        video = {"DISPLAY": screen} if screen else {"SDL_VIDEODRIVER": "dummy"}
        self.env = retake.env | video | {"SDL_AUDIODRIVER": "dummy"}
        self.output = ""
        if screen:  # With no window manager, keys go where the pointer is.
            self.send("mousemove", 100, 100)
        self.process = retake.start("record", "--db", "play.db", *words, env=self.env)
        self._guard = threading.Timer(PATIENCE_S, self.process.kill)
        self._guard.daemon = True
        self._guard.start()

    def send(self, *words: object) -> None:
        subprocess.run(["xdotool", *map(str, words)], env=self.env, check=True)

    def wait_for(self, text: str) -> str:
        """The next line of output that has the text."""
        assert self.process.stdout
        for line in self.process.stdout:
            self.output += line
            if text in line:
                return line
        raise AssertionError(f"the play ended before it printed {text!r}:\n{self.output[-2000:]}")

    def pass_frames(self, count: int) -> None:
        for _ in range(count):
            self.wait_for("frame ")

    def cut_off(self) -> None:
        """Ctrl-C, and again once retake says that the game is still running."""
        assert self.process.stderr
        self.process.send_signal(signal.SIGINT)
        assert any("Ctrl-C again" in line for line in self.process.stderr)
        self.process.send_signal(signal.SIGINT)

    def game_id(self) -> int:
        pid = self.process.pid
        return int(Path(f"/proc/{pid}/task/{pid}/children").read_text(encoding="ascii"))

    def end(self) -> int:
        assert self.process.stdout
        with self.process:
            self.output += self.process.stdout.read()
        self._guard.cancel()
        return self.process.returncode
