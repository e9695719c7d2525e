"""Scenarios and goldens give the same result however an editor or git has saved them."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from conftest import Retake

SCENARIO = """\
# A café closes.
kind Manager {
    order -1
    on update { if frame == 2 { remove café; free café; mark "🎮 over" } }
}
main {
    add manager = new Manager
    add café = new Component
    repeat 4 { add new Component }
    run 3
}
engine cna-racy
expect use-after-free café
"""


def crlf(text: str) -> str:
    return text.replace("\n", "\r\n")


def tabs(text: str) -> str:
    return text.replace("  ", "\t")


FORMS: dict[str, Callable[[str], bytes]] = {
    "crlf": lambda text: crlf(text).encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "tabs": lambda text: tabs(text).encode(),
    "tab-stops": lambda text: text.replace("    ", "\t").encode(),
    "utf-16-le": lambda text: f"\ufeff{text}".encode("utf-16-le"),
    "utf-16-be": lambda text: f"\ufeff{text}".encode("utf-16-be"),
    "no-final-newline": lambda text: text.rstrip().encode(),
    "all-at-once": lambda text: crlf(tabs(text)).rstrip().encode("utf-16"),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_scenario_gives_the_same_report(retake: Retake, form: str) -> None:
    clean = retake.run(SCENARIO)
    assert clean["verdict"] == "use-after-free"
    (retake.folder / clean["recording"]).unlink()
    (retake.folder / "test.scn").write_bytes(FORMS[form](SCENARIO))
    assert retake.json("run", "test.scn") == clean
    assert retake.json("replay", clean["recording"])["trace_hash"] == clean["trace_hash"]


@pytest.mark.parametrize("form", FORMS)
def test_a_mistake_is_on_the_same_line(retake: Retake, form: str) -> None:
    (retake.folder / "a.scn").write_bytes(FORMS[form](SCENARIO.replace("run 3", "run (")))
    clean = retake.refusal("run", retake.write(SCENARIO.replace("run 3", "run ("), "b.scn"))
    assert retake.refusal("run", "a.scn").split(":")[1] == clean.split(":")[1] == "11"


@pytest.mark.parametrize(("encoding", "column"), [("utf-16-le", 2), ("utf-16-be", 1)])
def test_utf16_with_no_mark_is_refused(retake: Retake, encoding: str, column: int) -> None:
    (retake.folder / "a.scn").write_bytes(SCENARIO.encode(encoding))
    cause, hint = retake.refusal("run", "a.scn").splitlines()
    assert cause.startswith(f"a.scn:1:{column}: ")
    assert cause.endswith("UTF-16 with no byte-order mark")
    assert hint.endswith("save it as UTF-8")


@pytest.mark.parametrize("form", FORMS)
def test_a_golden_still_matches_and_still_catches_a_change(retake: Retake, form: str) -> None:
    retake.write(SCENARIO, "scenarios/a.scn")
    assert retake("check", "--update").returncode == 0
    golden = retake.folder / "goldens/a.golden"
    saved = FORMS[form](golden.read_text(encoding="utf-8"))
    golden.write_bytes(saved)
    assert retake.json("check")["results"][0]["golden_status"] == "same"
    assert retake("check", "--update").returncode == 0
    assert golden.read_bytes() == saved

    retake.write(SCENARIO.replace("over", "won"), "scenarios/a.scn")
    assert "frame 2: 'mark 🎮 won' is now logged" in retake.json("check")["results"][0]["report"]
