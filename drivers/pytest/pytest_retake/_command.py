"""Finds the `retake` command and calls it. Every verdict that the driver reports comes from it."""

from __future__ import annotations

import json
import os
import shlex
import shutil
import subprocess
import sysconfig
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Any

import pytest

_BAD_INPUT = 2
_REPORTING = (0, 1, 3)  # The exit statuses that come with JSON.


class RetakeError(Exception):
    """There is no answer: the command is missing, it refused its input, or it recorded nothing."""


@dataclass(frozen=True)
class Command:
    """The command, run where pytest was started, so that the paths it prints work from there."""

    executable: Path
    folder: Path

    @classmethod
    def find(cls, config: pytest.Config) -> Command:
        folder = config.invocation_params.dir
        ini_folder = config.inipath.parent if config.inipath else folder
        settings = [
            ("--retake-command", config.getoption("retake_command"), folder),
            ("$RETAKE", os.environ.get("RETAKE"), folder),
            ("retake_command", config.getini("retake_command"), ini_folder),
        ]
        for setting, value, base in settings:
            if not value:
                continue
            name = os.path.expanduser(value)
            found = shutil.which(base / name if os.sep in name else name)
            if not found:
                raise RetakeError(f"{setting} names '{value}', which is not an executable file")
            return cls(Path(found).absolute(), folder)

        # A virtual environment's own command wins, even when it isn't activated.
        scripts = sysconfig.get_path("scripts")
        found = _own_command() or shutil.which("retake", path=scripts) or shutil.which("retake")
        if not found:
            raise RetakeError(
                "the `retake` command is not on PATH\n"
                "  hint: name it with --retake-command=PATH, $RETAKE or the retake_command setting"
            )
        return cls(Path(found).absolute(), folder)

    def operand(self, path: Path) -> str:
        """Spell an absolute path as a user would, and so that it can't be taken for an option."""
        if not path.is_relative_to(self.folder):
            return str(path)
        relative = str(path.relative_to(self.folder))
        return f"./{relative}" if relative.startswith("-") else relative

    def program(self, path: Path) -> str:
        """The same, with a slash, since a bare name would be looked up in PATH."""
        spelling = self.operand(path)
        return spelling if os.sep in spelling else f"./{spelling}"

    def call(self, verb: str, *args: str) -> dict[str, Any]:
        """Run `retake VERB --json ARGS`, and return the object that it prints."""
        __tracebackhide__ = True
        argv = [str(self.executable), verb, "--json", *args]
        try:
            done = subprocess.run(
                argv,
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                check=False,
            )
        except OSError as error:
            raise RetakeError(f"can't start {self.executable}: {error.strerror}") from None

        status, complaint = done.returncode, done.stderr.rstrip()
        if status == _BAD_INPUT and complaint:
            raise RetakeError(complaint)
        if status in _REPORTING and (report := _json_object(done.stdout)):
            return report
        ending = f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"
        raise RetakeError(f"`{shlex.join(argv)}` {ending} and gave no report\n{complaint}".rstrip())


def _own_command() -> str | None:
    """The command that came in one wheel with this plugin, wherever pip put the two."""
    beside = [str(Path(__file__).parents[1])]
    for distribution in metadata.distributions(name="retake", path=beside):
        for file in distribution.files or ():
            if file.parts[-2:] == ("bin", "retake"):
                return shutil.which(os.path.normpath(file.locate()))
    return None


def _json_object(text: str) -> dict[str, Any] | None:
    try:
        value = json.loads(text)
    except ValueError:
        return None
    return value if isinstance(value, dict) else None
