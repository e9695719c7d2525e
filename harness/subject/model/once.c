// once.c: the libraries' own functions would wait in the kernel, so the model does the waiting.
// Threads outside control may share a flag with those inside, so each flag holds the values that
// its library would put there.
#include "subject/model/once.h"

#include <assert.h>
#include <time.h>

#include "subject/base/early.h"
#include "subject/model/sync.h"
#include "subject/run/effects.h"
#include "subject/sched/portable.h"

// Until the thread that runs the initializer has left it. Outside control, for a moment.
static void await_initializer(rtk_thread *self, rtk_wait wait) {
    if (self)
        rtk_block_on(self, wait);
    else
        RTK_SYSCALL(SYS_nanosleep, &(struct timespec){.tv_nsec = 50000});
}

static void await_routine(rtk_thread *self, const void *flag, uintptr_t pc) {
    await_initializer(self, (rtk_wait){flag, RTK_NEVER, "a one-time initialization", .pc = pc});
}

// The thread has found that no initializer is running.
static void observe(rtk_thread *self, const void *flag) {
    rtk_depend((uintptr_t)flag, RTK_EFFECT_READ);
    rtk_order_acquire(self, flag);
}

// The thread has left the initializer, by a return or an exception.
static void publish(rtk_thread *self, const void *flag) {
    rtk_depend((uintptr_t)flag, RTK_EFFECT_WRITE);
    rtk_order_release(self, flag);
    rtk_wake_all(flag);
}

// The values of a pthread_once_t are private to libc. We learn them by watching libc run a routine.
static const pthread_once_t not_run = PTHREAD_ONCE_INIT;
static pthread_once_t running, done = PTHREAD_ONCE_INIT;

static void note_running(void) {
    running = done;
}

static void learn_states(void) {
    RTK_REAL(pthread_once)(&done, note_running);
}

// Before any library's constructor, and so before control begins.
RTK_RUN_EARLY(learn_states);

static void finish_pthread_once(pthread_once_t **once) {
    if (**once != done) __atomic_store_n(*once, not_run, __ATOMIC_RELEASE);
    publish(rtk_self, *once);
}

int rtk_once(rtk_thread *self, pthread_once_t *once, void (*routine)(void), uintptr_t pc) {
    if (*once != done) rtk_sync_step(self, once, pc);
    while (*once != done && *once != not_run) await_routine(self, once, pc);
    observe(self, once);
    if (*once == done) return 0;

    __attribute__((cleanup(finish_pthread_once))) pthread_once_t *claimed = once;
    *claimed = running;
    routine();
    rtk_portable_call(self, pc);
    __atomic_store_n(claimed, done, __ATOMIC_RELEASE);
    return 0;
}

// The values that libc++'s <mutex> gives a once_flag.
typedef unsigned long once_flag;
#define UNSET ((once_flag)0)
#define PENDING ((once_flag)1)
#define COMPLETE (~(once_flag)0)

typedef struct attempt {
    once_flag *flag;
    once_flag outcome;
} attempt;

static void finish_libcxx_once(const attempt *it) {
    __atomic_store_n(it->flag, it->outcome, __ATOMIC_RELEASE);
    if (rtk_self) publish(rtk_self, it->flag);
}

// Returns what the flag held. If that is UNSET, the caller must now run the routine.
static once_flag claim(once_flag *flag) {
    once_flag seen = UNSET;
    __atomic_compare_exchange_n(flag, &seen, PENDING, false, __ATOMIC_ACQUIRE, __ATOMIC_ACQUIRE);
    return seen;
}

void rtk_once_libcxx(rtk_thread *self, once_flag *flag, void (*routine)(void *), void *argument,
                     uintptr_t pc) {
    if (self) rtk_sync_step(self, flag, pc);
    once_flag seen;
    while ((seen = claim(flag)) == PENDING) await_routine(self, flag, pc);
    if (self) observe(self, flag);
    if (seen == COMPLETE) return;

    __attribute__((cleanup(finish_libcxx_once))) attempt claimed = {flag, UNSET};
    routine(argument);
    if (self) rtk_portable_call(self, pc);
    claimed.outcome = COMPLETE;
}

static_assert(sizeof(rtk_guard) == 8, "the C++ ABI gives a guard 8 bytes");

bool rtk_guard_enter(rtk_thread *self, rtk_guard *guard, uintptr_t pc) {
    if (self && rtk_light.is_portable) {
        // gcc's light build comes here each time, and doesn't look at the guard itself.
        if (rtk_light.is_light && guard->done) return false;
        if (guard->mark != RTK_GUARD_MARK) rtk_portable_first_look(self, guard, pc);
    } else if (self) {
        rtk_sync_step(self, guard, pc);
    }
    guard->mark = RTK_GUARD_MARK;
    if (self) rtk_portable_call(self, pc);
    while (__atomic_test_and_set(&guard->running, __ATOMIC_ACQUIRE))
        await_initializer(self, (rtk_wait){guard, RTK_NEVER, "a static local's initialization",
                                           .holder = &guard->holder, .pc = pc});
    if (self) rtk_order_acquire(self, guard);
    if (guard->done) {
        __atomic_clear(&guard->running, __ATOMIC_RELEASE);
        return false;
    }
    if (self) guard->holder = self->id + 1;
    return true;
}

void rtk_guard_leave(rtk_thread *self, rtk_guard *guard, bool succeeded) {
    if (self) rtk_portable_call(self, 0);
    if (succeeded) __atomic_store_n(&guard->done, 1, __ATOMIC_RELEASE);
    guard->holder = 0;
    __atomic_clear(&guard->running, __ATOMIC_RELEASE);
    if (self) publish(self, guard);
}
