"""The search goes on learning after its warm-up, and learns the same in every job."""

from pathlib import Path

import pytest

BENCH = Path(__file__).resolve().parents[2] / "bench/programs"


def search(retake, name, arguments, *options):
    program = retake.build_once("cc", "-O2", "-g", BENCH / f"{name}.c", name=name)
    usual = ["--no-shrink", "--ignore", "data-race"]
    return retake.json("explore", *usual, *options, "--", program, *arguments)


def test_a_pointer_that_comes_back_is_found_in_the_usual_budget(retake):
    for seed in range(1, 6):
        assert search(retake, "free_list", [], "--seed", seed)["verdict"] == "assertion"


@pytest.mark.parametrize("arguments", [[100], [100, "any"]], ids=["rare path", "rare order"])
def test_the_search_switches_at_a_race_that_the_warm_up_missed(retake, arguments):
    report = search(retake, "late_race", arguments, "--runs", 100000, "--jobs", 1)
    assert report["verdict"] == "assertion"
    assert report["first_failing_run"] > 12


def test_lucky_switches_add_up_and_do_so_alike_in_any_jobs_and_shards(retake):
    def result(*options):
        report = search(retake, "ratchet", [6], "--runs", 200000, *options)
        return report["first_failing_run"], report["trace_hash"]

    whole = result("--jobs", 1)
    assert whole[0]
    assert result("--jobs", 3) == whole
    # Only its owner reports a run, though every shard may have made it as a lesson.
    shards = [result("--jobs", 1, "--shard", f"{i}/2", "--runs", whole[0]) for i in (1, 2)]
    assert [shard for shard in shards if shard[0]] == [whole]


def test_every_back_end_learns_the_same(retake):
    reports = [
        search(retake, "ratchet", [20], "--runs", 300, "--jobs", 1, "--backend", backend)
        for backend in ["fibers", "fork", "threads"]
    ]
    assert len({(report["verdict"], report["runs"], report["steps"]) for report in reports}) == 1
