"""CMake's scan for C++20 modules, which doesn't go through the compiler's own command."""

import json
import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest

FILES = {
    "CMakeLists.txt": """\
cmake_minimum_required(VERSION 3.28)
project(game CXX)
set(CMAKE_CXX_STANDARD 20)
add_executable(game game.cpp)
target_sources(game PRIVATE FILE_SET CXX_MODULES FILES score.cppm)
if(retake_DIR)
    find_package(retake REQUIRED)
    retake_instrument(game)
endif()
""",
    "score.cppm": """\
export module score;
int points;
export void *score(void *unused) { points++; return unused; }
""",
    "game.cpp": """\
#include <pthread.h>
#ifdef RETAKE
#include <retake/probe.h>
import score;
#endif
int main() {
    pthread_t thread;
    pthread_create(&thread, nullptr, score, nullptr);
    score(nullptr);
    return pthread_join(thread, nullptr);
}
""",
}


def run(folder: Path, *words: object, **variables: str) -> str:
    done = subprocess.run(
        [str(word) for word in words],
        cwd=folder,
        env=os.environ | variables,
        capture_output=True,
        text=True,
        check=False,
        timeout=300,
    )
    assert done.stdout, done.stderr
    return done.stdout


@pytest.fixture
def folder(tmp_path: Path) -> Path:
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    return tmp_path


def required_modules(scan: str) -> list[str]:
    return [it["logical-name"] for it in json.loads(scan)["rules"][0].get("requires", [])]


def test_the_scanner_gets_retakes_options_only_for_retake(command: Path, folder: Path) -> None:
    scanner = [command.parent / "clang-scan-deps-19.1", "-format=p1689", "--"]
    job = ["-std=c++20", "-x", "c++", "game.cpp", "-c", "-o", "a game.o"]
    chosen = {"RETAKE_CXX": "env clang++-19 -stdlib=libc++"}
    assert required_modules(run(folder, *scanner, command, "c++", *job, **chosen)) == ["score"]
    assert required_modules(run(folder, *scanner, "/usr/bin/clang++-19", *job)) == []


@pytest.mark.parametrize("compiler", ["g++", "clang++-19"])
@pytest.mark.parametrize("way", ["compiler", "package"])
def test_a_race_in_a_module_is_found(command: Path, folder: Path, compiler: str, way: str) -> None:
    cmake = [int(part) for part in re.findall(r"\d+", run(folder, "cmake", "--version"))]
    if cmake < [3, 28] or int(run(folder, compiler, "-dumpversion").split(".")[0]) < 14:
        pytest.skip("modules need CMake 3.28, and gcc 14 or clang 16")
    chosen = {"RETAKE_CXX": compiler, "CXX": f"{shlex.quote(str(command))} c++"}
    options = []
    if way == "package":
        chosen = {"CXX": compiler}
        options = [f"-Dretake_DIR={command.parents[1]}/lib/cmake/retake"]
    log = run(folder, "cmake", "-G", "Ninja", "-B", "out", *options, **chosen)
    log += run(folder, "cmake", "--build", "out", **chosen)
    assert (folder / "out/game").exists(), log
    report = json.loads(run(folder, command, "explore", "--json", "--", "out/game"))
    assert report["verdict"] == "data-race"
