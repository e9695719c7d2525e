"""OpenMP and TBB. The verdicts of OpenMP's cases are among those of test_interception.py."""

import re
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
TBB = HERE / "tbb.cpp"
OPENMP = HERE.parent / "subject/programs/openmp.c"
TBB_CASES = re.findall(r'^CASE\((\w+), "(.*)"\)', TBB.read_text(), re.MULTILINE)


def tbb(retake, compiler="gcc"):
    return retake.build_once("c++", "-std=c++17", "-w", "-g1", TBB, "-ltbb", compiler=compiler)


def openmp(retake, compiler="gcc"):
    words = ["-std=gnu11", "-w", "-O2", OPENMP, "-fopenmp"]
    return retake.build_once("cc", *words, compiler=compiler, name="openmp")


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize(("name", "expected"), TBB_CASES, ids=[name for name, _ in TBB_CASES])
def test_a_case_on_tbb_gets_its_verdict(retake, name, expected, compiler):
    verdict, _, cause = expected.partition(": ")
    runs = 50 if verdict == "ok" else 1000
    report = retake.json("explore", "--runs", runs, "--", tbb(retake, compiler), name)
    assert report["verdict"] == verdict, report
    if cause:
        assert cause in report["reason"]
    elif verdict != "ok":
        lines = TBB.read_text().splitlines()
        sites = [site for finding in report["findings"] for site in finding["sites"]]
        assert any("// here" in lines[s["line"] - 1] for s in sites if s["file"] == str(TBB))


@pytest.mark.parametrize(
    ("build", "compiler", "name"),
    [
        (openmp, "gcc", "omp_tasks_may_run_in_either_order"),
        (openmp, "clang", "omp_tasks_may_run_in_either_order"),
        (tbb, "gcc", "tasks_may_run_in_any_order"),
    ],
)
def test_a_search_repeats_and_replays_on_every_back_end(retake, build, compiler, name):
    program = build(retake, compiler)
    seen = set()
    for backend, jobs in [("threads", 1), ("fork", 1), ("fibers", 1), ("fibers", 2)]:
        options = ["--seed", 7, "--backend", backend, "--jobs", jobs]
        found = retake.json("explore", *options, "--", program, name)
        replay = retake.json("replay", found["recording"], "--backend", backend)
        assert (replay["verdict"], replay["trace_hash"]) == ("assertion", found["trace_hash"])
        seen.add((found["first_failing_run"], found["trace_hash"], replay["steps"]))
    ((first_failing_run, _, _),) = seen
    assert first_failing_run > 1


@pytest.mark.parametrize(
    ("build", "name"),
    [
        (openmp, "omp_tasks_are_ordered_by_their_waits"),
        (tbb, "an_exception_reaches_the_waiter_and_cancels_the_rest"),
        (tbb, "arenas_and_controls_limit_the_threads"),
    ],
)
def test_a_clean_search_takes_the_same_steps_on_every_back_end(retake, build, name):
    reports = [
        retake.json("explore", "--runs", 20, "--backend", backend, "--", build(retake), name)
        for backend in ["threads", "fork", "fibers"]
    ]
    assert {(it["verdict"], it["steps"]) for it in reports} == {("ok", reports[0]["steps"])}


@pytest.mark.parametrize(
    ("build", "name"),
    [(openmp, "omp_tasks_may_run_in_either_order"), (tbb, "tasks_may_run_in_any_order")],
)
def test_the_exhaustive_search_reorders_tasks(retake, build, name):
    report = retake.json("explore", "--exhaustive", "--preemptions", 2, "--", build(retake), name)
    assert report["verdict"] == "assertion"


def test_a_task_goes_by_the_name_of_the_function_that_has_its_source(retake):
    report = retake.json("explore", "--", openmp(retake), "omp_two_tasks_race")
    assert report["findings"][0]["sites"][0]["function"] == "case_omp_two_tasks_race"


def test_to_read_the_clock_of_libomp_costs_no_resets(retake):
    program = openmp(retake, "clang")
    report = retake.json("explore", "--runs", 20, "--", program, "omp_time_is_the_virtual_clock")
    assert (report["verdict"], report["backend"]) == ("ok", "fibers")


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_openmp_reads_its_variables(retake, compiler):
    def verdict(variable, name):
        words = ["--runs", 50, "--env", variable, "--", openmp(retake, compiler), name]
        return retake.json("explore", *words)["verdict"]

    assert verdict("OMP_CANCELLATION=true", "omp_cancellation_ends_each_construct") == "ok"
    assert verdict("OMP_NUM_THREADS=1", "omp_sections_race") == "ok"
    assert verdict("OMP_NUM_THREADS=2", "omp_sections_race") == "data-race"


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize(
    ("build", "name"),
    [
        (openmp, "omp_a_team_shares_its_work"),
        (openmp, "omp_tasks_are_ordered_by_their_waits"),
        (tbb, "a_pipeline_orders_serial_stages_and_tokens"),
        (tbb, "an_exception_reaches_the_waiter_and_cancels_the_rest"),
    ],
)
def test_on_its_own_a_program_uses_the_real_library(retake, build, name, compiler):
    subprocess.run([build(retake, compiler), name], check=True, timeout=120)
