"""Two runs that reach different states are found, with the cause and the line, and no others."""

import re
from pathlib import Path

import pytest

PROGRAMS = Path(__file__).resolve().parent / "desync"
CAUSES = PROGRAMS / "causes.c"
BUILDS = [
    pytest.param(source, compiler, level, id=f"{source.stem}-{compiler}{level}")
    for source, compiler, level in [
        (CAUSES, "gcc", "-O2"),
        (CAUSES, "clang", "-O0"),
        (PROGRAMS / "containers.cpp", "clang", "-O1"),
    ]
]
BRIEFLY = ("--runs", 40, "--jobs", 1)


def build(retake, source=CAUSES, compiler="gcc", level="-O2"):
    command = ["cc", "-std=gnu11"] if source.suffix == ".c" else ["c++", "-std=c++17"]
    return retake.build_once(*command, "-w", level, source, compiler=compiler, name=source.stem)


def seek(retake, case, *options):
    return retake.json("desync", *BRIEFLY, *options, "--", build(retake), case)


def cause_of(report):
    return report["findings"][0]["cause"] if report["verdict"] == "desync" else report["verdict"]


def parting_line(report, source):
    site = report["findings"][0]["sites"][0]
    assert (site["role"], Path(site["file"]).name) == ("parts", source.name)
    return source.read_text().splitlines()[site["line"] - 1]


@pytest.mark.parametrize(("source", "compiler", "level"), BUILDS)
def test_each_case_gets_its_cause_and_line(retake, source, compiler, level):
    program = build(retake, source, compiler, level)
    cases = dict(re.findall(r'^CASE\((\w+), "(.+)"\)', source.read_text(), re.MULTILINE))
    reports = {name: retake.json("desync", *BRIEFLY, "--", program, name) for name in cases}
    assert {name: cause_of(report) for name, report in reports.items()} == cases
    lines = {n: parting_line(r, source) for n, r in reports.items() if r["verdict"] == "desync"}
    assert {name: line for name, line in lines.items() if "// here" not in line} == {}


@pytest.mark.parametrize(
    ("case", "backend"),
    [
        ("results_are_taken_in_order_of_completion", "threads"),
        ("a_thread_seeds_itself_from_its_id", "fibers"),
        ("a_paced_game_times_a_cooldown_by_the_clock", "fork"),
        ("an_unset_field_decides", "auto"),
    ],
)
def test_both_runs_replay(retake, case, backend):
    found = seek(retake, case, "--backend", backend)
    (finding,) = found["findings"]
    replay = retake.json("replay", found["recording"])
    assert (replay["verdict"], replay["trace_hash"]) == ("desync", found["trace_hash"])
    assert replay["findings"] == [finding | {"reference_run": None}]
    other = retake.json("replay", found["recording"], "--run", finding["reference_run"])
    assert other["verdict"] == "ok"


def test_it_names_the_first_frame_whose_state_differs(retake):
    (finding,) = seek(retake, "results_are_taken_in_order_of_completion")["findings"]
    assert finding["frame"] == 3


def test_the_report_quotes_both_lines_and_gives_both_replays(retake):
    done = retake("desync", "--db", "d.db", "--", build(retake), "an_unset_field_decides")
    assert done.returncode == 1
    assert "desync (uninitialized): " in done.stdout
    assert 'line 1 of the output is "stays", and not "flees"' in done.stdout
    assert "retake replay d.db --run 1\n" in done.stdout
    assert "retake replay d.db --run 2\n" in done.stdout


def test_only_the_named_causes_are_varied(retake):
    assert seek(retake, "the_date_is_the_seed", "--vary", "address,Schedule")["verdict"] == "ok"
    assert seek(retake, "a_table_keyed_by_pointer_is_walked", "--vary", "clock")["verdict"] == "ok"
    assert cause_of(seek(retake, "the_date_is_the_seed", "--vary", "clock")) == "clock"
    assert "did you mean 'clock'" in retake.refusal("desync", "--vary", "clok", "--", "true")


def test_keep_going_gives_one_finding_for_each_cause(retake):
    report = seek(retake, "there_are_two_causes", "--keep-going", "--jobs", 2)
    assert {finding["cause"] for finding in report["findings"]} == {"address", "schedule"}


def test_another_finding_says_what_its_run_varied(retake):
    found = seek(retake, "another_address_fails_an_assertion")
    assert "other addresses" in found["findings"][0]["sites"][-1]["note"]
    assert retake.json("replay", found["recording"])["verdict"] == "assertion"


def test_a_run_that_could_not_be_compared_says_why(retake):
    assert "no state to compare" in seek(retake, "there_is_no_state")["reason"]
    assert "doesn't control" in seek(retake, "an_input_is_not_controlled")["reason"]
    endless = seek(retake, "a_paced_game_prints_its_end", "--max-steps", 20)
    assert (endless["verdict"], endless.status) == ("inconclusive", 3)


def test_a_desync_can_be_suppressed(retake):
    case = "floats_are_summed_in_order_of_completion"
    seek(retake, case, "--write-suppressions", "known.txt")
    assert "desync" in (retake.folder / "known.txt").read_text()
    report = seek(retake, case, "--suppressions", "known.txt")
    assert (report["verdict"], report["suppressed"] > 0) == ("ok", True)
