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
        "title": [
            (11, "short", '""', '"inn"'),
            (12, "long", '"inn"', '"inn of the seven winds"'),
            (13, "letter", '"inn of the seven winds"', '"Inn of the seven winds"'),
        ],
        "world->enemies": [(14, "grow", "2 elements", "3 elements")],
        "loot[1]": [
            (15, "new", None, "unset"),
            (16, "loot", "unset", "5"),
            (17, "delete", "5", "freed"),
        ],
        "level": [(18, "twice", "0", "4"), (18, "twice", "4", "0")],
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
        "glod": ":1:1: error: the program has no global named 'glod'\n  hint: did you mean 'gold'",
        "world->targte": ":1:8: error: World has no field 'targte'\n  hint: did you mean 'target'",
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


def test_a_run_that_ends_between_two_decisions_is_still_the_recorded_one(retake):
    source = """
        #include <pthread.h>
        #include <stdio.h>
        #include <stdlib.h>
        int gold;
        pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
        int main(int count, char **words) {
            int *purse = malloc(8);
            gold = count > 1 ? purse[1] : 7;
            if (gold) puts("rich");
            while (count == 1) pthread_mutex_lock(&lock);
            free(purse);
        }"""
    game = retake.build(source, flags=["-O0"])
    for words, verdict, last in [([], "deadlock", "7"), (["x"], "uninitialized-read", "unset")]:
        path = f"{verdict}.db"
        assert retake.json("explore", "--db", path, "--", game, *words)["verdict"] == verdict
        report = retake.json("why", path, "--value", "gold")
        assert (report["reason"], report["changes"][-1]["new"]) == (None, last)


@pytest.mark.parametrize(
    ("storage", "rounds", "values"),
    [("", 2, ["6", "7", "8"]), ("_Thread_local", 1, ["6", "0", "6"]), ("_Thread_local", 2, [])],
)
def test_a_plugin_may_be_loaded_before_a_thread_starts(retake, storage, rounds, values):
    """But a fiber's second thread would find the first one's values in the plugin's TLS."""
    plugin = f"""
        {storage} int own = 5;
        void *work(void *gold) {{ *(int *)gold = ++own; return 0; }}"""
    retake.build(plugin, flags=["-O0", "-shared", "-fPIC"], name="plugin")
    source = f"""
        #include <dlfcn.h>
        #include <pthread.h>
        int gold;
        int main(void) {{
            void *(*work)(void *) = dlsym(dlopen("./plugin", RTLD_NOW), "work");
            work(&gold);
            if ({rounds} == 1) gold = 0;
            for (int i = 0; i < {rounds}; i++) {{
                pthread_t thread;
                pthread_create(&thread, 0, work, &gold);
                pthread_join(thread, 0);
            }}
        }}"""
    retake("run", "--db", "a.db", "--", retake.build(source, flags=["-O0"]))
    report = retake.json("why", "a.db", "--value", "gold")
    assert (report["replayed"], [it["new"] for it in report["changes"]]) == (bool(values), values)
