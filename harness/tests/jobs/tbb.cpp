// oneTBB, and the parallel algorithms that libstdc++ builds on it.
// link: -ltbb
#include <oneapi/tbb/concurrent_queue.h>
#include <oneapi/tbb/enumerable_thread_specific.h>
#include <oneapi/tbb/flow_graph.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/mutex.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/parallel_invoke.h>
#include <oneapi/tbb/parallel_pipeline.h>
#include <oneapi/tbb/queuing_rw_mutex.h>
#include <oneapi/tbb/task.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>
#include <oneapi/tbb/task_scheduler_observer.h>

#include <algorithm>
#include <cfenv>
#include <execution>
#include <functional>
#include <numeric>
#include <thread>

#include "../subject/programs/cases.h"

enum { N = 12 };
static int cells[N], total;

// One type for all the bodies, so that each of TBB's templates is compiled once.
using job = std::function<void()>;
using body = std::function<void(int)>;

static void each(int count, const body &run) {
    tbb::parallel_for(0, count, run);
}

static void both(const job &first, const job &second) {
    tbb::parallel_invoke(first, second);
}

CASE(a_loop_is_ordered_with_its_caller, "ok") {
    for (int frame = 1; frame <= 2; frame++) {
        each(3, [](int row) { each(N / 3, [=](int i) { cells[row * N / 3 + i]++; }); });
        for (int cell : cells) assert(cell == frame);
    }
}

CASE(two_iterations_race, "data-race") {
    each(1000, [](int i) {
        if (i == 300 || i == 800) total++; // here
    });
}

CASE(a_group_waits_for_the_tasks_of_its_tasks, "ok") {
    tbb::task_group group;
    total = 1;
    for (int i = 0; i < 3; i++)
        group.run(job([&, i] {
            cells[i] = total;
            group.run(job([i] { cells[i]++; }));
        }));
    group.wait();
    assert(cells[0] + cells[1] + cells[2] == 6);
}

CASE(the_first_and_last_of_many_tasks_race, "data-race") {
    tbb::task_group group;
    for (int i = 0; i < 40; i++)
        group.run(job([i] {
            if (i == 0 || i == 39) total++; // here
        }));
    group.wait();
}

CASE(a_result_is_read_before_the_wait, "data-race") {
    tbb::task_group group;
    group.run(job([] { total = 1; })); // here
    cells[0] = total;
    group.wait();
}

CASE(tasks_may_run_in_any_order, "assertion") {
    tbb::task_group group;
    std::atomic<int> finished{0};
    for (int i = 0; i < 3; i++) group.run(job([&, i] { cells[i] = finished++; }));
    group.wait();
    assert(cells[0] != 2 || cells[1] != 0); // here
}

CASE(a_task_frees_what_its_sibling_uses, "use-after-free") {
    tbb::mutex lock;
    int *mesh = new int(1);
    job use = [&] {
        tbb::mutex::scoped_lock held(lock);
        total = *mesh; // here
    };
    both(use, [&] {
        tbb::mutex::scoped_lock held(lock);
        delete mesh;
    });
}

CASE(locks_order_tasks, "ok") {
    tbb::mutex lock;
    tbb::queuing_rw_mutex shared;
    each(3, [&](int) {
        {
            tbb::mutex::scoped_lock held(lock);
            for (int i = 0; i < 80; i++) std::this_thread::yield(); // Until the others sleep.
            cells[0]++;
        }
        tbb::queuing_rw_mutex::scoped_lock held(shared, false);
        assert(cells[1] < 3);
        held.upgrade_to_writer();
        cells[1]++;
    });
    assert(cells[0] == 3 && cells[1] == 3);
}

CASE(two_readers_of_a_lock_race, "data-race") {
    tbb::queuing_rw_mutex shared;
    each(2, [&](int) {
        tbb::queuing_rw_mutex::scoped_lock held(shared, false);
        total++; // here
    });
}

CASE(tasks_take_locks_in_two_orders, "deadlock") {
    tbb::queuing_rw_mutex locks[2];
    each(2, [&](int i) {
        tbb::queuing_rw_mutex::scoped_lock first(locks[i]), second(locks[1 - i]); // here
    });
}

CASE(a_bounded_queue_hands_over, "ok") {
    tbb::concurrent_bounded_queue<int> queue;
    queue.set_capacity(1);
    std::thread producer([&] {
        for (int i = 0; i < 3; i++) cells[i] = 1, queue.push(i);
    });
    for (int i = 0, got; i < 3; i++) queue.pop(got), total += cells[got];
    producer.join();
    assert(total == 3);
}

CASE(each_thread_and_each_slot_has_its_own_data, "ok") {
    tbb::enumerable_thread_specific<int> counts;
    each(N, [&](int) { counts.local()++, cells[tbb::this_task_arena::current_thread_index()]++; });
    assert(counts.combine(std::plus<>()) == N && std::accumulate(cells, cells + N, 0) == N);
}

CASE(an_exception_reaches_the_waiter_and_cancels_the_rest, "ok") {
    try {
        each(N, [](int i) {
            each(2, [i](int) {
                if (i % 5 == 1) throw std::runtime_error("lost");
            });
        });
    } catch (const std::runtime_error &error) {
        total = error.what()[0];
    }
    assert(total == 'l' && std::uncaught_exceptions() == 0);

    tbb::task_group group;
    group.cancel();
    group.run(job([] { abort(); }));
    assert(group.wait() == tbb::canceled);
}

struct counting_observer : tbb::task_scheduler_observer {
    std::atomic<int> entries{0};
    using task_scheduler_observer::task_scheduler_observer;
    void on_scheduler_entry(bool) override {
        entries++;
    }
};

CASE(arenas_and_controls_limit_the_threads, "ok") {
    tbb::task_arena arena(1);
    counting_observer observer(arena);
    observer.observe();
    each(2, [&](int) { arena.execute(job([] { each(3, [](int) { total++; }); })); });
    observer.observe(false);
    assert(total == 6 && observer.entries > 0);

    tbb::global_control alone(tbb::global_control::max_allowed_parallelism, 1);
    std::thread([] { each(3, [](int) { total++; }); }).join();
    std::atomic<bool> is_done{false};
    arena.enqueue(job([&] { total++, is_done = true; }));
    while (!is_done) std::this_thread::yield();
    assert(total == 10);
}

CASE(tasks_inherit_the_rounding_mode, "ok") {
    std::fesetround(FE_UPWARD);
    each(4, [](int) { assert(std::fegetround() == FE_UPWARD); });
}

static void pipeline(tbb::filter_mode middle_mode, const body &middle) {
    constexpr auto in_order = tbb::filter_mode::serial_in_order;
    int read = 0, written = 0;
    auto input = [&](tbb::flow_control &flow) { return read == 5 ? flow.stop(), 0 : read++; };
    tbb::parallel_pipeline(
        3, tbb::make_filter<void, int>(in_order, input) &
               tbb::make_filter<int, int>(middle_mode, [&](int i) { return middle(i), i; }) &
               tbb::make_filter<int, void>(in_order, [&](int i) { assert(i == written++); }));
    assert(written == 5);
}

CASE(a_pipeline_orders_serial_stages_and_tokens, "ok") {
    pipeline(tbb::filter_mode::serial_out_of_order, [](int) { total++; });
    pipeline(tbb::filter_mode::parallel, [](int i) { cells[i % 3]++; });
}

CASE(a_parallel_stage_races, "data-race") {
    pipeline(tbb::filter_mode::parallel, [](int) { total++; }); // here
}

CASE(a_graph_keeps_its_edges_and_priorities, "ok") {
    using namespace tbb::flow;
    auto run = [](int *cell) {
        graph frame;
        using node = continue_node<continue_msg>;
        auto append = [&](int *to, int digit) { return job([=] { *to = *to * 10 + digit; }); };
        auto body_of = [](job it) { return [it](continue_msg) { it(); }; };
        node input(frame, body_of(append(&total, 1))), draw(frame, body_of(append(&total, 4)));
        node sound(frame, body_of(append(cell, 3)));
        node physics(frame, body_of(append(&total, 2)), node_priority_t(1));
        for (node *it : {&sound, &physics}) make_edge(input, *it), make_edge(*it, draw);
        total = 0;
        input.try_put({});
        frame.wait_for_all();
        return total;
    };
    assert(run(&cells[0]) == 124);
    tbb::global_control alone(tbb::global_control::max_allowed_parallelism, 1);
    assert(run(&total) == 1234);
}

CASE(parallel_algorithms_are_ordered_with_their_caller, "ok") {
    std::for_each(std::execution::par, cells, cells + N, body([](int i) { assert(i == 0); }));
    std::iota(cells, cells + N, 1);
    assert(std::reduce(std::execution::par, cells, cells + N) == N * (N + 1) / 2);
}

CASE(a_parallel_algorithm_races, "data-race") {
    std::for_each(std::execution::par, cells, cells + N, body([](int) { total++; })); // here
}

CASE(a_task_is_suspended, "inconclusive: tbb::task::suspend") {
    tbb::task::suspend([](tbb::task::suspend_point point) { tbb::task::resume(point); });
}
