"""Runs share a long set-up, and that changes nothing but their speed."""

import platform
from pathlib import Path

import pytest

SOURCE = Path(__file__).resolve().parent / "programs/setups.c"
BACK_ENDS = ["fibers", "fork"]


def program(retake):
    return retake.build_once("cc", "-O1", "-g", "-D_GNU_SOURCE", "-pthread", SOURCE, "-lm")


def explore(retake, case, *options):
    return retake.json("explore", *options, "--", program(retake), case)


def count_setups(retake, case, *options):
    report = explore(retake, case, "--real-files", "--env", "LOG=setups", *options)
    return report, len((retake.folder / "setups").read_text())


@pytest.mark.parametrize("backend", BACK_ENDS)
@pytest.mark.parametrize(
    "case", ["memory", "large_heap", "mapping", "unmapping", "reading", "signals", "relinking"]
)
def test_runs_share_a_set_up_and_each_finds_it_as_it_was(retake, case, backend):
    report, setups = count_setups(retake, case, "--runs", 100, "--backend", backend)
    assert (report["verdict"], report["runs"]) == ("ok", 100)
    assert setups < 60


@pytest.mark.parametrize("backend", BACK_ENDS)
def test_each_run_finds_the_files_as_the_set_up_left_them(retake, backend):
    report = explore(retake, "writing", "--runs", 70, "--backend", backend, "--jobs", 1)
    assert (report["verdict"], report["runs"]) == ("ok", 70)
    assert not list(retake.folder.glob("*.txt"))
    # To write files doesn't cost a search its resets.
    assert report["backend"] == backend or platform.machine() != "x86_64"


@pytest.mark.parametrize("case", ["full_pipe", "shared_memory", "locked_file", "child"])
def test_a_set_up_that_leaves_something_in_the_kernel_is_not_shared(retake, case):
    report, setups = count_setups(retake, case, "--runs", 40)
    assert (report["verdict"], report["runs"]) == ("ok", 40)
    assert setups >= 40


def test_an_exhaustive_search_shares_its_set_up(retake):
    report, setups = count_setups(retake, "play", "--exhaustive")
    assert (report["verdict"], report["runs"]) == ("ok", 70)
    assert setups < 35


def test_the_shrinker_shares_its_set_up(retake):
    report, setups = count_setups(retake, "rare_order", "--runs", 5000)
    assert report["findings"][0]["preemptions"] == 2
    assert setups < 100


@pytest.mark.parametrize(
    ("case", "kind"),
    [
        ("rare_order", "assertion"),
        ("rare_number", "assertion"),
        ("rare_date", "assertion"),
        ("failed_swap", "assertion"),
        ("reuse", "assertion"),
        ("reuse_in_setup", "assertion"),
        ("freed_in_setup", "use-after-free"),
        ("unset_in_setup", "uninitialized-read"),
        ("dropped", "leak"),
    ],
)
def test_a_finding_comes_in_the_same_run_as_with_no_snapshot_and_replays(retake, case, kind):
    # Real threads make every run from `main`.
    ways = [["--jobs", 1], ["--jobs", 3], ["--jobs", 1, "--backend", "threads"]]
    reports = [explore(retake, case, "--runs", 400, *way) for way in ways]
    assert [report.kinds for report in reports] == [[kind]] * len(ways)
    assert len({report["first_failing_run"] for report in reports}) == 1
    first = reports[0]
    assert retake.json("replay", first["recording"], "--run", first["run"]).kinds == [kind]


@pytest.mark.parametrize("case", ["cut_off", "holder_freed", "ring", "new_one_lost"])
def test_a_leak_among_the_set_ups_blocks_shows_in_the_run_that_a_full_check_sees_it_in(
    retake, case
):
    # A fork doesn't know which pages it has written, and so reads the whole heap.
    options = ["--runs", 200, "--seed", 3, "--jobs", 1, "--no-shrink", "--backend"]
    short, full = (explore(retake, case, *options, backend) for backend in BACK_ENDS)
    assert short.kinds == full.kinds == ["leak"]
    assert short["first_failing_run"] == full["first_failing_run"] > 20


@pytest.mark.parametrize("case", ["unset_heap", "unset_local", "unset_copy"])
def test_a_rerun_from_the_snapshot_varies_what_the_set_up_left_unset(retake, case):
    report = explore(retake, case, "--runs", 5000, "--seed", 1, "--jobs", 1, "--no-shrink")
    assert report.kinds == ["uninitialized-read"]
    assert report["first_failing_run"] in {2**power for power in range(5, 13)}


def test_every_back_end_reports_the_same_steps(retake):
    options = ["--runs", 80, "--jobs", 1, "--backend"]
    steps = {explore(retake, "memory", *options, it)["steps"] for it in [*BACK_ENDS, "threads"]}
    assert len(steps) == 1
