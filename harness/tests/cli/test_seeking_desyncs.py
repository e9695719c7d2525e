"""With --vary, `suite`, `check` and `bisect` seek a desync too."""

from histories import History

GAME = """\
#include <retake/probe.h>
#include <stdint.h>
#include <stdlib.h>
static int winner;
static void play(int by_address) {
    char *volatile first = malloc(1), *volatile second = malloc(1);
    winner = by_address ? (uintptr_t)first < (uintptr_t)second : 1;
    rtk_probe_note("mark", "played");
    rtk_probe_state(&winner, sizeof winner);
    free(first), free(second);
}
"""

TESTS = """
#include <criterion/criterion.h>
Test(game, by_address) { play(1); }
Test(game, by_serial) { play(0); }
Test(game, has_no_state) { cr_assert_eq(winner, 0); }
"""


def game(by_address, padding=0):
    return "\n" * padding + GAME + f"int main(void) {{ play({by_address}); }}\n"


def test_suite_seeks_one_in_each_test(retake):
    program = retake.build(GAME + TESTS, flags=["-lcriterion"])
    report = retake.json("suite", "--vary", "all", "--runs", 20, "--", program)
    verdicts = {result["name"][5:]: result["verdict"] for result in report["results"]}
    assert verdicts == {"by_address": "desync", "by_serial": "ok", "has_no_state": "ok"}


def test_check_fails_on_one_only_when_asked(retake):
    words = ["--golden", "game.golden", "--runs", 20, "--", retake.build(game(1))]
    assert retake("check", "--update", *words).returncode == 0
    assert retake("check", *words).returncode == 0
    done = retake("check", "--vary", "address", *words)
    assert (done.returncode, "desync (address)" in done.stdout) == (1, True)


def test_bisect_names_the_commit_that_brought_one(retake):
    history = History(retake)
    commits = history.commit(game(0), game(0, 1), game(1, 1), game(1, 2))
    assert history.bisect("--vary", "address")["commit"] == commits[2]
