"""`retake bisect` on history as it really is: refactors, other bugs, fixes and old build faults."""

import shutil
import subprocess

import pytest
from histories import BUILD, History, game

FINE, RACY = game(), game(racy=True)


@pytest.fixture
def history(retake):
    return History(retake)


def job(use="seen = it->waiters;", is_early=True, before=""):
    """A program that frees a job before its use, or after."""
    steps = [use, "free(it);"]
    first, second = reversed(steps) if is_early else steps
    return f"""\
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>
struct job {{ int waiters, next; }};
volatile int seen;
static void finish(struct job *job) {{ seen = job->next; }}
static void *idle(void *done) {{ return __atomic_store_n((int *)done, 1, 5), done; }}
int main(void) {{
    int done = 0;
    pthread_t thread;
    pthread_create(&thread, NULL, idle, &done);
    int is_rare = __atomic_load_n(&done, 5) && getpid() && arc4random() % 4 == 0;
    pthread_join(thread, NULL);
    {before}
    struct job *it = calloc(1, sizeof *it);
    {first}
    {second}
}}
"""


def test_a_finding_is_followed_into_a_helper_with_no_skip(history):
    fine, moved = job(is_early=False), job("finish(it);")
    commits = history.commit(fine, fine, job(), job(), job(), moved, moved)
    report = history.bisect()
    assert report["commit"] == commits[2]
    assert "skip" not in [step["mark"] for step in report["steps"]]


@pytest.mark.parametrize(
    "obstacle",
    [
        "if (is_rare) abort();",
        "while (is_rare) seen++;",
        "int *volatile old = malloc(4);\n free(old);\n seen = pthread_equal(*old, 0);",
    ],
    ids=["some runs fail", "some never end", "the same kind comes first"],
)
def test_another_bug_makes_no_skip(history, obstacle):
    use = "finish(it);"
    versions = [job(use, False), job(use, False, obstacle), job(use, True, obstacle), job(use)]
    commits = history.commit(*versions)
    assert history.bisect("--max-steps", 20000, "--runs", 40)["commit"] == commits[2]


def test_with_the_bad_end_the_older_it_names_the_fix(history):
    # The second rewording leaves only a likeness, which must not pass for the fix.
    commits = history.commit(RACY, RACY, game(True, name="points"), FINE, FINE)
    ends = ("--bad", commits[0], "--good", commits[-1])
    report = history.bisect(*ends)
    assert (report["commit"], report["is_fix"], report["kind"]) == (commits[3], True, "data-race")
    done = history.retake(*history.words(*ends[:2], "--good", commits[3]), cwd=history.folder)
    assert done.stdout.splitlines()[-2] == f"fixed by: {commits[3]}"


def test_a_good_end_that_only_has_the_bug_reworded_is_refused_across_a_merge(history):
    history.commit(RACY)
    history.git("checkout", "--quiet", "-b", "side")
    history.commit({"a": "1"})
    history.git("checkout", "--quiet", "main")
    good = history.commit(game(True, name="points"))[-1]
    history.git("merge", "--quiet", "--no-commit", "side")
    history.commit(RACY)
    assert "name an older commit" in history.refusal("--good", good)


def test_ends_that_are_only_swapped_are_refused(history):
    commits = history.commit(FINE, RACY)
    assert "are the ends swapped?" in history.refusal("--bad", commits[0], "--good", commits[1])


def test_a_patch_goes_on_each_commit_that_lacks_it(history):
    def broken(text):
        return text.replace("<stdlib.h>", "<gone.h>")

    commits = history.commit(broken(FINE), broken(game(padding=4)), broken(RACY), RACY)
    patch = history.git("diff", commits[2], commits[3])
    (history.folder / "mend.patch").write_bytes(
        b"\xef\xbb\xbf" + patch.replace("\n", "\r\n").encode()
    )
    assert history.bisect("--patch", "mend.patch")["commit"] == commits[2]

    history.write({"other.patch": patch.replace("gone.h", "other.h").replace("stdlib", "none")})
    assert "other.patch doesn't apply" in history.refusal("--patch", "other.patch")
    assert history.refusal("--patch", "game.c").startswith("game.c: error: git can't read this")


@pytest.mark.skipif(not shutil.which("ccache"), reason="ccache is not installed")
def test_a_second_bisection_is_built_from_ccache(history):
    env = history.retake.env
    env |= {"CCACHE_DIR": str(history.retake.folder / "cache"), "RETAKE_CC": "ccache gcc"}
    env |= {"CCACHE_BASEDIR": "/", "CCACHE_NOHASHDIR": "1"}
    commits = history.commit(FINE, RACY)
    build = BUILD.replace("-o game", "-c && retake cc game.o -o game")
    for _ in range(2):
        subprocess.run(["ccache", "--zero-stats"], env=env, capture_output=True, check=True)
        assert history.bisect(build=build)["commit"] == commits[1]
    stats = subprocess.run(["ccache", "--print-stats"], env=env, capture_output=True, check=True)
    counts = dict(line.split("\t") for line in stats.stdout.decode().splitlines())
    assert counts["cache_miss"] == "0"
    assert int(counts["direct_cache_hit"]) + int(counts["preprocessed_cache_hit"]) >= 2
