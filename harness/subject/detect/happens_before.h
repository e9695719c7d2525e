// happens_before.h: C11's happens-before relation, kept with vector clocks.
//
// As in FastTrack (Flanagan and Freund, 2009), a thread's life is cut into numbered epochs, and a
// new epoch starts after each release. Each live thread has a slot, which is its index in every
// vector clock. A thread's clock holds, for each slot, the latest epoch that happens before the
// thread's present. The shadow stamps an access with its slot and epoch alone, so to ask whether
// that access happens before a thread's next one is one comparison: rtk_order_knows.
//
// Threads synchronise through a key, the address of a mutex, an atomic or the like. Each key has a
// sync clock. A release joins the thread's clock into the key's, and an acquire joins the key's
// clock into the thread's. To join is to take the maximum in each slot:
//
//                   A's clock   m's clock   B's clock
//   A writes x      [3, 0]                  [1, 5]     x's cell says: slot 0, epoch 3
//   A unlocks m     [4, 0]      [3, 0]
//   B locks m                               [3, 5]
//   B reads x                                          3 <= B's 3, so there is no race
//
// An atomic's sync clock stands for its release sequence. A release store starts a sequence, any
// read-modify-write continues it, and another thread's store ends it, which empties the clock.
// Relaxed operations order nothing by themselves, but fences can make them. A relaxed load joins
// into the thread's `unfenced` clock, which its next acquire fence takes up. A release fence copies
// the thread's clock to `fenced`, which its later relaxed stores publish.
#ifndef RTK_DETECT_HAPPENS_BEFORE_H
#define RTK_DETECT_HAPPENS_BEFORE_H

#include "subject/run/thread.h"

// `parent` is NULL for the first thread.
void rtk_order_start(rtk_thread *parent, rtk_thread *child);
// Releases with the thread's address as the key, which its joiner acquires. Then frees the slot.
void rtk_order_end(rtk_thread *thread);

void rtk_order_acquire(rtk_thread *thread, const void *key);
// Adds to what the key already carries.
void rtk_order_release(rtk_thread *thread, const void *key);
// The same with no new epoch, so the thread's next accesses too seem to come before the release.
void rtk_order_release_in_epoch(rtk_thread *thread, const void *key);
void rtk_order_forget(const void *key);
// Adds what the first key carries to the second, and forgets the first.
void rtk_order_move(const void *from, const void *to);
// Makes one key carry just what another does.
void rtk_order_copy(const void *to_key, const void *from_key);

// Just after a release: the thread forgets its past, and goes on in another slot, knowing only what
// the key carries.
void rtk_order_become(rtk_thread *thread, const void *key);

// Starts a new epoch, so that the shadow covers none of the thread's next accesses.
void rtk_order_tick(rtk_thread *thread);

// Around a call of the program's own allocator. What it acquires orders the allocator's own
// accesses, but not its callers'. So each clock has a twin, `with_allocator`, that is joined
// wherever the clock is, and the thread goes by its twin during the call.
void rtk_order_enter_allocator(rtk_thread *thread);
void rtk_order_leave_allocator(rtk_thread *thread);
bool rtk_order_knows_through_allocator(const rtk_thread *thread, uint32_t slot, uint32_t epoch);

// Atomics. A read-modify-write is a load and then an update.
void rtk_order_load(rtk_thread *thread, const void *key, bool acquire);
void rtk_order_store(rtk_thread *thread, const void *key, bool release);
void rtk_order_update(rtk_thread *thread, const void *key, bool release);
void rtk_order_fence(rtk_thread *thread, bool acquire, bool release);

void rtk_clock_join(rtk_vector_clock *into, const rtk_vector_clock *from);

static inline bool rtk_clock_knows(const rtk_vector_clock *clock, uint32_t slot, uint32_t epoch) {
    return slot < clock->size && epoch <= clock->epochs[slot];
}

static inline bool rtk_order_knows(const rtk_thread *thread, uint32_t slot, uint32_t epoch) {
    return rtk_clock_knows(&thread->clock, slot, epoch);
}

// The thread's present.
static inline uint32_t rtk_order_slot(const rtk_thread *thread) {
    return thread->detect.slot;
}

static inline uint32_t rtk_order_epoch(const rtk_thread *thread) {
    return thread->clock.epochs[thread->detect.slot];
}

// A racing write orders nothing, but it can still pass a pointer to its reader. This notes that any
// thread may now have heard of all that happens before that write. Only returns.c asks.
void rtk_order_note_racy_write(uint32_t slot, uint32_t epoch);
// Whether a racing write may have told any thread of that epoch.
bool rtk_order_has_leaked(uint32_t slot, uint32_t epoch);

// Accesses that the thread has made go by its new name too.
void rtk_order_rename(const rtk_thread *thread);
// The thread that had the slot in that epoch.
rtk_name rtk_order_thread_name(uint32_t slot, uint32_t epoch);

#endif
