"""Programs that block, spin or skip their tests are inconclusive, with the cause."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pytest
from programs import line_of

if TYPE_CHECKING:
    from conftest import Retake

# It calls the kernel itself, so that the harness can't learn to control these.
STUCK = """\
#include <pthread.h>
#include <string.h>
#include <sys/file.h>
#include <sys/syscall.h>
#include <time.h>
#ifdef __x86_64__
#define KERNEL(number, a, b) ({ long r = number; \\
    __asm__ volatile("syscall" : "+a"(r) : "D"(a), "S"(b) : "rcx", "r11", "memory"); })
#else
#define KERNEL(number, a, b) ({ register long n __asm__("x8") = number, \\
    x __asm__("x0") = (long)(a), y __asm__("x1") = (long)(b); \\
    __asm__ volatile("svc 0" : "+r"(x) : "r"(n), "r"(y) : "memory"); })
#endif
static void *work(void *how) {
    struct timespec nap = {.tv_sec = 3};
    int file = open("held", O_RDONLY);
    flock(open("held", O_RDONLY), LOCK_EX);
    if (!strcmp(how, "nap")) KERNEL(SYS_nanosleep, &nap, 0L);
    if (!strcmp(how, "lock")) KERNEL(SYS_flock, (long)file, (long)LOCK_EX); // blocks
    if (!strcmp(how, "spin")) for (;;) __asm__ volatile("nop"); // spins
    return NULL;
}
int main(int argc, char **argv) {
    pthread_t thread;
    pthread_create(&thread, NULL, work, argv[1]);
    pthread_join(thread, NULL);
}
"""

# The lines that GoogleTest 1.12 prints, under --gtest_brief too.
REPORTS = {
    "\033[0;32m[  SKIPPED ] \033[m1 test.": "skipped a test",
    "main.cc:5: Skipped": "skipped a test",
    "\033[0;32m[==========] \033[m0 tests from 0 test suites ran. (0 ms total)": "ran no test",
}
PRINTER = """\
#include <stdio.h>
int main(int argc, char **argv) {
    puts(argv[1]);
    for (int i = 0; i < 3000; i++) puts("far more than a recording keeps of the output");
    fflush(stdout);
    return argc > 2;
}
"""


@pytest.mark.parametrize("command", ["run", "explore"])
def test_a_blocked_call_is_named_without_the_full_wait(retake: Retake, command: str) -> None:
    retake.write("", "held")
    report = retake.json(command, "--", retake.build(STUCK), "lock")
    place = f"test.c:{line_of(STUCK, 'blocks')}, in work"
    assert report.status == 3
    assert f"for 2 s: it is blocked in an uncontrolled flock at {place}; --" in report["reason"]


def test_a_wait_that_ends_by_itself_is_not_cut_short(retake: Retake) -> None:
    assert retake.json("run", "--", retake.build(STUCK), "nap")["verdict"] == "ok"


def test_a_spin_has_its_line(retake: Retake) -> None:
    report = retake.json("explore", "--timeout", "2s", "--", retake.build(STUCK), "spin")
    assert report.status == 3
    assert f"it is spinning at test.c:{line_of(STUCK, 'spins')}, in work" in report["reason"]


@pytest.mark.parametrize("command", [["run"], ["explore", "--runs", "3"]])
def test_googletests_skips_are_noticed_in_any_output(retake: Retake, command: list[str]) -> None:
    program = retake.build(PRINTER)
    for line, reason in REPORTS.items():
        report = retake.json(*command, "--", program, line)
        assert report.status == 3
        assert reason in report["reason"]
        assert retake.json(*command, "--", program, line, "fail")["verdict"] == "assertion"
    passing = "[==========] 10 tests from 1 test suite ran. loader: Skipped"
    assert retake.json(*command, "--", program, passing)["verdict"] == "ok"
