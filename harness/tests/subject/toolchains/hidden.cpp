// What libstdc++ and libc++ do out of the hooks' sight. Each case holds for both.
#include <atomic>
#include <barrier>
#include <future>
#include <locale>
#include <memory>
#include <mutex>
#include <shared_mutex>
#include <string>
#include <thread>

#include "../programs/cases.h"

using namespace std::chrono_literals;

int data, seen[2];

template <class Run> static void twice(Run run) {
    std::thread other(run, 1);
    run(0);
    other.join();
}

CASE(call_once_orders_its_routine, "ok") {
    std::once_flag once;
    twice([&](int i) {
        std::call_once(once, [] { data = 7; });
        seen[i] = data;
    });
}

CASE(call_once_orders_nothing_else, "data-race") {
    std::once_flag once;
    std::call_once(once, [] {});
    twice([&](int) {
        std::call_once(once, [] {});
        data++; // here
    });
}

CASE(the_last_weak_pointer_frees_the_block, "ok") {
    auto shared = std::make_shared<int>();
    std::thread watcher([weak = std::weak_ptr(shared)] { data = weak.expired(); });
    *shared = 1;
    shared.reset();
    watcher.join();
}

CASE(an_object_may_expire_before_its_lock, "assertion") {
    auto shared = std::make_shared<int>();
    std::thread watcher([weak = std::weak_ptr(shared)] {
        assert(weak.expired() || weak.lock()); // here
    });
    shared.reset();
    watcher.join();
}

CASE(a_barrier_orders_every_arrival, "ok") {
    std::barrier met(2, []() noexcept { data = seen[0] + seen[1]; });
    twice([&](int i) {
        seen[i] = 1;
        met.arrive_and_wait();
        assert(data == 2 && seen[1 - i]);
    });
}

CASE(a_barrier_orders_nothing_after_it, "data-race") {
    std::barrier met(2);
    twice([&](int) {
        met.arrive_and_wait();
        data++; // here
    });
}

struct noted {
    int uses = 0;
    ~noted() {
        data = uses;
    }
};

CASE(the_last_exception_pointer_destroys_it, "ok") {
    std::exception_ptr pointers[2];
    try {
        throw noted();
    } catch (noted &thrown) {
        pointers[0] = pointers[1] = std::current_exception();
        std::thread other([&] {
            thrown.uses++;
            pointers[1] = nullptr;
        });
        other.detach();
    }
    pointers[0] = nullptr;
    std::this_thread::sleep_for(1s);
    _Exit(0);
}

CASE(an_ending_thread_may_be_the_last_to_hold_its_value, "ok") {
    std::promise<noted> promise;
    std::shared_future<noted> future = promise.get_future();
    std::thread worker([&] { std::promise(std::move(promise)).set_value_at_thread_exit({}); });
    const_cast<noted &>(future.get()).uses++;
    future = {};
    worker.join();
}

CASE(the_last_future_of_void_destroys_the_task, "ok") {
    auto task = [it = std::make_unique<noted>()] { it->uses++; };
    std::shared_future<void> future = std::async(std::launch::deferred, std::move(task));
    std::thread other([future] { future.wait(); });
    future = {};
    other.join();
}

CASE(a_promise_of_void_carries_its_exception, "ok") {
    std::promise<void> promise;
    std::future<void> future = promise.get_future();
    std::thread breaker([moved = std::move(promise)] {});
    try {
        future.get();
    } catch (const std::future_error &) {
        data = 1;
    }
    breaker.join();
    assert(data);
}

template <class Type> static void wait_for_a_store(bool notifies) {
    std::atomic<Type> ready{0};
    std::thread worker([&] {
        std::this_thread::sleep_for(5ms);
        ready = 1;
        if (notifies) ready.notify_one();
    });
    ready.wait(0); // here
    worker.join();
}

CASE(a_notify_ends_a_wait, "ok") {
    wait_for_a_store<int>(true);
    wait_for_a_store<long>(true);
}

CASE(an_int_is_never_notified, "deadlock") {
    wait_for_a_store<int>(false);
}

CASE(a_long_is_never_notified, "deadlock") {
    wait_for_a_store<long>(false);
}

CASE(readers_write_under_a_shared_lock, "data-race") {
    std::shared_mutex lock;
    twice([&](int) {
        std::shared_lock hold(lock);
        data++; // here
    });
}

CASE(a_string_grows_in_two_threads, "data-race") {
    std::string name(40, 'x');
    twice([&](int) { name.append(3, 'y'); }); // here
}

CASE(a_string_is_copied_after_its_free, "use-after-free") {
    auto *volatile name = new std::string(40, 'x');
    std::string_view view = *name;
    delete name;
    data = std::string().append(view.data(), view.size())[0]; // here
}

struct own_facet : std::ctype<char> {
    int uses = 0;
};

CASE(threads_narrow_with_one_facet, "ok") {
    std::locale derived(std::locale::classic(), new own_facet);
    twice([&](int i) {
        for (const std::locale &locale : {std::locale::classic(), derived})
            for (int c : {1, 100, 255})
                seen[i] += std::use_facet<std::ctype<char>>(locale).narrow((char)c, '?');
    });
}

CASE(a_facets_own_member_still_races, "data-race") {
    auto *facet = new own_facet;
    std::locale derived(std::locale::classic(), facet);
    twice([&](int) { facet->uses++; }); // here
}
