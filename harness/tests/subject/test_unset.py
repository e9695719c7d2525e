"""Unset memory that decides something is found, with its lines, and any other is passed over."""

import re
from pathlib import Path

import pytest

PROGRAMS = Path(__file__).resolve().parent / "unset"
READS = PROGRAMS / "reads.c"
KIND = "uninitialized-read"
BUILDS = [
    pytest.param(source, compiler, level, id=f"{source.stem}-{compiler}{level}")
    for source, compiler, level in [
        (READS, "gcc", "-O2"),
        (READS, "gcc", "-O0"),
        (READS, "clang", "-O2"),
        (READS, "clang", "-O0"),
        (PROGRAMS / "library.cpp", "gcc", "-O0"),
        (PROGRAMS / "library.cpp", "clang", "-O2"),
    ]
]
# So that a loop on garbage meets the limit soon.
BRIEFLY = ("--runs", 40, "--max-steps", 50000)


def build(retake, source=READS, compiler="gcc", level="-O2"):
    command = ["cc", "-std=gnu11"] if source.suffix == ".c" else ["c++", "-std=c++20"]
    return retake.build_once(*command, "-w", level, source, compiler=compiler, name=source.stem)


def marks_of(report, source):
    """Which marks stand on the lines of sites that suit them."""
    lines = source.read_text().splitlines()
    return {
        mark
        for site in report["findings"][0]["sites"]
        for mark in ["made" if site["role"] == "made" else "here"]
        if Path(site["file"] or "").name == source.name and f"// {mark}" in lines[site["line"] - 1]
    }


@pytest.mark.parametrize(("source", "compiler", "level"), BUILDS)
def test_each_case_gets_its_verdict_and_lines(retake, source, compiler, level):
    program = build(retake, source, compiler, level)
    cases = dict(re.findall(r'^CASE\((\w+), "(.+)"\)', source.read_text(), re.MULTILINE))
    reports = {name: retake.json("explore", *BRIEFLY, "--", program, name) for name in cases}
    assert {name: report["verdict"] for name, report in reports.items()} == cases
    marks = {name: marks_of(reports[name], source) for name in cases if cases[name] == KIND}
    assert marks == {name: {"made", "here"} for name in marks}


@pytest.mark.parametrize("backend", ["threads", "fork", "fibers"])
@pytest.mark.parametrize("case", ["only_in_some_schedules", "an_item_of_a_local_array"])
def test_a_finding_replays(retake, case, backend):
    found = retake.json("explore", "--backend", backend, "--", build(retake), case)
    replay = retake.json("replay", found["recording"])
    assert found["verdict"] == replay["verdict"] == KIND
    assert (replay["findings"], replay["trace_hash"]) == (found["findings"], found["trace_hash"])


def test_a_finding_tells_of_the_bytes_and_their_copy(retake):
    (finding,) = retake.json("explore", "--", build(retake), "a_copy_is_used_later")["findings"]
    assert [site["role"] for site in finding["sites"]] == ["made", "copied", "read", "use"]
    assert re.search("the byte at offset [4-7] of a heap block of 40 bytes", finding["message"])


def test_a_finding_names_its_local(retake):
    (finding,) = retake.json("explore", "--", build(retake), "an_item_of_a_local_array")["findings"]
    assert "offset 20 of the local 'points'" in finding["message"]


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_a_local_with_no_hook_is_seen_without_optimisation(retake, compiler):
    words = ["--", build(retake, READS, compiler, "-O0"), "a_plain_local"]
    assert retake.json("explore", *words)["verdict"] == KIND


def test_the_number_of_jobs_changes_nothing(retake):
    words = ["--keep-going", "--runs", 100, "--", build(retake), "only_in_some_schedules"]
    one, three = (retake.json("explore", "--jobs", jobs, *words) for jobs in (1, 3))
    assert one.kinds == three.kinds == [KIND]
    assert one["first_failing_run"] == three["first_failing_run"] > 1
    assert one["findings"][0]["sites"] == three["findings"][0]["sites"]


def test_a_schedule_shrinks_to_its_decisive_switch(retake):
    words = ["--strategy", "random", "--", build(retake), "only_in_some_schedules"]
    (finding,) = retake.json("explore", *words)["findings"]
    assert (finding["preemptions"], finding["sites"][-1]["role"]) == (1, "switch")


def test_if_the_kind_is_ignored_its_consequence_is_the_finding(retake):
    def verdict(case):
        return retake.json("explore", "--ignore", KIND, "--", build(retake), case)["verdict"]

    assert (verdict("a_branch"), verdict("a_pointer_that_crashes")) == ("ok", "crash")


def test_a_suppression_hides_only_its_own_read(retake):
    source = retake.write(
        """
        #include <stdio.h>
        #include <stdlib.h>
        void known(int *field) { printf("%d", *field); }
        void other(int *field) { printf("%d", *field); }
        int main(int argc, char **argv) {
            int *fields = malloc(100 * sizeof *fields);
            known(fields);
            if (argc > 1) other(fields + 1);
            free(fields);
        }
        """,
        "two.c",
    )
    program = retake.build_once(
        "cc", source, sources={source: (retake.folder / source).read_text()}
    )
    options = ["--suppressions", retake.write(f"{KIND}:known\n", "rules"), "--", program]
    assert retake.json("explore", *options)["verdict"] == "ok"
    (finding,) = retake.json("explore", *options, "both")["findings"]
    assert [site["function"] for site in finding["sites"] if site["role"] == "read"] == ["other"]


def test_a_single_run_does_not_look(retake):
    assert retake.json("run", "--", build(retake), "a_branch")["verdict"] == "ok"


def test_time_cuts_the_reruns_short_and_what_they_saw_is_no_pass(retake):
    program = retake.build("""
        #include <stdio.h>
        #include <stdlib.h>
        int main(void) {
            if (system("sleep 0.4") != 0) return 2;
            int *volatile fields = malloc(100000 * sizeof *fields);
            printf("%d", fields[777]);
            free(fields);
        }
    """)
    report = retake.json("explore", "--time", 0.1, "--", program)
    assert (report.status, report["verdict"]) == (3, "inconclusive")
    assert "never written changes what the program does" in report["reason"]
