"""`check` and `list`."""

from __future__ import annotations

import shlex
from pathlib import Path
from typing import TYPE_CHECKING

import pytest
from samples import RARE, SCREEN, THREADS

if TYPE_CHECKING:
    from conftest import Retake


@pytest.fixture
def golden(retake: Retake) -> Path:
    """The golden of `fixed`, in a library of three tests that passes."""
    retake.write("# A screen.\n" + SCREEN, "scenarios/ui/screen.scn")
    retake.write(THREADS + "runs 10", "scenarios/threads.scn")
    assert retake("check", "--update").returncode == 0
    return retake.folder / "goldens/ui/screen.fixed.golden"


def goldens(retake: Retake) -> list[str]:
    return sorted(str(p.relative_to(retake.folder)) for p in retake.folder.rglob("*.golden"))


@pytest.mark.usefixtures("golden")
def test_a_library_passes_against_the_goldens_that_update_wrote(retake: Retake) -> None:
    assert goldens(retake) == [
        "goldens/threads.golden",
        "goldens/ui/screen.fixed.golden",
        "goldens/ui/screen.racy.golden",
    ]
    done = retake("check")
    assert done.returncode == 0
    assert done.stdout.endswith("\n3 passed, 0 failed\n")
    assert retake("check", "--jobs", 1).stdout == retake("check", "--jobs", 8).stdout
    assert [result["runs"] for result in retake.json("check")["results"]] == [10, 1, 1]
    assert not (retake.folder / ".retake").exists()


@pytest.mark.usefixtures("golden")
def test_every_way_to_name_a_scenario_finds_its_golden(retake: Retake) -> None:
    inside = retake.folder / "scenarios/ui"
    assert retake.json("check", "screen.scn", cwd=inside)["passed"] == 2
    assert retake.json("check", "..", cwd=inside)["passed"] == 3
    assert retake.json("check", retake.folder, cwd="/")["passed"] == 3
    assert retake.json("check", "scenarios/", "./scenarios//ui/screen.scn")["passed"] == 3
    assert retake.json("check", "--variant", "racy")["passed"] == 1
    (retake.folder / "goldens").rename(retake.folder / "moved")
    assert retake.json("check", "scenarios/ui", "--goldens", "moved")["passed"] == 2


def test_a_changed_trace_fails_with_a_diff_and_a_recording(retake: Retake, golden: Path) -> None:
    golden.write_text(golden.read_text().replace("skip victim", "update victim"))
    report = retake.json("check", "--variant", "fixed")
    [result] = report["results"]
    assert (report.status, result["status"], result["golden_status"]) == (1, "failed", "differs")
    assert "- main  update victim\n+ main  skip victim\n" in result["report"]
    assert retake("diff", result["golden"], result["recording"]).returncode == 1

    [advice] = [line for line in result["report"].splitlines() if "--update" in line]
    assert retake(*shlex.split(advice.partition("retake ")[2])).returncode == 0
    assert "skip victim" in golden.read_text()


def test_a_missing_golden_fails_and_only_update_writes_it(retake: Retake, golden: Path) -> None:
    golden.unlink()
    done = retake("check")
    assert (done.returncode, golden.exists()) == (1, False)
    assert "goldens/ui/screen.fixed.golden: the golden is missing" in done.stdout
    assert done.stdout.endswith("\n2 passed, 1 failed\n")
    assert "CI" in retake.refusal("check", "--update", env=retake.env | {"CI": "true"})
    assert not golden.exists()


def test_update_leaves_a_matching_golden_untouched(retake: Retake, golden: Path) -> None:
    windows = golden.read_bytes().replace(b"\n", b"\r\n")
    golden.write_bytes(windows)
    assert retake("check", "--update").returncode == 0
    assert golden.read_bytes() == windows


def test_update_replaces_a_merge_conflict(retake: Retake, golden: Path) -> None:
    clean = golden.read_text()
    golden.write_text(clean.replace("frame 2\n", "<<<<<<< HEAD\nframe 2\n=======\n>>>>>>> b\n"))
    [result] = retake.json("check", "--variant", "fixed")["results"]
    assert (result["status"], result["golden_status"]) == ("failed", "unreadable")
    assert retake("check", "--update").returncode == 0
    assert golden.read_text() == clean


def test_update_keeps_a_golden_from_a_newer_retake(retake: Retake, golden: Path) -> None:
    golden.write_text("retake golden 2\n")
    assert retake("check", "--update").returncode == 1
    assert golden.read_text() == "retake golden 2\n"


def test_orphans_fail_until_update_deletes_them(retake: Retake, golden: Path) -> None:
    before = goldens(retake)
    orphans = ["goldens/gone/old.golden", "goldens/ui/screen.old.golden"]
    for orphan in orphans:
        retake.write(golden.read_text(), orphan)
    report = retake.json("check")
    assert (report.status, report["passed"], report["failed"]) == (1, 3, 2)
    assert [orphan["golden"] for orphan in report["orphans"]] == orphans
    assert retake.json("list", "scenarios/ui/screen.scn")["orphans"] == orphans[1:]
    assert retake("check", "--variant", "fixed").returncode == 0
    assert retake("check", "--update").returncode == 0
    assert goldens(retake) == before
    copies = (retake.folder / ".retake/orphans").iterdir()
    assert [copy.read_text() for copy in copies] == [golden.read_text()] * 2


def test_update_of_one_file_spares_the_goldens_of_others(retake: Retake) -> None:
    for name in ("a", "a.b", "ab", "sub/a"):
        retake.write("main { mark x }", f"scenarios/{name}.scn")
    retake("check", "--update")
    assert retake("check", "scenarios/a.scn", "--update").returncode == 0
    assert len(goldens(retake)) == 4


def test_two_tests_cannot_share_a_golden(retake: Retake) -> None:
    retake.write("main { }\nvariant b { }", "scenarios/a.scn")
    retake.write("main { }", "scenarios/a.b.scn")
    assert "the same golden, goldens/a.b.golden" in retake.refusal("check", "--update")


def test_an_unexpected_finding_fails_and_blocks_update(retake: Retake) -> None:
    report = retake.json("check", retake.write(RARE), "--runs", 100, "--update")
    [result] = report["results"]
    assert (report.status, goldens(retake)) == (1, [])
    assert "expected ok, but found:\nassertion: " in result["report"]
    assert retake.json("replay", result["recording"])["verdict"] == "assertion"


@pytest.mark.parametrize(
    ("scenario", "status", "message"),
    [
        (RARE + "expect assertion", 0, ""),
        (RARE + "expect assertion, leak", 1, "expected leak, which didn't turn up in 100"),
        (RARE + "expect leak", 1, "expected leak, but found:"),
        ("main { a = new Component }\nexpect leak a", 0, ""),
        ("main { a = new Component }\nexpect leak b", 1, "expected leak b, which didn't"),
        ("main { assert random(4) != 3 }", 1, "expected ok, but found:"),
        ("main { while 1 { n = n + 1 } }", 3, "inconclusive: test.scn:1: "),
        ("main { while 1 { n = n + 1 } }\nexpect inconclusive", 0, ""),
        ("main { }\nexpect inconclusive", 1, "expected inconclusive, which didn't"),
    ],
)
def test_findings_must_meet_expect(
    retake: Retake, scenario: str, status: int, message: str
) -> None:
    name = retake.write(scenario)
    report = retake.json("check", name, "--update", "--runs", 100, "--max-steps", 1000)
    assert report.status == status
    assert message in report["results"][0]["report"]
    assert goldens(retake) == ([] if status else ["goldens/test.golden"])


def test_a_failure_is_reported_even_if_it_cannot_be_recorded(retake: Retake) -> None:
    retake.write("in the way", ".retake")
    [result] = retake.json("check", retake.write("main { assert 0 }"))["results"]
    assert (result["status"], result["recording"]) == ("failed", None)
    assert "can't write the recording" in result["report"]
    assert "assertion: " in result["report"]


def test_to_check_nothing_is_bad_usage(retake: Retake) -> None:
    assert "no folder named 'scenarios'" in retake.refusal("check")
    retake.write("not a scenario", "scenarios/notes.txt")
    assert "holds no scenario" in retake.refusal("check")
    retake.write(SCREEN, "scenarios/screen.scn")
    assert "did you mean 'fixed'?" in retake.refusal("check", "--variant", "fixd")


def test_one_bad_scenario_stops_update_before_it_writes(retake: Retake) -> None:
    retake.write("main { }", "scenarios/a.scn")
    retake.write("main {", "scenarios/b.scn")
    assert retake.refusal("check", "--update").startswith("scenarios/b.scn:1:")
    assert goldens(retake) == []


@pytest.mark.usefixtures("golden")
def test_list_describes_each_variant(retake: Retake) -> None:
    threads, screen = retake.json("list")["scenarios"]
    assert [variant["variant"] for variant in threads["variants"]] == [None]
    assert (screen["file"], screen["summary"]) == ("scenarios/ui/screen.scn", "A screen.")
    assert screen["variants"][0] == {
        "variant": "racy",
        "line": 13,
        "engine": "cna-racy",
        "expect": [{"kind": "use-after-free", "object": "victim"}],
        "runs": 1000,
        "pinned": False,
        "golden": "goldens/ui/screen.racy.golden",
    }
    assert "  racy   cna-racy  expects use-after-free victim\n" in retake("list").stdout
