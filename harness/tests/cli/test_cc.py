"""`retake cc` takes whatever a build system gives a compiler, and its programs run on their own."""

from __future__ import annotations

import json
import os
import shlex
import shutil
import subprocess
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from conftest import Retake

HELLO = """
    #include <math.h>
    #include <retake/probe.h>
    #include <stdio.h>
    #ifndef RETAKE
    #error not built for retake
    #endif
    int main(int count, char **words) {
        (void)words;
        printf("hello %g\\n", fabs(count - 3.0));
    }
"""
# The race is at line 2 of the library.
LIBRARY = "static int count;\nvoid *bump(void *unused) { count++; return count ? unused : 0; }\n"
CALLER = """
    #include <dlfcn.h>
    #include <pthread.h>
    void *bump(void *);
    int main(void) {
    #ifdef PLUGIN
        void *(*bump)(void *) = (void *(*)(void *))dlsym(dlopen(PLUGIN, RTLD_NOW), "bump");
    #endif
        pthread_t thread;
        pthread_create(&thread, 0, bump, 0);
        bump(0);
        pthread_join(thread, 0);
    }
"""


@pytest.fixture(params=["gcc", "clang"])
def compiler(request: pytest.FixtureRequest, retake: Retake) -> str:
    retake.env["RETAKE_CC"] = request.param
    return str(request.param)


def cc(retake: Retake, line: str, **options: Any) -> None:
    done = retake("cc", "-Wall", "-Wextra", "-Werror", *shlex.split(line), **options)
    assert (done.returncode, done.stderr) == (0, "")


def shell(retake: Retake, line: str) -> str:
    done = subprocess.run(
        line, shell=True, cwd=retake.folder, env=retake.env, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def additions(retake: Retake, line: str) -> list[str]:
    done = retake("cc", "--retake-print", *shlex.split(line))
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


def assert_race_in_library(retake: Retake) -> None:
    assert shell(retake, "./a.out") == ""
    report = json.loads(retake("explore", "--json", "--", "./a.out").stdout)
    assert report["verdict"] == "data-race"
    site = report["findings"][0]["sites"][0]
    assert (os.path.basename(site["file"]), site["line"]) == ("library.c", 2)


@pytest.fixture
def sources(retake: Retake) -> None:
    retake.write(HELLO, "hello.c")
    retake.write(LIBRARY, "library.c")
    retake.write(CALLER, "caller.c")


pytestmark = pytest.mark.usefixtures("sources")


def test_separate_steps_make_an_ordinary_program(retake: Retake, compiler: str) -> None:
    cc(retake, "-O2 -E hello.c -o hello.i")
    cc(retake, "-O2 -gdwarf-4 -S hello.i")
    cc(retake, "-c hello.s")
    cc(retake, "-c -x assembler-with-cpp hello.s")
    cc(retake, "hello.o -o hello")
    assert shell(retake, "./hello") == "hello 2\n"


def test_gcc_may_keep_its_intermediate_files(retake: Retake) -> None:
    retake.env["RETAKE_CC"] = "gcc"
    cc(retake, "-save-temps library.c caller.c")
    assert_race_in_library(retake)


def test_the_source_may_come_from_standard_input(retake: Retake, compiler: str) -> None:
    with open(retake.folder / "hello.c") as source:
        cc(retake, "-x c -", stdin=source)
    assert shell(retake, "./a.out") == "hello 2\n"


def test_response_files_are_read_with_their_quotes(retake: Retake, compiler: str) -> None:
    retake.write("hello.c @inner.rsp", "outer.rsp")
    retake.write("'-c'\n-o \"two words.o\"", "inner.rsp")
    cc(retake, "@outer.rsp")
    assert "__tsan_func_entry" in shell(retake, "nm -u 'two words.o'")


def test_a_header_is_precompiled_and_used(retake: Retake, compiler: str) -> None:
    retake.write("int answer(void);", "all.h")
    cc(retake, "all.h -o all.h.gch")
    retake.write("#error the precompiled header was passed over", "all.h")
    retake.write("int twice(void) { return 2 * answer(); }", "twice.c")
    unchecked = "-Xclang -fno-validate-pch" if compiler == "clang" else ""
    cc(retake, f"-Winvalid-pch {unchecked} -include all.h -c twice.c")
    assert "answer" in shell(retake, "nm -u twice.o")


@pytest.mark.parametrize("question", ["--version", "-v", "-dumpversion", "-print-search-dirs"])
def test_a_question_gets_the_compilers_answer(retake: Retake, compiler: str, question: str) -> None:
    done = retake("cc", question)
    own = shell(retake, f"{shutil.which(compiler)} {question} 2>&1")
    assert (done.returncode, done.stdout + done.stderr) == (0, own)


@pytest.mark.parametrize(
    "steps",
    [
        ["-c library.c", "ar rc libbump.a library.o", "caller.c -L. -lbump"],
        ["-r library.c -o part.o", "-pie -fPIE caller.c part.o"],
        ["-shared -fPIC -Wl,--no-undefined library.c -o libbump.so", "caller.c ./libbump.so"],
        ["-shared -fPIC library.c -o plugin.so", "caller.c '-DPLUGIN=\"./plugin.so\"'"],
        ["-O2 -flto -c library.c caller.c", "-O2 -flto library.o caller.o"],
    ],
    ids=["static", "partial-and-pie", "shared", "dlopen", "lto"],
)
def test_a_race_is_seen_however_it_is_linked(
    retake: Retake, compiler: str, steps: list[str]
) -> None:
    for step in steps:
        (shell if step.startswith("ar ") else cc)(retake, step)
    assert_race_in_library(retake)


@pytest.mark.parametrize("linker", ["gold", "lld"])
def test_other_linkers_serve(retake: Retake, linker: str) -> None:
    if not shutil.which(f"ld.{linker}"):
        pytest.skip(f"{linker} is not installed")
    cc(retake, f"-fuse-ld={linker} -shared -fPIC library.c -o plugin.so")
    cc(retake, f"-fuse-ld={linker} -Wl,--gc-sections caller.c '-DPLUGIN=\"./plugin.so\"'")
    assert_race_in_library(retake)


def test_an_uninstrumented_program_can_use_an_instrumented_library(retake: Retake) -> None:
    cc(retake, "-shared -fPIC library.c -o libbump.so")
    assert shell(retake, "cc caller.c ./libbump.so && ./a.out && echo ran") == "ran\n"


def test_debug_information_is_added_unless_the_user_chose(retake: Retake) -> None:
    assert "-g" in additions(retake, "-c hello.c -gz")
    assert "-g" not in additions(retake, "-c hello.c -g0")


def test_an_options_value_is_not_taken_for_an_option(retake: Retake) -> None:
    assert any(word.endswith("subject.o") for word in additions(retake, "hello.c -Xlinker -S"))
    assert additions(retake, "hello.c -o") == []


def test_retakes_own_options_link_its_libraries_even_from_a_response_file(retake: Retake) -> None:
    retake.write(
        "#include <retake/game.h>\nint main(void) { rtk_game_destroy(rtk_game_create(0)); }",
        "game.c",
    )
    retake.write("game.c --retake-runtime", "game.rsp")
    cc(retake, "@game.rsp")
    assert retake("run", "--", "./a.out").returncode == 0
    assert any(w.endswith("libretake-player.a") for w in additions(retake, "a.o --retake-player"))


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("-static", "-static can't be combined"),
        ("-static-pie", "-static-pie can't be combined"),
        ("-fsanitize=undefined,address", "-fsanitize=address can't be combined"),
        ("-fsanitize=thread", "-fsanitize=thread can't be combined"),
        ("-fsanitize=memory", "-fsanitize=memory can't be combined"),
        ("--retake-palyer", "no option is named '--retake-palyer'"),
    ],
)
def test_a_build_that_cannot_work_is_refused(retake: Retake, option: str, message: str) -> None:
    assert message in retake.refusal("cc", "hello.c", option)


def test_a_sanitizer_that_is_turned_off_again_is_no_clash(retake: Retake) -> None:
    assert "-DRETAKE" in additions(retake, "hello.c -fsanitize=address -fno-sanitize=all")


@pytest.mark.parametrize(
    ("name", "message"),
    [("no-such-cc", "can't find the compiler"), ("true", "doesn't answer as gcc or clang")],
)
def test_a_bad_compiler_is_named(retake: Retake, name: str, message: str) -> None:
    retake.env["RETAKE_CC"] = name
    error = retake.refusal("cc", "hello.c")
    assert message in error
    assert "RETAKE_CC" in error


@pytest.mark.parametrize("chosen", ["", "env gcc", "env cc", "{retake} cc"])
def test_a_compiler_that_leads_back_to_retake_is_passed_over(retake: Retake, chosen: str) -> None:
    command = shlex.quote(str(retake.command))
    shim = retake.folder / retake.write(f'#!/bin/sh\nexec {command} cc "$@"\n', "bin/cc")
    shim.chmod(0o755)
    retake.env["PATH"] = f"{shim.parent}:{retake.env['PATH']}"
    retake.env["RETAKE_CC"] = chosen.format(retake=command)
    assert shell(retake, "cc hello.c && ./a.out") == "hello 2\n"


def test_the_installation_may_move(retake: Retake) -> None:
    old, new = retake.command.parents[1], retake.folder / "new, with spaces"
    for part in ["lib/retake", "include"]:
        shutil.copytree(old / part, new / part)
    (new / "bin").mkdir()
    retake.command = new / "bin/retake"
    shutil.copy(old / "bin/retake", retake.command)
    added = additions(retake, "hello.c")
    assert any(f"{new}/" in word for word in added)
    assert not any(f"{old}/" in word for word in added)
    cc(retake, "-shared -fPIC library.c -o libbump.so")
    cc(retake, "hello.c ./libbump.so")
    assert shell(retake, "./a.out") == "hello 2\n"

    (new / "lib/retake/subject.o").unlink()
    assert "subject.o: error: a part of retake" in retake.refusal("cc", "hello.c")


def test_meson_takes_it_for_the_compiler(retake: Retake, compiler: str) -> None:
    project = """
        project('game', 'c', default_options: ['werror=true'])
        cc = meson.get_compiler('c')
        assert(cc.has_function('puts') and not cc.has_function('no_such_function'))
        assert(cc.has_argument('-Wall') and not cc.has_argument('-fno-such-option'))
        executable('a.out', 'caller.c', link_with: shared_library('bump', 'library.c'))
    """
    retake.write(project, "meson.build")
    retake.env["CC"] = f"{shlex.quote(str(retake.command))} cc"
    shell(retake, "meson setup out && ninja -C out && ln -s out/a.out")
    assert_race_in_library(retake)
