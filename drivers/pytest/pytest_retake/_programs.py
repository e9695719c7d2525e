"""A test program's tests as pytest's: `retake suite` names them, and searches each."""

from __future__ import annotations

import glob
import mmap
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from pytest_retake._collect import fail, further_options
from pytest_retake._command import Command, RetakeError


def is_built_with_retake(path: Path) -> bool:
    """Whether it is a program that has the section in which `retake cc` puts the harness."""
    if not path.is_file() or not os.access(path, os.X_OK | os.R_OK):
        return False
    with path.open("rb") as file:
        if file.read(4) != b"\x7fELF":
            return False
        with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as contents:
            return contents.rfind(b"\0retake_text\0") >= 0


def configured_programs(config: pytest.Config) -> list[Path]:
    """What the setting names. A pattern that matches nothing is kept, to fail as it is listed."""
    base = config.inipath.parent if config.inipath else config.rootpath
    programs: list[Path] = []
    for pattern in config.getini("retake_programs"):
        found = (base / name for name in sorted(glob.glob(pattern, root_dir=base, recursive=True)))
        programs += [p for p in found if p.is_file() and os.access(p, os.X_OK)] or [base / pattern]
    return list(dict.fromkeys(Path(os.path.normpath(program)) for program in programs))


def unnamed_programs(session: pytest.Session) -> list[Path]:
    """The configured programs that this session is to collect, though it doesn't name them.

    They mostly lie in `build`, which pytest doesn't enter.
    """
    config = session.config
    here = config.invocation_params.dir
    given = [Path(os.path.normpath(here / word)) for word in config.getoption("file_or_dir")]
    return [
        program
        for program in configured_programs(config)
        if not session.isinitpath(program)
        and (not given or any(map(program.is_relative_to, given)))
    ]


class ProgramFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        try:
            command = Command.find(self.config)
            listing = command.call("suite", "--list", *self.words(command))
        except RetakeError as error:
            raise self.CollectError(str(error)) from None
        if not listing["tests"]:
            raise self.CollectError(f"{command.operand(self.path)}: the program has no test")

        self.add_marker("retake")
        for test in listing["tests"]:
            yield ProgramItem.from_parent(self, name=test["name"], command=command, program=self)

    def words(self, command: Command) -> list[str]:
        return [*further_options(self.config), "--", command.program(self.path)]


class ProgramItem(pytest.Item):
    def __init__(self, *, command: Command, program: ProgramFile, **node: Any) -> None:
        super().__init__(**node)
        self._command = command
        self._program = program

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"{self.name} in {self.path.name}"

    def runtest(self) -> None:
        exact = re.sub(r"[\[*?\\]", r"\\\g<0>", self.name)
        words = self._program.words(self._command)
        try:
            suite = self._command.call("suite", f"--filter={exact}", *words)
        except RetakeError as error:
            fail(str(error))

        result = next((it for it in suite["results"] if it["name"] == self.name), None)
        if result is None:
            fail(f"{self.path.name} no longer has this test")
        if result["status"] == "skipped":
            pytest.skip(result["reason"])
        if result["status"] != "passed":
            # The report has only the last lines.
            self.add_report_section("call", "output", result["output"])
            fail(result["report"])
