"""Scenarios as tests: `retake list` names them, and `retake check` judges each."""

from __future__ import annotations

import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NoReturn

import pytest

from pytest_retake._command import Command, RetakeError

# A user property, since those reach the summary from pytest-xdist's workers.
UPDATED = "retake_updated"


class ScenarioFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        try:
            command = Command.find(self.config)
            listing = command.call("list", command.operand(self.path))
        except RetakeError as error:
            raise self.CollectError(str(error)) from None

        self.add_marker("retake")
        (scenario,) = listing["scenarios"]
        names = [entry["variant"] for entry in scenario["variants"]]
        for entry in scenario["variants"]:
            yield VariantItem.from_parent(
                self,
                name=entry["variant"] or self.path.stem,
                line=entry["line"],
                command=command,
                variant=entry["variant"],
            )
        # `check` reports a file's orphans itself, but not when it is given one variant.
        if any(names):
            for golden in listing["orphans"]:
                yield OrphanItem.from_parent(self, name=Path(golden).name, line=1, golden=golden)


class ScenarioItem(pytest.Item):
    def __init__(self, *, line: int, **node: Any) -> None:
        super().__init__(**node)
        self._line = line

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self._line - 1, f"{self.path.name}::{self.name}"


class VariantItem(ScenarioItem):
    def __init__(self, *, command: Command, variant: str | None, **node: Any) -> None:
        super().__init__(**node)
        self._command = command
        self._variant = variant

    def runtest(self) -> None:
        try:
            check = self._command.call("check", *self._arguments())
        except RetakeError as error:
            fail(str(error))

        for result in check["results"]:
            if result["golden_status"] == "written":
                self.user_properties.append((UPDATED, f"wrote {result['golden']}"))
        for orphan in check["orphans"]:
            if orphan["deleted"]:
                self.user_properties.append((UPDATED, f"deleted {orphan['golden']}"))
        if check["status"] != "passed":
            fail("".join(part["report"] for part in check["results"] + check["orphans"]))

    def _arguments(self) -> list[str]:
        arguments = [self._command.operand(self.path)]
        if self._variant:
            arguments.append(f"--variant={self._variant}")
        if self.config.getoption("retake_update"):
            arguments.append("--update")
        return arguments + further_options(self.config)


class OrphanItem(ScenarioItem):
    """A golden whose variant is gone. Left unnoticed, it would look like a test that still runs."""

    def __init__(self, *, golden: str, **node: Any) -> None:
        super().__init__(**node)
        self._golden = golden

    def runtest(self) -> None:
        fail(
            f"{self._golden}: no variant of {self.path.name} has this golden\n"
            f"to delete it: rm {shlex.quote(self._golden)}"
        )


def further_options(config: pytest.Config) -> list[str]:
    return [*config.getini("retake_args"), *config.getoption("retake_args")]


def fail(report: str) -> NoReturn:
    # The report is the whole story; the driver's own traceback would only bury it.
    raise pytest.fail.Exception(report.rstrip(), pytrace=False) from None
