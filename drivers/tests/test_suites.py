"""Each test of a test program is a test of CTest's, and of pytest's."""

import re

import pytest

from .test_cmake import Project

# It passes for a GoogleTest program, compiles at once, and can have any name for a test.
TESTS = r"""
#include <stdio.h>
#include <string.h>
const char *volatile sign = "tests written using Google Test";
int main(int count, char **words) {
    const char *word = words[count - 1];
    if (!strcmp(word, "--gtest_list_tests"))
        return puts("A.\n  Adds\n  Adds*\n  odd[;\\name\n  Fails\nADeathTest.\n  Dies") < 0;
    printf("given %s\n", word);
    return !strcmp(word, "--gtest_filter=A.Fails");
}
"""
RESULTS = {
    "A.Adds": "passed",
    "A.Adds*": "passed",
    "A.odd[;\\name": "passed",
    "A.Fails": "failed",
    "ADeathTest.Dies": "skipped",
}


@pytest.mark.parametrize("generator", ["Unix Makefiles", "Ninja Multi-Config"])
def test_ctest_gets_a_test_for_each(command, tmp_path, generator):
    project = Project(command, tmp_path)
    (tmp_path / "tests.c").write_text(TESTS)
    text = """
        add_executable(tests tests.c)
        retake_discover_tests(tests)
        retake_discover_tests(tests PREFIX deep. FILTER *Adds RUNS 7 OPTIONS --every-run ARGS "a b")
        add_executable(unbuilt EXCLUDE_FROM_ALL tests.c)
        retake_discover_tests(unbuilt)
    """
    project.build(text, "-G", generator)
    status, output = project.run("ctest", "--test-dir", "out", "-C", "Debug", "-V")
    rows = re.findall(r"Test +#\d+: (.*) \.+[ *]+(\w+)", output)
    more = {"deep.A.Adds": "passed", "unbuilt.retake": "failed"}
    assert {name: result.lower() for name, result in rows} == RESULTS | more, output
    assert status != 0
    assert "given --gtest_filter=A.Fails" in output
    assert "7 schedules" in output
    assert "can't run this" in output


def test_pytest_gets_a_test_for_each(command, pytester, monkeypatch):
    monkeypatch.setenv("RETAKE", str(command))
    pytester.makefile(".c", tests=TESTS)
    pytester.mkdir("build")
    assert pytester.run(command, "cc", "tests.c", "-o", "build/unit_tests").ret == 0
    pytester.runpytest("build/unit_tests::A.Adds").assert_outcomes(passed=1)

    pytester.makeini("[pytest]\nretake_programs = build/*_tests")
    pytester.makepyfile(test_own="def test_own(): pass")
    result = pytester.runpytest("-v")
    result.assert_outcomes(passed=4, failed=1, skipped=1)
    for name, status in RESULTS.items():
        assert f"build/unit_tests::{name} {status.upper()}" in result.stdout.str()
    result.stdout.fnmatch_lines(["*given --gtest_filter=A.Fails", "replay: retake replay *"])
    pytester.runpytest("test_own.py").assert_outcomes(passed=1)
    pytester.runpytest("build", "-k", "Adds").assert_outcomes(passed=2, deselected=3)

    (pytester.path / "build/unit_tests").unlink()
    pytester.runpytest().assert_outcomes(errors=1)


def test_the_fixture_shows_a_failing_programs_output(command, pytester, monkeypatch):
    monkeypatch.setenv("RETAKE", str(command))
    pytester.makefile(".c", tests=TESTS)
    assert pytester.run(command, "cc", "tests.c", "-o", "tests").ret == 0
    pytester.makepyfile("""
        def test_it(retake):
            assert retake.explore_program("tests", "--gtest_filter=A.Fails").verdict == "ok"
    """)
    pytester.runpytest().stdout.fnmatch_lines(["output:", "  given --gtest_filter=A.Fails"])
