"""A finding that needs a rare outcome names it, and one that doesn't names none."""

import shutil
import subprocess
from pathlib import Path

import pytest

PROGRAMS = Path(__file__).resolve().parents[1] / "subject/programs"
RARE_ROLES = {"stale", "overtaken", "missed", "weak-swap", "spurious"}


@pytest.fixture
def weak(retake):
    words = ["cc", "-std=gnu11", "-w", "-O2", PROGRAMS / "weak.c"]
    return retake.build_once(*words, compiler="gcc", name="weak")


def rare_sites(report):
    return [site for site in report["findings"][0]["sites"] if site["role"] in RARE_ROLES]


def test_a_stale_load_is_named_with_the_store_that_it_missed(retake, weak):
    text = retake("explore", "--", weak, "a_handshake_with_no_fence").stdout
    assert "a stale load" in text
    assert "a relaxed load that still reads 0" in text
    assert "a relaxed store that writes 1" in text
    report = retake.json("explore", "--", weak, "a_handshake_with_no_fence")
    assert [site["role"] for site in rare_sites(report)] == ["stale", "missed"]
    assert all(site["file"].endswith("weak.c") and site["line"] for site in rare_sites(report))


def test_a_failed_weak_swap_is_named(retake, weak):
    report = retake.json("explore", "--", weak, "a_weak_swap_outside_a_loop")
    assert [site["role"] for site in rare_sites(report)] == ["weak-swap"]


@pytest.mark.parametrize("case", ["a_handshake_with_no_fence", "a_weak_swap_outside_a_loop"])
def test_only_a_search_under_c11_has_weak_outcomes(retake, weak, case):
    assert retake.json("run", "--", weak, case)["verdict"] == "ok"
    for search in ([], ["--exhaustive"]):
        assert retake.json("explore", *search, "--", weak, case)["verdict"] == "assertion"
        strong = retake.json("explore", *search, "--memory-model", "sc", "--", weak, case)
        assert strong["verdict"] == "ok"


def test_a_search_repeats_in_any_number_of_jobs(retake, weak):
    case = "a_handshake_with_a_fence_on_one_side"
    one, two = (retake.json("explore", "--jobs", jobs, "--", weak, case) for jobs in (1, 2))
    for key in ("first_failing_run", "trace_hash"):
        assert one[key] == two[key]
    assert rare_sites(one) == rare_sites(two)


def test_an_unknown_model_is_refused(retake, weak):
    assert "c11" in retake.refusal("explore", "--memory-model", "tso", "--", weak)


@pytest.mark.parametrize("seed", range(1, 5))
def test_a_lost_update_is_not_blamed_on_a_stale_load(retake, seed):
    source = """
        #include <assert.h>
        #include <pthread.h>
        static int coins;
        static void *earn(void *unused) {
            int now = __atomic_load_n(&coins, __ATOMIC_RELAXED);
            __atomic_store_n(&coins, now + 1, __ATOMIC_RELAXED);
            return unused;
        }
        int main(void) {
            pthread_t thread;
            pthread_create(&thread, 0, earn, 0);
            earn(0);
            pthread_join(thread, 0);
            assert(coins == 2);
        }"""
    program = retake.build_once("cc", "-O1", "coins.c", sources={"coins.c": source})
    report = retake.json("explore", "--seed", seed, "--", program)
    assert (report["verdict"], rare_sites(report)) == ("assertion", [])


def test_a_spurious_wake_up_is_named_at_its_wait(retake):
    program = retake.build("""
        #include <assert.h>
        #include <pthread.h>
        static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
        static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
        static int done;
        static void *work(void *unused) {
            pthread_mutex_lock(&lock), done = 1, pthread_cond_signal(&changed);
            return pthread_mutex_unlock(&lock), unused;
        }
        int main(void) {
            pthread_t thread;
            pthread_create(&thread, 0, work, 0), pthread_mutex_lock(&lock);
            if (!done) pthread_cond_wait(&changed, &lock);
            assert(done);
            return pthread_mutex_unlock(&lock), pthread_join(thread, 0);
        }""")
    sites = rare_sites(retake.json("explore", "--", program))
    assert [(site["role"], site["line"]) for site in sites] == [("spurious", 13)]
    assert retake.json("explore", "--spurious-wakes", "off", "--", program)["verdict"] == "ok"
    assert "can't be used" in retake.refusal(
        "explore", "--spurious-wakes", "off", "--exhaustive", "--", program
    )


# Under clang the builtins for a weak swap become macros, which all code must still compile with.
SWAPS = """
    template <class A, class B> int pick() { return 1; }
    static int calls;
    static int next() { return ++calls; }
    int main() {
        int value = 0, old = 0;
        while (!__atomic_compare_exchange_n(&value, &old, pick<int, char>(), true, 5, 5)) {}
        for (int tries = 1; old = 1; tries++) {
            bool swapped = __atomic_compare_exchange_n(&value, &old, next(), true, 4, 2);
            if (calls != tries || old != 1) return 1;
            if (swapped) return 0;
        }
    }"""


@pytest.mark.parametrize("compiler", ["clang++", "clang++-19"])
def test_a_weak_swap_keeps_its_meaning_under_clang(retake, compiler):
    if not shutil.which(compiler):
        pytest.skip(f"no {compiler}")
    program = retake.build(SWAPS, ".cpp", ["-w"], compiler)
    assert retake.json("explore", "--exhaustive", "--", program)["verdict"] == "ok"
    assert subprocess.run([program], check=False).returncode == 0


def test_strict_c89_and_a_precompiled_header_still_compile(retake):
    strict = ["-std=c89", "-pedantic", "-Weverything", "-Werror"]
    retake.write("int swap(int *at, int old);\n", "swap.h")
    env = retake.env | {"RETAKE_CC": "clang"}
    done = retake("cc", "-O2", *strict, "-x", "c-header", "swap.h", "-o", "swap.pch", env=env)
    assert done.returncode == 0, done.stderr
    source = """
        int swap(int *at, int old) { return __atomic_compare_exchange_n(at, &old, 1, 1, 0, 0); }
        """
    retake.write(source, "swap.c")
    done = retake("cc", "-O2", *strict, "-include-pch", "swap.pch", "-c", "swap.c", env=env)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("seed", range(1, 5))
def test_a_null_atomic_is_the_same_crash_in_a_weak_run(retake, weak, seed):
    report = retake.json("explore", "--seed", seed, "--", weak, "an_atomic_is_used_too_early")
    assert (report["verdict"], rare_sites(report)) == ("crash", [])
