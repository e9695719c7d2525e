"""A light build's play, replayed by checked builds of the other compiler and another -O."""

from __future__ import annotations

import subprocess
from typing import TYPE_CHECKING

import pytest
from table import PROGRAMS, Play, own_lines

if TYPE_CHECKING:
    from pathlib import Path

    from conftest import Report, Retake

SOURCE = PROGRAMS / "light.cpp"
OTHER = {"gcc": "clang", "clang": "gcc"}
BETWEEN_SYNCS = "SELECT count(*) FROM choices WHERE kind = 6"


def build(retake: Retake, compiler: str, *flags: str) -> Path:
    sdl = subprocess.check_output(["pkg-config", "--cflags", "--libs", "sdl2"], text=True).split()
    words = [*flags, SOURCE, *sdl, "-DSDL_DISABLE_IMMINTRIN_H"]
    return retake.build_once("c++", *words, compiler=compiler, name="game")


def light(retake: Retake, compiler: str = "gcc") -> Path:
    return build(retake, compiler, "--retake-light", "-O2")


def checked(retake: Retake, compiler: str = "clang") -> Path:
    return build(retake, compiler, "-O1" if compiler == "clang" else "-Og")


def record(retake: Retake, game: Path, name: str) -> Report:
    env = retake.env | {"SDL_VIDEODRIVER": "dummy", "SDL_AUDIODRIVER": "dummy"}
    return retake.json("record", "--db", "play.db", "--", game, name, env=env)


def line_of(mark: str) -> int:
    lines = SOURCE.read_text(encoding="utf-8").splitlines()
    return next(number for number, line in enumerate(lines, 1) if line.endswith(f"// {mark}"))


@pytest.mark.parametrize("compiler", OTHER)
@pytest.mark.parametrize("name", ["jobs", "heap"])
def test_what_the_schedule_decided_comes_back_in_any_build(retake, compiler, name):
    played = record(retake, light(retake, compiler), name)
    assert (played["verdict"], "light build" in played["note"]) == ("ok", True)
    assert len(played.query("SELECT * FROM choices")) > 1

    for game in (checked(retake, OTHER[compiler]), light(retake, compiler)):
        replay = retake.json("replay", "play.db", "--", game)
        assert replay["verdict"] == "ok", replay["reason"]
        assert own_lines(replay["output"]) == own_lines(played["output"])
        assert (replay["note"] is None) == (game != light(retake, compiler))


def test_sound_is_mixed_while_a_frame_computes(retake):
    played = record(retake, light(retake), "sound")
    heard = [int(line.split()[1]) for line in own_lines(played["output"]) if "buffers" in line]
    assert min(heard) > 0
    assert played.query(BETWEEN_SYNCS)[0][0] > 0

    replay = retake.json("replay", "play.db", "--db", "checked.db", "--", checked(retake))
    assert (replay["verdict"], replay["note"]) == ("ok", None)
    assert own_lines(replay["output"]) == own_lines(played["output"])
    assert retake.json("replay", "checked.db")["verdict"] == "ok"
    assert retake.json("replay", "checked.db", "--pictures", ".", "--frames", 1)["verdict"] == "ok"


def test_threads_that_spin_on_volatile_flags_take_turns(retake):
    played = record(retake, light(retake), "flags")
    assert (played["verdict"], played["frames"]) == ("ok", 6)

    replay = retake.json("replay", "play.db", "--", checked(retake))
    assert (replay["verdict"], replay["departed_frame"]) == ("data-race", None)
    assert own_lines(replay["output"]) == own_lines(played["output"])
    assert retake.json("replay", "play.db")["verdict"] == "ok"
    assert retake.json("replay", "play.db", "--inputs-only")["frames"] == 6


def test_a_race_that_makes_the_builds_part_is_named(retake):
    assert record(retake, light(retake), "race")["verdict"] == "ok"

    replay = retake.json("replay", "play.db", "--", checked(retake))
    assert (replay["verdict"], replay.status) == ("data-race", 1)
    assert "parts from the light build's play" in replay["note"]
    assert "the likely cause is the data race on 'progress' at light.cpp:" in replay["note"]

    hidden = retake.json("replay", "play.db", "--ignore", "data-race", "--", checked(retake))
    assert hidden["verdict"] == "inconclusive"
    assert "a data race that is ignored or suppressed may be why" in hidden["reason"]


def test_a_checked_replay_finds_what_the_light_build_survived(retake):
    assert record(retake, light(retake), "stale")["verdict"] == "ok"
    replay = retake.json("replay", "play.db", "--", checked(retake))
    assert (replay["verdict"], replay["note"], replay["replay"]) == ("use-after-free", None, None)
    assert replay["findings"][0]["sites"][-1]["line"] == line_of("stale")


@pytest.mark.parametrize("compiler", OTHER)
def test_a_light_build_says_where_it_aborted(retake, compiler):
    played = record(retake, light(retake, compiler), "fail")
    replay = retake.json("replay", "play.db", "--", checked(retake))
    for report in (played, replay):
        assert report["verdict"] == "assertion"
        assert report["findings"][0]["sites"][0]["line"] == line_of("fail")


def test_the_replay_of_a_game_that_hung_ends_in_the_hang(retake):
    play = Play(retake, None, "--", light(retake), "hang")
    play.wait_for("frame 1")
    play.cut_off()
    assert play.end() == 0, play.output

    replay = retake.json("replay", "play.db", "--", checked(retake))
    assert (replay["verdict"], replay["frames"]) == ("ok", 1)
    assert "if the game hung" in replay["note"]


def test_no_search_or_golden_passes_on_a_light_build(retake):
    game = light(retake)
    record(retake, game, "stale")
    for words in (
        ["explore", "--", game, "stale"],
        ["run", "--", game, "stale"],
        ["explore", "--from", "play.db"],
    ):
        report = retake.json(*words)
        assert (report["verdict"], report.status) == ("inconclusive", 3)
        assert "without --retake-light" in report["reason"]
    assert retake("check", "--from", "play.db", "--golden", "g", "--update").returncode == 3
    assert "without --retake-light" in retake("why", "play.db", "--value", "progress").stdout


@pytest.mark.parametrize("compiler", OTHER)
def test_a_light_part_makes_the_whole_program_light(retake, compiler):
    retake.build("int part(void) { return 0; }", flags=["--retake-light", "-fPIC", "-c"],
                 compiler=compiler, name="part.o")  # fmt: skip
    subprocess.run(["ar", "rc", "libpart.a", "part.o"], cwd=retake.folder, check=True)
    assert retake("cc", "-shared", "libpart.a", "part.o", "-o", "plugin.so").returncode == 0
    main = """
        #include <dlfcn.h>
        int part(void) __attribute__((weak));
        int main(int count, char **words) {
            return count > 1 ? !dlopen(words[1], RTLD_NOW) : part();
        }
    """

    program = retake.build(main, flags=["part.o"])
    assert "light build" in retake.json("explore", "--", program)["reason"]
    program = retake.build(main, flags=["-u", "part", "-L.", "-lpart"])
    assert "linked without" in retake.refusal("explore", "--", program)
    program = retake.build(main)
    assert "--retake-light" in retake.json("explore", "--", program, "./plugin.so")["reason"]
