"""The CMake package, and CMake with `retake cc` as its compiler."""

import json
import os
import shlex
import subprocess
from pathlib import Path

import pytest

SOURCES = {
    "bump.c": "int count;\nvoid *bump(void *unused) { count++; return unused; }\n",
    "main.c": """\
#include <dlfcn.h>
#include <pthread.h>
void *bump(void *);
int main(int count, char **words) {
#ifdef PLUGIN
    void *(*bump)(void *) = (void *(*)(void *))dlsym(dlopen(PLUGIN, RTLD_NOW), "bump");
#endif
    pthread_t thread;
    if (count > 1) return words[1][1] != ' ';
    pthread_create(&thread, 0, bump, 0);
    bump(0);
    return pthread_join(thread, 0);
}
""",
    "game.cpp": """\
#include <retake/game.h>
#include <retake/probe.h>
int main() {
    rtk_probe_note("mark", "start");
    rtk_game_destroy(rtk_game_create(nullptr));
}
""",
}

LIBRARIES = """
foreach(type STATIC SHARED MODULE OBJECT)
    add_library(lib${type} ${type} bump.c)
    retake_instrument(lib${type})
    add_executable(${type} main.c)
    retake_add_test(${type} SEED 1)
    if(type STREQUAL MODULE)
        target_compile_definitions(${type} PRIVATE PLUGIN="$<TARGET_FILE:lib${type}>")
    else()
        target_link_libraries(${type} PRIVATE lib${type})
    endif()
endforeach()
add_executable(plain main.c)
target_link_libraries(plain PRIVATE libSTATIC)
add_test(NAME plain COMMAND plain)
retake_add_test(STATIC NAME ignored RUNS 7 IGNORE leak data-race OPTIONS --json)
retake_add_test(STATIC NAME arguments RUNS 7 ARGS "a b")
"""


class Project:
    def __init__(self, command: Path, folder: Path) -> None:
        self.command = command
        self.folder = folder
        self.env = {name: value for name, value in os.environ.items() if name != "CI"}
        for name, text in SOURCES.items():
            (folder / name).write_text(text)

    def run(self, *words: object) -> tuple[int, str]:
        done = subprocess.run(
            list(map(str, words)), cwd=self.folder, env=self.env, capture_output=True, text=True
        )
        return done.returncode, done.stdout + done.stderr

    def configure(self, text: str, *options: str, language: str = "C") -> tuple[int, str]:
        (self.folder / "CMakeLists.txt").write_text(
            f"cmake_minimum_required(VERSION 3.16)\nproject(game {language})\nenable_testing()\n"
            f"find_package(retake 0.1 REQUIRED)\n{text}\n"
        )
        return self.run(
            "cmake", "-Bout", f"-DCMAKE_PREFIX_PATH={self.command.parents[1]}", *options
        )

    def build(self, text: str, *options: str, language: str = "C") -> None:
        status, output = self.configure(text, *options, language=language)
        assert status == 0, output
        status, output = self.run("cmake", "--build", "out")
        assert status == 0, output

    def test(self, name: str) -> tuple[bool, str]:
        """Whether it passed, and its output."""
        status, output = self.run("ctest", "--test-dir", "out", "-V", "-R", f"^{name}$")
        assert "out of 1" in output
        return status == 0, output


@pytest.fixture
def game(command: Path, tmp_path: Path) -> Project:
    return Project(command, tmp_path)


@pytest.mark.parametrize(("compiler", "generator"), [("gcc", "Unix Makefiles"), ("clang", "Ninja")])
def test_a_race_in_each_kind_of_library_fails_its_test(
    game: Project, compiler: str, generator: str
) -> None:
    game.env["CC"] = compiler
    game.build(LIBRARIES, "-G", generator, "-DCMAKE_C_FLAGS=-O2 -Werror")
    for kind in ["STATIC", "SHARED", "MODULE", "OBJECT"]:
        passed, output = game.test(f"{kind}.retake")
        assert not passed
        assert "data-race" in output
        assert "bump.c:2" in output
    assert game.test("plain")[0]
    assert game.test("arguments")[0]
    passed, output = game.test("ignored")
    assert passed
    assert '"runs": 7' in output


def test_no_test_of_a_light_target_passes(game: Project) -> None:
    text = """
        add_library(bump SHARED bump.c)
        retake_instrument(bump LIGHT)
        add_executable(game main.c)
        target_link_libraries(game PRIVATE bump)
        retake_add_test(game)
    """
    game.build(text, "-DCMAKE_C_FLAGS=-O2 -Werror -Wall -pedantic")
    passed, output = game.test("game.retake")
    assert not passed
    assert "this is a light build" in output


def test_a_golden_is_checked_and_an_existing_launcher_kept(game: Project) -> None:
    (game.folder / "log.sh").write_text(f'echo "$@" >>"{game.folder}/log"\nexec "$@"\n')
    text = """
        add_executable(game game.cpp)
        retake_instrument(game RUNTIME)
        retake_add_test(game RUNS 5 GOLDEN game.golden)
    """
    game.build(text, f"-DCMAKE_CXX_COMPILER_LAUNCHER=sh;{game.folder}/log.sh", language="CXX")
    assert "-fsanitize=thread" in (game.folder / "log").read_text()
    assert not game.test("game.retake")[0]
    update = ["check", "--update", "--runs", 5, "--golden", "game.golden", "--", "out/game"]
    assert game.run(game.command, *update)[0] == 0
    assert game.test("game.retake")[0]


def test_cmake_takes_retake_for_the_compiler(game: Project) -> None:
    game.env["CC"] = f"{shlex.quote(str(game.command))} cc"
    game.build("""
        include(CheckFunctionExists)
        check_function_exists(puts has_puts)
        check_function_exists(no_such_function has_other)
        if(NOT has_puts OR has_other)
            message(FATAL_ERROR "a check gave the wrong answer")
        endif()
        add_executable(game main.c bump.c)
        add_executable(twice main.c bump.c)
        retake_instrument(twice)
    """)
    for program in ["out/game", "out/twice"]:
        _, output = game.run(game.command, "explore", "--json", "--", program)
        assert json.loads(output)["verdict"] == "data-race"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("retake_instrument(gmae)", "no target is named 'gmae'"),
        ("add_library(api INTERFACE)\nretake_instrument(api)", "doesn't compile 'api'"),
        ("retake_add_test(game RUSN 5)", "unknown arguments: RUSN;5"),
        ("retake_add_test(game RUNS)", "RUNS needs a value"),
    ],
)
def test_a_mistake_is_named(game: Project, text: str, message: str) -> None:
    status, output = game.configure(text, language="NONE")
    assert status != 0
    assert message in output
