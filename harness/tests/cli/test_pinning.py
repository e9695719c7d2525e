"""Shrinking, `pin` and `--exhaustive`, as the command presents them."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pytest
from programs import RACE
from samples import RARE, SCREEN, THREADS

if TYPE_CHECKING:
    from conftest import Retake

# Only a switch at line 4 fails, and there are many other places to switch.
WINDOW = """
main {
    spawn reader { repeat 5 { mark idle }; assert !open }
    repeat 5 { mark busy }
    open = 1; mark inside; open = 0
    join reader
}
"""

TWO_STORES = """
#include <pthread.h>
_Atomic int last;
static void *store(void *unused) { last = 1; return unused; }
int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, store, NULL);
    last = 2;
    pthread_join(thread, NULL);
}
"""


def test_a_finding_is_shrunk_and_names_its_switch(retake: Retake) -> None:
    options = ["--strategy", "random", "--ignore", "data-race"]
    found = retake.explore(WINDOW, *options, "--no-shrink")
    shrunk = retake.explore(WINDOW, *options)
    assert shrunk["first_failing_run"] == found["first_failing_run"]
    assert found["findings"][0]["preemptions"] > shrunk["findings"][0]["preemptions"] == 1
    story = "  it takes 1 switch: main stops at test.scn:4, and reader runs\n"
    for command in ("show", "replay"):
        assert story in retake(command, shrunk["recording"]).stdout


@pytest.mark.parametrize(
    ("settings", "variant"),
    [
        ("", []),
        ("schedule { main }", []),
        ("variant é { runs 500 }", ["--variant", "é"]),
        ("variant v {\n schedule {\n main # First.\n }\n}", ["--variant", "v"]),
    ],
)
def test_a_pin_gives_the_finding_in_one_run(
    retake: Retake, settings: str, variant: list[str]
) -> None:
    found = retake.explore(f"{settings}\n{WINDOW}", "--ignore", "data-race", *variant)
    pin = retake("pin", found["recording"])
    assert pin.returncode == 0, pin.stderr
    assert "--ignore data-race" in pin.stderr
    assert retake.json("pin", found["recording"])["schedule"] == pin.stdout
    assert retake.run(WINDOW + pin.stdout)["verdict"] == "assertion"


def test_a_finding_of_the_canonical_run_has_a_pin_too(retake: Retake) -> None:
    recording = retake.run(SCREEN, "--variant", "racy")["recording"]
    pinned = SCREEN + retake("pin", recording).stdout
    assert "schedule {" in pinned
    assert retake.run(pinned, "--variant", "racy")["verdict"] == "use-after-free"


def test_a_pin_that_gives_no_finding_is_not_printed(retake: Retake) -> None:
    found = retake.explore(WINDOW, "--ignore", "data-race")
    found.query("DELETE FROM choices")
    found.query("UPDATE runs SET choice_count = 0")
    done = retake("pin", found["recording"])
    assert (done.returncode, done.stdout) == (3, "")
    assert "doesn't give the assertion again" in done.stderr


def test_only_a_scenarios_finding_has_a_pin(retake: Retake) -> None:
    assert "no finding" in retake.refusal("pin", retake.run(THREADS)["recording"])
    found = retake.json("explore", "--", retake.build(RACE))
    assert "the recording is the pin" in retake.refusal("pin", found["recording"])


def test_only_a_search_that_left_nothing_out_is_exhaustive(retake: Retake) -> None:
    program = retake.build(TWO_STORES)

    def claim(*options: object) -> tuple[str, bool, str]:
        report = retake.json("explore", *options, "--", program)
        return report["verdict"], report["exhaustive"], report["coverage"]

    assert claim("--exhaustive") == ("ok", True, "all")
    assert claim("--exhaustive", "--runs", 1) == ("ok", False, "some")
    assert claim("--runs", 20) == ("ok", False, "some")
    text = retake("explore", "--exhaustive", "--", program).stdout
    assert "covered every schedule; memory model: C11 (RC11, but" in text
    text = retake("explore", "--exhaustive", "--memory-model", "sc", "--", program).stdout
    assert "covered every schedule; memory model: sequential consistency, at most one" in text


def test_a_bound_that_hides_a_finding_is_stated(retake: Retake) -> None:
    options = ["--exhaustive", "--ignore", "data-race", "--preemptions"]
    bounded = retake.explore(WINDOW, *options, 0)
    assert (bounded["verdict"], bounded["exhaustive"]) == ("ok", False)
    assert (bounded["coverage"], bounded["preemption_bound"]) == ("bounded", 0)
    assert retake.explore(WINDOW, *options, 1)["verdict"] == "assertion"


@pytest.mark.parametrize(
    "options",
    [
        ["--preemptions", "1"],
        ["--exhaustive", "--strategy", "pct"],
        ["--exhaustive", "--shard", "1/2"],
    ],
)
def test_options_at_odds_with_exhaustive_are_refused(retake: Retake, options: list[str]) -> None:
    assert "--exhaustive" in retake.refusal("explore", retake.write(RARE), *options)
