"""How a play ends: by Ctrl-C, through exit handlers, or where `record` gives up."""

from __future__ import annotations

import signal
import subprocess
from typing import TYPE_CHECKING

import pytest
from table import Play, build, own_lines

if TYPE_CHECKING:
    from conftest import Retake


@pytest.fixture
def quitter(retake: Retake) -> str:
    return build(retake, "quitter")


@pytest.mark.parametrize(
    ("way", "number", "caught"),
    [
        ("sdl", signal.SIGINT, 0),
        ("sdl", signal.SIGTERM, 0),
        ("handles", signal.SIGINT, signal.SIGINT),
        ("handles", signal.SIGTERM, signal.SIGTERM),
        ("sleeps", signal.SIGINT, signal.SIGINT),
        ("dies", signal.SIGINT, signal.SIGINT),
        ("default", signal.SIGINT, None),
    ],
)
def test_a_signal_ends_the_game_as_it_would_alone_and_so_does_its_replay(
    retake: Retake, quitter: str, way: str, number: int, caught: int | None
) -> None:
    play = Play(retake, None, "--", quitter, way)
    play.pass_frames(3)
    play.process.send_signal(number)
    assert play.end() == 0, play.output
    lines = own_lines(play.output)
    assert (retake.folder / "save").exists() == (caught is not None)
    assert caught is None or lines[-1].endswith(f"signal {caught:d}")
    for words in ([], ["--inputs-only"]):
        replay = retake.json("replay", "play.db", *words)
        assert (replay["verdict"], own_lines(replay["output"])) == ("ok", lines)
        assert replay["cut_short"] == (caught is None) or words


def test_a_game_that_lingers_is_told_of_and_a_second_signal_cuts_it_off(
    retake: Retake, quitter: str
) -> None:
    play = Play(retake, None, "--", quitter, "refuses")
    play.pass_frames(3)
    play.cut_off()
    assert play.end() == 0
    replay = retake.json("replay", "play.db")
    assert (replay["verdict"], replay["cut_short"]) == ("ok", True)
    assert own_lines(replay["output"]) == own_lines(play.output)


# SDL loads this as its GL library, and so outside control.
DRIVER = """
    #include <pthread.h>
    #include <semaphore.h>
    #include <stdio.h>
    #include <stdlib.h>
    static pthread_t workers[3];
    static sem_t go;
    static void *work(void *unused) { sem_wait(&go); return unused; }
    static void stop(void) {
        static int stopped;
        void *result;
        if (!stopped) for (int i = 0; i < 3; i++) sem_post(&go);
        printf("joined %d\\n", pthread_join(workers[stopped++], &result));
    }
    static void stop_with_status(int status, void *unused) { stop(); }
    __attribute__((destructor)) static void unload(void) { stop(); }
    __attribute__((constructor)) static void load(void) {
        for (int i = 0; i < 3; i++) pthread_create(&workers[i], NULL, work, NULL);
        atexit(stop);
        on_exit(stop_with_status, NULL);
    }
"""


def test_a_drivers_exit_handlers_and_destructors_stop_its_real_threads(
    retake: Retake, screen: str
) -> None:
    words = ["cc", "-shared", "-fPIC", "-Wl,-z,nodelete", retake.write(DRIVER, "driver.c")]
    subprocess.run([*words, "-o", "driver.so"], cwd=retake.folder, check=True)
    source = """
        #include <SDL2/SDL.h>
        #include <retake/probe.h>
        int main(void) {
            rtk_probe_frame_begin(), rtk_probe_frame_end();
            SDL_Init(SDL_INIT_VIDEO);
            SDL_GL_LoadLibrary("./driver.so");
        }
    """
    program = retake.build(source, flags=["-lSDL2"])
    live = retake.json("record", "--", program, env=retake.env | {"DISPLAY": screen})
    assert (live["verdict"], live["output"].count("joined 0\n")) == ("ok", 3), live


@pytest.mark.parametrize("frames", [0, 3])
def test_where_record_gave_up_nothing_is_blamed_on_the_game(retake: Retake, frames: int) -> None:
    source = """
        #include <SDL2/SDL.h>
        #include <unistd.h>
        int main(int argc, char **argv) {
            SDL_Init(SDL_INIT_VIDEO);
            SDL_Renderer *screen = SDL_CreateRenderer(SDL_CreateWindow("", 0, 0, 8, 8, 0), -1, 0);
            for (int frame = atoi(argv[1]); frame; frame--) SDL_RenderPresent(screen);
            if (getenv("LIVE")) pause();
            abort();
        }
    """
    program = retake.build(source, flags=["-lSDL2"])
    env = retake.env | {"SDL_VIDEODRIVER": "dummy", "LIVE": "1"}
    assert retake.json("record", "--db", "a.db", "--", program, frames, env=env).status == 3
    for words in (["replay"], ["replay", "--inputs-only"], ["explore", "--runs", 3, "--from"]):
        report = retake.json(*words, "a.db")
        assert (report.status, report.kinds) == (3, [])
        assert "called pause" in report["reason"]
