"""`check --update` replaces or deletes only a test's own golden, and no golden is empty."""

import shutil
from pathlib import Path

import pytest

PROGRAM = """
    #include <retake/probe.h>
    int main(int count, char **words) {
        if (count > 1) rtk_probe_note("mark", words[1]);
    }
"""
SCENARIO = "main { run 1 }\n"
UNMARKED = "retake golden 1\nframe 0\nmain  mark one\nverdict ok\n"
EMPTY = "retake golden 1\nverdict ok\n"
FROZEN = Path(__file__).resolve().parents[1] / "formats/1/marked.golden"


@pytest.fixture
def game(retake):
    program = retake.build(PROGRAM)
    return lambda golden, *words, update=True: retake(
        "check", *["--update"] * update, "--runs", 1, "--golden", golden, "--", program, *words
    )


@pytest.fixture
def goldens(retake):
    retake.write(SCENARIO, "scenarios/level.scn")
    assert retake("check", "--update").returncode == 0
    return retake.folder / "goldens"


def test_a_program_replaces_no_other_file(retake, game, goldens):
    (retake.folder / "link").symlink_to("test.c")
    (retake.folder / "alias").symlink_to("goldens/level.golden")
    retake.write("<<<<<<< ours\nint x;\n=======\n// retake golden 1\n>>>>>>> theirs\n", "merge.c")
    for name in ["test.c", "test", "link", "merge.c", "goldens/level.golden", "alias"]:
        before = (retake.folder / name).read_bytes()
        done = game(name, "one")
        assert (done.returncode, (retake.folder / name).read_bytes()) == (1, before), name
        assert "--update leaves it alone" in done.stdout


def test_a_program_replaces_its_own_golden_however_damaged(retake, game):
    assert game("own", "one").returncode == 0
    own = retake.folder / "own"
    whole = own.read_bytes()
    conflict = b"<<<<<<< ours\n" + whole + b"=======\n" + whole + b">>>>>>> theirs\n"
    wide = whole.decode().replace("one", "two").encode("utf-16")
    for damaged in [b"", whole[:20], whole + b"\0\xff", conflict, wide, UNMARKED.encode()]:
        own.write_bytes(damaged)
        assert (game("own", "one").returncode, own.read_bytes()) == (0, whole), damaged


def test_only_a_scenarios_golden_is_an_orphan(retake, goldens):
    shutil.copy(FROZEN, goldens / "game.golden")
    shutil.copy(FROZEN, goldens / "level.game.golden")
    (goldens / "other-tool.golden").write_text("expected output\n")
    (goldens / "later.golden").write_text("retake golden 99\n")
    (goldens / "level.golden").rename(goldens / "shared.golden")
    (goldens / "level.golden").symlink_to("shared.golden")
    kept = sorted(goldens.iterdir())
    assert retake("check").returncode == 0

    (goldens / "gone.golden").write_text(UNMARKED)
    report = retake.json("check", "--update")
    assert [orphan["golden"] for orphan in report["orphans"]] == ["goldens/gone.golden"]
    assert sorted(goldens.iterdir()) == kept


def test_a_scenario_replaces_no_other_file(retake, goldens):
    retake.write("main { run 2 }\n", "scenarios/game.scn")
    golden = goldens / "game.golden"
    for text in [FROZEN.read_text(), "expected output\n"]:
        golden.write_text(text)
        assert (retake("check", "--update").returncode, golden.read_text()) == (1, text)

    golden.unlink()
    golden.symlink_to("level.golden")
    before = golden.read_text()
    done = retake("check", "--update")
    assert (done.returncode, golden.read_text()) == (1, before)
    assert "leads to a golden of scenarios/level.scn" in done.stdout


def test_an_empty_golden_is_neither_written_nor_passed(retake, game):
    done = game("empty")
    assert (done.returncode, (retake.folder / "empty").exists()) == (1, False)
    assert "logged no event" in done.stdout
    assert game(retake.write(EMPTY, "empty"), update=False).returncode == 1

    assert game("own", "one").returncode == 0
    assert game("own").returncode == 1
    assert game("own", "one", update=False).returncode == 0
