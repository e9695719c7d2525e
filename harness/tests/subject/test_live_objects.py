"""FrogFly's bugs and the engines' defects name their lines, and the runtime's cures hold."""

from pathlib import Path

import pytest

LIBRARY = Path(__file__).resolve().parents[3] / "scenarios"
POND = LIBRARY / "frogfly/pond.scn"

# For each scenario, its buggy variants' finding, and text from each line that it must name.
STORIES = {
    "frogfly/collision": ("assertion", "assert fly.eaten_from", "if caught && !ONE_HOLD"),
    "frogfly/drawing": ("data-race", "  pixel = self.y", "spawn flight"),
    "frogfly/early-handle": ("assertion", "assert dead == 1", "fly = new Fly"),
    "frogfly/early-start": ("crash", "spawn self.life"),
    "frogfly/failed-start": ("crash", "join self.life"),
    "frogfly/join-self": ("deadlock", "join self.life"),
    "frogfly/never-joined": ("leak", "spawn fly.life"),
    "frogfly/quitting": ("use-after-free", "free pond; free fly", "use pond"),
    "frogfly/send": ("deadlock", "send { free fly }", "join self.life"),
    "frogfly/steering": ("data-race", "  self.heading = -1", "spawn hops"),
    "defects/listed-twice": ("assertion", "assert updates(popup) == 1"),
    "defects/removes-itself": ("assertion", "assert contains(self)"),
    "defects/removes-itself-in-load": ("assertion", "assert draws(banner) == 0"),
    "defects/removes-itself-strong": ("use-after-free", "new OneShot", "drop shot"),
    "defects/teardown-disposes-removed": ("use-after-free", "button = new", "free button"),
    "defects/teardown-misses-added": ("assertion", "assert flushed"),
    "defects/teardown-skips": ("assertion", "assert flushed"),
}


def assert_names(finding, source, texts):
    """A site inside the runtime stands for its innermost caller in `source`."""
    lines = source.read_text().splitlines()
    named = []
    for site in finding["sites"]:
        own = [at for at in [site, *site["stack"]] if (at["file"] or "").endswith(source.name)]
        named += [lines[at["line"] - 1] for at in own[:1]]
    for text in texts:
        assert any(text in line for line in named), (text, named)


@pytest.mark.parametrize(
    "name",
    sorted(
        f"{folder}/{path.stem}"
        for folder in ("frogfly", "defects")
        for path in (LIBRARY / folder).glob("*.scn")
        if path != POND
    ),
)
def test_each_buggy_variant_names_its_lines(retake, name):
    kind, *texts = STORIES[name]
    source = LIBRARY / f"{name}.scn"
    (scenario,) = retake.json("list", source)["scenarios"]
    buggy = [variant["variant"] for variant in scenario["variants"] if variant["expect"]]
    assert buggy
    ignore = [] if kind == "data-race" else ["--ignore", "data-race"]
    for variant in buggy:
        report = retake.json("explore", source, "--variant", variant, *ignore)
        assert report.kinds == [kind], variant
        assert_names(report["findings"][0], source, texts)


def test_a_hundred_flies_run_clean_and_replay_exactly(retake):
    crowd = [POND, "--set", "FLIES=100"]
    search = retake.json("explore", *crowd, "--runs", 30)
    assert (search["verdict"], search["runs"]) == ("ok", 30)

    runs = [retake.json("run", *crowd, "--seed", seed, "--db", f"{seed}.db") for seed in (1, 2)]
    assert runs[0]["trace_hash"] != runs[1]["trace_hash"]
    for run in runs:
        assert len(run.query("SELECT DISTINCT thread FROM turns")) > 100
        for backend in ("threads", "fibers"):
            again = retake.json("replay", run["recording"], "--backend", backend)
            assert (again["verdict"], again["trace_hash"]) == ("ok", run["trace_hash"])
    marks = {name for run in runs for _, _, event, name in run.events() if event == "mark"}
    assert marks == {"eats", "eaten", "multiplies", "starves"}


SPARKS = """
    #include <retake/arena.h>

    static rtk_game *game;
    static int *kept, total;

    static void update(void *user, const rtk_time *time) {
        int *spark = rtk_frame_arena_alloc(rtk_game_arena(game), SIZE);
        if (!KEEPS || time->frame == 1) kept = spark;
    }

    static void draw(void *user, const rtk_time *time) {
        total += *kept;
    }

    int main(void) {
        game = rtk_game_create(
            &(rtk_game_desc){.arena_bytes = 64, .hooks = {.update = update, .draw = draw}});
        for (int i = 0; i < 3; i++) rtk_game_tick(game);
        rtk_game_destroy(game);
        return total;
    }
"""


def run_sparks(retake, keeps, size):
    program = retake.build(SPARKS, flags=["--retake-runtime", f"-DKEEPS={keeps}", f"-DSIZE={size}"])
    return retake.json("run", "--", program)


def test_an_arena_pointer_is_good_for_its_frame(retake):
    assert run_sparks(retake, keeps=0, size=64)["verdict"] == "ok"


def test_a_kept_arena_pointer_is_a_use_after_free_though_the_arena_is_full_again(retake):
    (finding,) = run_sparks(retake, keeps=1, size=64)["findings"]
    assert (finding["kind"], finding["object"]) == ("use-after-free", "arena item")
    assert finding["frame"] == 2
    assert_names(finding, retake.folder / "test.c", ["int *spark", "rtk_game_tick", "+= *kept"])


def test_an_arena_overflow_gives_its_line_and_the_sizes(retake):
    report = run_sparks(retake, keeps=0, size=65)
    assert report.kinds == ["assertion"]
    assert "arena overflow: 65 bytes don't fit, with 0 of 64 in use" in report["output"]
    assert_names(report["findings"][0], retake.folder / "test.c", ["int *spark"])


# Flies post, multiply and die. The game joins one early, and quits with others alive.
FLIES = """
    #include <assert.h>
    #include <errno.h>
    #include <stdatomic.h>
    #include <stdlib.h>

    #include <retake/live.h>

    typedef struct fly { rtk_live *handle; int laps, reports; } fly;

    static rtk_game *game;
    static atomic_int flies, letters;

    static fly *hatch(int laps);

    static void report(void *self) {
        ((fly *)self)->reports++;
        letters--;
    }

    static void forget(void *self) {
        assert(((fly *)self)->handle);
        letters--;
    }

    static void live(rtk_live *handle, void *user) {
        fly *self = user;
        assert(self->handle == handle);
        if (self->laps == 2) hatch(1);
        for (int lap = 0; lap < self->laps && rtk_live_sleep(handle, 9000000); lap++) {
            letters++;
            POST;
        }
    }

    static void bury(void *self) {
        flies--;
        free(self);
    }

    static fly *hatch(int laps) {
        fly *self = calloc(1, sizeof *self);
        self->laps = laps;
        flies++;
        int error = rtk_live_start(game, &(rtk_live_desc){live, bury, self, "fly"}, &self->handle);
        assert(!error || error == ECANCELED);
        if (error) bury(self);
        return error ? NULL : self;
    }

    int main(void) {
        game = rtk_game_create(NULL);
        hatch(2);
        hatch(1000);
        fly *swatted = hatch(1000);
        rtk_game_tick(game);
        rtk_live_join(swatted->handle);
        rtk_game_tick(game);
        hatch(2);
        rtk_game_destroy(game);
        assert(flies == 0 && letters == 0);
    }
"""


def search_flies(retake, post):
    program = retake.build(FLIES, flags=["--retake-runtime", f"-DPOST={post}"])
    return retake.json("explore", "--runs", 1000, "--", program)


def test_the_runtimes_live_objects_are_clean_under_search(retake):
    report = search_flies(retake, "rtk_live_post(handle, &(rtk_message){report, forget, self})")
    assert (report["verdict"], report["runs"]) == ("ok", 1000), report["findings"]


def test_the_same_search_finds_a_plain_post_that_outlives_its_fly(retake):
    report = search_flies(retake, "rtk_game_post(game, &(rtk_task){NULL, report, forget, self})")
    assert report["verdict"] == "use-after-free"
    assert_names(report["findings"][0], retake.folder / "test.c", ["free(self)", "((fly *)self)"])
