"""SDL's devices under control, with or without a play."""

from __future__ import annotations

import subprocess
from typing import TYPE_CHECKING

import pytest
from table import build, line_of

if TYPE_CHECKING:
    from conftest import Retake


@pytest.fixture
def cases(retake: Retake) -> str:
    return build(retake, "cases")


def test_the_audio_callback_races_with_a_game_that_takes_no_lock(
    retake: Retake, cases: str
) -> None:
    found = retake.json("explore", "--", cases, "audio_unlocked")
    assert found["verdict"] == "data-race"
    sites = {(site["thread"], site["line"]) for site in found["findings"][0]["sites"]}
    assert ("audio", line_of("cases", "the callback's read")) in sites
    assert ("main", line_of("cases", "the game's write")) in sites


@pytest.mark.parametrize("case", ["audio_locked", "audio_queued", "pushed", "vsync"])
def test_a_correct_program_needs_no_device_and_has_no_finding(
    retake: Retake, cases: str, case: str
) -> None:
    found = retake.json("explore", "--every-run", "--runs", 100, "--", cases, case)
    assert (found["verdict"], found["runs"]) == ("ok", 100), found["reason"]


@pytest.mark.parametrize("case", ["queue", "joystick"])
def test_a_program_is_told_what_sdl_itself_tells_it(retake: Retake, cases: str, case: str) -> None:
    native = subprocess.check_output([cases, case], cwd=retake.folder, text=True)
    live = retake.json("record", "--", cases, case)
    assert (live["verdict"], live["output"]) == ("ok", native)
    replay = retake.json("replay", live["recording"])
    assert (replay["verdict"], replay["output"]) == ("ok", native)


def test_a_program_that_needs_a_player_is_inconclusive(retake: Retake, cases: str) -> None:
    found = retake.json("run", "--", cases, "waits")
    assert found["verdict"] == "inconclusive"
    assert "retake record" in found["reason"]


def test_a_crash_inside_a_device_call_is_at_the_games_line(retake: Retake, cases: str) -> None:
    retake.env["SDL_VIDEODRIVER"] = "dummy"
    live = retake.json("record", "--", cases, "bad_rectangles")
    for report in (live, retake.json("replay", live["recording"])):
        (finding,) = report["findings"]
        assert "crashed in SDL_RenderFillRects" in finding["message"]
        assert (finding["frame"], finding["sites"][0]["line"]) == (3, line_of("cases", "bad call"))


def test_a_driver_that_uses_the_games_templates_is_no_outsider(retake: Retake, screen: str) -> None:
    source = """
        #include <SDL2/SDL.h>
        #include <string>
        template class std::basic_string<char>;
        int main() {
            SDL_Init(SDL_INIT_VIDEO);
            SDL_Window *window = SDL_CreateWindow("", 0, 0, 64, 64, 0);
            SDL_Renderer *renderer = SDL_CreateRenderer(window, -1, SDL_RENDERER_ACCELERATED);
            SDL_RenderFillRect(renderer, nullptr);
            SDL_RenderPresent(renderer);
            SDL_Quit();
        }
    """
    program = retake.build(source, ".cpp", ["-lSDL2"])
    live = retake.json("record", "--", program, env=retake.env | {"DISPLAY": screen})
    assert (live["verdict"], live["frames"]) == ("ok", 1), live["reason"]


def test_a_program_that_calls_only_device_functions_still_gets_sdl(retake: Retake) -> None:
    source = "#include <SDL2/SDL.h>\nint main(void) { return SDL_Init(SDL_INIT_EVENTS); }"
    program = retake.build(source, flags=["-fuse-ld=gold", "-Wl,--as-needed", "-lSDL2"])
    assert subprocess.call([program]) == 0
    assert retake.json("run", "--", program)["verdict"] == "ok"


def test_calls_that_queue_or_drop_events_do_so_at_once(retake: Retake) -> None:
    retake.env["SDL_VIDEODRIVER"] = "dummy"
    game = build(retake, "queue")
    native = subprocess.check_output([game], cwd=retake.folder, env=retake.env, text=True)
    assert "watched at once: 1" in native
    live = retake.json("record", "--", game)
    for report in (live, retake.json("replay", live["recording"]), retake.json("run", "--", game)):
        assert (report["verdict"], report["output"]) == ("ok", native)


def test_the_size_of_the_environment_moves_none_of_a_games_addresses(retake: Retake) -> None:
    source = """
        #include <SDL2/SDL.h>
        #include <retake/probe.h>
        int main(void) {
            rtk_probe_frame_begin(), rtk_probe_frame_end();
            SDL_GetTicks();
            SDL_Init(SDL_INIT_VIDEO | SDL_INIT_TIMER);
            SDL_Quit();
            for (size_t size = 8; size < 4096; size *= 2) printf("%p\\n", malloc(size));
        }
    """
    retake.env["SDL_VIDEODRIVER"] = "dummy"
    live = retake.json("record", "--ignore", "leak", "--", retake.build(source, flags=["-lSDL2"]))
    retake.env |= {f"EXTRA_{number}": "x" * number for number in range(50)}
    replay = retake.json("replay", live["recording"])
    assert (replay["verdict"], replay["output"]) == ("ok", live["output"])


def test_a_timer_rings_and_sdl_quits(retake: Retake) -> None:
    source = """
        #include <SDL2/SDL.h>
        static Uint32 ring(Uint32 interval_ms, void *rung) { return SDL_SemPost(rung); }
        int main(void) {
            SDL_Init(SDL_INIT_TIMER);
            SDL_sem *rung = SDL_CreateSemaphore(0);
            SDL_AddTimer(10, ring, rung);
            SDL_SemWait(rung);
            SDL_Quit();
        }
    """
    found = retake.json("explore", "--runs", 20, "--", retake.build(source, flags=["-lSDL2"]))
    assert found["verdict"] == "ok", found["reason"]


def test_sdl3_has_its_own_timers_and_atomics(retake: Retake) -> None:
    if subprocess.call(["pkg-config", "--exists", "sdl3"]) != 0:
        pytest.skip("SDL3 is not installed")
    source = """
        #include <SDL3/SDL.h>
        #include <assert.h>
        static SDL_AtomicInt rung;
        static int message, table;
        static SDL_InitState state;
        static int use_table(void *unused) {
            if (SDL_ShouldInit(&state)) table = 5, SDL_SetInitialized(&state, true);
            return table;
        }
        static Uint32 ring(void *user, SDL_TimerID id, Uint32 interval_ms) {
            assert(user == &message && id != 0 && interval_ms == 10);
            message = 7;
            return SDL_SetAtomicInt(&rung, 1);
        }
        int main(void) {
            assert(SDL_Init(SDL_INIT_VIDEO | SDL_INIT_AUDIO));
            SDL_Thread *other = SDL_CreateThread(use_table, "other", NULL);
            int its, mine = use_table(NULL);
            SDL_WaitThread(other, &its);
            assert(its == 5 && mine == 5);
            assert(SDL_GetWindowOpacity(SDL_CreateWindow("", 8, 8, 0)) == 1.0f);
            SDL_AddTimer(10, ring, &message);
            while (!SDL_GetAtomicInt(&rung)) continue;
            assert(message == 7);
            SDL_Quit();
        }
    """
    retake.env["SDL_VIDEODRIVER"] = "dummy"
    program = retake.build(source, flags=["-lSDL3"])
    found = retake.json("explore", "--runs", 20, "--", program)
    assert found["verdict"] == "ok", found
    live = retake.json("record", "--", program)
    assert (live.status, "showed no frame" in live["reason"]) == (3, True)
