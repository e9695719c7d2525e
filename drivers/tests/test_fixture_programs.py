"""The `retake` fixture on the user's own programs."""

import subprocess

import pytest

from pytest_retake import RetakeError

SOURCE = """\
#include <stdio.h>
#include <stdlib.h>
int main(int argc, char **argv) {
    int *cell = calloc(1, sizeof *cell);
    free(cell);
    puts(argv[1]);
    return argc > 2 ? *cell : 0;
}
"""


@pytest.fixture
def program(command, tmp_path):
    (tmp_path / "game.c").write_text(SOURCE)
    subprocess.run([command, "cc", "-g", "game.c", "-o", "game"], cwd=tmp_path, check=True)
    return tmp_path / "game"


def test_a_program_gets_its_own_arguments(retake, program):
    result = retake.run_program(program, "--seed")
    assert (result.verdict, result.output) == ("ok", "--seed\n")


def test_a_search_gives_a_programs_finding_its_line(retake, program):
    assert retake.explore_program(program, "a", runs=5, args=["--every-run"]).runs == 5
    [finding] = retake.explore_program(program, "a", "b").findings
    assert ("use", 7) in [(site.role, site.line) for site in finding.sites]


def test_a_program_that_was_not_built_for_retake_is_an_error(retake):
    with pytest.raises(RetakeError, match="wasn't built with"):
        retake.run_program("/bin/true")
