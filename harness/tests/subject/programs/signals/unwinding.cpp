// Cancellation in C++, which unwinds the stack as an exception does.
#include <cxxabi.h>

#include "signals.h"

struct guard {
    guard() {
        pthread_mutex_lock(&lock);
    }
    ~guard() {
        data++;
        pthread_mutex_unlock(&lock);
    }
};

static void cancel(pthread_t thread) {
    assert(pthread_cancel(thread) == 0 && join(thread) == PTHREAD_CANCELED);
}

struct farewell {
    ~farewell() {
        data *= 10;
    }
};

THREAD(wait_under_guard) {
    static thread_local farewell last;
    guard held;
    for (;;) pthread_cond_wait(&cond, &lock);
}

CASE(cancellation_runs_destructors_of_locals_and_then_of_thread_locals, "ok") {
    cancel(start(wait_under_guard));
    guard again;
    assert(data == 10);
}

THREAD(catch_and_pass_on) {
    try {
        pause();
    } catch (abi::__forced_unwind &) {
        data = 1;
        // A thread that is already ending isn't cancelled again.
        assert(usleep(10) == 0);
        throw;
    }
    return nullptr;
}

CASE(cancellation_is_caught_and_thrown_again, "ok") {
    cancel(start(catch_and_pass_on));
    assert(data == 1);
}

THREAD(catch_all) {
    try {
        pause();
    } catch (...) { // here
        data = 1;
    } // here
    return nullptr;
}

CASE(a_job_loop_swallows_its_cancellation, "assertion") {
    cancel(start(catch_all));
}

static __attribute__((noinline)) void nap() noexcept {
    for (;;) usleep(1000); // here
}

THREAD(nap_with_no_exceptions) {
    nap(); // here
    return nullptr;
}

CASE(cancellation_meets_noexcept, "assertion") {
    cancel(start(nap_with_no_exceptions));
}

static void nap_in_handler(int number) {
    for (;;) usleep(1000);
}

THREAD(raise_under_guard) {
    guard held;
    sigset_t none = only(0);
    sigsuspend(&none);
    return nullptr;
}

CASE(cancellation_unwinds_through_a_handler, "ok") {
    signal(SIGUSR1, nap_in_handler);
    mask(SIG_BLOCK, SIGUSR1);
    pthread_t thread = start(raise_under_guard);
    pthread_kill(thread, SIGUSR1);
    usleep(1500);
    cancel(thread);
    assert(data == 1);
}
