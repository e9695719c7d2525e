// Boost.Context's fibers, and Boost.Fiber's scheduler, both from the system's libraries.
// link: -lboost_fiber -lboost_context
#include <boost/context/fiber.hpp>
#include <boost/fiber/algo/shared_work.hpp>
#include <boost/fiber/algo/work_stealing.hpp>
#include <boost/fiber/barrier.hpp>
#include <boost/fiber/buffered_channel.hpp>
#include <boost/fiber/condition_variable.hpp>
#include <boost/fiber/fiber.hpp>
#include <boost/fiber/mutex.hpp>
#include <boost/fiber/operations.hpp>
#include <memory>
#include <thread>

#include "../programs/cases.h"

namespace context = boost::context;
namespace fibers = boost::fibers;

static int total;
static int *volatile volume;

static context::fiber count_rounds(context::fiber &&caller) {
    auto rounds = std::make_unique<int>(0);
    for (;; caller = std::move(caller).resume()) total = ++*rounds;
}

CASE(a_context_moves_between_threads_and_is_unwound, "ok") {
    context::fiber it{count_rounds};
    it = std::move(it).resume();
    std::thread([&] { it = std::move(it).resume(); }).join();
    it = std::move(it).resume();
    assert(total == 3);
}

__attribute__((noinline)) static context::fiber load_level(context::fiber &&caller) {
    return std::move(caller).resume();
}

__attribute__((noinline)) static context::fiber play_sound(context::fiber &&caller) {
    caller = std::move(caller).resume();
    *volume = 3; // here
    return std::move(caller);
}

CASE(a_context_uses_freed_memory, "use-after-free") {
    delete (volume = new int);
    context::fiber sound{play_sound}, level{load_level};
    sound = std::move(sound).resume();
    level = std::move(level).resume();
    sound = std::move(sound).resume();
}

// Each of two threads starts two fibers, and either may run any of the four.
static void share_work(void (*job)()) {
    static fibers::mutex lock;
    static fibers::condition_variable all_done;
    static int left = 4;
    auto work = [job] {
        fibers::use_scheduling_algorithm<fibers::algo::shared_work>();
        for (int i = 0; i < 2; i++)
            fibers::fiber([job] {
                job();
                std::unique_lock<fibers::mutex> held(lock);
                if (--left == 0) all_done.notify_all();
            }).detach();
        std::unique_lock<fibers::mutex> held(lock);
        all_done.wait(held, [] { return left == 0; });
    };
    std::thread first(work), second(work);
    first.join();
    second.join();
}

CASE(fibers_count_under_their_own_mutex, "ok") {
    share_work([] {
        static fibers::mutex lock;
        auto step = std::make_unique<int>(1);
        boost::this_fiber::yield();
        std::unique_lock<fibers::mutex> held(lock);
        int before = total;
        boost::this_fiber::yield();
        total = before + *step;
    });
    assert(total == 4);
}

CASE(fibers_count_with_no_mutex, "data-race") {
    share_work([] {
        boost::this_fiber::yield();
        total++; // here
    });
}

CASE(stolen_fibers_use_a_channel_and_are_joined, "ok") {
    fibers::barrier done(2);
    std::thread thief([&] {
        fibers::use_scheduling_algorithm<fibers::algo::work_stealing>(2);
        done.wait();
        assert(total == 10);
    });
    fibers::use_scheduling_algorithm<fibers::algo::work_stealing>(2);
    fibers::buffered_channel<std::unique_ptr<int>> channel(2);
    int sum = 0;
    fibers::fiber consumer([&] {
        for (std::unique_ptr<int> item; channel.pop(item) == fibers::channel_op_status::success;)
            sum += *item;
    });
    fibers::fiber producer([&channel, last = std::make_unique<int>(4)] {
        for (int i = 1; i <= *last; i++) channel.push(std::make_unique<int>(i));
        channel.close();
    });
    producer.join();
    consumer.join();
    total = sum;
    done.wait();
    thief.join();
}
