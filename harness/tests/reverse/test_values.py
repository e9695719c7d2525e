"""why --value."""

import re
from pathlib import Path

import pytest

SOURCE = Path(__file__).parent / "programs/values.cpp"
MARKS = {
    number: found[1]
    for number, line in enumerate(SOURCE.read_text().splitlines(), 1)
    if (found := re.search(r"\S +// (\w+)$", line))
}


def record(retake, compiler="gcc", level="-O0"):
    game = retake.build_once("c++", level, "-g", SOURCE, compiler=compiler)
    assert retake.json("run", "--db", "a.db", "--", game)["verdict"] == "ok"


def changes(retake, expression):
    """Those within the frames."""
    report = retake.json("why", "a.db", "--value", expression)
    assert (report.status, report["replayed"]) == (0, True)
    return [it for it in report["changes"] if 0 < it["frame"] < 300]


@pytest.mark.parametrize(("compiler", "level"), [("gcc", "-O0"), ("clang", "-O1")])
def test_each_change_has_its_frame_line_and_values(retake, compiler, level):
    record(retake, compiler, level)
    expected = {
        "world->target->health": [
            (2, "aim", None, "10"),
            (3, "hurt", "10", "7"),
            (4, "switch", "7", "10"),
            (7, "lose", "10", None),
        ],
        "jobs": [(2, "work", "0", "3")],
        "(*world).grid[2][1]": [(8, "scan", "0", "12")],
        "world->wind[1]": [(9, "swap", "0", "-1.5")],
        "world->enemies[1].name": [(6, "name", '""', r'"orc \"1\""')],
        "Bank::total": [(10, "bank", "5", "1")],
        "'values.cpp'::right::count": [(10, "bank", "0", "1")],
        "next_id::last": [(6, "id", "0", "1")],
    }
    assert {
        name: [
            (it["frame"], MARKS[it["line"]], it["old"], it["new"]) for it in changes(retake, name)
        ]
        for name in expected
    } == expected
    assert changes(retake, "jobs")[0]["thread"] != "main"
    assert {it["part"]: it["new"] for it in changes(retake, "world->enemies[1]")} == {
        ".speed": "0.1",
        ".mood": "Angry",
        ".is_awake": "true",
        ".tilt": "-4",
        ".level": "100",
        ".name": r'"orc \"1\""',
    }


def test_a_long_history_folds_but_keeps_the_odd_write(retake):
    record(retake)
    lines = retake("why", "a.db", "--value", "gold").stdout.splitlines()
    assert lines[0] == "gold starts as 0, and has 301 changes"
    assert len(lines) < 25
    assert any(
        re.fullmatch(r"  frame 150 +main +values.cpp:\d+ +main +300 -> -699", it) for it in lines
    )
    folded = sum(int(it.split()[1]) for it in lines if "more changes, in frames" in it)
    assert folded + sum("->" in it for it in lines) == 301
    assert len(retake.json("why", "a.db", "--value", "gold")["changes"]) == 301
    assert (
        retake("why", "a.db", "--value", "idle").stdout == "idle starts as 0, and never changes\n"
    )


def test_a_bad_expression_is_refused_with_its_place(retake):
    record(retake)
    causes = {
        "glod": "--value:1:1: error: the program has no global named 'glod'\n  hint: did you mean 'gold'",
        "world->targte": "--value:1:8: error: World has no field 'targte'\n  hint: did you mean 'target'",
        "world->grid[3]": "--value:1:13: error: the array has 3 elements",
        "gold[0]": "this is no pointer or array",
        "count": "2 variables are named 'count'",
        "frame": "'frame' is a local",
        "own": "is thread-local",
        "huge": "it has 32768 bytes, and the limit is 16384",
        "gold +": "--value:1:6: error: expected",
        "world->": "expected a field's name",
        "(" * 2000: "it is longer than 1024 bytes",
    }
    for expression, cause in causes.items():
        assert cause in retake.refusal("why", "a.db", "--value", expression)
    assert "OBJECT or --value" in retake.refusal("why", "a.db")
    assert "OBJECT or --value" in retake.refusal("why", "a.db", "hero", "--value", "gold")


def test_the_history_of_another_run_is_inconclusive(retake):
    source = """
        #include <stdio.h>
        _Atomic int count;
        int tail;
        int main(void) {
            FILE *file = fopen("level", "r");
            while (fgetc(file) != EOF) count++;
            while (tail < 1000) tail++;
            return fclose(file);
        }"""
    retake.write("abc", "level")
    retake("run", "--db", "a.db", "--", retake.build(source, flags=["-O0"]))
    assert retake("why", "a.db", "--value", "count").returncode == 0
    retake.write("abcdef", "level")
    done = retake("why", "a.db", "--value", "count")
    assert done.returncode == 3
    assert "some input has changed" in done.stdout
