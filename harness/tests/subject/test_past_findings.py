"""What lies behind a finding that is passed over is still found, and is told apart from it."""

import pytest

CHECK_THEN_USE = """
    #include <pthread.h>
    #include <stdlib.h>
    struct world { long padding; int *volatile target; } *world;
    int health;
    void *aim(void *unused) {
        if (world->target) --*world->target;
        return unused;
    }
    void *despawn(void *unused) {
        world->target = 0;
        return unused;
    }
    int main(void) {
        world = malloc(sizeof *world);
        world->target = &health;
        pthread_t a, b;
        pthread_create(&a, 0, aim, 0);
        pthread_create(&b, 0, despawn, 0);
        pthread_join(a, 0);
        pthread_join(b, 0);
    }
"""


@pytest.mark.parametrize("how", [["--runs", 100], ["--exhaustive"]])
def test_a_switch_before_a_repeated_read_is_tried(retake, how):
    program = retake.build(CHECK_THEN_USE)
    report = retake.json("explore", "--ignore", "data-race", *how, "--", program)
    assert report["verdict"] == "crash"
    assert report["findings"][0]["sites"][0]["line"] == 6


TWO_STALE_USES = """
    #include <assert.h>
    #include <search.h>
    #include <stdlib.h>
    long *stale;
    void **link, *other[2];
    __attribute__((noinline)) void known(void) { assert(*stale == 7); }
    int main(int argc, char **argv) {
        stale = malloc(sizeof *stale);
        *stale = 7;
        free(stale);
        known();
        link = calloc(2, sizeof *link);
        if (argc > 1) free(link);
        insque(other, link);
    }
"""


def test_a_suppressed_use_gets_its_bytes_and_other_blocks_stay_poisoned(retake):
    program = retake.build(TWO_STALE_USES)
    rules = ("--suppressions", retake.write("use-after-free:known\n", "rules.txt"))
    quiet = retake.json("run", *rules, "--", program)
    assert (quiet["verdict"], quiet["suppressed"]) == ("ok", 1)
    assert retake.json("run", *rules, "--", program, "free")["verdict"] == "use-after-free"


def test_deadlocks_at_many_places_are_all_distinct(retake):
    waits = "\n".join(f"case {n}: ready.wait(held); mark = {n}; break;" for n in range(40))
    program = retake.build(
        f"""
        #include <condition_variable>
        #include <cstdlib>
        std::condition_variable ready;
        std::mutex lock;
        volatile int mark;
        int main() {{
            std::unique_lock<std::mutex> held(lock);
            switch (arc4random_uniform(40)) {{ {waits} }}
        }}
        """,
        ".cpp",
        ["-O1"],
    )
    report = retake.json("explore", "--exhaustive", "--keep-going", "--no-shrink", "--", program)
    assert report.kinds == ["deadlock"] * 40


def test_an_unrelated_race_hides_no_use_of_a_dead_local(retake):
    program = retake.build("""
        #include <pthread.h>
        #include <stdatomic.h>
        #include <unistd.h>
        int *_Atomic lent;
        int count, seen;
        void *work(void *unused) {
            count++;
            while (!lent) usleep(1);
            usleep(1000000);
            seen = *lent;
            return unused;
        }
        __attribute__((noinline)) void lend(void) { int local = 1; lent = &local; }
        int main(void) {
            pthread_t thread;
            pthread_create(&thread, 0, work, 0);
            count++;
            lend();
            pthread_join(thread, 0);
        }
    """)
    assert retake.json("run", "--ignore", "data-race", "--", program)["verdict"] == "use-after-free"


def test_a_race_that_tells_of_a_new_local_is_no_use_of_the_old_one(retake):
    program = retake.build("""
        #include <pthread.h>
        #include <stdatomic.h>
        #include <unistd.h>
        int *volatile lent;
        atomic_int round;
        void *work(void *unused) {
            for (int i = 0; i < 2; i++) {
                while (!lent) usleep(1);
                int *local = lent;
                lent = 0;
                *(volatile int *)local = 1;
            }
            return unused;
        }
        __attribute__((noinline)) void lend(void) {
            volatile int local = 0;
            round++;
            lent = (int *)&local;
            while (!local) usleep(1);
        }
        int main(void) {
            pthread_t thread;
            pthread_create(&thread, 0, work, 0);
            lend();
            lend();
            pthread_join(thread, 0);
        }
    """)
    report = retake.json("explore", "--ignore", "data-race", "--runs", 300, "--", program)
    assert report["verdict"] == "ok"


def test_a_free_that_is_annotated_as_ignored_is_no_race(retake):
    source = """
        #include <pthread.h>
        #include <stdlib.h>
        #include <unistd.h>
        void AnnotateIgnoreWritesBegin(const char *, int);
        void AnnotateIgnoreWritesEnd(const char *, int);
        void *work(void *sample) { return *(void **)sample = 0; }
        int main(int argc, char **argv) {
            void *sample = malloc(8);
            pthread_t thread;
            pthread_create(&thread, 0, work, sample);
            sleep(1);
            if (argc > 1) AnnotateIgnoreWritesBegin("", 0);
            free(sample);
            if (argc > 1) AnnotateIgnoreWritesEnd("", 0);
            pthread_join(thread, 0);
        }
    """
    program = retake.build(source)
    assert retake.json("run", "--", program)["verdict"] == "data-race"
    assert retake.json("run", "--", program, "ignored")["verdict"] == "ok"


def test_a_finding_is_printed_when_it_cannot_be_recorded(retake):
    program = retake.build("int *nowhere; int main(void) { return *nowhere; }")
    retake.write("in the way", ".retake")
    done = retake("explore", "--", program)
    assert done.returncode == 1
    assert "through a null pointer" in done.stdout
    assert "replay:" not in done.stdout
    assert "can't write the recording" in done.stderr


def test_shrinking_ends_trials_that_would_spin_for_ever(retake):
    program = retake.build("""
        #include <pthread.h>
        #include <stdatomic.h>
        atomic_int stage, finished;
        int score;
        long polls;
        void *work(void *unused) {
            for (int i = 0; i < 10; i++) atomic_fetch_add_explicit(&stage, 1, memory_order_relaxed);
            if (atomic_load_explicit(&stage, memory_order_relaxed) == 13) score++;
            finished++;
            return unused;
        }
        int main(void) {
            pthread_t threads[2];
            for (int i = 0; i < 2; i++) pthread_create(&threads[i], 0, work, 0);
            score++;
            while (finished < 2) polls++;
            for (int i = 0; i < 2; i++) pthread_join(threads[i], 0);
        }
    """)
    # With no bound of its own, one such trial would outlast the test's patience.
    report = retake.json("explore", "--max-steps", 10**12, "--", program)
    assert report["verdict"] == "data-race"
    assert report["findings"][0]["preemptions"] == 1
