"""--frame-at, --trace and --only: goldens of programs that have no probe."""

import subprocess
from pathlib import Path

import pytest

GAME = Path(__file__).with_name("game.cpp")
CALLS = ["*::Update", "Draw", "game::Player::*", "Dispose()"]
TRACING = ["--frame-at", "Game::Tick", *(f"--trace={pattern}" for pattern in CALLS)]
BUILDS = [(compiler, level) for compiler in ("gcc", "clang") for level in ("-O0", "-O2")]

GAME_TRACE = """\
0 new Player, 0 Draw Player, 0 Name Player, 0 Move Player, 0 new Spark, 0 Update Spark, 0 new Trap
0 Update Trap, 0 Dispose Trap, 0 Update Spark, 0 Dispose Spark, 0 free Trap, 0 free Spark
1 new Timer, 1 Update Timer, 1 Update Player, 1 new Bullet, 1 Update Bullet
2 Update Timer, 2 Update Player, 2 Update Bullet, 2 new Bullet#2, 2 Update Bullet#2
3 Update Timer, 3 Update Player, 3 Update Bullet, 3 Update Bullet#2, 3 new Bullet#3
3 Update Bullet#3, 3 Dispose Player, 3 free Player, 3 Dispose Bullet, 3 free Bullet
3 Dispose Bullet#2, 3 free Bullet#2, 3 Dispose Bullet#3, 3 free Bullet#3, 3 free Timer"""

TREE = """
#include <setjmp.h>
#include <stdlib.h>
typedef struct node { struct node *next; int age; } node;
typedef struct { long a, b, c; } big;
typedef struct { int ticks; } World;
static jmp_buf out;
static void node_update(node *it) { it->age++; if (it->next) node_update(it->next); }
static big world_measure(World *it, int by) { it->ticks += by; return (big){it->ticks, 2, 3}; }
static void world_leave(World *it) { it->ticks++; longjmp(out, 1); }
static void tick(node *first, World *world) { node_update(first); world_measure(world, 7); }
int main(void) {
    node *nodes = calloc(2, sizeof *nodes);
    World *world = calloc(1, sizeof *world);
    nodes->next = nodes + 1;
    if (!setjmp(out)) world_leave(world);
    tick(nodes, world);
    free(nodes);
    free(world);
}
"""


def game(retake, compiler="gcc", level="-O2"):
    return retake.build_once("c++", level, GAME, compiler=compiler)


def trace_of(report):
    sql = "SELECT frame, depth, event, object FROM events WHERE run = ? ORDER BY seq"
    rows = report.query(sql, report["run"])
    return [f"{frame} {'>' * depth}{event} {name}" for frame, depth, event, name in rows]


def listed(text):
    return text.replace("\n", ", ").split(", ")


def check(retake, *words):
    return retake("check", "--golden", "g", "--runs", 2, *words)


@pytest.mark.parametrize(("compiler", "level"), BUILDS)
def test_every_build_of_a_game_has_the_same_trace(retake, compiler, level):
    report = retake.json("run", *TRACING, "--", game(retake, compiler, level))
    assert (report["verdict"], trace_of(report)) == ("ok", listed(GAME_TRACE))


@pytest.mark.parametrize(("compiler", "level"), BUILDS)
def test_static_functions_of_c_are_followed_through_recursion_and_longjmp(retake, compiler, level):
    program = retake.build(TREE, flags=[level], compiler=compiler)
    options = ["--frame-at", "tick", "--trace", "*_update", "--trace", "world_*"]
    assert trace_of(retake.json("run", *options, "--", program)) == listed(
        "0 new World, 0 world_leave World, 1 new node, 1 node_update node, 1 >new node#2, "
        "1 >node_update node#2, 1 world_measure World, 1 free node, 1 free node#2, 1 free World"
    )


def test_a_recording_keeps_the_options_and_a_finding_names_the_object(retake):
    found = retake.json("explore", *TRACING, "--", game(retake), "late")
    assert (found["verdict"], found["findings"][0]["object"]) == ("use-after-free", "Player")
    again = retake.json("replay", found["recording"], "--db", "again.db")
    assert (again["verdict"], trace_of(again)) == ("use-after-free", trace_of(found))


def test_a_live_play_has_the_functions_frames_and_replays_with_events(retake):
    live = retake.json("record", *TRACING, "--", game(retake))
    again = retake.json("replay", live["recording"], "--db", "again.db")
    assert (again["verdict"], trace_of(again)) == ("ok", listed(GAME_TRACE))
    assert trace_of(retake.json("run", "--from", live["recording"])) == listed(GAME_TRACE)


def test_one_extra_bullet_is_one_new_object(retake):
    assert check(retake, "--update", *TRACING, "--", game(retake)).returncode == 0
    done = check(retake, *TRACING, "--", game(retake), "extra")
    assert done.returncode == 1
    assert "1 new object, 'Bullet#2'; 2 renumbered objects\n" in done.stdout
    assert "0 events gone and 6 new events, in 3 frames\n" in done.stdout
    assert "--frame-at Game::Tick --trace '*::Update'" in done.stdout


def test_a_limited_golden_sees_only_its_own_part(retake):
    def run(limits, *words, argument="plain"):
        only = [f"--only={limit}" for limit in limits]
        return check(retake, *words, *TRACING, *only, "--", game(retake), argument)

    limits = ["events=new,Update", "kinds=Player,Timer", "frames=1,3-"]
    assert run(limits, "--update").returncode == 0
    golden = (retake.folder / "g").read_text()
    updates = "main  Update Timer\nmain  Update Player\n"
    assert golden.endswith(f"\nframe 1\nmain  new Timer\n{updates}frame 3\n{updates}verdict ok\n")
    assert run(limits, argument="extra").returncode == 0
    misspelt = run(["kinds=Player,Bulet"], "--update")
    assert (misspelt.returncode, (retake.folder / "g").read_text()) == (1, golden)
    assert "no event of the run meets --only kinds=Bulet" in misspelt.stdout
    for bad in ("frames=3-1", "frames=x", "kinds=", "colour=red"):
        assert f"--only can't be '{bad}'" in run([bad]).stderr


def test_a_pattern_that_matches_nothing_is_an_error(retake):
    for option, name in (("--trace", "*::Updat"), ("--frame-at", "::Game::Tick")):
        message = retake.refusal("run", "--trace", "Draw", option, name, "--", game(retake))
        assert f"{option} '{name}' matches no function" in message
    assert "for programs" in retake.refusal("run", "--trace", "x", retake.write("frames 1"))


HIDDEN = """
struct Ship { int age; void Inlined() { age++; } void Idle(); void Aloof(); void Kept();
              void Empty() {} void Unused() { age--; } };
int calls;
void Ship::Idle() {}
void Ship::Aloof() { calls++; }
void Ship::Kept() { age++; }
int main() { Ship *volatile it = new Ship(); it->Inlined(), it->Idle(), it->Aloof(), it->Kept();
             it->Empty(); delete it; }
"""


@pytest.mark.parametrize("compiler", ["gcc", "clang", "clang++-19"])
def test_a_call_that_the_optimiser_hid_is_an_error_and_no_gap(retake, compiler):
    program = retake.build(HIDDEN, ".cpp", compiler=compiler)
    causes = {"Inlined": "the compiler has inlined it"}
    causes["Empty"] = "the compiler has inlined it" if compiler == "gcc" else "it changes nothing"
    version = subprocess.check_output([compiler, "-dumpversion"], text=True)
    if compiler != "gcc" and int(version.split(".")[0]) < 18:
        causes |= {"Idle": "it changes nothing", "Aloof": "clang has stopped passing"}
    for name, cause in causes.items():
        message = retake.refusal("run", "--trace", name, "--", program)
        assert f"can't follow Ship::{name}: {cause}" in message
        assert "test.cpp:" in message
    options = ["--trace=Ship::*", *(f"--trace=!{name}" for name in causes)]
    kept = [f"0 {name} Ship" for name in ("Idle", "Aloof", "Kept") if name not in causes]
    report = retake.json("run", *options, "--", program)
    assert trace_of(report) == ["0 new Ship", *kept, "0 free Ship"]


def test_a_call_that_changes_only_a_dying_local_is_kept(retake):
    source = """
        struct Ship { int age = 0; virtual void Update(); };
        void Ship::Update() { age++; }
        int main() { Ship ship; ship.Update(); }
    """
    program = retake.build(source, ".cpp", ["-O2"], "clang++-19")
    report = retake.json("run", "--trace", "Update", "--", program)
    assert trace_of(report) == ["0 new Ship", "0 Update Ship", "0 free Ship"]


@pytest.mark.parametrize(("compiler", "flag"), [("gcc", "-O2"), ("gcc", "-flto"), ("clang", "-O2")])
def test_a_function_that_is_inlined_in_its_thunk_is_followed_there(retake, compiler, flag):
    source = """
        struct First { virtual ~First() = default; int age = 0; };
        struct Second { virtual void Draw() = 0; };
        struct Ship : First, Second { void Draw() override { age++; } };
        int main() { auto *ship = new Ship; Second *volatile it = ship; it->Draw(); delete ship; }
    """
    program = retake.build(source, ".cpp", [flag], compiler)
    report = retake.json("run", "--trace", "Draw", "--", program)
    assert trace_of(report) == ["0 new Ship", "0 Draw Ship", "0 free Ship"]


@pytest.mark.parametrize(("flag", "cause"), [("-g0", "no debug information"), ("-s", "stripped")])
def test_a_program_without_names_is_an_error(retake, flag, cause):
    program = retake.build(TREE, flags=["-O0", flag])
    assert cause in retake.refusal("run", "--trace", "*_update", "--", program)


def test_a_library_is_followed_unless_it_is_loaded_late(retake):
    source = "struct gun { int shots; }; void gun_update(struct gun *it) { it->shots++; }"
    library = retake.build(source, flags=["-shared", "-fPIC"], name="libgun.so")
    main = f"""
        #include <dlfcn.h>
        int gun;
        void own_update(int *it) {{ ++*it; }}
        int main(void) {{
            void *library = dlopen("{library}", RTLD_NOW);
            ((void (*)(void *))dlsym(library, "gun_update"))(&gun);
            dlclose(library);
        }}"""
    program = retake.build(main)
    late = retake.json("run", "--trace", "*_update", "--", program)
    assert late["verdict"] == "inconclusive"
    assert "libgun.so, which was loaded by dlopen" in late["reason"]
    early = retake.json("run", "--trace=*_update", f"--env=LD_PRELOAD={library}", "--", program)
    assert trace_of(early) == ["0 new gun", "0 gun_update gun"]


def test_an_announced_object_gets_one_free_however_its_memory_goes(retake):
    program = retake.build("""
        #include <retake/probe.h>
        #include <stdlib.h>
        static char pool[64];
        int main(void) {
            int *quiet = malloc(8), *before = malloc(4), *after = malloc(4), *part = malloc(4);
            rtk_probe_new(quiet, "Shot", "quiet"), rtk_probe_new(quiet + 1, "Shot", "inner");
            rtk_probe_new(before, "Shot", "before"), rtk_probe_new(after, "Shot", "after");
            rtk_probe_alloc(pool, 8), rtk_probe_new(pool, "Item", "pooled");
            rtk_probe_part(part, after), free(part);
            free(quiet);
            rtk_probe_event("free", before, NULL), free(before);
            free(after), rtk_probe_event("free", after, NULL);
            rtk_probe_free(pool, 8);
        }""")
    report = retake.json("run", "--", program)
    freed = [name for _, _, event, name in report.events() if event == "free"]
    assert (report["verdict"], freed) == ("ok", ["quiet", "inner", "before", "after", "pooled"])
    assert check(retake, "--update", "--only", "kinds=Item", "--", program).returncode == 0
    assert "frame 0\nmain  new pooled\nmain  free pooled\n" in (retake.folder / "g").read_text()


@pytest.mark.parametrize(("compiler", "level"), [("gcc", "-O0"), ("clang", "-O2")])
def test_an_announced_local_gets_one_free_as_its_function_returns(retake, compiler, level):
    source = """
        #include <retake/probe.h>
        void announce(int *it, const char *name) { rtk_probe_new(it, "Shot", name); }
        void fire(int tells) {
            int shot;
            announce(&shot, tells ? "told" : "quiet");
            rtk_probe_event("fly", &shot, NULL);
            if (tells) rtk_probe_event("free", &shot, NULL);
        }
        int main(void) { fire(0), fire(1), fire(0); }"""
    report = retake.json("run", "--", retake.build(source, flags=[level], compiler=compiler))
    names, events = ("quiet", "told", "quiet#2"), ("new", "fly", "free")
    assert trace_of(report) == [f"0 {event} {name}" for name in names for event in events]
