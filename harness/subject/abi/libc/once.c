// once.c: pthread_once. libc's own would wait in the kernel, so the waiting is done here.
//
// Threads outside control share a flag with those inside, so it must hold what libc would put
// there. Those values are libc's secret: we watch it run one routine, and copy what we see.
#include "subject/abi/libc/sync.h"
#include "subject/base/early.h"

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

// Also when the routine throws, and then the next caller tries again.
static void settle(pthread_once_t **once) {
    if (**once != done) __atomic_store_n(*once, not_run, __ATOMIC_RELEASE);
    rtk_depend((uintptr_t)*once, RTK_EFFECT_WRITE);
    rtk_order_release(rtk_self, *once);
    rtk_wake_all(*once);
}

int rtk_once(rtk_thread *self, pthread_once_t *once, void (*routine)(void), uintptr_t pc) {
    if (*once != done) rtk_step_on(self, RTK_POINT_SYNC, once, RTK_EFFECT_WRITE, pc);
    while (*once != done && *once != not_run)
        rtk_block_on(self, (rtk_wait){once, RTK_NEVER, "a one-time initialization", .pc = pc});
    rtk_depend((uintptr_t)once, RTK_EFFECT_READ);
    rtk_order_acquire(self, once);
    if (*once == done) return 0;

    __attribute__((cleanup(settle))) pthread_once_t *claimed = once;
    *claimed = running;
    routine();
    __atomic_store_n(claimed, done, __ATOMIC_RELEASE);
    return 0;
}

int pthread_once(pthread_once_t *once, void (*routine)(void)) {
    RTK_CONTROLLED(pthread_once, once, routine);
    return rtk_once(self, once, routine, pc);
}
