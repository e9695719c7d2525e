// happens_before.c: vector clocks. An ended thread's slot goes to a later thread, whose epochs
// carry on from it, so clocks grow with the threads alive at once and not with all that ever ran.
#include "subject/detect/happens_before.h"

#include <string.h>

#include "subject/base/assert.h"
#include "subject/base/map.h"
#include "subject/base/memory.h"
#include "subject/detect/memo.h"
#include "subject/run/run.h"
#include "subject/run/user_fibers.h"

// A thread that has had a slot, from `first_epoch` on. Findings get their threads' names from
// these.
typedef struct tenant {
    rtk_name name;
    uint32_t first_epoch;
    const struct tenant *earlier;
} tenant;

typedef struct slot {
    tenant *tenant;
    const rtk_thread *thread; // While it is taken.
    uint32_t last_epoch;      // Once it is vacant.
    bool taken;
} slot;

typedef struct sync_clock {
    rtk_vector_clock clock;
    uint32_t releaser; // The id, plus one, of the thread whose store heads the release sequence.
} sync_clock;

static struct {
    slot *slots;
    uint32_t slot_count, slot_capacity;
    rtk_map sync_clocks;
    rtk_vector_clock leaked; // What writes that raced may have told any thread.
    // The latest lookup, since an unlock mostly follows its own lock. The key is stored inverted,
    // or the leak check would take it for a pointer to the lock's block.
    uintptr_t latest_key;
    sync_clock *latest;
} order;

static void widen(rtk_vector_clock *clock, uint32_t size) {
    if (size <= clock->size) return;
    RTK_RESERVE(clock->epochs, clock->capacity, size - 1);
    RTK_ASSERT(clock->capacity % 4 == 0);
    clock->size = size;
}

// Clocks have room for whole groups of four, and are zero past their size. True if `into` has
// learnt of a later epoch.
static inline bool join_epochs(rtk_vector_clock *into, const rtk_vector_clock *from) {
    typedef int32_t group __attribute__((vector_size(16), may_alias));
    if (from->size > into->size) widen(into, from->size);
    if (from->fences > into->fences) into->fences = from->fences;
    if (from->position > into->position) into->position = from->position;
    group *ours = (group *)into->epochs;
    const group *theirs = (const group *)from->epochs;
    group news = {0};
    for (uint32_t i = 0, count = (from->size + 3) / 4; i < count; i++) {
        group is_later = theirs[i] > ours[i];
        ours[i] = (theirs[i] & is_later) | (ours[i] & ~is_later);
        news |= is_later;
    }
    return news[0] | news[1] | news[2] | news[3];
}

// A thread's clock is its own twin while the thread is in the allocator.
static rtk_vector_clock *other_twin(const rtk_vector_clock *clock) {
    return clock->with_allocator == clock ? NULL : clock->with_allocator;
}

static __attribute__((noinline)) void join_twins(rtk_vector_clock *into,
                                                 const rtk_vector_clock *from) {
    if (!other_twin(from)) return;
    if (!into->with_allocator) into->with_allocator = rtk_take(sizeof *into);
    join_epochs(into->with_allocator, from->with_allocator);
}

static inline void join(rtk_vector_clock *into, const rtk_vector_clock *from) {
    join_epochs(into, from);
    if (RTK_UNLIKELY(from->with_allocator)) join_twins(into, from);
}

// What an access does to a list of cells depends on what its thread knows.
static inline void learn(rtk_thread *thread, const rtk_vector_clock *from) {
    if (join_epochs(&thread->clock, from)) rtk_memo_forget();
    if (RTK_UNLIKELY(from->with_allocator)) join_twins(&thread->clock, from);
}

void rtk_clock_join(rtk_vector_clock *into, const rtk_vector_clock *from) {
    join(into, from);
}

static void empty(rtk_vector_clock *clock) {
    if (other_twin(clock)) empty(clock->with_allocator);
    if (clock->size) memset(clock->epochs, 0, clock->size * sizeof *clock->epochs);
    clock->size = clock->fences = clock->position = 0;
}

static inline void tick(rtk_thread *thread) {
    uint32_t epoch = ++thread->clock.epochs[thread->detect.slot];
    if (epoch > RTK_CELL_MAX_EPOCH)
        rtk_run_meet_limit(0,
                           "'%s' synchronised more than %u times, which is more than the race "
                           "detector can count",
                           rtk_name_text(thread->name), RTK_CELL_MAX_EPOCH);
    thread->stamp = rtk_cell_stamp(thread->detect.slot, epoch);
    thread->shared_depth = thread->call_depth | thread->fiber.exit_trap;
}

// A thread that takes over a slot seems to happen after the slot's last thread. That is true if its
// parent already does. Otherwise it could hide a race between the two, so a new slot is preferred
// while there is room.
static uint32_t find_slot(const rtk_thread *parent) {
    uint32_t vacant = 0;
    for (uint32_t i = 0; parent && i < order.slot_count; i++) {
        if (order.slots[i].taken) continue;
        if (rtk_order_knows(parent, i, order.slots[i].last_epoch)) return i;
        vacant = i;
    }
    if (order.slot_count == RTK_MAX_LIVE_THREADS) return vacant;
    RTK_RESERVE(order.slots, order.slot_capacity, order.slot_count);
    return order.slot_count++;
}

static void take_slot(rtk_thread *thread, uint32_t index) {
    slot *home = &order.slots[index];
    RTK_ASSERT(index < order.slot_count && !home->taken);
    tenant *fresh = rtk_take(sizeof *fresh);
    *fresh = (tenant){thread->name, home->last_epoch + 1, home->tenant};
    home->tenant = fresh;
    home->taken = true;
    home->thread = thread;
    thread->detect.slot = index;
    widen(&thread->clock, index + 1);
    thread->clock.epochs[index] = home->last_epoch;
    tick(thread);
}

void rtk_order_start(rtk_thread *parent, rtk_thread *child) {
    if (parent) {
        rtk_notice_stack(parent);
        join(&child->clock, &parent->clock);
        tick(parent);
    }
    take_slot(child, find_slot(parent));
}

static void discard(rtk_vector_clock *clock) {
    if (other_twin(clock)) discard(clock->with_allocator);
    rtk_give(other_twin(clock), sizeof *clock);
    rtk_give(clock->epochs, clock->capacity * sizeof *clock->epochs);
    *clock = (rtk_vector_clock){0};
}

void rtk_order_end(rtk_thread *thread) {
    RTK_ASSERT(order.slots[thread->detect.slot].taken &&
               order.slots[thread->detect.slot].thread == thread);
    order.slots[thread->detect.slot].last_epoch = thread->clock.epochs[thread->detect.slot];
    order.slots[thread->detect.slot].taken = false;
    rtk_order_forget(thread);
    thread->ignores_order = false;
    rtk_order_release(thread, thread);
    discard(&thread->clock);
    discard(&thread->detect.unfenced);
    discard(&thread->detect.fenced);
}

static inline sync_clock *sync_clock_if_any(const void *key) {
    if (order.latest_key == ~(uintptr_t)key) return order.latest;
    sync_clock *known = (sync_clock *)rtk_map_get(&order.sync_clocks, (uintptr_t)key);
    if (known) order.latest_key = ~(uintptr_t)key, order.latest = known;
    return known;
}

static inline sync_clock *sync_clock_of(const void *key) {
    sync_clock *known = sync_clock_if_any(key);
    if (!known)
        *rtk_map_at(&order.sync_clocks, (uintptr_t)key) =
            (uintptr_t)(known = rtk_take(sizeof *known));
    return known;
}

void rtk_order_acquire(rtk_thread *thread, const void *key) {
    rtk_order_load(thread, key, true);
}

void rtk_order_release(rtk_thread *thread, const void *key) {
    rtk_order_update(thread, key, true);
}

void rtk_order_release_in_epoch(rtk_thread *thread, const void *key) {
    if (!thread->observing) join(&sync_clock_of(key)->clock, &thread->clock);
}

void rtk_order_become(rtk_thread *thread, const void *key) {
    // The thread has done nothing in the epoch that its release began, so whoever knows of that
    // release may have the slot.
    slot *old = &order.slots[thread->detect.slot];
    old->last_epoch = thread->clock.epochs[thread->detect.slot] - 1;
    old->taken = false;
    empty(&thread->clock);
    empty(&thread->detect.unfenced);
    empty(&thread->detect.fenced);
    rtk_order_acquire(thread, key);
    take_slot(thread, find_slot(thread));
}

void rtk_order_tick(rtk_thread *thread) {
    tick(thread);
}

void rtk_order_enter_allocator(rtk_thread *thread) {
    rtk_vector_clock own = thread->clock;
    rtk_vector_clock *twin = own.with_allocator ? own.with_allocator : rtk_take(sizeof own);
    join_epochs(twin, &own);
    thread->clock = *twin;
    thread->clock.with_allocator = &thread->clock;
    *twin = own;
    thread->detect.set_aside = twin;
    // In a new epoch no cell covers an access, so each of the allocator's is seen.
    tick(thread);
}

void rtk_order_leave_allocator(rtk_thread *thread) {
    rtk_vector_clock *twin = thread->detect.set_aside, own = *twin;
    *twin = thread->clock;
    twin->with_allocator = NULL;
    thread->clock = own;
    thread->clock.with_allocator = twin;
    widen(&thread->clock, thread->detect.slot + 1);
    thread->clock.epochs[thread->detect.slot] = twin->epochs[thread->detect.slot];
    tick(thread);
}

bool rtk_order_knows_through_allocator(const rtk_thread *thread, uint32_t index, uint32_t epoch) {
    const rtk_vector_clock *twin = thread->clock.with_allocator;
    return twin && index < twin->size && epoch <= twin->epochs[index];
}

void rtk_order_forget(const void *key) {
    sync_clock *known = sync_clock_if_any(key);
    if (!known) return;
    empty(&known->clock);
    known->releaser = 0;
}

void rtk_order_move(const void *from, const void *to) {
    const sync_clock *known = sync_clock_if_any(from);
    if (!known || !known->clock.size) return;
    join(&sync_clock_of(to)->clock, &known->clock);
    rtk_order_forget(from);
}

void rtk_order_copy(const void *to_key, const void *from_key) {
    rtk_order_forget(to_key);
    const sync_clock *from = sync_clock_if_any(from_key);
    if (!from) return;
    sync_clock *to = sync_clock_of(to_key);
    join(&to->clock, &from->clock);
    to->releaser = from->releaser;
}

void rtk_order_load(rtk_thread *thread, const void *key, bool acquire) {
    if (RTK_UNLIKELY(thread->observing | thread->ignores_order)) {
        thread->ignores_accesses |= acquire && thread->observing;
        return;
    }
    const sync_clock *known = sync_clock_if_any(key);
    if (known && acquire)
        learn(thread, &known->clock);
    else if (known)
        join(&thread->detect.unfenced, &known->clock);
}

void rtk_order_update(rtk_thread *thread, const void *key, bool release) {
    if (thread->observing | thread->ignores_order || (!release && !thread->detect.fenced.size))
        return;
    rtk_notice_stack(thread); // If it has left a fiber, it did so before this release.
    join(&sync_clock_of(key)->clock, release ? &thread->clock : &thread->detect.fenced);
    if (release) tick(thread);
}

void rtk_order_store(rtk_thread *thread, const void *key, bool release) {
    if (RTK_UNLIKELY(thread->ignores_order)) return;
    // A store ends the release sequence, unless the same thread began the sequence.
    sync_clock *known = release ? sync_clock_of(key) : sync_clock_if_any(key);
    if (known && known->releaser != thread->id + 1) {
        empty(&known->clock);
        known->releaser = release ? thread->id + 1 : 0;
    }
    rtk_order_update(thread, key, release);
}

void rtk_order_fence(rtk_thread *thread, bool acquire, bool release) {
    if (thread->ignores_order) return;
    if (acquire) learn(thread, &thread->detect.unfenced);
    if (!release) return;
    rtk_notice_stack(thread);
    join(&thread->detect.fenced, &thread->clock);
    tick(thread);
}

static void leak(uint32_t index, uint32_t epoch) {
    widen(&order.leaked, index + 1);
    if (order.leaked.epochs[index] < epoch) order.leaked.epochs[index] = epoch;
}

// The writer's clock at that epoch wasn't kept, so this takes an upper bound: its clock now, or if
// it has ended, every thread's latest epoch.
void rtk_order_note_racy_write(uint32_t writer, uint32_t epoch) {
    const slot *home = &order.slots[writer];
    bool is_running = home->taken && home->tenant->first_epoch <= epoch;
    for (uint32_t i = 0; i < order.slot_count; i++) {
        const slot *other = &order.slots[i];
        if (i == writer)
            leak(i, epoch);
        else if (!is_running)
            leak(i, other->taken ? other->thread->clock.epochs[i] : other->last_epoch);
        else if (i < home->thread->clock.size)
            leak(i, home->thread->clock.epochs[i]);
    }
}

bool rtk_order_has_leaked(uint32_t index, uint32_t epoch) {
    return index < order.leaked.size && epoch <= order.leaked.epochs[index];
}

void rtk_order_rename(const rtk_thread *thread) {
    order.slots[thread->detect.slot].tenant->name = thread->name;
}

rtk_name rtk_order_thread_name(uint32_t index, uint32_t epoch) {
    RTK_ASSERT(index < order.slot_count && epoch > 0);
    const tenant *at = order.slots[index].tenant;
    while (at->first_epoch > epoch) at = at->earlier;
    return at->name;
}
