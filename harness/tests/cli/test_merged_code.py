"""An optimiser would make one copy of code that is alike, and a finding must name the right one."""

import shutil

import pytest

TWINS = """\
#include <stdlib.h>
#define APART __attribute__((noinline))
static volatile int sink;
APART static void one(void) { sink = 1; }
APART static void two(int n) { sink = n; }
APART static void heal(int *cell) { *cell += 1; } // a
APART static void feed(int *cell) { *cell += 1; } // b
APART void tails(int which, int *cell) {
    switch (which) {
    case 'c': one();
        two(*cell); break; // c
    case 'd': two(5);
        two(*cell); break; // d
    case 'e': two(8);
        two(*cell); break; // e
    }
}
APART void heads(int which, int *cell) {
    if (which == 'f') {
        two(*cell); // f
    } else {
        sink = *cell + 3; // g
        one();
    }
}
APART void frees(int which, int *cell) {
    if (which == 'h') { one();
        free(cell); // h
    } else { two(2);
        free(cell); // i
    }
}
int main(int argc, char **argv) {
    int *cell = calloc(1, sizeof *cell), which = *argv[argc - 1];
    free(cell);
    if (which == 'a') heal(cell);
    if (which == 'b') feed(cell);
    tails(which, cell);
    if (which == 'f' || which == 'g') heads(which, cell);
    frees(which, cell);
}
"""
FUNCTIONS = {"heal": "a", "feed": "b", "tails": "cde", "heads": "fg", "frees": "hi"}


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_a_finding_in_one_of_two_alike_places_names_that_place(retake, compiler):
    folding = ["-fuse-ld=gold", "-ffunction-sections", "-Wl,--icf=all"]
    flags = ["-w", *(folding if shutil.which("ld.gold") else [])]
    program = retake.build(TWINS, flags=flags, compiler=compiler)
    for function, cases in FUNCTIONS.items():
        for which in cases:
            site = retake.json("run", "--", program, which)["findings"][0]["sites"][-1]
            line = TWINS.splitlines()[site["line"] - 1]
            assert (site["function"], line[-4:]) == (function, f"// {which}")


OWN_FIELDS = """
#include <pthread.h>
struct score { int home, away; } score;
int rounds = 9;
int of_side(const struct score *it, long side) { return side ? it->home : it->away; }
static void *play(void *side) {
    for (int i = 0; i < rounds; i++)
        if (side) score.home++;
        else score.away++;
    return (void *)(long)of_side(&score, (long)side);
}
int main(void) {
    pthread_t threads[2];
    for (long i = 0; i < 2; i++) pthread_create(&threads[i], NULL, play, (void *)i);
    for (long i = 0; i < 2; i++) pthread_join(threads[i], NULL);
}
"""


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_the_optimiser_loads_no_field_of_the_other_arm(retake, compiler):
    sources = {"sides.c": OWN_FIELDS}
    program = retake.build_once("cc", "-O2", "sides.c", compiler=compiler, sources=sources)
    assert retake.json("run", "--", program)["verdict"] == "ok"
