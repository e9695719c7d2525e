"""`retake bisect` names the commit that brought the finding, or says that it can't."""

from __future__ import annotations

import os
import subprocess
import sys
from pathlib import Path
from typing import Any

import pytest
from histories import BROKEN, BUILD, History, game, marks

ROOT = Path(__file__).resolve().parents[3]
FINE, RACY = game(), game(racy=True)
STALE = "int *volatile p = malloc(4); free(p); other = *p;"

SCREEN = """\
kind Manager {
    on update { if frame == 2 { remove victim; free victim } } }
main { add manager = new Manager; add victim = new Component; run 3; remove manager; free manager }
"""


@pytest.fixture
def history(retake: Any) -> History:
    return History(retake)


def reasons(report: Any, mark: str) -> dict[str, str]:
    return {step["commit"]: step["reason"] for step in report["steps"] if step["mark"] == mark}


def test_it_names_the_commit_of_a_rare_race_in_a_generated_history(retake: Any) -> None:
    done = subprocess.run(
        [sys.executable, ROOT / "harness/bench/bisect", "--tries=1", "--commits=16", "--repeat"],
        env=os.environ | {"RETAKE": str(retake.command)},
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.stdout.splitlines()[-1].split()[:5] == ["retake", "bisect", "1", "0", "0"], done


def test_the_answer_has_the_finding_the_diff_and_the_commit(history: History) -> None:
    old, new = game(before=marks("calm")), game(True, before=marks("hasty"))
    commits = history.commit(old, old, new, new, new)
    done = history.retake(*history.words(), cwd=history.folder)
    assert done.returncode == 0, done.stderr
    assert f"first bad commit: {commits[2]}\n" in done.stdout
    assert "data-race" in done.stdout
    assert " game.c:7 " in done.stdout
    assert "the trace across it" in done.stdout
    assert "mark calm" in done.stdout
    assert "mark hasty" in done.stdout
    assert "Change 2 (data-race" in done.stderr
    assert str(history.scratch) not in done.stdout + done.stderr


def test_a_finding_is_followed_as_lines_move_and_names_change(history: History) -> None:
    later = [game(True, name="points", padding=n) for n in (3, 5, 8, 13)]
    commits = history.commit(FINE, FINE, RACY, game(True, padding=1), *later)
    assert history.bisect()["commit"] == commits[2]


def test_a_race_that_came_and_went_in_the_same_functions_is_not_blamed(history: History) -> None:
    another = game(both="other++;")
    commits = history.commit(FINE, another, another, another, another, FINE, RACY, RACY)
    assert history.bisect()["commit"] == commits[6]


def test_a_finding_that_the_good_end_has_too_is_not_sought(history: History) -> None:
    old, new = game(both="other++;"), game(True, both="other++;")
    commits = history.commit(old, old, old, new, new)
    report = history.bisect()
    assert (report["commit"], report["kind"]) == (commits[3], "data-race")
    assert "game.c:7" in report["finding"]


def test_the_search_looks_past_a_finding_that_a_run_can_outlive(history: History) -> None:
    commits = history.commit(FINE, game(before=STALE), game(True, before=STALE), RACY, RACY)
    assert history.bisect()["commit"] == commits[2]


@pytest.mark.parametrize(
    ("obstacle", "reason"),
    [
        (BROKEN, "the build failed"),
        (game(True, before="abort();"), "another finding may hide it: assertion"),
        (game(True, before="exit(77);"), "skip"),
    ],
    ids=["unbuildable", "hidden", "inconclusive"],
)
def test_skips_that_leave_several_candidates_are_listed(
    history: History, obstacle: str, reason: str
) -> None:
    commits = history.commit(FINE, FINE, obstacle, RACY)
    report = history.bisect()
    assert (report.status, report["commit"], report["candidates"]) == (3, None, commits[2:])
    assert reason in reasons(report, "skip")[commits[2]]


def test_the_text_gives_each_candidate_with_its_cause(history: History) -> None:
    history.commit(FINE, BROKEN, RACY)
    done = history.retake(*history.words(), cwd=history.folder)
    heading, first, second = done.stdout.splitlines()[-3:]
    assert (done.returncode, heading) == (3, "inconclusive: skipped commits leave 2 candidates")
    assert "Change 1 (the build failed with status 1)" in first
    assert "Change 2 (data-race" in second


HASTY = """\
#include <assert.h>
#include <pthread.h>
_Atomic int started;
static void *work(void *unused) { started = 1; return unused; }
int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, work, NULL);
    assert(!started);
    pthread_join(thread, NULL);
}
"""


def test_the_known_schedule_comes_first_and_a_search_when_that_has_shifted(
    history: History,
) -> None:
    shifted = HASTY.replace("pthread_t thread;", "pthread_t thread; while (started++ < 9) {}")
    shifted = shifted.replace("pthread_create", "started = 0; pthread_create")
    commits = history.commit(FINE, shifted, HASTY, HASTY, HASTY)
    report = history.bisect("--runs", 200)
    assert report["commit"] == commits[1]
    assert reasons(report, "bad")[commits[2]] == "assertion, in the known schedule"
    assert reasons(report, "bad")[commits[1]].startswith("assertion, in schedule ")


def test_a_false_good_next_to_the_answer_is_caught(history: History) -> None:
    commits = history.commit(FINE, RACY, RACY, RACY, RACY)
    # Its first build of commit 2 stands for a search that missed.
    history.write({"fine.c": FINE})
    once = history.retake.folder / "once"
    miss = f"[ $(git rev-parse HEAD) = {commits[2]} ] && mkdir '{once}' && cp fine.c game.c"
    report = history.bisect("--carry", "fine.c", build=f"{miss}; {BUILD}")
    assert commits[2] in reasons(report, "good")
    assert report["commit"] == commits[1]


def test_a_commit_on_a_merged_branch_is_named(history: History) -> None:
    history.commit(FINE)
    history.git("checkout", "--quiet", "-b", "side")
    culprit = history.commit({"a": "1"}, RACY, {"a": "2"})[2]
    history.git("checkout", "--quiet", "main")
    good = history.commit({"b": "1"}, {"b": "2"})[-2]
    history.git("merge", "--quiet", "--no-edit", "side")
    assert history.bisect("--good", good, "--bad", "main")["commit"] == culprit


def test_a_good_end_that_was_only_fixed_on_its_own_branch_is_refused(history: History) -> None:
    history.commit(RACY)
    history.git("checkout", "--quiet", "-b", "side")
    history.commit(FINE)
    history.git("checkout", "--quiet", "main")
    history.commit(RACY)
    assert "until a fix on its own branch" in history.refusal("--good", "side")


@pytest.mark.parametrize(
    ("versions", "message"),
    [
        ((FINE, FINE), "isn't bad: not found in 20 schedules"),
        ((RACY, RACY), "is bad too: data-race"),
        ((game(True, name="points"), RACY), "is bad too: data-race"),
        ((BROKEN, RACY), "#error unfinished"),
        ((FINE, BROKEN), "can't be tested: the build failed"),
    ],
    ids=["not-bad", "not-good", "only-renamed", "good-unbuildable", "bad-unbuildable"],
)
def test_both_ends_are_checked(history: History, versions: tuple[str, str], message: str) -> None:
    history.commit(*versions)
    assert message in history.refusal()


@pytest.mark.parametrize("obstacle", ["exit(77);", "abort();"])
def test_a_good_end_that_may_hide_the_finding_is_inconclusive(
    history: History, obstacle: str
) -> None:
    history.commit(game(True, before=obstacle), RACY)
    report = history.bisect()
    assert (report.status, report["commit"], report["candidates"]) == (3, None, [])
    assert report["reason"].startswith(f"--good {history.commits[0]} can't be judged")


def test_ignored_and_suppressed_findings_are_not_sought(history: History) -> None:
    commits = history.commit(FINE, RACY, game(True, after=STALE))
    history.write({"known": "use-after-free:main\n"})
    assert history.bisect()["commit"] == commits[2]
    assert history.bisect("--ignore", "use-after-free")["commit"] == commits[1]
    assert history.bisect("--suppressions", "known")["commit"] == commits[1]


def test_db_keeps_a_run_that_replays_on_a_build_of_that_commit(history: History) -> None:
    history.commit(FINE, RACY)
    assert history.bisect("--db", "../kept.db")["recording"] == "../kept.db"
    program = history.retake.build(RACY, flags=["-O1"])
    assert history.retake.json("replay", "kept.db", "--", program)["verdict"] == "data-race"


def test_a_golden_names_the_commit_of_the_first_change_at_the_bad_end(history: History) -> None:
    traces = ["a b c", "x b c", "a b c", "a b y", "a z y", "a z y"]
    commits = history.commit(*(game(before=marks(*trace.split())) for trace in traces))
    program = history.retake.build(game(before=marks(*"abc")))
    golden = history.folder / "game.golden"
    assert history.retake("check", "--update", "--golden", golden, "--", program).returncode == 0

    report = history.bisect("--golden", "game.golden")
    assert (report["commit"], report["finding"]) == (commits[4], None)
    assert "mark b" in report["diff"]
    assert "mark z" in report["diff"]
    assert "matches the golden" in history.refusal("--golden", golden, "--bad", commits[2])
    assert "is bad too" in history.refusal("--golden", golden, "--good", commits[1])


def test_a_scenario_and_its_golden_come_from_the_checkout(history: History) -> None:
    careful = (ROOT / "harness/tests/player/plain.c").read_text()
    careless = careful.replace("if (find(game, copy.things[i]) < game->count)", "")
    commits = history.commit(careful, careful, careless, "\n" + careless)
    history.write({"screen.scn": SCREEN})
    options: dict[str, Any] = {
        "build": "retake cc --retake-player game.c -o player",
        "target": ("screen.scn", "--player", "player"),
    }
    report = history.bisect(**options)
    assert (report["commit"], report["kind"]) == (commits[2], "use-after-free")
    assert " screen.scn:2 " in report["finding"]

    player = history.retake.build(careful, flags=["--retake-player"])
    done = history.retake("check", "--update", "screen.scn", "--player", player, cwd=history.folder)
    assert done.returncode == 0, done.stdout
    assert history.bisect("--golden", "goldens/screen.golden", **options)["commit"] == commits[2]


def test_every_run_gets_the_standard_input_and_changes_no_file(history: History) -> None:
    made = history.retake.folder / "made"
    before = f'int getchar(void), mkdir(const char *, unsigned); assert(!mkdir("{made}", 0777));'
    before += "if (getchar() != 'x') return 0;"
    commits = history.commit(*(game(racy, before) for racy in (False, False, True, True)))
    with (history.retake.folder / history.retake.write("x", "moves")).open() as moves:
        report = history.retake.json(*history.words(), cwd=history.folder, stdin=moves)
    assert report["commit"] == commits[2]
    assert not made.exists()
