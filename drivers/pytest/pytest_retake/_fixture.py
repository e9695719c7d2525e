"""The object behind the `retake` fixture: it turns arguments into a command line."""

from __future__ import annotations

import os
import shlex
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import pytest

from pytest_retake._command import Command
from pytest_retake._result import Result, parse_result


class Retake:
    """Runs scenarios and programs for one test. Get it from the `retake` fixture.

    A finding is a result, not an exception. Bad input raises RetakeError.
    """

    def __init__(self, item: pytest.Item, recordings: Path) -> None:
        self._item = item
        self._command = Command.find(item.config)
        self._recording = recordings / "runs.db"

    def run(
        self,
        scenario: str | os.PathLike[str],
        *,
        variant: str | None = None,
        engine: str | None = None,
        consts: Mapping[str, int] | None = None,
        ignore: str | Iterable[str] = (),
        seed: int | None = None,
        args: Sequence[str] = (),
    ) -> Result:
        """Run a scenario once and record it: canonical or pinned, or with a seed, random.

        A relative path starts from pytest's rootdir. `args` are further options of `retake run`.
        """
        __tracebackhide__ = True
        options = _options(consts, ignore, args, variant=variant, engine=engine, seed=seed)
        return self._call("run", [self._operand(scenario), *options])

    def explore(
        self,
        scenario: str | os.PathLike[str],
        *,
        variant: str | None = None,
        engine: str | None = None,
        consts: Mapping[str, int] | None = None,
        ignore: str | Iterable[str] = (),
        seed: int | None = None,
        runs: int | None = None,
        args: Sequence[str] = (),
    ) -> Result:
        """Try up to `runs` schedules of a scenario, and record the first that has a finding.

        The other arguments are as for `run`, with `args` going to `retake explore`.
        """
        __tracebackhide__ = True
        options = _options(
            consts, ignore, args, variant=variant, engine=engine, seed=seed, runs=runs
        )
        return self._call("explore", [self._operand(scenario), *options])

    def run_program(
        self,
        program: str | os.PathLike[str],
        *arguments: str | os.PathLike[str],
        ignore: str | Iterable[str] = (),
        seed: int | None = None,
        args: Sequence[str] = (),
    ) -> Result:
        """Run a program that was built with `retake cc` once, and record it.

        A relative `program` starts from pytest's rootdir. The keywords are as for `run`.
        """
        __tracebackhide__ = True
        options = _options(None, ignore, args, seed=seed)
        return self._call("run", [*options, *self._program(program, arguments)])

    def explore_program(
        self,
        program: str | os.PathLike[str],
        *arguments: str | os.PathLike[str],
        ignore: str | Iterable[str] = (),
        seed: int | None = None,
        runs: int | None = None,
        args: Sequence[str] = (),
    ) -> Result:
        """Try up to `runs` schedules of a program, and record the first that has a finding."""
        __tracebackhide__ = True
        options = _options(None, ignore, args, seed=seed, runs=runs)
        return self._call("explore", [*options, *self._program(program, arguments)])

    def _operand(self, path: str | os.PathLike[str]) -> str:
        return self._command.operand(self._item.config.rootpath / path)

    def _program(
        self, program: str | os.PathLike[str], arguments: Iterable[str | os.PathLike[str]]
    ) -> list[str]:
        path = self._command.program(self._item.config.rootpath / program)
        return ["--", path, *(os.fspath(word) for word in arguments)]

    def _call(self, verb: str, words: list[str]) -> Result:
        __tracebackhide__ = True
        report = self._command.call(verb, "--db", str(self._recording), *words)
        result = parse_result(report, self._command.folder)
        # pytest prints this only if the test fails.
        story = f"$ {shlex.join(['retake', verb, *words])}\n{_describe(result)}"
        self._item.add_report_section("call", "retake", story)
        return result


def _options(
    consts: Mapping[str, int] | None,
    ignore: str | Iterable[str],
    args: Sequence[str],
    **named: str | int | None,
) -> list[str]:
    # A string is a sequence of strings too, so a type checker lets it through.
    if isinstance(args, str):
        raise TypeError(f"args takes a list of words, such as {shlex.split(args)}")
    named["ignore"] = (ignore if isinstance(ignore, str) else ",".join(ignore)) or None
    pairs = [(name, value) for name, value in named.items() if value is not None]
    pairs += [("set", f"{name}={value}") for name, value in (consts or {}).items()]
    return [*(f"--{name}={value}" for name, value in pairs), *args]


def _describe(result: Result) -> str:
    lines = []
    for finding in result.findings:
        lines.append(f"{finding.kind}: {finding.message}")
        for site in finding.sites:
            place = f"{site.file}:{site.line}" if site.file else site.function or ""
            lines.append(f"  {site.role:6} {site.thread}  {place}".rstrip())
    if result.output:
        lines += ["output:", *(f"  {line}" for line in result.output.splitlines())]
    lines.append(f"verdict: {result.verdict}" + (f" ({result.reason})" if result.reason else ""))
    if result.replay:
        lines.append(f"replay: {result.replay}")
    return "\n".join(lines)
