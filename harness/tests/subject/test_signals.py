"""Signals, timers and cancellation: each case's verdict, and that their searches repeat."""

import re
import subprocess
from pathlib import Path

import pytest
from test_interception import RUNS, assert_found_at_a_marked_line

PROGRAMS = Path(__file__).resolve().parent / "programs/signals"
CASES = {
    name: (source, verdict)
    for source in sorted(PROGRAMS.glob("*.c*"))
    for name, verdict in re.findall(r'^CASE\((\w+),\s+"(.*)"\)', source.read_text(), re.MULTILINE)
}
# Of the compiler, only its hooks and its unwinding matter here, so the cases take turns.
TOOLCHAINS = [("gcc", "-O2"), ("clang", "-O0")]
BACK_ENDS = ["threads", "fork", "fibers"]


@pytest.fixture
def case(retake):
    """The words that run a case."""

    def words(name):
        source = CASES[name][0]
        compiler, level = TOOLCHAINS[list(CASES).index(name) % len(TOOLCHAINS)]
        command = ["cc", "-std=gnu11"] if source.suffix == ".c" else ["c++", "-std=c++20"]
        built = retake.build_once(
            *command, "-w", level, source, compiler=compiler, name=source.stem
        )
        return built, name

    return words


@pytest.mark.parametrize("name", CASES)
def test_a_case_gets_its_verdict(retake, case, name):
    source, expected = CASES[name]
    verdict, _, cause = expected.partition(": ")
    runs = 2000 if verdict not in {"ok", "inconclusive"} else RUNS // 4
    report = retake.json("explore", "--runs", runs, "--jobs", 1, "--", *case(name))
    assert report["verdict"] == verdict, report
    if cause:
        assert cause in report["reason"]
    elif verdict != "ok":
        assert_found_at_a_marked_line(retake, report, source)


def test_a_finding_names_the_call_that_a_signal_interrupted(retake, case):
    (finding,) = retake.json("explore", "--", *case("a_semaphore_wait_forgets_eintr"))["findings"]
    fault, signal = (
        next(s for s in finding["sites"] if s["role"] == r) for r in ["fault", "signal"]
    )
    assert signal["line"] == fault["line"]
    assert "SIGUSR1" in signal["note"]


def search(retake, backend, jobs, *args):
    return retake.json("explore", "--seed", 5, "--backend", backend, "--jobs", jobs, *args)


def story(report):
    """A program with no probes has no events to hash, so this stands for its trace."""
    (finding,) = report["findings"]
    return finding["kind"], finding["message"], finding["sites"]


def schedule(report):
    choices = "SELECT thread, step, kind, value FROM choices WHERE run = ? ORDER BY seq"
    steps = report.query("SELECT steps FROM runs WHERE id = ?", report["run"])
    return report["first_failing_run"], steps, report.query(choices, report["run"])


@pytest.mark.parametrize(
    "name",
    [
        "a_handler_runs_between_two_plain_writes",
        "any_thread_may_take_a_signal_for_the_process",
        "a_profiler_samples_a_half_pushed_zone",
        "an_asynchronous_cancellation_tears_an_update",
    ],
)
def test_a_seed_finds_one_schedule_which_replays_on_every_back_end(retake, case, name):
    first, *others = [
        search(retake, backend, jobs, "--runs", 2000, "--", *case(name))
        for backend, jobs in zip(BACK_ENDS, [1, 1, 2], strict=True)
    ]
    assert first["verdict"] == "assertion"
    for other in others:
        assert (story(other), schedule(other)) == (story(first), schedule(first))
    for backend in ["threads", "fibers"]:
        assert story(retake.json("replay", first["recording"], "--backend", backend)) == story(
            first
        )


@pytest.mark.parametrize(
    "name",
    [
        "a_flag_is_no_race_whichever_thread_sets_it",
        "a_timeout_jumps_out_of_a_wait",
        "a_signalfd_wakes_and_orders_an_event_loop",
        "a_timer_starts_a_thread",
        "a_cancelled_waiter_swallows_no_wake_up",
        "a_robust_lock_that_nobody_mends_is_ruined",
        "cancellation_unwinds_through_a_handler",
    ],
)
def test_a_clean_search_takes_the_same_steps_on_every_back_end(retake, case, name):
    reports = [search(retake, it, 1, "--runs", 30, "--", *case(name)) for it in BACK_ENDS]
    assert {(it["verdict"], it["steps"]) for it in reports} == {("ok", reports[0]["steps"])}


@pytest.mark.parametrize(
    "name",
    [
        "a_handler_takes_the_lock_that_it_interrupted",
        "a_handler_is_blocked_while_its_lock_is_held",
        "a_handler_runs_between_two_plain_writes",
        "a_signal_slips_in_before_pause",
        "sigsuspend_loses_no_signal",
        "a_caller_forgets_that_an_owner_may_die",
        "an_asynchronous_cancellation_tears_an_update",
    ],
)
def test_an_exhaustive_search_tries_each_delivery(retake, case, name):
    assert retake.json("explore", "--exhaustive", "--", *case(name))["verdict"] == CASES[name][1]


@pytest.mark.parametrize(
    "name",
    [
        "a_handler_is_told_who_sent_what",
        "standard_signals_merge_and_real_time_ones_queue",
        "an_actions_flags_and_mask_are_honoured",
        "bad_requests_about_signals_fail",
        "a_jump_from_a_handler_restores_the_mask_only_if_it_was_saved",
        "a_signalfd_reads_what_is_pending",
        "a_timer_signals_one_thread",
        "each_wait_is_a_cancellation_point",
        "a_robust_lock_says_that_its_owner_died",
        "cancellation_is_caught_and_thrown_again",
        "a_cancelled_reader_lets_go_of_its_stream",
        "a_handler_interrupts_a_read_of_the_standard_input",
        "a_write_that_stays_in_the_buffer_is_no_cancellation_point",
        "a_loop_of_reads_from_a_stream_can_be_cancelled",
        "a_handler_hears_of_the_standard_outputs_broken_pipe",
        "a_write_that_has_begun_is_not_restarted",
        "a_receive_that_has_begun_is_not_restarted",
    ],
)
def test_linux_does_what_the_case_expects_of_the_model(case, name):
    assert subprocess.run(case(name), check=False, timeout=120).returncode == 0
