"""A doctest or Catch2 run that skips a test, or has none, is no pass and no failure."""

import pytest

DOCTEST = """
    #define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
    #include <doctest/doctest.h>
    #include <stdlib.h>
    TEST_CASE("passes") { CHECK(1 == 1); }
    TEST_CASE("draws" * doctest::skip(!getenv("HAS_DISPLAY"))) { CHECK(!getenv("FAILS")); }
"""

# Catch2 takes a minute to compile, and one system has one version. So this prints what they do.
ECHO = """
    #include <stdio.h>
    #include <stdlib.h>
    int main(int count, char **words) {
        puts(words[1]);
        return atoi(words[2]);
    }
"""
RULE = "=" * 79
CATCH = [
    ("All tests passed (1 assertion in 1 test case)", 0, "ok"),
    (f"No test cases matched 'typo'\n{RULE}\nNo tests ran", 0, "inconclusive"),
    (f"No test cases matched '\"typo\"'\n{RULE}\nNo tests ran", 2, "inconclusive"),
    (
        "No test cases matched '\"typo\"'\nAll tests passed (1 assertion in 1 test case)",
        3,
        "inconclusive",
    ),
    ("test cases: 1 | \033[0;37m1 skipped\033[0m\nassertions: - none -", 4, "inconclusive"),
    ("test cases: 2 | 1 passed | 1 skipped\nassertions: 1 | 1 passed", 0, "inconclusive"),
    ("test cases: 2 | 1 passed | 1 failed as expected", 0, "ok"),
    # Here the status is the number of failed assertions.
    ("test cases: 2 | 1 failed | 1 skipped\nassertions: 4 | 4 failed", 4, "assertion"),
    (
        "No test cases matched 'typo'\ntest cases: 1 | 1 failed\nassertions: 2 | 2 failed",
        2,
        "assertion",
    ),
    ("test cases: 1 | 1 skipped", 1, "assertion"),
]


@pytest.fixture
def verdicts(retake):
    """The verdicts of each command that runs the program."""

    def of(*words, **variables):
        commands = [["run"], ["explore", "--runs", 2]]
        env = retake.env | variables
        return {retake.json(*command, "--", *words, env=env)["verdict"] for command in commands}

    return of


def test_doctest_passes_only_if_it_ran_what_was_asked_for(retake, verdicts):
    program = retake.build(DOCTEST, ".cpp", ["-O0"])
    assert verdicts(program, HAS_DISPLAY="1") == {"ok"}
    assert verdicts(program, "-tc=passes") == {"ok"}
    assert verdicts(program, "--dt-test-case-exclude=draws") == {"ok"}
    assert verdicts(program) == {"inconclusive"}
    assert verdicts(program, "-tc=typo") == {"inconclusive"}
    assert verdicts(program, "-tc=draws", "--force-colors") == {"inconclusive"}
    assert verdicts(program, "-r=xml", HAS_DISPLAY="1") == {"ok"}
    assert verdicts(program, "-r=xml") == {"inconclusive"}
    assert verdicts(program, "-r=xml", "-tc=typo") == {"inconclusive"}
    assert verdicts(program, HAS_DISPLAY="1", FAILS="1") == {"assertion"}


def test_catch2s_status_is_a_finding_only_if_a_test_failed(retake, verdicts):
    program = retake.build(ECHO)
    for output, status, verdict in CATCH:
        assert verdicts(program, output, status) == {verdict}, output
