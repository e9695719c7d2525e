"""A search ends early if there is only one schedule, but not if there is more to try."""

import pytest

ALONE = """
    #include <assert.h>
    #include <stdint.h>
    #include <stdlib.h>
    #include <sys/random.h>
    #include <time.h>
    int main(int argc, char **argv) {
        void *volatile block = malloc(8);
        uintptr_t freed = (uintptr_t)block;
        free(block);
        block = malloc(8);
        unsigned number = 1;
        if (argv[1][0] == 'a') number = (uintptr_t)block != freed;
        if (argv[1][0] == 'd') srand(time(0)), number = rand();
        if (argv[1][0] == 'r') getrandom(&number, sizeof number, 0);
        assert(number % 50);
        free(block);
    }
"""


@pytest.fixture
def alone(retake):
    return retake.build_once("cc", "-g", "alone.c", sources={"alone.c": ALONE})


@pytest.mark.parametrize("options", [[], ["--jobs", 2], ["--time", "100s"], ["--strategy", "pct"]])
def test_the_only_schedule_takes_a_few_runs(retake, alone, options):
    report = retake.json("explore", *options, "--", alone, "plain")
    assert (report["verdict"], report["runs"], report["only_schedule"]) == ("ok", 2, True)


def test_every_run_can_be_asked_for(retake, alone):
    report = retake.json("explore", "--every-run", "--runs", 30, "--", alone, "plain")
    assert (report["verdict"], report["runs"], report["only_schedule"]) == ("ok", 30, False)


@pytest.mark.parametrize("cause", ["address", "date", "random"])
def test_what_else_varies_is_still_searched(retake, alone, cause):
    assert retake.json("explore", "--", alone, cause)["verdict"] == "assertion"
