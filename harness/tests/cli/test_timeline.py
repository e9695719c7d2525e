"""The timeline's page, in a real browser."""

from __future__ import annotations

import os
import pty
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import pytest
from awkward import NAMES, PROGRAM
from browser import Browser
from programs import CYCLE, RACE
from samples import SCREEN, THREADS

if TYPE_CHECKING:
    from conftest import Report, Retake

CROWD = """
kind Sprite {}
main {
    repeat 1000 { add new Sprite }
    run 50
    victim = new Component; free victim; use victim
}
"""

# Each frame keeps two more tiles, and frees its spark. The ship lasts until frame 3.
SWELL = """
kind Tile {}
kind Spark {}
kind Ship {}
game {
    on update {
        repeat 2 { append tiles, strong new Tile }
        spark = new Spark; free spark
        if frame == 3 { free ship }
    }
}
main { ship = new Ship; run 4; mark over }
"""


@pytest.fixture(scope="module")
def browser(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Browser]:
    it = Browser(tmp_path_factory.mktemp("profile"))
    yield it
    it.close()


def draw(retake: Retake, browser: Browser, report: Report, *args: str) -> None:
    done = retake("show", report["recording"], "--format", "html", "-o", "a.html", *args)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    browser.open(retake.folder / "a.html")


@pytest.fixture
def screen(retake: Retake, browser: Browser) -> Report:
    """The manager frees the victim in frame 2. Its page is open."""
    report = retake.run(SCREEN, "--variant", "racy")
    draw(retake, browser, report)
    return report


def cell_of(report: Report, seq: int) -> int:
    """The end of each turn has a cell too."""
    return seq + len(report.query("SELECT seq FROM turns WHERE events < ?", seq))


def seq_of(report: Report, frame: int, event: str, name: str) -> int:
    return cell_of(report, report.events().index((frame, "main", event, name)) + 1)


def point_of(browser: Browser, seq: int, depth: int = 0) -> Any:
    """The middle of a cell in the first lane."""
    top = "page.picture.threads.box.getBoundingClientRect().top + page.picture.lanes[0].eventsTop"
    return browser.ask(f"[page.picture.x({seq + 0.5}), {top} + {depth + 0.5} * ROW]")


def is_painted(browser: Browser, pane: str, x: str, y: str, colour: str) -> Any:
    """Whether a pixel of a canvas has one of the style sheet's colours."""
    pixel = browser.ask(f"[...page.picture.{pane}.pen.getImageData({x}, {y}, 1, 1).data]")
    return f"#{bytes(pixel[:3]).hex()}" == browser.ask(f"page.picture.colours.{colour}")


def view(browser: Browser) -> Any:
    return browser.ask("[page.picture.from, page.picture.to]")


def lives(browser: Browser) -> Any:
    return browser.ask("page.picture.shown.lives.map((life) => life.name)")


def test_the_page_is_one_file_that_tells_the_finding(
    retake: Retake, browser: Browser, screen: Report
) -> None:
    assert browser.requests == [(retake.folder / "a.html").as_uri()]
    assert browser.text("#verdict") == "use-after-free"
    told = browser.text("#findings")
    for part in (screen["findings"][0]["message"], "test.scn:7", "test.scn:3", screen["replay"]):
        assert part in told


def test_events_lives_and_sites_are_painted_in_their_places(
    browser: Browser, screen: Report
) -> None:
    made, freed = seq_of(screen, 0, "new", "victim"), seq_of(screen, 2, "free", "victim")
    sites = browser.ask("page.run.findings[0].sites.map((s) => [s.role, s.earliest, s.latest])")
    assert sites == [["made", made, made], ["freed", freed, freed], ["use", freed + 1, freed + 1]]
    assert lives(browser) == ["victim", "manager"]

    between = f"page.picture.x({made + 3.5})"
    assert is_painted(browser, "threads", between, "16", "alarm")  # The line that joins the sites.
    below = "page.picture.lanes[0].eventsTop + ROW + 1"
    assert is_painted(browser, "threads", f"page.picture.x({freed + 0.5})", below, "freed")
    manager_updates = f"page.picture.x({seq_of(screen, 1, 'update', 'manager') + 0.5})"
    assert is_painted(browser, "objects", manager_updates, "14", "life")
    assert not is_painted(browser, "objects", f"page.picture.x({freed + 1.9})", "11", "life")


def test_a_click_or_a_key_shows_an_events_details(browser: Browser, screen: Report) -> None:
    browser.click(point_of(browser, seq_of(screen, 2, "remove", "victim"), depth=1))
    assert browser.text("#details h2") == "remove victim"
    assert "main, at depth 1" in browser.text("#details")
    assert "frame\t2, at 33." in browser.text("#details")
    browser.press("ArrowRight")
    assert browser.text("#details h2") == "free victim"
    browser.click("#findings tr")
    assert browser.text("#details h2") == "made, on main"


def test_the_wheel_zooms_about_the_pointer_and_a_drag_pans(
    browser: Browser, screen: Report
) -> None:
    whole = [1, cell_of(screen, len(screen.events()) + 1) + 1]
    assert view(browser) == whole
    x, y = map(round, point_of(browser, 8))
    browser.wheel([x, y], -300)
    first, last = view(browser)
    assert last - first < whole[1] / 2
    assert point_of(browser, 8)[0] == pytest.approx(x, abs=3)
    browser.drag([x, y], [x - 100, y])
    assert point_of(browser, 8)[0] == pytest.approx(x - 100, abs=3)
    browser.click("#zoom-all")
    assert view(browser) == whole


def test_the_filter_keeps_one_object(browser: Browser, screen: Report) -> None:
    events = screen.events()
    count = sum(event[3] == "manager" for event in events)
    browser.click("#filter")
    browser.type("MANA")
    assert f"{count} of {len(events)} events" in browser.text("#counts")
    assert lives(browser) == ["manager"]
    browser.type("?")
    assert lives(browser) == []


def test_the_object_option_leaves_other_events_out_of_the_file(
    retake: Retake, browser: Browser, screen: Report
) -> None:
    draw(retake, browser, screen, "--object", "victim")
    seqs = [
        cell_of(screen, seq) for seq, event in enumerate(screen.events(), 1) if event[3] == "victim"
    ]
    assert browser.ask("[...page.run.events.seq]") == seqs
    assert lives(browser) == ["victim"]


def test_each_thread_has_a_lane(retake: Retake, browser: Browser) -> None:
    draw(retake, browser, retake.run(THREADS))
    lanes = "page.run.data.lanes.map((name, i) => [name, page.run.rows[i][0].length])"
    assert browser.ask(lanes)[1:] == [["a", 3], ["b", 3]]
    assert "No finding" in browser.text("#findings")


def test_a_program_with_no_events_still_shows_its_sites(retake: Retake, browser: Browser) -> None:
    draw(retake, browser, retake.json("run", "--", retake.build(RACE)))
    assert "0 events" in browser.text("#counts")
    assert len(set(browser.ask("page.picture.badges.map((badge) => badge.y)"))) == 2


def test_the_plot_counts_each_kind_at_the_end_of_each_frame(
    retake: Retake, browser: Browser
) -> None:
    report = retake.run(SWELL)
    draw(retake, browser, report)
    series = """page.picture.shown.census.map((row) =>
        [row.kind, row.peak, [0, 1, 2, 3, 4].map((frame) => aliveAfter(row, frame))])"""
    assert browser.ask(series) == [
        ["Tile", 6, [0, 2, 4, 6, 0]],  # The teardown is part of the last frame.
        ["Ship", 1, [1, 1, 1, 0, 0]],
        ["Spark", 0, [0, 0, 0, 0, 0]],
    ]
    second, third = (f"page.picture.x(page.run.frames.seq[{frame}] + 2)" for frame in (2, 3))
    assert is_painted(browser, "census", third, "7", "live")
    assert not is_painted(browser, "census", second, "7", "live")
    assert is_painted(browser, "census", second, "CENSUS_ROW / 2", "live")
    assert not is_painted(browser, "census", third, "2 * CENSUS_ROW - 2", "live")

    browser.click(browser.ask(f"[{second}, byId('census').getBoundingClientRect().top + 20]"))
    assert browser.text("#details h2") == "Tile: 4 alive after frame 2"
    assert "made in it\t2" in browser.text("#details")
    browser.click("#filter")
    browser.type("ship")
    assert browser.ask(series) == [["Ship", 1, [1, 1, 1, 0, 0]]]


def test_a_run_with_no_objects_has_no_plot(retake: Retake, browser: Browser) -> None:
    draw(retake, browser, retake.run(THREADS))
    assert browser.ask("byId('census').offsetHeight") == 0


def test_a_holder_with_no_thread_is_listed_but_not_drawn(retake: Retake, browser: Browser) -> None:
    report = retake.json("run", "--", retake.build(CYCLE))
    report.query("UPDATE sites SET thread = iif(role = 'holds', '', thread)")
    draw(retake, browser, report)
    assert browser.ask("page.run.data.lanes") == ["main"]
    assert "holds" not in browser.ask("page.picture.badges.map((badge) => badge.site.role)")
    assert "null" not in browser.text("#findings")
    browser.click("#findings tr:last-child")
    assert browser.text("#details h2") == "holds"


def test_names_stay_text(retake: Retake, browser: Browser) -> None:
    draw(retake, browser, retake.json("run", "--", retake.build(PROGRAM), *NAMES))
    assert lives(browser) == NAMES
    assert f"'{NAMES[0]}' was read" in browser.text("#findings")
    for name in NAMES:
        browser.ask("byId('filter').select()")
        browser.type(name)
        browser.press("Enter")
        browser.press("ArrowRight")
        assert browser.text("#details h2") == f"new {name}"
    assert browser.ask("[document.scripts.length, document.querySelector('b')]") == [2, None]


def test_drawing_100000_events_costs_no_more_than_the_pixels(
    retake: Retake, browser: Browser
) -> None:
    report = retake.run(CROWD)
    draw(retake, browser, report)
    [(count,)] = report.query("SELECT event_count FROM runs")
    assert count > 100_000
    assert view(browser)[0] > count - 20  # It opens at the finding.
    browser.click("#zoom-all")
    shapes = """{
        let shapes = 0;
        const fill = Pane.prototype.fill;
        Pane.prototype.fill = function (...args) { shapes++; fill.apply(this, args); };
        page.picture.draw();
        shapes;
    }"""
    assert 1000 < browser.ask(shapes) < 8000
    browser.click("#filter")
    browser.type("Sprite#100")  # A whole name, so not Sprite#1000 too.
    assert lives(browser) == ["Sprite#100"]


def test_the_page_is_not_poured_into_a_terminal(retake: Retake) -> None:
    report = retake.run(THREADS)
    ours, theirs = pty.openpty()
    done = retake("show", report["recording"], "--format", "html", stdout=theirs)
    os.close(ours)
    os.close(theirs)
    assert done.returncode == 2
    assert "-o timeline.html" in done.stderr
