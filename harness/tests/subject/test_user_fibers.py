"""The program's own fibers. test_interception.py judges each case of programs/user_fibers.c."""

import platform
import re
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
BOOST = HERE / "fibers/boost.cpp"


@pytest.fixture
def plain(retake):
    # The same words as in test_interception.py, so that the two share one build.
    source = HERE / "programs/user_fibers.c"
    words = ["-std=gnu11", "-w", "-O0", source, "-lm"]
    return retake.build_once("cc", *words, compiler="gcc", name=source.stem)


@pytest.fixture
def boost(retake):
    words = ["-w", "-O1", BOOST, "-lboost_fiber", "-lboost_context"]
    return retake.build_once("c++", *words, compiler="clang", name=BOOST.stem)


def site_with_role(report, role):
    (finding,) = report["findings"]
    return next(site for site in finding["sites"] if site["role"] == role)


def functions_at(site):
    return [frame["function"] for frame in site["stack"] if frame["function"]]


@pytest.mark.parametrize("way", ["", "_by_hand"])
def test_a_fibers_stack_holds_its_own_calls_alone(retake, plain, way):
    site = site_with_role(retake.json("run", "--", plain, f"a_fiber_uses_freed_memory{way}"), "use")
    assert functions_at(site) == ["play_sound", "start"]
    assert "on fiber 1" in site["note"]


def test_a_boost_contexts_stack_holds_its_own_calls_alone(retake, boost):
    site = site_with_role(retake.json("run", "--", boost, "a_context_uses_freed_memory"), "use")
    calls = " ".join(functions_at(site))
    assert "play_sound" in calls
    assert not re.search("load_level|main|case_", calls)


def test_a_longjmp_ends_the_calls_that_it_skips(retake, plain):
    report = retake.json("run", "--", plain, "a_longjmp_leaves_no_calls_behind")
    assert "give_up" not in functions_at(site_with_role(report, "free"))


def test_a_report_has_the_name_that_an_annotation_gave(retake, plain):
    (finding,) = retake.json("run", "--", plain, "an_annotated_switch_orders_nothing")["findings"]
    assert "on fiber 'loader'" in finding["sites"][1]["note"]


def test_a_deadlock_shows_where_a_fiber_is_parked(retake, plain):
    report = retake.json("run", "--", plain, "a_parked_fiber_holds_the_lock")
    assert "hold_across_a_switch" in functions_at(site_with_role(report, "parked"))


@pytest.mark.parametrize(
    ("name", "verdict"), re.findall(r'^CASE\((\w+), "(.*)"\)', BOOST.read_text(), re.MULTILINE)
)
def test_a_case_on_boost_gets_its_verdict(retake, boost, name, verdict):
    report = retake.json("explore", "--runs", 100, "--", boost, name)
    assert report["verdict"] == verdict, report
    if verdict != "ok":
        lines = BOOST.read_text().splitlines()
        sites = [s for s in report["findings"][0]["sites"] if BOOST.name in (s["file"] or "")]
        assert any("// here" in lines[site["line"] - 1] for site in sites)


@pytest.mark.parametrize(
    ("program", "name"),
    [
        ("plain", "a_fiber_unlocks_on_another_thread"),
        ("plain", "malloc_gives_one_threads_stack_to_another"),
        ("plain", "a_fiber_is_queued_before_it_has_switched_out"),
        ("plain", "a_fibers_local_is_outlived_by_hand"),
        ("boost", "fibers_count_under_their_own_mutex"),
        ("boost", "fibers_count_with_no_mutex"),
    ],
)
def test_a_search_repeats_on_every_back_end_and_replays(retake, request, program, name):
    search = ["--seed", 7, "--runs", 30, "--jobs", 1, "--", request.getfixturevalue(program), name]
    reports = [
        retake.json("explore", "--backend", backend, *search)
        for backend in ["threads", "fork", "fibers", "fibers"]
    ]
    outcomes = {(r["verdict"], r["runs"], r["steps"], r.get("trace_hash")) for r in reports}
    assert len(outcomes) == 1
    found = reports[-1]
    if found["findings"]:
        replay = retake.json("replay", found["recording"])
        assert (replay.kinds, replay["trace_hash"]) == (found.kinds, found["trace_hash"])


@pytest.mark.skipif(platform.machine() != "x86_64", reason="only x86-64 has resets")
def test_swapcontext_costs_a_search_no_reset(retake, plain):
    search = ["--runs", 100, "--jobs", 1, "--", plain, "a_fiber_moves_between_threads"]
    assert retake.json("explore", *search)["backend"] == "fibers"
