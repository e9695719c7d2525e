"""--suppressions passes over the findings that it names, and no others."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from conftest import Retake

# The two races are on the same line, and differ only in who calls it.
TWO_RACES = """\
#include <pthread.h>
#include <retake/probe.h>
#include <stdlib.h>
#define APART __attribute__((noinline))
#ifndef DEPTH
#define DEPTH 0
#endif
int *volume, *score, own_race;
APART void bump(int *cell, int depth) {
    if (depth) bump(cell, depth - 1); else ++*cell;
    __asm__ volatile("");
}
APART void vendor_mix(void) { bump(volume, DEPTH); }
APART void game_tick(void) { bump(score, DEPTH); }
APART void *work(void *unused) {
    vendor_mix();
    if (own_race) game_tick();
    return unused;
}
APART void setup(void) {
    volume = calloc(1, sizeof *volume);
    score = calloc(1, sizeof *score);
}
int main(int argc, char **argv) {
    own_race = argc > 1;
    setup();
    if (!DEPTH) rtk_probe_new(volume, "Volume", "volume");
    pthread_t thread;
    pthread_create(&thread, NULL, work, NULL);
    work(NULL);
    pthread_join(thread, NULL);
    free(volume);
    free(score);
}
"""


def suppressing(retake: Retake, rules: str) -> tuple[object, ...]:
    (retake.folder / "known.supp").write_bytes(rules.encode())
    return ("--suppressions", "known.supp")


@pytest.mark.parametrize("pattern", ["vendor_*", "vendor_m?x", "test.c", "*/test", "volume"])
def test_a_rule_matches_a_function_file_module_or_object(retake: Retake, pattern: str) -> None:
    option = suppressing(retake, f"\ufeff# Theirs\r\n\r\n data-race : {pattern} # why\r\n")
    report = retake.json("explore", *option, "--runs", 30, "--", retake.build(TWO_RACES))
    assert (report["verdict"], report["runs"]) == ("ok", 30)
    assert report["suppressed"] > 0


@pytest.mark.parametrize("rule", ["leak:vendor_mix", "data-race:vendor", "data-race:setup"])
def test_another_kind_a_part_of_a_name_or_the_allocator_is_no_match(
    retake: Retake, rule: str
) -> None:
    report = retake.json("explore", *suppressing(retake, rule), "--", retake.build(TWO_RACES))
    assert (report["verdict"], report["suppressed"]) == ("data-race", 0)


@pytest.mark.parametrize("command", ["run", "explore"])
def test_a_finding_behind_a_suppressed_one_is_found_and_replayed(
    retake: Retake, command: str
) -> None:
    option = suppressing(retake, "data-race:vendor_mix")
    report = retake.json(command, *option, "--", retake.build(TWO_RACES), "both")
    assert report["verdict"] == "data-race"
    assert report["suppressed"] > 0
    assert "game_tick" in str(report["findings"])
    assert "vendor_mix" not in str(report["findings"])
    (retake.folder / "known.supp").unlink()
    assert retake.json("replay", report["recording"])["findings"] == report["findings"]


def test_a_match_far_out_in_the_stack_hides_no_other_finding(retake: Retake) -> None:
    program = retake.build(TWO_RACES, flags=["-DDEPTH=12"])
    words = ("explore", *suppressing(retake, "data-race:vendor_mix"), "--", program)
    assert retake.json(*words)["verdict"] == "ok"
    report = retake.json(*words, "both")
    assert "game_tick" in str(report["findings"])
    assert "vendor_mix" not in str(report["findings"])
    assert retake.json("replay", report["recording"])["findings"] == report["findings"]


@pytest.mark.parametrize(
    ("rule", "verdict"),
    [
        ("data-race:test.c:13", "ok"),
        ("data-race:test.c:1", "data-race"),
        ("data-race: volume & bump < vendor_mix & work", "ok"),
        ("data-race: vendor_mix & game_tick", "data-race"),
        ("data-race: bump < work", "data-race"),
        ("data-race: vendor_mix & vendor_mix & vendor_mix", "data-race"),
        ("data-race: `if(depth)bump(cell,depth-1);\telse ++ *cell;` # a ` in a comment", "ok"),
        ("data-race: bump `++*cell;`", "data-race"),
        ("race:endor_m", "ok"),
        ("RACE:^vendor*x$", "ok"),
        ("race:vendor_mix(void)", "ok"),
        ("race:^endor", "data-race"),
        ("race:vendor$", "data-race"),
        ("race_top:bump", "ok"),
        ("race_top:vendor_mix", "data-race"),
        ("deadlock:*\nsignal:*\nmutex:*\nthread:*\ncalled_from_lib:libvendor.so", "data-race"),
    ],
)
def test_a_rule_names_lines_and_sites_or_is_the_sanitizers(
    retake: Retake, rule: str, verdict: str
) -> None:
    program = retake.build_once("cc", "-O2", "test.c", sources={"test.c": TWO_RACES})
    assert retake.json("run", *suppressing(retake, rule), "--", program)["verdict"] == verdict


def test_a_rule_that_matches_nothing_is_noted_on_a_pass(retake: Retake) -> None:
    program = retake.build_once("cc", "-O2", "test.c", sources={"test.c": TWO_RACES})
    option = suppressing(retake, "race:vendor_mix\n\nleak:gone\ndata-race:volume\n")
    done = retake("explore", *option, "--runs", 20, "--", program)
    assert done.stderr == "known.supp:3: note: this rule matched nothing: leak:gone\n"
    assert retake("explore", *option, "--", program, "both").stderr == ""


def test_a_replay_passes_over_more(retake: Retake) -> None:
    program = retake.build_once("cc", "-O2", "test.c", sources={"test.c": TWO_RACES})
    recording = retake.json("run", "--", program, "both")["recording"]
    left = retake.json("replay", recording, *suppressing(retake, "data-race:vendor_mix"))
    assert left["verdict"] == "data-race"
    assert "vendor_mix" not in str(left["findings"])
    assert retake.json("replay", recording, *suppressing(retake, "race:bump"))["verdict"] == "ok"
    assert retake.json("replay", recording, "--ignore", "data-race")["verdict"] == "ok"


STALE_READ = """
    #include <stdio.h>
    #include <stdlib.h>
    #include <retake/probe.h>
    __attribute__((noinline)) int peek(int *at) { return *at; }
    int main(int argc, char **argv) {
        rtk_probe_frame_begin(), rtk_probe_frame_end();
        int *coins = malloc(sizeof *coins);
        *coins = 7;
        free(coins);
        printf("%d coins\\n", peek(coins));
        if (argc > 1) free(coins);
    }"""


def test_a_live_play_goes_on_past_what_is_known_and_no_further(retake: Retake) -> None:
    option = suppressing(retake, "use-after-free:peek")
    program = retake.build(STALE_READ, flags=["-w"])
    for arguments, verdict in [([], "ok"), (["twice"], "double-free")]:
        play = retake.json("record", *option, "--", program, *arguments)
        replay = retake.json("replay", play["recording"])
        for report in (play, replay):
            assert (report["verdict"], report["suppressed"]) == (verdict, 1)
            assert "7 coins" in report["output"]


def test_a_rebuilt_program_is_replayed_with_the_rules_and_not_the_old_keys(retake: Retake) -> None:
    option = suppressing(retake, "data-race:vendor_mix")
    report = retake.json("run", *option, "--", retake.build(TWO_RACES))
    retake.build(TWO_RACES, flags=["-falign-functions=256"])
    again = retake.json("replay", report["recording"])
    assert (again["verdict"], again["binary_changed"]) == ("ok", True)
    assert again["suppressed"] == report["suppressed"] > 0


def test_check_counts_what_it_suppressed(retake: Retake) -> None:
    option = suppressing(retake, "data-race:vendor_mix")
    words = ("check", "--golden", "a.golden", "--update", "--runs", 30, *option)
    done = retake(*words, "--", retake.build(TWO_RACES))
    assert done.returncode == 0
    assert " suppressed)" in done.stdout


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        (
            "# ok\n  data_race:mix",
            "2:3: error: no kind of finding is named 'data_race'\n  hint: did you mean",
        ),
        ("vendor_mix", "1:1: error: no kind"),
        ("leak:a\ndata-race: # none", "2:11: error: a pattern must follow"),
        (" leak:a `b", "1:9: error: this quote is never closed"),
        ("leak:a < b `c`", "1:12: error: a caller can't have a quote"),
        ("leak:a &", "1:9: error: a pattern must follow '&'"),
        ("leak:a" + " & a" * 6, "1:30: error: '&' joins more than the limit of 6"),
        ("crash:mix", "1:1: error: 'crash' can't be suppressed"),
    ],
)
def test_a_bad_line_has_its_place(retake: Retake, rules: str, message: str) -> None:
    assert retake.refusal("run", "a.scn", *suppressing(retake, rules)).startswith(
        f"known.supp:{message}"
    )
