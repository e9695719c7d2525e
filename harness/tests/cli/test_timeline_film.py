"""A play's strip of pictures and its input, in a real browser."""

from __future__ import annotations

import shutil
from pathlib import Path
from typing import TYPE_CHECKING

from browser import Browser

if TYPE_CHECKING:
    from conftest import Retake

FORMATS = Path(__file__).parents[1] / "formats"
SHOTS = "[...document.querySelectorAll('#film .lane img')]"


def test_a_plays_page_shows_its_pictures_and_its_input(retake: Retake) -> None:
    for sample in ("3/pictures.db", "2/play.db"):
        name = Path(sample).stem
        shutil.copyfile(FORMATS / sample, retake.folder / f"{name}.db")
        assert (
            retake("show", f"{name}.db", "--format", "html", "-o", f"{name}.html").returncode == 0
        )
    ((count, last),) = retake.query("pictures.db", "SELECT count(*), max(frame) FROM frames")

    browser = Browser(retake.folder / "profile")
    try:
        browser.open(retake.folder / "pictures.html")
        assert 1 < browser.ask(f"{SHOTS}.length") < count
        browser.click("#film .names button")
        sizes = browser.ask(
            f"Promise.all({SHOTS}.map((it) => it.decode().then(() => it.naturalWidth)))"
        )
        assert sizes == [160] * count

        browser.click("#film .lane .press")
        assert browser.text("#film .lane .press") == "Right"
        details = browser.text("#details")
        assert details.index("press Right") < details.index("release Right")

        assert browser.text("#film .finding") == f"the finding: frame {last}"
        browser.click("#film .finding")
        assert browser.ask("document.querySelector('dialog[open] img').naturalWidth") == 64

        browser.open(
            retake.folder / "play.html"
        )  # It is live, and from before there were pictures.
        assert "retake replay play.db --run 1 --db events.db" in browser.text("#film")
        assert "mouse" in browser.text("#film .names")
    finally:
        browser.close()
