// happens_before.h: C11's happens-before, kept as a vector clock for each thread and each key. A
// key is the address of whatever the threads synchronise through.
#ifndef RTK_DETECT_HAPPENS_BEFORE_H
#define RTK_DETECT_HAPPENS_BEFORE_H

#include "subject/run/thread.h"

// `parent` is NULL for the first thread.
void rtk_order_start(rtk_thread *parent, rtk_thread *child);
// Releases the thread's own address, for whoever joins it, and frees its slot.
void rtk_order_end(rtk_thread *thread);

void rtk_order_acquire(rtk_thread *thread, const void *key);
// Adds to what the key already carries.
void rtk_order_release(rtk_thread *thread, const void *key);
void rtk_order_forget(const void *key);

// Starts a new epoch, so that the shadow covers none of the thread's next accesses.
void rtk_order_tick(rtk_thread *thread);

// Atomics. A read-modify-write is a load and then an update.
void rtk_order_load(rtk_thread *thread, const void *key, bool acquire);
void rtk_order_store(rtk_thread *thread, const void *key, bool release);
void rtk_order_update(rtk_thread *thread, const void *key, bool release);
void rtk_order_fence(rtk_thread *thread, bool acquire, bool release);

static inline bool rtk_order_knows(const rtk_thread *thread, uint32_t slot, uint32_t epoch) {
    return slot < thread->clock.size && epoch <= thread->clock.epochs[slot];
}

// A write that races orders nothing, but whoever reads it may learn what its thread knew.
void rtk_order_note_racy_write(uint32_t slot, uint32_t epoch);
// Whether any thread may have learnt of that epoch in such a way.
bool rtk_order_has_leaked(uint32_t slot, uint32_t epoch);

// Accesses that the thread has made go by its new name too.
void rtk_order_rename(const rtk_thread *thread);
// The thread that had the slot in that epoch.
rtk_name rtk_order_thread_name(uint32_t slot, uint32_t epoch);

#endif
