"""replay --gdb, with the user's commands on standard input."""

from __future__ import annotations

import shutil
import subprocess
from typing import TYPE_CHECKING, Any

import pytest
from programs import ECHO, FRAMES, RACE, line_of
from samples import SCREEN

if TYPE_CHECKING:
    from conftest import Retake

pytestmark = pytest.mark.skipif(not shutil.which("gdb"), reason="gdb is not installed")


def debug(
    retake: Retake, commands: str, *args: object, **options: Any
) -> subprocess.CompletedProcess[str]:
    with (retake.folder / retake.write(commands + "\n", "commands")).open() as stdin:
        return retake("replay", retake.folder / "a.db", "--gdb", *args, stdin=stdin, **options)


def record(retake: Retake, *program: object) -> None:
    retake("run", "--db", "a.db", "--", *program)


def test_gdb_stops_in_the_users_frame_at_the_finding(retake: Retake) -> None:
    record(retake, retake.build(FRAMES, flags=["-O0"]), "early")
    done = debug(retake, "print frame", "--timeout", "1ms")
    assert f"test.c:{line_of(FRAMES, 'use')}\n" in done.stdout
    assert "$1 = 3\n" in done.stdout
    assert (done.returncode, done.stdout.count("verdict: use-after-free")) == (1, 1)
    assert "ended early" not in done.stdout


def test_gdb_stops_at_a_frame_and_then_at_the_finding(retake: Retake) -> None:
    record(retake, retake.build(FRAMES, flags=["-O0"]), "early")
    done = debug(retake, "print frame\ncontinue\nprint frame\ncontinue", "--frame", 2)
    assert "$1 = 2\n" in done.stdout
    assert "$2 = 3\n" in done.stdout
    assert "verdict: use-after-free (" in done.stdout
    assert "ended early" not in done.stdout


def test_on_real_threads_gdb_stops_at_the_finding_too(retake: Retake) -> None:
    record(retake, retake.build(FRAMES, flags=["-O0"]), "early")
    done = debug(retake, "print frame", "--backend", "threads", "--timeout", "1ms")
    assert "$1 = 3\n" in done.stdout
    assert done.returncode == 1
    assert "(replayed up to where you left gdb)" in done.stdout


def test_on_real_threads_to_leave_before_the_end_is_no_pass(retake: Retake) -> None:
    record(retake, retake.build(FRAMES))
    done = debug(retake, "", "--frame", 2, "--backend", "threads")
    assert done.returncode == 3
    assert "you left gdb before the run's end" in done.stdout


def test_gdb_stops_at_a_crash(retake: Retake) -> None:
    record(
        retake, retake.build("int *volatile nowhere;\nint main(void) {\n    return *nowhere;\n}")
    )
    done = debug(retake, "frame")
    assert "main () at test.c:3" in done.stdout
    assert done.returncode == 1


def test_breakpoints_and_a_second_start_change_no_schedule(retake: Retake) -> None:
    silent = RACE.replace("i <= 30", "i <= 0")  # Its lines could land within gdb's.
    found = retake.json("explore", "--db", "a.db", "--", retake.build(silent, flags=["-O0"]))
    stops = len(found["findings"])
    done = debug(retake, "break work\n" + "continue\n" * stops + "run\n" + "continue\n" * stops)
    assert "work (unused=0x0)" in done.stdout
    assert done.stdout.count(f"test.c:{line_of(RACE, 'race')}\n") == 2 * stops
    assert (done.returncode, "departs" in done.stdout) == (1, False)


def test_the_program_gets_in_gdb_what_it_got_before(retake: Retake) -> None:
    retake.env |= {"TOKEN": "t", "SHELL": "/bin/false"}
    retake.env.pop("COLUMNS", None)
    words = ["it's", "", "$HOME *", "a\nb"]
    report = retake.json(
        "run", "--db", "a.db", "--env", "LEVEL=a b", "--", retake.build(ECHO), *words
    )
    done = debug(retake, "", cwd="/", env=retake.env | {"GTEST_FILTER": "other"})
    assert report["output"] in done.stdout
    assert done.returncode == 0


def test_a_scenario_can_be_debugged(retake: Retake) -> None:
    found = retake.run(SCREEN, "--variant", "racy", "--db", "a.db")
    use = next(site for site in found["findings"][0]["sites"] if site["role"] == "use")
    assert f"{use['function']} (" in debug(retake, "backtrace").stdout


def test_a_missing_gdb_is_named(retake: Retake) -> None:
    retake.run(SCREEN, "--db", "a.db")
    done = debug(retake, "", env=retake.env | {"PATH": "/nowhere"})
    assert done.returncode == 2
    assert "--gdb needs gdb" in done.stderr


def test_gdb_passes_the_races_before_a_crash(retake: Retake) -> None:
    source = """
        #include <pthread.h>
        int beats, *volatile nowhere;
        void *music(void *unused) { return beats++, unused; }
        int main(void) {
            pthread_t thread;
            pthread_create(&thread, 0, music, 0), music(0), pthread_join(thread, 0);
            return *nowhere;
        }"""
    record(retake, retake.build(source))
    assert "main () at test.c:7" in debug(retake, "frame").stdout
