// outsiders.c: asks the kernel whether an object is shared only when no thread can run, so the
// primitives pay nothing for this.
#include "subject/model/outsiders.h"

#include <sys/wait.h>

#include "subject/base/maps.h"
#include "subject/base/memory.h"
#include "subject/model/signals.h"
#include "subject/run/elapsed.h"
#include "subject/run/heap.h"
#include "subject/sched/interrupts.h"
#include "subject/sched/queues.h"
#include "subject/sched/scheduler.h"

enum { NAP_NS = 250000, PATIENCE_NS = 2000000000 };

static struct {
    bool had_child;
    int names;
    uint64_t waited_ns;
} outsiders;

// One that hasn't been reaped.
static bool has_child(void) {
    siginfo_t info;
    return RTK_SYSCALL(SYS_waitid, P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT | __WALL) == 0;
}

static rtk_sharing sharing_of(const rtk_thread *waiter) {
    const rtk_wait *wait = &waiter->sched.wait;
    uintptr_t key = (uintptr_t)wait->key;
    bool is_ours = key < RTK_MAPPINGS || rtk_heap_owns(key) || key - RTK_STACKS < RTK_STACKS_SIZE ||
                   key - RTK_OWN < RTK_RESERVED_END - RTK_OWN;
    return is_ours || (wait->holder && *wait->holder) ? RTK_PRIVATE : rtk_maps_sharing(key);
}

// Lists the threads that wait on shared memory, and returns their number.
static uint32_t find_sharers(rtk_thread *out[RTK_MAX_LIVE_THREADS]) {
    uint32_t count = 0;
    RTK_EACH (thread, RTK_THREAD_WAITING) {
        rtk_sharing sharing = sharing_of(thread);
        bool has_name = sharing == RTK_SHARED_BY_NAME || (sharing && outsiders.names > 0);
        if (has_name || (sharing && outsiders.had_child)) out[count++] = thread;
    }
    return count;
}

static noreturn void give_up_on(const rtk_thread *sharer) {
    if (!sharer)
        rtk_run_give_up("every thread waits, and a child process is left that may yet wake one; "
                        "retake doesn't control other processes");
    rtk_run_give_up("'%s' waits for %s in memory that another process shares, and retake doesn't "
                    "control other processes",
                    rtk_name_text(sharer->name), sharer->sched.wait.what);
}

// A thread whose wait has no test of its own looks for itself, as after a spurious wake-up.
static void wake_sharers(rtk_thread *const *sharers, uint32_t count, uint64_t time_ns) {
    for (uint32_t i = 0; i < count; i++) {
        const rtk_wait *wait = &sharers[i]->sched.wait;
        if (!wait->is_over) rtk_advance_time(time_ns);
        if (sharers[i]->state == RTK_THREAD_WAITING && (!wait->is_over || wait->is_over(wait->key)))
            rtk_queue_move(sharers[i], RTK_THREAD_READY);
    }
}

static void wait_in_real_time(uint64_t deadline_ns) {
    RTK_APART static rtk_thread *sharers[RTK_MAX_LIVE_THREADS];
    bool is_stuck = deadline_ns == RTK_NEVER, is_alive = has_child();
    outsiders.had_child |= is_alive;
    if (outsiders.had_child) rtk_signals_collect();
    if (rtk_queue_first(RTK_THREAD_READY) || (!is_alive && !is_stuck)) return;
    uint32_t count = find_sharers(sharers);
    // Nothing says what a spinning thread reads.
    bool may_spin_on_child = is_stuck && rtk_queue_first(RTK_THREAD_SPINNING);
    if (!count && !may_spin_on_child && !rtk_signals_listen_to_children()) return;

    for (uint64_t time_ns = rtk_elapsed.now_ns; is_alive && time_ns < deadline_ns;) {
        if (outsiders.waited_ns >= PATIENCE_NS) {
            if (count || is_stuck) give_up_on(count ? sharers[0] : NULL);
            return;
        }
        uint64_t began_ns = rtk_real_now_ns();
        RTK_SYSCALL(SYS_nanosleep, &(struct timespec){.tv_nsec = NAP_NS});
        outsiders.waited_ns += rtk_real_now_ns() - began_ns;
        // Counted in naps, so that a busy machine gives the child more time and not less.
        time_ns = deadline_ns - time_ns > NAP_NS ? time_ns + NAP_NS : deadline_ns;
        rtk_signals_collect();
        wake_sharers(sharers, count, time_ns);
        if (may_spin_on_child && rtk_queue_first(RTK_THREAD_SPINNING))
            rtk_queue_move(rtk_queue_first(RTK_THREAD_SPINNING), RTK_THREAD_READY);
        if (rtk_queue_first(RTK_THREAD_READY)) return;
    }
    if (count && is_stuck) give_up_on(sharers[0]);
}

static void when_stuck(uint64_t deadline_ns) {
    wait_in_real_time(deadline_ns);
    if (!rtk_queue_first(RTK_THREAD_READY)) rtk_signals_require_sender();
}

void rtk_outsiders_watch(void) {
    rtk_interrupts.when_stuck = when_stuck;
}

void rtk_outsiders_expect_child(void) {
    outsiders.had_child = true;
    rtk_interrupts.when_idle = wait_in_real_time;
}

bool rtk_outsiders_may_wait(void) {
    return outsiders.had_child;
}

void rtk_outsiders_note_name(bool is_opened) {
    outsiders.names += is_opened ? 1 : outsiders.names > 0 ? -1 : 0;
}
