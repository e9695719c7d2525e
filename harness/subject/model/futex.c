// futex.c: the waiters are kept by the scheduler, and never reach the kernel. Each wait and wake-up
// passes a fence, as it would there.
#include "subject/model/futex.h"

#include <errno.h>
#include <linux/futex.h>

#include "subject/model/outsiders.h"
#include "subject/model/refusal.h"
#include "subject/model/sync.h"
#include "subject/model/waits.h"
#include "subject/model/weak/memory.h"
#include "subject/model/weak/seq_cst.h"
#include "subject/run/effects.h"
#include "subject/run/light.h"

// Before a wake-up by a library. Its hidden store to `object` may have been a release, which an
// instrumented load could acquire. A hidden waiter acquires `hidden_key` instead, which no relaxed
// store to `object` can clear.
static void release_for_library(rtk_thread *self, const void *object, const void *hidden_key) {
    rtk_depend(0, RTK_EFFECT_UNKNOWN);
    rtk_order_release(self, object);
    rtk_order_release(self, hidden_key);
}

static const void *hidden_key_of_futex(const uint32_t *word) {
    return (const char *)word + 1;
}

// An atomic may be a single byte, so the next address may be another atomic's key.
static const void *hidden_key_of_atomic(const void *atomic) {
    return (const void *)((uintptr_t)atomic | (uintptr_t)1 << 62);
}

static long futex_wait(rtk_thread *self, uint32_t *word, uint32_t expected, uint64_t deadline_ns,
                       uintptr_t pc) {
    rtk_lifetimes_check_alive(self, (uintptr_t)word, pc);
    rtk_fences_pass(self);
    rtk_weak_note_seen(self, word);
    int error = *word == expected ? 0 : EAGAIN;
    rtk_wait wait = {word, deadline_ns, "a futex", .pc = pc};
    if (!error) {
        rtk_wait_end end = rtk_wait_in_futex(self, wait, rtk_restart_unless_timed(deadline_ns));
        error = end == RTK_WAIT_WOKEN ? 0 : end == RTK_WAIT_TIMED_OUT ? ETIMEDOUT : EINTR;
    }
    rtk_fences_pass(self);
    if (!rtk_is_instrumented(self, pc)) rtk_order_acquire(self, hidden_key_of_futex(word));
    return -error;
}

static long futex_wake(rtk_thread *self, uint32_t *word, int most, uintptr_t pc) {
    if (!rtk_is_instrumented(self, pc)) release_for_library(self, word, hidden_key_of_futex(word));
    rtk_fences_pass(self);
    long woken = 0;
    if (most >= RTK_MAX_LIVE_THREADS) return rtk_wake_all(word);
    while (woken < most && rtk_wake_one(self, word)) woken++;
    return woken;
}

long rtk_futex(rtk_thread *self, uint32_t *word, int operation, uint32_t value,
               const struct timespec *time, uint32_t value3, uintptr_t pc) {
    clockid_t clock = operation & FUTEX_CLOCK_REALTIME ? CLOCK_REALTIME : CLOCK_MONOTONIC;
    bool is_shared = !(operation & FUTEX_PRIVATE_FLAG);
    operation &= FUTEX_CMD_MASK;
    bool waits = operation == FUTEX_WAIT || operation == FUTEX_WAIT_BITSET;
    if (waits && (!rtk_time_is_valid(time) || (time && time->tv_sec < 0))) return -EINVAL;
    // A library's wake-up is not a step. The library may still hold a reference that we can't see,
    // and must drop that before the woken thread runs. A light build can't tell whose call it is.
    if (waits || rtk_light.is_portable || rtk_is_instrumented(self, pc))
        rtk_sync_step(self, word, pc);
    if (!waits && is_shared && rtk_outsiders_may_wait())
        RTK_SYSCALL(SYS_futex, word, FUTEX_WAKE, INT32_MAX);
    switch (operation) {
    case FUTEX_WAIT: return futex_wait(self, word, value, rtk_deadline_after(time), pc);
    case FUTEX_WAIT_BITSET: return futex_wait(self, word, value, rtk_deadline_at(clock, time), pc);
    case FUTEX_WAKE: return futex_wake(self, word, (int)value, pc);
    // To wake more than was asked is allowed: each extra thread sees a spurious wake-up.
    case FUTEX_WAKE_BITSET:
        return futex_wake(self, word, value3 == FUTEX_BITSET_MATCH_ANY ? (int)value : INT32_MAX,
                          pc);
    case FUTEX_CMP_REQUEUE:
        return *word == value3 ? futex_wake(self, word, INT32_MAX, pc) : -EAGAIN;
    case FUTEX_REQUEUE: return futex_wake(self, word, INT32_MAX, pc);
    default: rtk_refuse_call("futex", "retake controls only waiting, waking and requeueing");
    }
}

int32_t rtk_futex_read(rtk_thread *self, const int32_t *word, uintptr_t pc) {
    rtk_step_on(self, RTK_POINT_SYNC, word, RTK_EFFECT_READ, pc);
    rtk_weak_note_seen(self, word);
    return __atomic_load_n(word, __ATOMIC_SEQ_CST);
}

void rtk_futex_await_notify(rtk_thread *self, const void *atomic, const int32_t *word, int32_t seen,
                            uintptr_t pc) {
    rtk_sync_step(self, word, pc);
    rtk_lifetimes_check_alive(self, (uintptr_t)atomic, pc);
    if (*word == seen)
        rtk_block_loosely(self, (rtk_wait){atomic, RTK_NEVER, "a notify on an atomic", .pc = pc});
    rtk_fences_pass(self);
    if (!rtk_is_instrumented(self, pc)) rtk_order_acquire(self, hidden_key_of_atomic(atomic));
}

void rtk_futex_notify(rtk_thread *self, const void *atomic, int32_t *monitor, bool all,
                      uintptr_t pc) {
    if (rtk_light.is_portable || rtk_is_instrumented(self, pc))
        rtk_sync_step(self, monitor ? monitor : atomic, pc);
    if (!rtk_is_instrumented(self, pc))
        release_for_library(self, atomic, hidden_key_of_atomic(atomic));
    rtk_fences_pass(self);
    if (monitor) __atomic_fetch_add(monitor, 1, __ATOMIC_SEQ_CST);
    if (all)
        rtk_wake_all(atomic);
    else
        rtk_wake_one(self, atomic);
}
