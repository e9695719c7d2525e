"""replay --gdb, backwards. Each test is one session, with its commands on standard input."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(not shutil.which("gdb"), reason="gdb is not installed")

PROGRAMS = Path(__file__).parent / "programs"
DUNGEON = PROGRAMS / "dungeon.c"
LINES = {
    found[1]: number
    for number, line in enumerate(DUNGEON.read_text().splitlines(), 1)
    if (found := re.search(r"\S +// (\w+)$", line))
}
BUILDS = [("gcc", "-O0"), ("clang", "-O2")]


def record_dungeon(retake, compiler="gcc", level="-O0"):
    game = retake.build_once("cc", level, "-g", DUNGEON, compiler=compiler)
    # `explore` leaves the files as they were, so a replay starts from the same ones.
    retake("explore", "--runs", 1, "--no-shrink", "--db", "a.db", "--", game)


def debug(retake, commands, *options):
    """What gdb printed, on both streams."""
    prelude = "define line\npython print('at', gdb.selected_frame().find_sal().line)\nend\n"
    script = prelude + commands + "\n"
    with (retake.folder / retake.write(script, "commands")).open() as stdin:
        done = retake("replay", "a.db", "--gdb", *options, stdin=stdin, stderr=subprocess.STDOUT)
    assert "can't be visited" not in done.stdout
    return done.stdout


def lines_in(said):
    names = {number: name for name, number in LINES.items()}
    return [names.get(int(it), int(it)) for it in re.findall(r"\bat (\d+)\n", said)]


def values_in(said):
    return re.findall(r"\$\d+ = (.*)", said)


@pytest.mark.parametrize(("compiler", "level"), BUILDS)
def test_going_back_and_forth_gives_the_state_that_going_straight_does(retake, compiler, level):
    record_dungeon(retake, compiler, level)
    said = debug(retake, f"source {PROGRAMS / 'wander.gdb'}")
    assert re.search(r"states that were the same: 1\d\d of 80\n", said), said[-3000:]


def test_steps_back_go_over_into_and_out_of_calls(retake):
    record_dungeon(retake)
    commands = [
        *("reverse-next", "line", "reverse-step", "reverse-step", "line", "print result"),
        *("reverse-finish", "line", "next", "line", "reverse-next", "line"),
    ]
    said = debug(retake, "\n".join(commands))
    assert lines_in(said) == ["failing", "doubled", "awarding", "failing", "awarding"]
    assert values_in(said) == ["480"]


@pytest.mark.parametrize(("compiler", "level"), BUILDS)
def test_a_watchpoint_leads_back_to_whoever_wrote(retake, compiler, level):
    record_dungeon(retake, compiler, level)
    writes = {
        "world.gold": ["mining", "236", "2"],  # Another thread.
        "turns": ["counting", "79", "2"],  # An atomic operation, which retake carries out.
        "world.message": ["reading", '"frame 39"', "0"],  # The kernel, and more than 32 bytes.
        "world.order[0]": ["sorting", "40", "0"],  # A library.
    }
    commands = "".join(
        f"watch -l {name}\nreverse-continue\nline\nprint {name}\nprint own_number\n"
        "delete\ncontinue\n"
        for name in writes
    )
    said = debug(retake, commands)
    values = [it.split(",")[0] for it in values_in(said)]
    assert list(zip(lines_in(said), values[::2], values[1::2], strict=True)) == [
        tuple(it) for it in writes.values()
    ]


@pytest.mark.parametrize("memory", ["2G", "1M"])
def test_a_change_that_was_undone_long_ago_is_found(retake, memory):
    record_dungeon(retake)
    commands = "watch world.door\n" + "reverse-continue\nline\nprint world.frame\n" * 2
    said = debug(retake, commands + "reverse-continue", "--checkpoint-memory", memory)
    assert (lines_in(said), values_in(said)) == (["closing", "opening"], ["3", "3"])
    assert "No more reverse-execution history" in said or "beginning of recorded" in said


def test_no_breakpoint_is_missed_in_a_call_that_another_breakpoint_follows(retake):
    record_dungeon(retake)
    commands = [f"break {LINES[name]}" for name in ("joined", "mining", "comparing")]
    commands += ["reverse-continue\nline\ndelete 3", *["reverse-continue\nline"] * 4]
    said = debug(retake, "\n".join(commands))
    assert lines_in(said) == ["comparing", "joined", "mining", "mining", "joined"]


def test_each_thread_has_its_stack_and_its_own_variables(retake):
    record_dungeon(retake)
    commands = "break dig if number == 1\nreverse-continue\nthread apply all bt\n"
    said = debug(retake, commands + "thread apply all -q print own_number")
    assert len(re.findall(r"in miner \(", said)) == 2
    assert re.search(r"in main \(\) at \S*dungeon.c", said)
    assert sorted(values_in(said)) == ["0", "1", "2"]


def test_stacks_and_line_numbers_are_the_programs_even_within_retake(retake):
    record_dungeon(retake)
    said = debug(retake, f"bt 1\nreverse-continue\nbreak {LINES['mining']}\ncontinue\nline")
    assert re.findall(r"#\d+ .*?(\w+) \(", said) == ["main", "main"]
    assert lines_in(said) == ["mining"]


def test_a_frame_can_be_gone_to_from_either_side(retake):
    record_dungeon(retake)
    commands = [f"goto-frame {it}\nprint world.frame\nmonitor frame" for it in (30, 2, 40, 41)]
    said = debug(retake, "print world.frame\n" + "\n".join(commands), "--frame", 7)
    assert values_in(said) == ["7", "30", "2", "40", "40"]
    assert "Frame 2 of 40." in said
    assert "The run's frames go from 1 to 40." in said


def test_calls_and_changes_by_the_user_leave_the_replay_as_it_was(retake):
    record_dungeon(retake)
    commands = [
        *("goto-frame 5", "print doubled(21)", "call stir()"),
        'print ((int (*)(const char *, int))creat)("made", 0600)',
        *("next", "set var world.gold = 9999", "continue", "print world.gold"),
    ]
    said = debug(retake, "\n".join(commands))
    assert values_in(said) == ["42", "-1", "240"]
    assert "your change is undone" in said
    # Each frame's output comes once in the replay, and again as gdb goes forwards.
    assert (said.count("frame 04\n"), said.count("frame 06\n")) == (1, 2)
    assert sorted(it.name for it in retake.folder.iterdir()) == ["a.db", "commands"]


def test_a_crash_can_be_stepped_back_from_through_a_plugin(retake):
    plugin = "int *slot;\nvoid lose(void) {\n    slot = 0;\n}"
    retake.build(plugin, flags=["-O0", "-shared", "-fPIC"], name="plugin")
    source = """
        #include <dlfcn.h>
        int main(void) {
            static int score;
            void *plugin = dlopen("./plugin", RTLD_NOW);
            int **slot = dlsym(plugin, "slot");
            *slot = &score;
            ((void (*)(void))dlsym(plugin, "lose"))();
            return **slot;
        }"""
    retake("run", "--db", "a.db", "--", retake.build(source, flags=["-O0"]))
    said = debug(retake, "line\nwatch -l *slot\nreverse-continue\nbt 1\nreverse-continue\nbt 1")
    assert re.findall(r"#0 .* at (\S+)\n", said)[-2:] == ["plugin.c:3", "test.c:6"]


def test_a_clean_run_can_be_stepped_back_from_its_end(retake):
    source = "int gold;\nint main(void) {\n    gold = 1;\n    gold = 2;\n}"
    retake("run", "--db", "a.db", "--", retake.build(source, flags=["-O0"]))
    assert "1" in values_in(debug(retake, "reverse-step\nprint gold\n" * 8))


def test_a_run_that_cant_be_copied_is_debugged_forwards(retake):
    source = """
        #include <sys/mman.h>
        int main(void) {
            int *shared = mmap(0, 4096, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
            return *shared / *shared + shared[1] / *(volatile int *)shared;
        }"""
    retake("run", "--db", "a.db", "--", retake.build(source, flags=["-O0"]))
    said = debug(retake, "print *shared")
    assert "gdb can only go forwards in this run: the program shares memory" in said
    assert values_in(said) == ["0"]


def test_an_editors_gdb_can_start_the_server(retake):
    record_dungeon(retake)
    commands = [
        "-gdb-set remotetimeout 600",
        f"-target-select extended-remote | {retake.command} replay a.db --gdb-server",
        "-break-insert dig",
        "-exec-continue --reverse",
        "-exec-finish --reverse",
        "-data-evaluate-expression world.frame",
    ]
    done = subprocess.run(
        ["gdb", "-q", "-nx", "--interpreter=mi"],
        input="\n".join(commands) + "\n",
        cwd=retake.folder,
        capture_output=True,
        text=True,
        timeout=120,
        check=False,
    )
    assert re.findall(r'\*stopped,.*?func="(\w+)"', done.stdout)[-2:] == ["dig", "miner"]
    assert '^done,value="40"' in done.stdout
