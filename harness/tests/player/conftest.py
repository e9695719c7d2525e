"""Players built as a user builds them, each at most once."""

from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[2]
WORKED = sorted((ROOT / "scenarios/engine").glob("*.cpp"))


@pytest.fixture
def build_player(retake):
    """Builds "plain", which has only the required members, or "worked", and returns its path."""

    def build(engine, *flags, compiler="g++"):
        options = ["--retake-player", "-g", "-Wall", "-Wextra", "-Werror", *flags]
        if engine == "plain":
            return retake.build_once("cc", HERE / "plain.c", *options, name=engine)
        words = ["-std=c++17", *WORKED, *options]
        return retake.build_once("c++", *words, compiler=compiler, name=engine)

    return build


@pytest.fixture(params=["builtin", "plain", "worked"])
def any_player(request, build_player):
    """The options that choose each player in turn."""
    return [] if request.param == "builtin" else ["--player", build_player(request.param)]
