"""The `retake` fixture: the built command, run in a folder of the test's own.

$RETAKE names the command; the default is build/bin/retake.
"""

from __future__ import annotations

import fcntl
import hashlib
import json
import os
import sqlite3
import subprocess
import textwrap
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import pytest

ROOT = Path(__file__).resolve().parents[2]
PATIENCE_S = 120  # Only so that a hang fails; no test measures time.


class Report(dict[str, Any]):
    """What a command printed under --json, with its exit status."""

    def __init__(self, retake: Retake, done: subprocess.CompletedProcess[str]) -> None:
        assert done.stdout, f"exit {done.returncode}: {done.stderr}"
        super().__init__(json.loads(done.stdout))
        self.status = done.returncode
        self._retake = retake

    @property
    def kinds(self) -> list[str]:
        """The kind of each finding."""
        return [finding["kind"] for finding in self["findings"]]

    def query(self, sql: str, *values: object) -> list[tuple[Any, ...]]:
        """Ask the recording, which may hold earlier runs too."""
        return self._retake.query(self["recording"], sql, *values)

    def events(self) -> list[tuple[int, str, str, str | None]]:
        """The frame, thread, event and object of each of this run's events."""
        sql = "SELECT frame, thread, event, object FROM events WHERE run = ? ORDER BY seq"
        return self.query(sql, self["run"])


def _with_json(args: Sequence[object]) -> list[object]:
    """The words after `--` are a program's own."""
    end = args.index("--") if "--" in args else len(args)
    return [*args[:end], "--json", *args[end:]]


def _choosing(driver: str, compiler: str | None) -> dict[str, str]:
    """The variable that makes `retake DRIVER` use `compiler`: "gcc", "clang" or a command."""
    if not compiler:
        return {}
    if driver == "cc":
        return {"RETAKE_CC": compiler}
    return {"RETAKE_CXX": {"gcc": "g++", "clang": "clang++"}.get(compiler, compiler)}


class Retake:
    """Runs the command. Relative paths start from `folder`."""

    def __init__(self, command: Path, folder: Path, shared: Path) -> None:
        self.command = command
        self.folder = folder
        self._shared = shared
        # --update is refused under CI, and colour and annotations must depend on the test alone.
        dropped = {"CI", "GITHUB_ACTIONS", "NO_COLOR"}
        self.env = {k: v for k, v in os.environ.items() if k not in dropped}

    def __call__(self, *args: object, **options: Any) -> subprocess.CompletedProcess[str]:
        """Run `retake ARGS` to its end. The options are those of subprocess.Popen."""
        with self.start(*args, **options) as process:
            try:
                out, err = process.communicate(timeout=PATIENCE_S)
            finally:
                process.kill()
        return subprocess.CompletedProcess(process.args, process.returncode, out, err)

    def start(self, *args: object, **options: Any) -> subprocess.Popen[str]:
        defaults: dict[str, Any] = {
            "cwd": self.folder,
            "env": self.env,
            "stdin": subprocess.DEVNULL,
            "stdout": subprocess.PIPE,
            "stderr": subprocess.PIPE,
        }
        command = [self.command, *map(str, args)]
        return subprocess.Popen(command, encoding="utf-8", **(defaults | options))

    def json(self, *args: object, **options: Any) -> Report:
        return Report(self, self(*_with_json(args), **options))

    def refusal(self, *args: object, **options: Any) -> str:
        """The message of a command that must exit with status 2, and print no JSON."""
        done = self(*_with_json(args), **options)
        assert (done.returncode, done.stdout) == (2, ""), done.stderr
        return done.stderr

    def write(self, text: str, name: str = "test.scn") -> str:
        """Write a file and return its name. The text's first line that isn't blank is line 1."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
        return name

    def run(self, scenario: str, *args: object) -> Report:
        """`retake run --json` on a scenario's text."""
        return self.json("run", self.write(scenario), *args)

    def explore(self, scenario: str, *args: object) -> Report:
        """`retake explore --json` on a scenario's text."""
        return self.json("explore", self.write(scenario), *args)

    def build(
        self,
        source: str,
        suffix: str = ".c",
        flags: Sequence[object] = (),
        compiler: str | None = None,
        name: str = "test",
    ) -> Path:
        """Compile text with `retake cc` or `retake c++`, at -O2 -g unless `flags` say otherwise.

        The source is NAME + SUFFIX, and the result NAME. `compiler` is "gcc", "clang" or a command.
        """
        driver = "cc" if suffix == ".c" else "c++"
        file = self.write(source, name + suffix)
        words = [driver, "-O2", "-g", "-pthread", file, "-o", name, *flags]
        done = self(*words, env=self.env | _choosing(driver, compiler))
        assert done.returncode == 0, done.stderr
        return self.folder / name

    def build_once(
        self,
        driver: str,
        *words: object,
        compiler: str | None = None,
        name: str = "test",
        sources: dict[str, str] | None = None,
    ) -> Path:
        """`retake DRIVER WORDS -o NAME`, run once in a session, by whichever worker asks first.

        It runs in a folder of its own, which holds `sources`, a text for each file name. Other
        paths must be absolute. Tests share the result, so copy it before you change it.
        """
        env = self.env | _choosing(driver, compiler)
        compilers = [env.get("RETAKE_CC"), env.get("RETAKE_CXX")]
        recipe = repr([self.command, driver, list(map(str, words)), compilers, name, sources])
        folder = self._shared / hashlib.sha256(recipe.encode()).hexdigest()[:16]
        folder.mkdir(parents=True, exist_ok=True)
        with (folder / ".lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not (folder / ".built").exists():
                for file, text in (sources or {}).items():
                    (folder / file).write_text(text, encoding="utf-8")
                done = self(driver, *words, "-o", name, cwd=folder, env=env)
                assert done.returncode == 0, done.stderr
                (folder / ".built").touch()
        return folder / name

    def query(self, recording: str, sql: str, *values: object) -> list[tuple[Any, ...]]:
        with closing(sqlite3.connect(self.folder / recording)) as db, db:
            return db.execute(sql, values).fetchall()


@pytest.fixture
def retake(tmp_path: Path, tmp_path_factory: pytest.TempPathFactory) -> Retake:
    command = Path(os.environ.get("RETAKE", ROOT / "build/bin/retake")).resolve()
    if not os.access(command, os.X_OK):
        pytest.exit(f"{command} is not built: run ./dev build, or set RETAKE", returncode=2)
    session = tmp_path_factory.getbasetemp()
    if "PYTEST_XDIST_WORKER" in os.environ:  # Each worker's folder is inside the session's.
        session = session.parent
    return Retake(command, tmp_path, session / "programs")
