// references.c: each change of a count is an atomic update that both acquires and releases.
#include "subject/model/references.h"

#include "subject/model/atomics.h"
#include "subject/model/sync.h"

static void note_update(long *count, uintptr_t pc) {
    rtk_thread *self = rtk_self;
    if (!self) return;
    if (rtk_is_instrumented(self, pc)) {
        rtk_atomic_updated(count, sizeof *count, __ATOMIC_ACQ_REL, true, pc);
        return;
    }
    // The caller is a library, which got the pointer by synchronisation that we can't see. So its
    // access orders the threads, but is not checked for races.
    rtk_order_acquire(self, count);
    rtk_sync_release(self, count);
}

void rtk_reference_note_drop(long *count, uintptr_t pc) {
    rtk_atomic_step(count, true, pc);
    note_update(count, pc);
}

bool rtk_reference_drop(long *count, uintptr_t pc) {
    rtk_reference_note_drop(count, pc);
    return __atomic_fetch_sub(count, 1, __ATOMIC_ACQ_REL) == 0;
}

bool rtk_reference_add_if_alive(long *count, uintptr_t pc) {
    rtk_atomic_step(count, true, pc);
    long seen = __atomic_load_n(count, __ATOMIC_SEQ_CST);
    while (seen != -1 && !__atomic_compare_exchange_n(count, &seen, seen + 1, false,
                                                      __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST))
        continue;
    if (seen != -1) {
        note_update(count, pc);
        return true;
    }
    if (rtk_self && rtk_is_instrumented(rtk_self, pc))
        rtk_atomic_loaded(count, sizeof *count, __ATOMIC_SEQ_CST, pc);
    return false;
}

void rtk_reference_hold(const void *object, long *count, uintptr_t pc) {
    if (rtk_self) rtk_lifetimes_check_alive(rtk_self, (uintptr_t)object, pc);
    __atomic_fetch_add(count, 1, __ATOMIC_RELAXED);
}

// __cxa_end_catch doesn't say which exception it drops, so all exceptions share one key.
void rtk_reference_note_exception_drop(void) {
    static const char every_exception;
    if (!rtk_self) return;
    rtk_order_acquire(rtk_self, &every_exception);
    rtk_order_release(rtk_self, &every_exception);
}
