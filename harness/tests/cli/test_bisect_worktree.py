"""`retake bisect` gives each commit all that it needs, and leaves the user's checkout as it was."""

from __future__ import annotations

import os
import signal
from pathlib import Path
from typing import Any

import pytest
from histories import BUILD, History, game

FINE, RACY = game(), game(racy=True)


@pytest.fixture
def history(retake: Any) -> History:
    return History(retake)


def test_uncommitted_work_and_a_bisection_of_ones_own_are_untouched(history: History) -> None:
    commits = history.commit(FINE, FINE, RACY, RACY, RACY)
    history.git("bisect", "start", commits[4], commits[0])
    history.write({"staged": "1"})
    history.git("add", "staged")
    history.write({"game.c": "half an edit", "notes": "untracked", "game": "my own build"})
    hook = history.folder / ".git/hooks/post-checkout"
    history.write({str(hook): f"#!/bin/sh\necho ran > '{history.folder}/hooked'\n"})
    hook.chmod(0o755)
    before = history.snapshot()

    # As in a hook or an alias, and with the program named by its absolute path.
    git = history.folder / ".git"
    env = history.retake.env | {"GIT_DIR": str(git), "GIT_INDEX_FILE": str(git / "index")}
    words = history.words(target=("--", history.folder / "game"))
    assert history.retake.json(*words, cwd=history.folder, env=env)["commit"] == commits[2]
    assert history.snapshot() == before
    history.assert_clean()


def test_from_a_subfolder_every_path_starts_there(history: History) -> None:
    commits = history.commit(*({"src/game.c": text} for text in (FINE, FINE, RACY)))
    history.write({"new/tests/build": "retake cc ../../src/game.c -o game"})
    report = history.bisect("--carry", "build", within="new/tests", build="sh build")
    assert report["commit"] == commits[2]


def test_carry_keeps_the_commit_that_added_the_test_from_being_blamed(history: History) -> None:
    fine, racy = (text.replace("int main", "int play") for text in (FINE, RACY))
    test = "int play(void);\nint main(void) { play(); }\n"
    stub = {"game.c": fine, "tests/test.c": "int main(void) {}\n", ".gitignore": "*.o\n"}
    commits = history.commit(stub, racy, racy, {"tests/test.c": test})
    build = "[ ! -e tests/stale.o ] && retake cc game.c tests/test.c -o game"
    history.write({"tests/stale.o": ""})
    assert history.bisect(build=build)["commit"] == commits[3]
    assert history.bisect("--carry", "tests", build=build)["commit"] == commits[1]


def test_carry_does_not_write_through_an_old_commits_link(history: History) -> None:
    outside = history.retake.folder / "outside"
    outside.mkdir()
    (history.folder / "tests").symlink_to(outside)
    commits = history.commit(FINE, RACY)
    (history.folder / "tests").unlink()
    history.write({"tests/data": ""})
    assert history.bisect("--carry", "tests/data")["commit"] == commits[1]
    assert list(outside.iterdir()) == []


def test_nothing_of_an_earlier_build_is_left(history: History) -> None:
    commits = history.commit({"game.c": FINE, ".gitignore": "game"}, FINE, RACY)
    assert history.bisect(build=f"[ -e game ] || {BUILD}")["commit"] == commits[2]


def test_no_shell_reads_an_argument_a_path_or_a_subject(history: History) -> None:
    odd = "$(touch made) `touch made`; 'é\""
    check = f'if (argc != 2 || argv[1][0] != {ord("$")} || !getenv("LEVEL")) return 77;'
    fine, racy = (
        game(racy, before=check).replace("main(void)", "main(int argc, char **argv)")
        for racy in (False, True)
    )
    history.commit(fine, racy)
    history.git("commit", "--quiet", "--amend", "-m", odd + "\x1b[2J")
    history.write({odd: ""})
    words = history.words(
        "--bad", "HEAD", "--carry", odd, "--env", "LEVEL=1", target=("--", "./game", odd)
    )
    done = history.retake(*words, cwd=history.folder)
    assert done.returncode == 0, done.stderr
    assert done.stdout.endswith(odd + "\\x1b[2J\n")
    assert not list(history.retake.folder.rglob("made"))


@pytest.mark.parametrize("source", ["checkout", "remote"])
def test_submodules_follow_each_commit(history: History, source: str) -> None:
    engine = History(history.retake, "engine")
    versions = engine.commit(FINE, RACY)
    middle = History(history.retake, "middle")
    history.retake.env |= {
        "GIT_CONFIG_COUNT": "1",
        "GIT_CONFIG_KEY_0": "protocol.file.allow",
        "GIT_CONFIG_VALUE_0": "always",
    }
    middle.git("submodule", "--quiet", "add", engine.folder, "engine")
    for version in versions:
        middle.git("-C", "engine", "checkout", "--quiet", version)
        middle.commit({})
    history.git("submodule", "--quiet", "add", middle.folder, "third party")
    for version in (0, 0, 1, 1):
        history.git("-C", "third party", "checkout", "--quiet", middle.commits[version])
        history.git("-C", "third party", "submodule", "--quiet", "update", "--init")
        history.commit({})
    if source == "checkout":
        engine.folder.rename(engine.folder.with_name("gone"))
        middle.folder.rename(middle.folder.with_name("gone too"))
    else:
        history.git("clone", "--quiet", ".", "../bare of modules")
        history.folder = history.folder.with_name("bare of modules")

    before = history.snapshot()
    report = history.bisect(build="retake cc 'third party/engine/game.c' -o game")
    assert report["commit"] == history.commits[2]
    assert history.snapshot() == before


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_ends_the_build_and_removes_the_worktree(history: History, number: int) -> None:
    history.commit(FINE, RACY)
    pipe = history.retake.folder / "pipe"
    os.mkfifo(pipe)
    build = f"(trap '' TERM; echo building; exec sleep 600) > '{pipe}' & wait"
    with history.retake.start(*history.words(build=build), cwd=history.folder) as process:
        with pipe.open() as held:
            assert held.readline() == "building\n"
            process.send_signal(number)
            assert held.read() == ""  # It ends only when the build's last process has.
        out, _ = process.communicate()
    assert (process.returncode, out) == (3, "inconclusive: interrupted\n")
    history.assert_clean()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--good", "nowhere"], "--good: no commit is named 'nowhere'"),
        (["--bad=--all"], "--bad: no commit is named '--all'"),
        (["--good", "HEAD", "--bad", "HEAD"], "are the same commit"),
        (["--carry", "missing.c"], "missing.c: error: can't carry this"),
        (["--carry", ".."], "--carry takes a part of the checkout"),
        (["--carry", ".git/config"], "--carry takes a part of the checkout"),
        (["--golden", "missing.golden"], "missing.golden"),
        (["--build", "true"], "the build didn't make game"),
    ],
)
def test_bad_input_is_refused(history: History, words: list[str], message: str) -> None:
    history.commit(FINE, RACY)
    assert message in history.refusal(*words)


def test_it_needs_ends_a_target_and_a_repository(retake: Any, tmp_path: Path) -> None:
    ends = ["--good", "a", "--bad", "b"]
    assert "needs --good REV" in retake.refusal("bisect", "--", "./game")
    assert "needs FILE.scn or -- PROGRAM" in retake.refusal("bisect", *ends)
    assert "--player EXE" in retake.refusal("bisect", *ends, retake.write("main {}"))
    env = retake.env | {"GIT_CEILING_DIRECTORIES": str(tmp_path.parent)}
    assert "can't find a git checkout" in retake.refusal("bisect", *ends, "--", "./game", env=env)
