"""A recording's variables load no code without a word."""

import subprocess

import pytest
from trees import program


@pytest.fixture
def library(retake):
    """The program that is recorded with it exits with 0 only if it is loaded."""
    source = retake.write("int mark;", "mark.c")
    subprocess.run(["cc", "-shared", source, "-o", "mark.so"], cwd=retake.folder, check=True)
    body = 'return !dlsym(RTLD_DEFAULT, "mark");'
    game = retake.build(program(body, "#include <dlfcn.h>"))
    path = retake.folder / "mark.so"
    done = retake("run", "--db", "sent.db", "--env", f"LD_PRELOAD={path}", "--", game)
    assert (done.returncode, done.stderr) == (0, "")
    return path


@pytest.mark.parametrize("words", [["replay"], ["explore", "--runs", 2, "--from"]])
def test_only_the_recorded_build_gets_a_recorded_preload(retake, library, words):
    done = retake(*words, "sent.db")
    assert done.returncode == 0
    assert f"LD_PRELOAD={library}; that is loaded" in done.stderr

    done = retake(*words, "sent.db", "--", "./test")
    assert done.returncode != 0
    assert f"LD_PRELOAD={library}; that isn't loaded" in done.stderr

    retake.env["LD_PRELOAD"] = str(library)
    done = retake(*words, "sent.db", "--", "./test")
    assert done.returncode == 0
    assert f"LD_PRELOAD={library}; that is loaded" in done.stderr


def test_a_library_path_is_named_only_if_it_isnt_the_users_own(retake):
    retake.env["LD_LIBRARY_PATH"] = "/opt/theirs"
    recording = retake.json("run", "--", retake.build(program("")))["recording"]
    assert retake("replay", recording).stderr == ""
    del retake.env["LD_LIBRARY_PATH"]
    assert "LD_LIBRARY_PATH=/opt/theirs" in retake("replay", recording).stderr
