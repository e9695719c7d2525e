"""A frame's hash, and the goldens and bisections that rest on it."""

from __future__ import annotations

import subprocess
from typing import TYPE_CHECKING

import pytest
from pictures import GREEN, MAGENTA, hashes, places_of, record, square
from table import build

if TYPE_CHECKING:
    from conftest import Retake

CHECK = ["check", "--from", "play.db", "--golden", "play.golden"]
PANEL = 64 + 8


def frames_as(retake: Retake, *words: str) -> list[tuple[int, bytes]]:
    """Each frame's hash and picture, when the game gets these arguments."""
    name = "-".join(words)
    options = ["--inputs-only", "--db", f"{name}.db", "--pictures", name]
    assert retake.json("replay", "play.db", *options, "--", "./game", *words).status == 0
    files = sorted((retake.folder / name).glob("??????.png"))
    return list(zip(hashes(retake, f"{name}.db"), [f.read_bytes() for f in files], strict=True))


@pytest.mark.parametrize(("game", "count"), [("ways", 33), ("surface", 9)])
def test_the_hash_changes_when_the_pixels_do_and_only_then(
    retake: Retake, screen: str, game: str, count: int
) -> None:
    live = record(retake, game, DISPLAY=screen)  # On a display, SDL draws with GL.
    assert (live["verdict"], live["frames"]) == ("ok", count)
    plain, seen, unseen = (frames_as(retake, game, how) for how in ("plain", "seen", "unseen"))
    assert [frame[0] for frame in plain] == hashes(retake, "play.db")
    alike = [
        (number, a[0] == b[0], a[1] == b[1])
        for number, (a, b) in enumerate(zip(plain, seen, strict=True), 1)
        if a[0] == b[0] or a[1] == b[1]
    ]
    assert alike == []
    assert [n for n, (a, b) in enumerate(zip(plain, unseen, strict=True), 1) if a != b] == []


def assert_shows_the_step_back(retake: Retake, path: str) -> None:
    before, after = square(5), square(5, -1, PANEL)
    assert places_of(GREEN, retake.folder / path) == before | after
    changed = square(5, 1, 2 * PANEL) | square(5, -1, 2 * PANEL)
    assert places_of(MAGENTA, retake.folder / path) == changed


def test_a_golden_fails_at_the_first_changed_picture_and_shows_it(retake: Retake) -> None:
    record(retake, "walk", 20)
    assert retake(*CHECK, "--update", "--", "./game").returncode == 0
    assert retake(*CHECK, "--", "./game").returncode == 0
    assert "screen  picture 0002" in (retake.folder / "play.golden").read_text(encoding="utf-8")

    build(retake, "sketcher", "-DSTRIDE=-1")  # In place of the golden's build.
    done = retake(*CHECK, "--", "./game")
    assert done.returncode == 1
    assert "frame 5: another picture is now shown" in done.stdout
    assert "the picture differs in 16 frames of 20" in done.stdout
    assert "8 pixels differ, from (29, 5) to (32, 6)" in done.stdout
    assert_shows_the_step_back(retake, ".retake/play.golden.png")
    assert retake.json("diff", "play.golden", ".retake/game.db").status == 1

    next((retake.folder / ".retake/builds").iterdir()).unlink()
    assert "the golden's build isn't here" in retake(*CHECK, "--", "./game").stdout
    assert places_of(GREEN, retake.folder / ".retake/play.golden.png") == square(5, -1)

    build(retake, "sketcher")
    assert "ends before its picture" in retake(*CHECK, "--", "./game", "walk", 19).stdout
    assert "where none was" in retake(*CHECK, "--", "./game", "walk", 21).stdout
    other = build(retake, "sketcher", "-DSTRIDE=-1", output="other")
    assert "(before, after" in retake(*CHECK, "--", other).stdout  # By the recorded build.


def test_a_golden_with_no_pictures_passes_until_it_is_updated(retake: Retake) -> None:
    record(retake, "walk", 8)
    traced = [*CHECK, "--trace", "begin"]
    assert retake(*traced, "--update", "--", "./game").returncode == 0
    golden = retake.folder / "play.golden"
    whole = golden.read_text(encoding="utf-8")
    older = "".join(line for line in whole.splitlines(keepends=True) if "screen " not in line)
    golden.write_text(older, encoding="utf-8")
    done = retake(*traced, "--", "./game")
    assert (done.returncode, "checks no pictures" in done.stdout) == (0, True)
    assert retake(*traced, "--update", "--", "./game").returncode == 0
    assert golden.read_text(encoding="utf-8") == whole


def test_a_rebuilt_games_replay_names_and_shows_the_first_changed_picture(retake: Retake) -> None:
    record(retake, "walk", 20)
    other = build(retake, "sketcher", "-DSTRIDE=-1", output="other")
    assert retake.json("replay", "play.db", "--inputs-only", "--", other)["departed_frame"] == 5
    done = retake("replay", "play.db", "--inputs-only", "--", other)
    assert "add --pictures DIR --frame 5 --frames 5" in done.stdout
    retake("replay", "play.db", "--inputs-only", "--pictures", "shots", "--", other)
    assert_shows_the_step_back(retake, "shots/000005-difference.png")


def test_bisect_finds_and_shows_the_commit_that_changed_the_picture(retake: Retake) -> None:
    def git(*words: str) -> str:
        command = ["git", "-c", "user.name=a", "-c", "user.email=a@example.com", *words]
        return subprocess.check_output(command, cwd=retake.folder, text=True).strip()

    record(retake, "walk", 20)
    assert retake(*CHECK, "--update", "--", "./game").returncode == 0
    builds = [build(retake, "sketcher", output="on"), build(retake, "sketcher", "-DSTRIDE=-1")]
    (retake.folder / "game").rename(retake.folder / "back")
    git("init", "-q")
    commits = []
    for number, name in enumerate([builds[0], builds[0], "back", "back"]):
        retake.write(f"cp {retake.folder / name} game # {number}", "make.sh")
        git("add", "make.sh")
        git("commit", "-qm", f"Step {number}")
        commits.append(git("rev-parse", "HEAD"))
    ends = ["--good", commits[0], "--bad", commits[-1], "--build", "sh make.sh"]
    found = retake.json("bisect", *ends, *CHECK[1:], "--", "./game")
    assert found["commit"] == commits[2]
    assert "frame 5: another picture is now shown" in found["diff"]
    assert_shows_the_step_back(retake, ".retake/bisect.png")
