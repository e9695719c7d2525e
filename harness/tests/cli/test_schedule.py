"""A run's switches and waits: as text, as JSON, and on the timeline in each browser."""

import re

import firefox
import pytest
from browser import Browser
from programs import RACE, line_of

# No probes but for frames. Twelve idle threads come before the one that matters.
LOADER = """\
#include <atomic>
#include <cstdio>
#include <map>
#include <retake/probe.h>
#include <thread>
#include <unistd.h>
std::map<int, int> *tiles = new std::map<int, int>{{1, 2}};
std::atomic<bool> is_gone;
int main() {
    for (int frame = 1; frame <= 12; frame++) {
        rtk_probe_frame_begin();
        std::thread([] {}).join(); // join
        usleep(1000); // sleep
    }
    puts("loading <tiles>");
    std::thread loader([] { is_gone = true, delete tiles; }); // free
    if (!is_gone.load()) { // check
        is_gone.load();
        printf("%d\\n", tiles->at(1)); // use
    }
    loader.join();
}
"""

FLIES = """\
#include <pthread.h>
#include <retake/probe.h>
#include <sched.h>
#include <stdlib.h>
void *buzz(void *fly) { sched_yield(); return fly; }
int main(void) {
    int *flies[2];
    pthread_t threads[2];
    for (int i = 0; i < 2; i++) {
        rtk_probe_new(flies[i] = malloc(sizeof(int)), "Fly", i ? "bluebottle" : "midge");
        pthread_create(&threads[i], NULL, buzz, flies[i]);
    }
    for (int i = 0; i < 2; i++) pthread_join(threads[i], NULL), free(flies[i]);
}
"""


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def browser(request, tmp_path_factory):
    if request.param == "firefox" and not firefox.PROGRAM:
        pytest.skip("Firefox is not installed")
    kind = Browser if request.param == "chromium" else firefox.Firefox
    it = kind(tmp_path_factory.mktemp("profile"))
    yield it
    it.close()


def find_loaders_fault(retake):
    game = retake.build_once("c++", "-O1", "-g", "test.cpp", sources={"test.cpp": LOADER})
    report = retake.json("explore", "--ignore", "data-race,leak", "--db", "a.db", "--", game)
    assert report["verdict"] == "use-after-free"
    return report


def test_each_switch_and_wait_is_told_in_order_with_its_line(retake):
    report = find_loaders_fault(retake)
    turns = retake.json("show", "a.db")["turns"]
    told = [(it["frame"], it["thread"], it["reason"], it["line"], it["next"]) for it in turns]
    assert told[:3] == [
        (1, "main", "waits", line_of(LOADER, "join"), "thread"),
        (1, "thread", "ends", None, "main"),
        (1, "main", "sleeps", line_of(LOADER, "sleep"), "main"),
    ]
    assert [it["thread"] for it in turns[1:]] == [it["next"] for it in turns[:-1]]
    switch = report["findings"][0]["sites"][-1]
    assert told[36:] == [
        (12, "main", "preempted", switch["line"], "thread#13"),
        (12, "thread#13", "ends", None, "main"),
    ]
    lines = retake("show", "a.db", "--format", "schedule").stdout.splitlines()
    assert len(lines) == 1 + len(turns)
    assert re.fullmatch(
        r"  frame 1 +main +test.cpp:12 +waits for the end of 'thread'; thread runs", lines[1]
    )
    assert "... 8 earlier turns" in retake("show", "a.db").stdout


def test_a_thread_belongs_to_the_object_that_it_was_given(retake):
    retake("run", "--db", "a.db", "--", retake.build(FLIES))
    turns = retake.json("show", "a.db")["turns"]
    owners = {(it["thread"], it["owner"]) for it in turns if it["reason"] != "ends"}
    assert owners == {("main", None), ("thread", "midge"), ("thread#2", "bluebottle")}


def test_a_races_first_access_lies_in_its_own_turn(retake):
    report = retake.json("run", "--", retake.build(RACE))
    assert report.query("SELECT first, last FROM site_cells WHERE finding = 1 ORDER BY site") == [
        (1, 1),
        (2, 2),
    ]


def test_the_page_tells_the_story(retake, browser):
    find_loaders_fault(retake)
    retake("show", "a.db", "--format", "html", "-o", "a.html")
    browser.open(retake.folder / "a.html")

    sites = "window.page.run.findings[0].sites"
    assert browser.ask(f"{sites}.every((it) => it.earliest === it.latest)")
    order = f"[...{sites}].sort((a, b) => a.at - b.at).map((it) => it.role)"
    assert browser.ask(order) == ["made", "switch", "freed", "use"]
    picture = "window.page.picture"
    assert browser.ask(f"{picture}.lanesHeight > {picture}.threads.height")
    assert (
        browser.ask(f"{picture}.badges.filter((it) => it.y < {picture}.threads.height).length") == 3
    )

    browser.click("#findings tr:nth-child(3) td")
    assert "calls in std::" in browser.text("#details")
    assert "_Rb_tree" not in browser.text("#details")
    browser.click("#details summary")
    assert "_Rb_tree" in browser.text("#details")

    browser.click("[aria-controls=output]")
    assert "loading <tiles>" in browser.text("#output")
    browser.click("[aria-controls=schedule]")
    endings = [line.split("\t")[-1] for line in browser.text("#schedule").splitlines()[-4:]]
    assert endings == ["is preempted; thread#13 runs", "2 freed", "ends; main runs", "3 use"]


def test_the_keys_move_the_view_and_leave_the_browsers_own_alone(retake, browser):
    find_loaders_fault(retake)
    retake("show", "a.db", "--format", "html", "-o", "a.html")
    browser.open(retake.folder / "a.html")
    frame_in_view = "window.page.run.frameAt(window.page.picture.from + 1)"

    browser.press("g")
    browser.type("4")
    browser.press("Enter")
    assert browser.ask(frame_in_view) == 4
    browser.press("]")
    assert browser.ask(frame_in_view) == 5
    browser.press("[")
    browser.press("Shift", "ArrowLeft")
    assert browser.ask(frame_in_view) == 2
    browser.press("ArrowRight")
    assert browser.text("#details h2") == "thread#2 ends"

    browser.click("#findings td")
    browser.press("Tab")
    assert browser.ask("document.activeElement.innerText").startswith("2 freed")
    taken = """['c', 'F5'].filter((key) => !document.activeElement.dispatchEvent(new KeyboardEvent(
        'keydown', {key, ctrlKey: key === 'c', bubbles: true, cancelable: true})))"""
    assert browser.ask(taken) == []
