"""`retake suite` gives each test of a framework's program a result of its own."""

import json
import platform
import signal
import subprocess
import xml.etree.ElementTree as ET

import pytest

THREADS = """
#include <pthread.h>
#include <stdlib.h>
static int count;
static void *bump(void *unused) { count++; return unused; }
static void *load_and_store(void *unused) {
    __atomic_store_n(&count, __atomic_load_n(&count, __ATOMIC_SEQ_CST) + 1, __ATOMIC_SEQ_CST);
    return unused;
}
static int twice(void *(*work)(void *), int joins_first) {
    pthread_t thread;
    pthread_create(&thread, 0, work, 0);
    if (joins_first) pthread_join(thread, 0);
    work(0);
    if (!joins_first) pthread_join(thread, 0);
    return count;
}
"""

GOOGLETEST = """
#include <gtest/gtest.h>
#include <chrono>
#include <unistd.h>
TEST(ArenaDeathTest, Overflows) { EXPECT_DEATH(abort(), ""); }
TEST(Arena, Dies) { EXPECT_DEATH(abort(), ""); }
TEST(Gpu, Blits) { twice(bump, 1); GTEST_SKIP() << "no <display>"; }
TEST(Gpu, DISABLED_Draws) { FAIL(); }
TEST(Loader, Races) { twice(bump, 0); }
TEST(Loader, Counts) { EXPECT_EQ(twice(load_and_store, 0), 2) << "an update was lost"; }
TEST(Loader, Joins) { EXPECT_EQ(twice(bump, 1), 2); }
TEST(Odd, Crashes) { *(volatile int *)8 = 1; }
TEST(Odd, Forks) { if (!fork()) bump(0), _exit(0); }
TEST(Odd, UsesTheDate) {
    using clock = std::chrono::system_clock;
    EXPECT_NE(clock::to_time_t(clock::now()) % 20, 7);
}
struct Sizes : testing::TestWithParam<int> {};
TEST_P(Sizes, Fit) { delete new int(GetParam()); EXPECT_EQ(count++, 0); }
INSTANTIATE_TEST_SUITE_P(Small, Sizes, testing::Values(1, 2));
int main(int argc, char **argv) {
    puts("Loading the assets.\\n  fonts");
    testing::InitGoogleTest(&argc, argv);
    return RUN_ALL_TESTS();
}
"""

# Catch2 takes the same text, but for the tests in DOCTEST.
AWKWARD_NAMES = r"""
TEST_CASE("adds") { CHECK(count++ == 0); }
TEST_CASE("adds*") { CHECK(count++ == 0); }
TEST_CASE("adds badly") { CHECK(count++ == 1); }
TEST_CASE("- a, \"b\" [c] <d> \\ ~e") { CHECK(count++ == 0); }
TEST_CASE("# races") { twice(bump, 0); }
"""
AWKWARD_RESULTS = {
    "adds": "ok",
    "adds*": "ok",
    "adds badly": "assertion",
    '- a, "b" [c] <d> \\ ~e': "ok",
    "# races": "data-race",
}

DOCTEST = """
TEST_CASE("draws" * doctest::skip(getenv("NO_DISPLAY") != nullptr)) {}
TEST_SUITE("good") { TEST_CASE("twin") { CHECK(count++ == 0); } }
TEST_SUITE("bad") { TEST_CASE("twin") { CHECK(count++ == 1); } }
TEST_CASE("ADDS") { CHECK(count++ == 1); }
"""

CRITERION = """
#include <criterion/criterion.h>
#include <signal.h>
Test(game, races) { twice(bump, 0); }
Test(game, joins) { cr_assert_eq(twice(bump, 1), 2); }
Test(game, adds) { cr_assert_eq(count++, 0); }
Test(odd, skips) { cr_skip("no display"); }
Test(odd, dies, .signal = SIGINT) { raise(SIGINT); }
Test(odd, off, .disabled = true) { cr_assert_fail(); }
"""


def build(retake, name, text, *words):
    driver = "cc" if name.endswith(".c") else "c++"
    return retake.build_once(driver, "-g", name, *words, sources={name: text})


@pytest.fixture
def googletest(retake):
    return build(retake, "google.cpp", THREADS + GOOGLETEST, "-lgtest")


@pytest.fixture
def doctest(retake):
    head = "#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN\n#include <doctest/doctest.h>\n"
    return build(retake, "doc.cpp", head + THREADS + AWKWARD_NAMES + DOCTEST)


@pytest.fixture
def criterion(retake):
    return build(retake, "plain.c", THREADS + CRITERION, "-lcriterion")


def by_name(report):
    return {result["name"]: result for result in report["results"]}


def verdicts(report):
    return {result["name"]: result["verdict"] for result in report["results"]}


def test_no_googletest_result_hides_another(retake, googletest):
    report = retake.json("suite", "--runs", 200, "--junit", "out/a.xml", "--", googletest)
    assert verdicts(report) == {
        "ArenaDeathTest.Overflows": None,
        "Arena.Dies": None,
        "Gpu.Blits": None,
        "Gpu.DISABLED_Draws": None,
        "Loader.Races": "data-race",
        "Loader.Counts": "assertion",
        "Loader.Joins": "ok",
        "Odd.Crashes": "crash",
        "Odd.Forks": "inconclusive",
        "Odd.UsesTheDate": "assertion",
        "Small/Sizes.Fit/0": "ok",
        "Small/Sizes.Fit/1": "ok",
    }
    counts = [report[status] for status in ["passed", "failed", "skipped", "inconclusive"]]
    assert (report.status, report["status"], counts) == (1, "failed", [3, 4, 4, 1])
    tests = by_name(report)
    assert "death test" in tests["ArenaDeathTest.Overflows"]["reason"]
    assert "death test" in tests["Arena.Dies"]["reason"]
    assert tests["Gpu.Blits"]["reason"] == "it skipped itself: no <display>"
    assert (tests["Gpu.Blits"]["runs"], tests["Loader.Joins"]["runs"]) == (1, 200)
    assert tests["Small/Sizes.Fit/0"]["runs"] < 12
    if platform.machine() == "x86_64":  # Only there are there resets.
        assert tests["Loader.Joins"]["backend"] == "fibers"
    assert "an update was lost" in tests["Loader.Counts"]["report"]
    for name in ["Loader.Races", "Loader.Counts"]:
        assert retake.json(*tests[name]["replay"].split()[1:])["verdict"] == tests[name]["verdict"]

    suite = ET.parse(retake.folder / "out/a.xml").find("testsuite")
    totals = [int(suite.get(name)) for name in ["tests", "failures", "skipped", "errors"]]
    assert totals == [12, 4, 4, 1]
    assert suite.find("*[@name='Gpu.Blits']/skipped").get("message").endswith("no <display>")
    assert suite.find("*[@name='Odd.Forks']/error").get("message").startswith("inconclusive: ")


def test_the_table_comes_first_and_then_each_failure(retake, criterion):
    done = retake("suite", "--runs", 20, "--", criterion, env=retake.env | {"GITHUB_ACTIONS": "1"})
    lines = [line for line in done.stdout.splitlines() if not line.startswith("::error")]
    assert lines[:8] == [
        "pass  game/adds   its only schedule",
        "pass  game/joins  20 schedules",
        "FAIL  game/races  data-race, after 1 schedule",
        "skip  odd/dies    a death test expects its process to end, by a signal or with a status",
        "skip  odd/off     it is disabled",
        "skip  odd/skips   it skipped itself: no display",
        "",
        "FAIL  game/races",
    ]
    assert lines[-1] == "2 passed, 1 failed, 3 skipped"
    assert "plain.c,line=5,title=retake suite game/races::data-race" in done.stdout


def test_filters_and_shards_divide_the_tests(retake, googletest, criterion):
    def names(*words, **options):
        return retake("suite", "--list", *words, **options).stdout.splitlines()

    every = names("--", googletest)
    shards = [names("--shard", f"{i}/3", "--", googletest) for i in (1, 2, 3)]
    assert sorted(name for shard in shards for name in shard) == sorted(every)
    assert all(shards)
    chosen = names("--filter", "*.Joins", "--filter", "Gpu.B*", "--", googletest)
    assert chosen == ["Gpu.Blits", "Loader.Joins"]
    assert names("--", criterion, "--filter", "*/[aj]*") == ["game/adds", "game/joins"]

    sharded = retake.env | {"GTEST_TOTAL_SHARDS": "2", "GTEST_SHARD_INDEX": "1"}
    report = retake.json("suite", "--", googletest, "--gtest_filter=Small*", env=sharded)
    assert (report.status, report["passed"], len(report["results"])) == (0, 2, 2)
    env = retake.env | {"CRITERION_TEST_PATTERN": "game/*"}
    assert retake.json("suite", "--filter", "*adds", "--", criterion, env=env).status == 0


def test_a_suite_in_which_no_test_ran_is_no_pass(retake, criterion):
    for glob in ["typo", "odd/*"]:
        done = retake("suite", "--filter", glob, "--", criterion)
        assert (done.returncode, "no test ran" in done.stdout) == (3, True)


def test_the_time_goes_to_the_tests_that_have_more_schedules(retake, criterion):
    tests = by_name(retake.json("suite", "--time", "1s", "--jobs", 1, "--", criterion))
    assert (tests["game/adds"]["status"], tests["game/joins"]["status"]) == ("passed", "passed")
    assert tests["game/adds"]["runs"] < 12
    assert not tests["game/joins"]["only_schedule"]


def test_an_exhaustive_search_covers_each_test(retake, criterion):
    tests = by_name(retake.json("suite", "--exhaustive", "--", criterion))
    assert "some" not in (tests["game/adds"]["coverage"], tests["game/joins"]["coverage"])
    assert tests["game/races"]["verdict"] == "data-race"


def test_known_findings_are_written_and_obeyed(retake, criterion):
    for option in ["--write-suppressions", "--suppressions"]:
        report = retake.json("suite", "--runs", 20, option, "known.txt", "--", criterion)
        assert (report.status, by_name(report)["game/races"]["suppressed"] > 0) == (0, True)


def test_ctrl_c_keeps_the_results_so_far(retake, criterion):
    with retake.start("suite", "--time", "100s", "--", criterion) as process:
        assert process.stdout.readline().startswith("pass  game/adds")
        process.send_signal(signal.SIGINT)
        rest = process.stdout.read()
    assert process.returncode in (1, 3)
    assert "interrupted, with " in rest
    assert "pass  game/joins" not in rest


def test_a_script_may_start_the_program(retake, criterion):
    script = retake.folder / retake.write(f'#!/bin/sh\nexec {criterion} "$@"\n', "tests.sh")
    script.chmod(0o755)
    assert verdicts(retake.json("suite", "--filter", "*adds", "--", script)) == {"game/adds": "ok"}


def test_what_has_no_tests_to_list_is_refused(retake, criterion):
    assert "needs -- PROGRAM" in retake.refusal("suite")
    program = retake.build("int main(void) { return 0; }")
    assert "is no GoogleTest, Catch2" in retake.refusal("suite", "--", program)
    assert "can't list this program's tests" in retake.refusal("suite", "--", criterion, "--typo")


def test_each_doctest_runs_alone_whatever_its_name(retake, doctest):
    env = retake.env | {"NO_DISPLAY": "1"}
    report = retake.json("suite", "--runs", 20, "--", doctest, "-q", "--no-exitcode", env=env)
    own = {"draws": None, "twin (good)": "ok", "twin (bad)": "assertion", "ADDS": "assertion"}
    assert verdicts(report) == AWKWARD_RESULTS | own
    assert by_name(report)["adds"]["only_schedule"]
    assert verdicts(retake.json("suite", "--", doctest, "-ts=bad")) == {"twin": "assertion"}
    assert verdicts(retake.json("suite", "--", doctest, "-ts=good")) == {"twin": "ok"}


@pytest.mark.parametrize("reporter", ["-q", "-m", "-r=junit", "--out=report.txt"])
def test_a_silent_doctest_that_runs_nothing_is_no_pass(retake, doctest, reporter):
    def verdict(command, wanted):
        env = retake.env | {"NO_DISPLAY": "1"}
        return retake.json(command, "--", doctest, reporter, wanted, env=env)["verdict"]

    assert verdict("run", "-tc=typo") == verdict("explore", "-tc=draws") == "inconclusive"
    assert verdict("explore", "-ts=good") == "ok"


def test_each_catch2_test_runs_alone_whatever_its_name(retake):
    # A system has either version.
    has_3 = subprocess.run(["pkg-config", "--atleast-version=3", "catch2"]).returncode == 0
    header = "catch_test_macros.hpp" if has_3 else "catch.hpp"
    libraries = ["-lCatch2Main", "-lCatch2"] if has_3 else ["-lCatch2WithMain"]
    hidden = 'TEST_CASE("hidden", "[.][slow]") {}\n'
    text = f"#include <catch2/{header}>\n{THREADS}{AWKWARD_NAMES}{hidden}"
    program = build(retake, "catch.cpp", text, *libraries)
    report = retake.json("suite", "--runs", 20, "--", program, "-r", "junit")
    assert verdicts(report) == AWKWARD_RESULTS
    assert by_name(report)["adds"]["only_schedule"]
    chosen = retake.json("suite", "--", program, "-s", "[slow],adds badly")
    assert verdicts(chosen) == {"adds badly": "assertion", "hidden": "ok"}
    silent = json.loads(retake("run", "--json", "--", program, "-r", "junit", "typo").stdout)
    assert silent["verdict"] == "inconclusive"


def test_explore_stops_after_a_run_that_skipped_all(retake, googletest):
    report = retake.json("explore", "--", googletest, "--gtest_filter=Gpu.*")
    assert (report["verdict"], report["runs"]) == ("inconclusive", 1)
    report = retake.json(
        "explore", "--jobs", 2, "--", googletest, "--gtest_filter=Gpu.*:Odd.UsesTheDate"
    )
    assert report["verdict"] == "assertion"
