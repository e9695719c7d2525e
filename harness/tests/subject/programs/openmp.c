// OpenMP, through libgomp's calls under gcc and libomp's under clang.
// The racing statements all differ, or an optimiser would merge them and keep only one's line.
// link: -fopenmp
#include <omp.h>
#include <pthread.h>
#include <stdint.h>
#include <unistd.h>

#include "cases.h"

enum { N = 24 };
static int cells[N], total;

static void assert_each_is(int value) {
    for (int i = 0; i < N; i++) assert(cells[i] == value);
}

CASE(omp_every_schedule_runs_each_iteration_once, "ok") {
    int last = 0;
    omp_set_schedule(omp_sched_static, 5);
#pragma omp parallel for num_threads(3)
    for (int i = 0; i < N; i++) cells[i]++;
#pragma omp parallel for schedule(dynamic, 5)
    for (int i = 0; i < N; i++) cells[i]++;
#pragma omp parallel
    {
#pragma omp for schedule(static, 5)
        for (long i = N - 1; i >= 0; i--) cells[i]++;
#pragma omp for schedule(guided) lastprivate(last)
        for (int i = 3 * N; i > 0; i -= 3) cells[last = i / 3 - 1]++;
#pragma omp for schedule(runtime)
        for (uint64_t i = UINT64_MAX - N; i < UINT64_MAX; i++) cells[UINT64_MAX - 1 - i]++;
#pragma omp for schedule(monotonic : dynamic) collapse(2)
        for (unsigned i = 0; i < 4; i++)
            for (int j = 0; j < N / 4; j++) cells[i + j * 4]++;
#pragma omp for simd schedule(simd : static, 4)
        for (int i = 0; i < N; i++) cells[i]++;
#pragma omp for schedule(dynamic)
        for (int i = 0; i < total; i++) cells[i]++;
    }
    assert_each_is(7);
    assert(last == 0);
}

CASE(omp_sum_has_no_reduction, "data-race") {
#pragma omp parallel for num_threads(3)
    for (int i = 0; i < N; i++) total += i; // here
}

CASE(omp_two_iterations_of_a_dynamic_loop_race, "data-race") {
#pragma omp parallel for schedule(dynamic)
    for (int i = 0; i < N; i++)
        if (i == 5 || i == 13) total++; // here
}

CASE(omp_nowait_leaves_two_loops_unordered, "data-race") {
#pragma omp parallel
    {
#pragma omp for nowait
        for (int i = 0; i < N; i++) cells[i] = i; // here
#pragma omp single
        total = cells[N / 2];
    }
}

CASE(omp_master_has_no_barrier, "data-race") {
#pragma omp parallel
    {
#pragma omp barrier
#pragma omp master
        total = 1; // here
        cells[omp_get_thread_num()] = total;
#pragma omp barrier
    }
}

static int mine;
#pragma omp threadprivate(mine)

CASE(omp_a_team_shares_its_work, "ok") {
    mine = 7;
#pragma omp parallel copyin(mine)
    {
        int told = 0;
#pragma omp single copyprivate(told)
        told = ++total;
        assert(told == 1 && mine == 7);
        mine = omp_get_thread_num();
#pragma omp master
        cells[0] = 1;
#pragma omp barrier
#pragma omp sections
        {
#pragma omp section
            cells[1] = cells[0];
#pragma omp section
            cells[2] = cells[0];
        }
        assert(cells[1] + cells[2] == 2);
    }
#pragma omp parallel
    assert(mine == omp_get_thread_num() && omp_get_num_threads() == omp_get_num_procs());
}

CASE(omp_sections_race, "data-race") {
#pragma omp parallel sections
    {
#pragma omp section
        total = 1; // here
#pragma omp section
        cells[0] = total;
    }
}

CASE(omp_each_kind_of_exclusion_orders, "ok") {
    omp_lock_t lock;
    omp_nest_lock_t nest;
    omp_init_lock(&lock);
    omp_init_nest_lock(&nest);
    long double wide = 0; // NOLINT(clang-diagnostic-unused-variable): a pragma uses it.
    double sum = 0;
    int most = 0, bins[3] = {0};
#pragma omp parallel for reduction(+ : sum, bins) reduction(max : most)
    for (int i = 0; i < 6; i++) {
#pragma omp critical
        cells[0]++;
#pragma omp critical(named)
        cells[1]++;
#pragma omp atomic
        cells[2]++;
        omp_set_lock(&lock);
        cells[3]++;
        omp_unset_lock(&lock);
        while (!omp_test_nest_lock(&nest)) continue;
        assert(omp_test_nest_lock(&nest) == 2);
        omp_unset_nest_lock(&nest);
        cells[4]++;
        omp_unset_nest_lock(&nest);
#ifndef __clang__ // It would need libatomic.
#pragma omp atomic
        wide += 1;
#endif
        sum += i, bins[i % 3]++, most = i;
    }
    for (int i = 0; i < 5; i++) assert(cells[i] == 6);
    assert(sum == 15 && bins[2] == 2 && most == 5);
    omp_destroy_lock(&lock);
    omp_destroy_nest_lock(&nest);
}

CASE(omp_critical_sections_of_two_names_race, "data-race") {
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num()) {
#pragma omp critical(one)
        total++; // here
    } else {
#pragma omp critical(other)
        cells[0] = total;
    }
}

CASE(omp_locks_in_two_orders, "deadlock") {
    omp_lock_t locks[2];
    omp_init_lock(&locks[0]);
    omp_init_lock(&locks[1]);
#pragma omp parallel for num_threads(2)
    for (int i = 0; i < 2; i++) {
        omp_set_lock(&locks[i]);
        omp_set_lock(&locks[1 - i]); // here
        omp_unset_lock(&locks[1 - i]);
        omp_unset_lock(&locks[i]);
    }
}

static void meet(void){
#pragma omp barrier // here
}

CASE(omp_only_some_threads_reach_a_barrier, "deadlock") {
#pragma omp parallel
    if (omp_get_thread_num() == 1) meet();
}

CASE(omp_ordered_blocks_and_doacross_loops_keep_their_order, "ok") {
    static int grid[5][5];
#pragma omp parallel
    {
#pragma omp for ordered schedule(dynamic)
        for (int i = 0; i < 8; i++) {
#pragma omp ordered
            assert(total++ == i);
        }
#pragma omp for ordered schedule(static, 3)
        for (int i = 0; i < 16; i++) {
            if (i % 2) continue;
#pragma omp ordered
            assert(total++ == 8 + i / 2);
        }
#pragma omp for ordered(2)
        for (int i = 1; i < 5; i++) {
            for (int j = 1; j < 5; j++) {
#pragma omp ordered depend(sink : i - 1, j) depend(sink : i, j - 1)
                grid[i][j] = grid[i - 1][j] + grid[i][j - 1] + 1;
#pragma omp ordered depend(source)
            }
        }
    }
    assert(grid[4][4] == 69);
}

CASE(omp_what_follows_an_ordered_block_races, "data-race") {
#pragma omp parallel for ordered schedule(static, 1)
    for (int i = 0; i < 4; i++) {
#pragma omp ordered
        cells[0]++;
        total++; // here
    }
}

static int fibonacci(int n) {
    int a, b;
    if (n < 2) return n;
#pragma omp task shared(a) untied
    a = fibonacci(n - 1);
#pragma omp task shared(b) final(n < 4) if (n % 2)
    b = fibonacci(n - 2);
#pragma omp taskwait
    return a + b;
}

CASE(omp_tasks_are_ordered_by_their_waits, "ok") {
    assert(fibonacci(4) == 3);
#pragma omp parallel
#pragma omp single
    {
        assert(fibonacci(6) == 8);
#pragma omp taskgroup
#pragma omp task
        {
#pragma omp task
            total = 1;
        }
        assert(total == 1);
        int last = 0;
#pragma omp taskloop grainsize(5) lastprivate(last)
        for (int i = N - 1; i >= 0; i--) cells[i]++, last = i + 1;
        assert(last == 1);
        for (int i = 0; i < N; i++) {
            int *step = malloc(sizeof *step);
            *step = 1;
#pragma omp task firstprivate(i, step)
            cells[i] += *step, free(step);
        }
    }
    assert_each_is(2);
}

CASE(omp_two_tasks_race, "data-race") {
#pragma omp parallel
#pragma omp single
    for (int i = 0; i < N; i++) {
#pragma omp task
        if (i == 3 || i == 19) total++; // here
    }
}

CASE(omp_taskwait_leaves_grandchildren_running, "data-race") {
#pragma omp parallel
#pragma omp single
    {
#pragma omp task
        {
#pragma omp task
            total = 5; // here
        }
#pragma omp taskwait
        cells[0] = total;
    }
}

CASE(omp_dependences_order_tasks, "ok") {
    omp_event_handle_t event;
#pragma omp parallel
#pragma omp single
    {
#pragma omp task depend(out : total) detach(event)
        total = 1;
        for (int i = 0; i < 3; i++) {
#pragma omp task depend(in : total)
            cells[i] = total;
        }
        for (int i = 0; i < 3; i++) {
#pragma omp task depend(mutexinoutset : total)
            total++;
        }
#pragma omp task depend(in : total) depend(inout : total)
        total *= 2;
        omp_fulfill_event(event); // NOLINT: the pragma has set it.
#pragma omp taskwait depend(in : total)
        assert(total == 8 && cells[2] == 1);
    }
}

CASE(omp_two_readers_of_a_dependence_race, "data-race") {
#pragma omp parallel
#pragma omp single
    for (int i = 0; i < 2; i++) {
#pragma omp task depend(in : total)
        total += 6; // here
    }
}

CASE(omp_tasks_may_run_in_either_order, "assertion") {
#pragma omp parallel num_threads(2)
#pragma omp single
    for (int i = 0; i < 3; i++) {
#pragma omp task
#pragma omp critical
        total = total * 10 + i + 1;
    }
    assert(total != 312); // here
}

CASE(omp_a_task_frees_what_its_sibling_uses, "use-after-free") {
    int *mesh = calloc(1, sizeof *mesh);
#pragma omp parallel
#pragma omp single
    {
#pragma omp task
#pragma omp critical
        total = *mesh; // here
#pragma omp task
#pragma omp critical
        free(mesh);
    }
}

CASE(omp_task_reductions_add_up, "ok") {
    int a = 0, b = 0, c = 0, d = 0;
#pragma omp parallel reduction(task, + : a)
    {
#pragma omp task in_reduction(+ : a)
        a++;
#pragma omp for reduction(task, + : b)
        for (int i = 0; i < 5; i++) {
#pragma omp task in_reduction(+ : b)
            b += i;
        }
#pragma omp single
        {
#pragma omp taskloop reduction(+ : c)
            for (int i = 0; i < 5; i++) c += i;
#pragma omp taskgroup task_reduction(+ : d)
#pragma omp task in_reduction(+ : d)
            {
                d++;
#pragma omp task in_reduction(+ : d)
                d++;
            }
        }
    }
    assert(a == omp_get_max_threads() && b == 10 && c == 10 && d == 2);
}

CASE(omp_regions_nest, "ok") {
    for (int levels = 1; levels <= 2; levels++) {
        omp_set_max_active_levels(levels);
#pragma omp parallel num_threads(2)
#pragma omp parallel num_threads(3)
        {
            assert(omp_get_level() == 2 && omp_get_active_level() == levels);
            cells[omp_get_ancestor_thread_num(1) * 3 + omp_get_thread_num()]++;
        }
    }
#pragma omp parallel if (total)
    assert(!omp_in_parallel() && omp_get_level() == 1);
    assert(cells[3] == 2 && cells[5] == 1);
}

CASE(omp_two_inner_teams_race, "data-race") {
    omp_set_max_active_levels(2);
#pragma omp parallel num_threads(2)
#pragma omp parallel num_threads(2)
#pragma omp single
    total++; // here
}

CASE(omp_the_teams_of_a_target_share_its_loop, "ok") {
    int sum = 0, last = 0;
#pragma omp target teams distribute parallel for num_teams(3) reduction(+ : sum) lastprivate(last) \
    map(cells, sum, last)
    for (int i = 0; i < N; i++) cells[i]++, sum += i, last = i;
    assert_each_is(1);
    assert(sum == N * (N - 1) / 2 && last == N - 1);
}

CASE(omp_the_teams_of_a_target_race, "data-race") {
#pragma omp target teams map(total)
    total++; // here
}

static void *fill_half(void *half) {
#pragma omp parallel for num_threads(2)
    for (int i = 0; i < N / 2; i++) ((int *)half)[i] = 1;
    return NULL;
}

CASE(omp_workers_end_with_the_thread_that_started_them, "ok") {
    pthread_t thread;
    pthread_create(&thread, NULL, fill_half, cells);
    fill_half(cells + N / 2);
    pthread_join(thread, NULL);
    assert_each_is(1);
    if (getenv("ON_ITS_OWN")) return;
    pthread_exit(NULL);
}

CASE(omp_a_pending_task_holds_its_block_at_exit, "ok") {
#pragma omp parallel num_threads(2)
#pragma omp single
    {
        for (int i = 0; i < N; i++) {
            void *block = malloc(8);
#pragma omp task
            free(block);
        }
        exit(0);
    }
}

CASE(omp_time_is_the_virtual_clock, "ok") {
    double start = omp_get_wtime();
#pragma omp parallel
    sleep(100);
    assert(omp_get_wtime() - start >= 100 - omp_get_wtick());
}

// The test that sets OMP_CANCELLATION runs this too.
CASE(omp_cancellation_ends_each_construct, "ok") {
    int reached = 0;
#pragma omp parallel
    {
#pragma omp for schedule(dynamic)
        for (int i = 0; i < N; i++) {
#pragma omp cancel for if (i == 2)
            cells[i] = 1;
        }
#pragma omp single
#pragma omp taskgroup
        for (int i = 0; i < 4; i++) {
#pragma omp task
            {
#pragma omp cancel taskgroup
#pragma omp atomic
                reached++;
            }
        }
#pragma omp cancel parallel if (omp_get_thread_num() == 1)
#pragma omp barrier
#pragma omp atomic
        reached++;
    }
    assert(cells[2] == !omp_get_cancellation());
    assert(reached == (omp_get_cancellation() ? 0 : 4 + omp_get_max_threads()));
}
