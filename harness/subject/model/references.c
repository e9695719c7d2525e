// references.c: each change of a count is an atomic update that both acquires and releases.
#include "subject/model/references.h"

#include "subject/model/atomics.h"
#include "subject/model/sync.h"

static void note_update(rtk_atomic count) {
    rtk_thread *self = rtk_self;
    if (!self) return;
    if (rtk_is_instrumented(self, count.pc)) {
        rtk_atomic_updated(count, __ATOMIC_ACQ_REL, true);
        return;
    }
    // The caller is a library, which got the pointer by synchronisation that we can't see. So its
    // access orders the threads, but is not checked for races.
    rtk_order_acquire(self, (const void *)count.at);
    rtk_sync_release(self, (const void *)count.at);
}

void rtk_reference_note_drop(long *count, uintptr_t pc) {
    note_update(rtk_atomic_begin_on_last(count, sizeof *count, true, pc));
}

bool rtk_reference_drop(long *count, uintptr_t pc) {
    rtk_reference_note_drop(count, pc);
    return __atomic_fetch_sub(count, 1, __ATOMIC_ACQ_REL) == 0;
}

bool rtk_reference_add_if_alive(long *count, uintptr_t pc) {
    rtk_atomic it = rtk_atomic_begin_on_last(count, sizeof *count, true, pc);
    long seen = __atomic_load_n(count, __ATOMIC_SEQ_CST);
    while (seen != -1 && !__atomic_compare_exchange_n(count, &seen, seen + 1, false,
                                                      __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST))
        continue;
    if (seen != -1) {
        note_update(it);
        return true;
    }
    if (rtk_self && rtk_is_instrumented(rtk_self, pc)) rtk_atomic_loaded(it, __ATOMIC_SEQ_CST);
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
