"""pytest's entry point. A project with no scenario and no use of the fixture needs no command."""

from __future__ import annotations

import shlex
from collections.abc import Generator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from pytest_retake._collect import UPDATED, ScenarioFile
from pytest_retake._fixture import Retake
from pytest_retake._programs import (
    ProgramFile,
    configured_programs,
    is_built_with_retake,
    unnamed_programs,
)

if TYPE_CHECKING:
    from pytest import TerminalReporter  # noqa: PT013 (public only since pytest 8.4)


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("retake", "retake scenarios (*.scn) and test programs")
    group.addoption(
        "--retake-update",
        action="store_true",
        help="write the goldens that are missing or different, as `retake check --update` does",
    )
    group.addoption(
        "--retake-command",
        metavar="PATH",
        help="the retake command (default: $RETAKE, the retake_command setting, or PATH's)",
    )
    group.addoption(
        "--retake-args",
        metavar="OPTIONS",
        type=shlex.split,
        action="extend",
        default=[],
        help="further options for `check` and `suite`, as in --retake-args='--seed 7'",
    )
    parser.addini("retake_command", "the retake command; a path starts from this file's folder")
    parser.addini(
        "retake_args", "further options for `retake check` and `retake suite`", type="args"
    )
    parser.addini("retake_programs", "test programs to collect, as paths or globs", type="args")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "retake: a test of a *.scn file, or of a test program")


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if parent.session.isinitpath(file_path) and (
        is_built_with_retake(file_path) or file_path in configured_programs(parent.config)
    ):
        return ProgramFile.from_parent(parent, path=file_path)
    # `retake check` passes over hidden files too: editors leave them beside the one being edited.
    if file_path.suffix != ".scn" or file_path.name.startswith("."):
        return None
    return ScenarioFile.from_parent(parent, path=file_path)


@pytest.hookimpl(hookwrapper=True)
def pytest_make_collect_report(collector: pytest.Collector) -> Generator[None, Any, None]:
    report = (yield).get_result()
    if isinstance(collector, pytest.Session) and report.passed:
        programs = unnamed_programs(collector)
        report.result += [ProgramFile.from_parent(collector, path=path) for path in programs]


def pytest_terminal_summary(terminalreporter: TerminalReporter) -> None:
    changes = [
        str(value)
        for outcome in ("passed", "failed")
        for report in terminalreporter.getreports(outcome)
        for name, value in getattr(report, "user_properties", ())
        if name == UPDATED
    ]
    if changes:
        terminalreporter.section("goldens")
        for change in sorted(changes):
            terminalreporter.line(change)


@pytest.fixture
def retake(request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory) -> Retake:
    """Runs or explores a scenario, and gives its verdict, findings and events."""
    return Retake(request.node, tmp_path_factory.mktemp("retake"))
