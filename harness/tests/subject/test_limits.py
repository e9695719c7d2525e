"""A run that can't go to its end is no pass, and doesn't end the search."""

import resource
import shutil

import pytest

# The worker never ends if it gets ahead of main. With BUG, a much rarer order fails an assertion.
ENDLESS_IN_SOME_SCHEDULES = """
    #include <assert.h>
    #include <pthread.h>
    #include <stdatomic.h>
    atomic_int ready, stage;
    long laps;
    void *work(void *unused) {
        if (!ready)
            for (;;) laps += ready;
    #ifdef BUG
        assert(stage != 4 || stage != 6 || stage != 7);
    #endif
        return unused;
    }
    int main(void) {
        pthread_t thread;
        pthread_create(&thread, 0, work, 0);
        ready = 1;
        for (int i = 0; i < 9; i++) stage++;
        pthread_join(thread, 0);
    }
"""
LIMIT = ("--max-steps", 20000)


def places(report):
    return {(site["role"], site["line"]) for site in report["stacks"]["sites"]}


def test_limited_runs_are_counted_and_shown_with_any_number_of_jobs(retake):
    program = retake.build(ENDLESS_IN_SOME_SCHEDULES)
    one, two = (
        retake.json("explore", *LIMIT, "--runs", 200, "--jobs", jobs, "--", program)
        for jobs in (1, 2)
    )
    assert (one.status, one["verdict"], one["runs"]) == (3, "inconclusive", 200)
    assert 1 < one["limited_runs"] < 200
    assert (two["runs"], two["limited_runs"]) == (200, one["limited_runs"])
    assert places(one) == places(two) == {("runs", 8), ("waits", 19)}
    text = retake("explore", *LIMIT, "--runs", 200, "--", program).stdout
    assert "test.c:8" in text
    assert f"of which {one['limited_runs']} didn't come to an end" in text


def test_a_finding_behind_limited_runs_is_found(retake):
    program = retake.build(ENDLESS_IN_SOME_SCHEDULES, flags=["-DBUG"])
    report = retake.json("explore", *LIMIT, "--runs", 50000, "--", program)
    assert (report.status, report.kinds) == (1, ["assertion"])
    assert report["limited_runs"] > 0
    assert retake.json("replay", report["recording"])["trace_hash"] == report["trace_hash"]


def test_a_search_with_no_choice_stops_at_its_first_limit(retake):
    program = retake.build("volatile long laps; int main(void) { for (;;) laps++; }")
    report = retake.json("explore", *LIMIT, "--", program)
    assert (report["verdict"], report["runs"]) == ("inconclusive", 1)


@pytest.mark.parametrize(
    ("kind", "fault"),
    [
        ("crash", "*nowhere = 1;"),
        ("assertion", "assert(nowhere);"),
        ("deadlock", "pthread_mutex_lock(&lock); pthread_mutex_lock(&lock);"),
        ("livelock", "while (!nowhere) {}"),
    ],
)
def test_an_ignored_finding_that_ends_the_run_is_no_pass(retake, kind, fault):
    program = retake.build(f"""
        #include <assert.h>
        #include <pthread.h>
        int *volatile nowhere;
        pthread_mutex_t lock;
        int main(void) {{ {fault} }}
    """)
    for command in ("run", "explore"):
        report = retake.json(command, "--ignore", kind, "--", program)
        assert report["verdict"] == "inconclusive"
        assert f"ignored {kind}" in report["reason"]


def test_an_ignored_exit_status_ends_nothing_early(retake):
    program = retake.build("int status = 1; int main(void) { return status; }")
    assert retake.json("run", "--ignore", "assertion", "--", program)["verdict"] == "ok"


@pytest.mark.parametrize("memory", ["arena", "mmap(0, SIZE, 3, 0x22, -1, 0)"])
def test_memory_outside_the_heap_counts_until_it_is_unmapped(retake, memory):
    program = retake.build(f"""
        #include <string.h>
        #include <sys/mman.h>
        #define SIZE (6 << 20)
        char arena[SIZE];
        int main(void) {{
            for (int i = 0; i < 4; i++) {{
                char *bytes = memset({memory}, i, SIZE);
                if (bytes != arena) munmap(bytes, SIZE);
            }}
        }}
    """)
    assert "--max-memory" in retake.json("run", "--max-memory", "8M", "--", program)["reason"]
    assert retake.json("run", "--max-memory", "32M", "--", program)["verdict"] == "ok"


@pytest.mark.parametrize(("limit_mb", "verdict"), [(2, "crash"), (8, "ok"), (64, "ok")])
def test_mains_stack_is_as_large_as_the_limit_says(retake, limit_mb, verdict):
    program = retake.build("""
        int dive(int depth) {
            volatile char row[1024];
            row[0] = 0;
            return depth ? dive(depth - 1) + row[0] : 0;
        }
        int main(int argc, char **argv) { return dive(argc > 1 ? 20000 : 4000); }
    """)
    hard = resource.getrlimit(resource.RLIMIT_STACK)[1]

    def limit():
        resource.setrlimit(resource.RLIMIT_STACK, (limit_mb << 20, hard))

    assert retake.json("run", "--", program, preexec_fn=limit)["verdict"] == verdict
    deeper = retake.json("run", "--", program, "deeper", preexec_fn=limit)
    assert deeper["verdict"] == ("inconclusive" if limit_mb == 64 else "crash")


def test_cores_sets_the_processor_count_and_a_replay_keeps_it(retake):
    library = """
        #include <sys/sysinfo.h>
        int early;
        __attribute__((constructor)) static void ask(void) { early = get_nprocs_conf(); }
    """
    source = """
        #include <stdio.h>
        #include <unistd.h>
        extern int early;
        int main(void) { printf("%d %ld", early, sysconf(_SC_NPROCESSORS_ONLN)); }
    """
    built = retake.build(library, flags=["-shared", "-fPIC"], name="early.so")
    program = retake.build(source, flags=[built])
    assert retake.json("run", "--", program)["output"] == "4 4"
    report = retake.json("run", "--cores", 12, "--", program)
    assert report["output"] == retake.json("replay", report["recording"])["output"] == "12 12"
    assert "--cores" in retake.refusal("run", "--cores", 0, "--", program)


@pytest.mark.parametrize(
    "work", ["memset(block, laps, sizeof block);", "laps += strspn(text, letters);"]
)
def test_a_program_that_takes_few_steps_is_not_stalled(retake, work):
    # It goes on for twice the timeout, by a clock that retake doesn't replace.
    program = retake.build(f"""
        #include <string.h>
        #include <sys/times.h>
        char block[1 << 20], letters[] = "ab";
        int laps;
        static char text[4 << 20];
        __attribute__((no_sanitize("thread"))) static void fill(void) {{
            for (volatile char *at = text; at < text + sizeof text - 1; at++) *at = 'b';
        }}
        int main(void) {{
            fill();
            for (clock_t start = times(0); times(0) - start < 200; laps++) {{ {work} }}
        }}
    """)
    assert retake.json("run", "--timeout", "1s", "--", program)["verdict"] == "ok"


def test_one_long_call_that_fills_fresh_memory_is_no_stall(retake):
    program = retake.build("""
        #include <sys/times.h>
        static volatile char pages[200][1 << 18];
        __attribute__((no_sanitize("thread"))) static void fill_slowly(void) {
            for (clock_t start = times(0), tick; (tick = times(0) - start) < 200;)
                for (int i = 0; i < 1 << 18; i += 4096) pages[tick][i] = 1;
        }
        int main(void) { fill_slowly(); }
    """)
    assert retake.json("run", "--timeout", "1s", "--", program)["verdict"] == "ok"


def test_the_stack_protector_gives_a_crash_in_the_function(retake):
    source = """
        #include <string.h>
        volatile int size = 64;
        __attribute__((noinline)) char copy(void) {
            char name[8];
            memset(name, 1, size);
            return *name;
        }
        int main(void) { return copy(); }
    """
    program = retake.build(source, flags=["-fstack-protector-all", "-fno-sanitize=address"])
    (finding,) = retake.json("run", "--", program)["findings"]
    assert (finding["kind"], finding["sites"][0]["function"]) == ("crash", "copy")


def test_a_frame_larger_than_the_stack_reaches_no_other_thread(retake):
    program = retake.build("""
        #include <pthread.h>
        void *work(void *unused) {
            volatile char huge[20 << 20];
            huge[0] = 1;
            return unused;
        }
        int main(void) {
            pthread_t thread;
            pthread_create(&thread, 0, work, 0);
            pthread_join(thread, 0);
        }
    """)
    assert "overflowed its stack" in retake.json("run", "--", program)["findings"][0]["message"]


@pytest.mark.parametrize("compiler", ["gcc", "clang", "clang-19"])
def test_a_variadic_function_with_a_large_frame_gets_its_doubles(retake, compiler):
    if not shutil.which(compiler):
        pytest.skip(f"no {compiler}")
    source = """
        #include <stdarg.h>
        #include <stdio.h>
        void say(const char *format, ...) {
            char line[70000];
            va_list arguments;
            va_start(arguments, format);
            vsnprintf(line, sizeof line, format, arguments);
            va_end(arguments);
            fputs(line, stdout);
        }
        int main(void) { say("%.1f", 2.5); }"""
    program = retake.build(source, compiler=compiler)
    assert retake.json("run", "--", program)["output"] == "2.5"


# Mostly switches, which reach the limit of steps soonest.
LONG_WORK = """
    #include <pthread.h>
    #include <sched.h>
    #include <stdatomic.h>
    #include <stdlib.h>
    volatile long cells[1 << 16];
    atomic_long turns;
    atomic_int is_done;
    void *answer(void *unused) {
        for (; !is_done; turns++) sched_yield();
        return unused;
    }
    int main(int argc, char **argv) {
        long width = atol(argv[1]), rounds = atol(argv[2]);
        pthread_t thread;
        pthread_create(&thread, 0, answer, 0);
        for (long round = 0; round != rounds; round++) {
            for (int i = 0; i < 400; i++) sched_yield();
            for (long i = 0; i < 5000; i++) cells[(round * 7 + i) % width] = i;
        }
        is_done = 1;
        pthread_join(thread, 0);
    }
"""


def test_the_default_limit_of_steps_spares_a_computation_but_not_an_endless_loop(retake):
    command = ["explore", "--runs", 1, "--backend", "fork", "--ignore", "uninitialized-read"]
    program = retake.build(LONG_WORK)
    # These rounds cost over 40,000 steps each.
    assert retake.json(*command, "--", program, 1 << 16, 2700)["verdict"] == "ok"
    endless = retake.json(*command, "--", program, 8, -1)
    assert "limit of 100000000 steps" in endless["reason"]
    given = retake.json(*command, "--max-steps", 200000, "--", program, 1 << 16, 2700)
    assert "limit of 200000 steps" in given["reason"]
