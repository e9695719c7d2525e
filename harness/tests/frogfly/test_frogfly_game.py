"""FrogFly, built as its README says and run on SDL's dummy drivers."""

import os
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[3]
GAME = ROOT / "scenarios/frogfly/game"
COMMAND = Path(os.environ.get("RETAKE", ROOT / "build/bin/retake")).resolve()
HEADLESS = {"SDL_VIDEODRIVER": "dummy", "SDL_AUDIODRIVER": "dummy"}
FED = ["--food", 2, "--frames", 120, "--seed", 1]


@pytest.fixture(autouse=True)
def headless(retake):
    retake.env |= HEADLESS


@pytest.fixture
def build_game(retake):
    def build(*flags):
        sdl = subprocess.check_output(["pkg-config", "--cflags", "--libs", "sdl2"], text=True)
        words = ["-O2", *flags, *sorted(GAME.glob("*.c")), "--retake-runtime", *sdl.split()]
        return retake.build_once("cc", *words, name="frogfly")

    return build


def summary(output):
    line = re.fullmatch(r"frames \d+, eaten \d+, flies \d+, seed \d+, pond [0-9a-f]{16}\n", output)
    assert line, output
    return dict(part.split() for part in output.split(","))


def play(game, *args, **drivers):
    env = os.environ | HEADLESS | drivers
    return subprocess.run(
        [game, *map(str, args)], env=env, capture_output=True, text=True, timeout=120
    )


@pytest.mark.parametrize("audio", ["dummy", "none-such"])
def test_the_plain_game_runs_its_frames_with_or_without_sound(audio):
    done = play(COMMAND.with_name("frogfly"), "--frames", 10, SDL_AUDIODRIVER=audio)
    assert done.returncode == 0, done.stderr
    assert summary(done.stdout)["frames"] == "10"


@pytest.mark.parametrize("args", [["--flies", "501"], ["--seed", "-1"], ["--frames"], ["--frog"]])
def test_a_bad_option_is_named(args):
    done = play(COMMAND.with_name("frogfly"), *args)
    assert (done.returncode, done.stdout) == (2, "")
    assert args[0] in done.stderr.splitlines()[0]


def test_under_retake_a_seed_decides_the_pond(retake, build_game):
    def pond(seed):
        report = retake.json("run", "--", build_game(), "--frames", 30, "--seed", seed)
        return summary(report["output"])["pond"]

    assert pond(1) == pond(1) != pond(2)


def test_fed_flies_multiply_and_are_eaten(retake, build_game):
    report = retake.json("run", "--", build_game(), "--flies", 30, *FED)
    events = [(event, name.split("#")[0]) for _, _, event, name in report.events()]
    assert report["verdict"] == "ok"
    assert events.count(("new", "fly")) == events.count(("free", "fly")) > 30
    assert events.count(("eat", "fly")) == int(summary(report["output"])["eaten"]) > 0


def test_with_no_food_everyone_starves(retake, build_game):
    report = retake.json("run", "--", build_game(), "--flies", 3, "--frames", 3100, "--seed", 1)
    starved = {name.split("#")[0] for _, _, event, name in report.events() if event == "starve"}
    assert (report["verdict"], starved) == ("ok", {"frog", "fly"})
    assert summary(report["output"])["flies"] == "0"


def test_a_steady_pond_replaces_the_flies_that_are_eaten(retake, build_game):
    report = retake.json("run", "--", build_game(), "--flies", 100, "--steady", *FED)
    last = summary(report["output"])
    assert int(last["eaten"]) > 1
    assert int(last["flies"]) in (99, 100)  # One may go after the last frame has topped up.


def test_the_search_finds_nothing_in_the_correct_game(retake, build_game):
    assert retake.json("explore", "--runs", 40, "--", build_game(), *FED)["verdict"] == "ok"


def test_the_planted_race_needs_food_and_a_search(retake, build_game):
    game = build_game("-DFROGFLY_PLANT_RACE")
    assert retake.json("run", "--", game, *FED)["verdict"] == "ok"
    assert retake.json("explore", "--runs", 20, "--", game, "--frames", 60)["verdict"] == "ok"
    report = retake.json("explore", "--", game, *FED)
    assert report.kinds == ["use-after-free"]
    assert report["findings"][0]["object"].startswith("crumb")


@pytest.mark.parametrize("instrument", ["OFF", "ON"])
def test_the_folder_builds_by_itself_with_cmake(retake, tmp_path, instrument):
    options = [f"-DCMAKE_PREFIX_PATH={COMMAND.parents[1]}", f"-DFROGFLY_INSTRUMENT={instrument}"]
    subprocess.run(["cmake", "-S", GAME, "-B", tmp_path / "build", *options], check=True)
    subprocess.run(["cmake", "--build", tmp_path / "build"], check=True)
    command = [tmp_path / "build/frogfly", "--frames", 5]
    if instrument == "ON":
        output = retake.json("run", "--", *command)["output"]
    else:
        output = play(*command).stdout
    assert summary(output)["frames"] == "5"
