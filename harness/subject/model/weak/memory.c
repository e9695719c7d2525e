// memory.c: works out which outcomes C11 allows an atomic operation, and has the strategy pick one.
#include "subject/model/weak/memory.h"

#include <string.h>

#include "subject/base/assert.h"
#include "subject/detect/happens_before.h"
#include "subject/model/weak/causes.h"
#include "subject/model/weak/history.h"
#include "subject/model/weak/orders.h"
#include "subject/model/weak/seq_cst.h"
#include "subject/run/barriers.h"
#include "subject/run/effects.h"
#include "subject/run/elapsed.h"
#include "subject/run/site.h"
#include "subject/run/thread_table.h"
#include "subject/sched/scheduler.h"
#include "subject/sched/setup.h"

enum { MOST_STALE_LOADS = 2 };

// The write that is being carried out, until rtk_weak_note_written.
static struct {
    const rtk_history *history; // NULL if it has none.
    uint32_t distance;
    bool is_near_barrier;
} writing;

// The seq_cst position when a thread last read another's store, and didn't synchronise with it.
static uint32_t told_loosely_at;

static uint32_t flushes;

static void flush(void) {
    rtk_depend(0, RTK_EFFECT_UNKNOWN);
    flushes++;
}

void rtk_weak_flush(void) {
    if (rtk_memory_is_weak()) flush();
}

void rtk_membarrier(rtk_thread *self, uintptr_t pc) {
    rtk_step_call(self, pc);
    rtk_weak_flush();
}

// We can't tell whether a barrier in assembly comes before the operation or after it. So there is a
// flush on both sides.
static void pass_any_barrier(const rtk_thread *self, uintptr_t pc) {
    writing.is_near_barrier = rtk_barrier_is_near(self, pc);
    if (writing.is_near_barrier) flush();
}

// Until a second thread starts, every store happens before all that other threads will do.
static bool can_be_weak(const rtk_thread *self, const volatile void *at, size_t size) {
    return !self->observing && rtk_threads_started() > 1 && size <= RTK_WIDEST_ATOMIC &&
           !(size & (size - 1)) && (uintptr_t)at % size == 0;
}

static bool has_seen(const rtk_vector_clock *clock, const rtk_store *store) {
    if (rtk_clock_knows(clock, store->slot, store->epoch)) return true;
    for (uint32_t i = 0; i < store->reader_count; i++)
        if (rtk_clock_knows(clock, store->readers[i].slot, store->readers[i].epoch)) return true;
    return false;
}

// Leaves out what a seq_cst store means to a seq_cst access.
static bool is_visible(const rtk_thread *self, const rtk_store *store, int order) {
    if (store->flushes != flushes || self->ignores_order) return true;
    if (has_seen(&self->clock, store) || has_seen(rtk_fences_view(self->clock.fences), store))
        return true;
    if (rtk_atomic_is_seq_cst(store->order) && store->fences < self->clock.fences) return true;
    if (rtk_atomic_is_seq_cst(order) &&
        rtk_clock_knows(rtk_fences_view(rtk_fences_count()), store->slot, store->epoch))
        return true;
    return rtk_elapsed.now_ns - store->made_ns > rtk_run.request->slack_ns;
}

// The distance of the oldest store that an operation of this order may use.
static uint32_t reach(const rtk_thread *self, const rtk_history *history, int order, bool writes) {
    uint32_t distance = 0;
    uint32_t limit = UINT32_MAX; // The operation must come before this position.
    for (; distance + 1 < history->count; distance++) {
        const rtk_store *store = history->stores[distance];
        if (is_visible(self, store, order)) break;
        if (rtk_atomic_is_seq_cst(order) && rtk_atomic_is_seq_cst(store->order))
            limit = store->position;
        if (limit == UINT32_MAX) continue;
        // If no relaxed operation can have told of the store, the load could as well have run
        // before it. So a program of seq_cst atomics alone has no weak outcome.
        if (writes || self->clock.position >= limit || told_loosely_at < limit) break;
        // To read the older store could put the load after anything that came before that.
        if (history->stores[distance + 1]->position >= limit) break;
    }
    return distance;
}

static bool holds(const rtk_history *history, uint32_t distance, const void *value) {
    return memcmp(history->stores[distance]->value, value, history->size) == 0;
}

// The outcomes that read an overwritten store, unless that holds `except`, which may be NULL.
static uint64_t stale_loads(const rtk_thread *self, const rtk_history *history, int order,
                            const void *except) {
    uint64_t outcomes = 0;
    for (uint32_t distance = reach(self, history, order, false); distance > 0; distance--) {
        const rtk_reader *reader = rtk_store_reader(history->stores[distance], self);
        if (reader && reader->stale_loads == MOST_STALE_LOADS) continue;
        if (!except || !holds(history, distance, except))
            outcomes |= RTK_WEAK_BIT(RTK_WEAK_STALE + distance);
    }
    return outcomes;
}

// The outcomes that write after an overwritten store, which must hold `only` unless that is NULL.
static uint64_t overtaken_writes(const rtk_thread *self, const rtk_history *history, int order,
                                 const void *only) {
    uint64_t outcomes = 0;
    for (uint32_t distance = reach(self, history, order, true); distance > 0; distance--) {
        if (history->stores[distance - 1]->is_update || distance + 1 == RTK_WEAK_DEPTH) continue;
        if (!only || holds(history, distance, only))
            outcomes |= RTK_WEAK_BIT(RTK_WEAK_OVERTAKEN + distance);
    }
    return outcomes;
}

// A fence and a seq_cst access have different results in their two orders.
static void depend_on_fences(int order) {
    if (rtk_atomic_is_seq_cst(order)) rtk_depend((uintptr_t)&rtk_fences_key, RTK_EFFECT_READ);
}

static volatile void *cell_of(const rtk_history *history, uint32_t distance) {
    return distance ? history->stores[distance]->value : (void *)history->address;
}

static void note_told(const rtk_thread *self, const rtk_store *store, int order) {
    bool synchronises = rtk_atomic_acquires(order) && rtk_atomic_releases(store->order);
    if (!synchronises && !rtk_clock_knows(&self->clock, store->slot, store->epoch))
        told_loosely_at = rtk_seq_cst_position();
}

static volatile void *load_from(rtk_thread *self, const rtk_history *history, uint32_t distance,
                                int order, uintptr_t pc) {
    rtk_store_note_reader(history->stores[distance], self)->stale_loads += distance > 0;
    note_told(self, history->stores[distance], order);
    if (distance) rtk_weak_name_stale_load(self, history, distance, order, pc);
    return cell_of(history, distance);
}

static volatile void *write_after(rtk_thread *self, rtk_history *history, uint32_t distance,
                                  int order, bool is_update, uintptr_t pc) {
    if (distance) rtk_weak_name_overtaken_write(self, history, distance, order, is_update, pc);
    if (is_update) note_told(self, history->stores[distance], order);
    if (rtk_atomic_is_seq_cst(order)) rtk_seq_cst_store(self);
    rtk_store *store = rtk_history_insert(history, distance);
    store->position = rtk_seq_cst_position();
    store->slot = rtk_order_slot(self);
    store->epoch = rtk_order_epoch(self);
    store->fences = rtk_fences_count();
    store->flushes = flushes;
    flushes += writing.is_near_barrier;
    store->made_ns = rtk_elapsed.now_ns;
    store->order = order;
    store->is_update = is_update;
    if (rtk_run.detailed) store->made = rtk_moment_of(self, pc);
    writing.history = history;
    writing.distance = distance;
    return cell_of(history, distance);
}

volatile void *rtk_weak_load(rtk_thread *self, const volatile void *at, size_t size, int order,
                             uintptr_t pc) {
    depend_on_fences(order);
    if (!can_be_weak(self, at, size)) return (volatile void *)at;
    pass_any_barrier(self, pc);
    rtk_history *history = rtk_history_find((uintptr_t)at, size);
    if (!history) return (volatile void *)at;
    uint32_t outcome = rtk_choose_weak(self, stale_loads(self, history, order, NULL));
    return load_from(self, history, outcome - RTK_WEAK_STALE, order, pc);
}

volatile void *rtk_weak_write(rtk_thread *self, volatile void *at, size_t size, int order,
                              bool is_update, uintptr_t pc) {
    depend_on_fences(order);
    if (!can_be_weak(self, at, size)) return at;
    pass_any_barrier(self, pc);
    rtk_history *history = rtk_history_open((uintptr_t)at, size);
    uint32_t outcome = rtk_choose_weak(self, overtaken_writes(self, history, order, NULL));
    return write_after(self, history, outcome ? outcome - RTK_WEAK_OVERTAKEN : 0, order, is_update,
                       pc);
}

volatile void *rtk_weak_swap(rtk_thread *self, volatile void *at, size_t size, const void *expected,
                             int order, int failure_order, uintptr_t pc) {
    depend_on_fences(rtk_atomic_is_seq_cst(order) ? order : failure_order);
    if (!can_be_weak(self, at, size)) return at;
    pass_any_barrier(self, pc);
    rtk_history *history = rtk_history_find((uintptr_t)at, size);
    uint32_t outcome = 0;
    if (history)
        outcome = rtk_choose_weak(self, stale_loads(self, history, failure_order, expected) |
                                            overtaken_writes(self, history, order, expected));
    bool swaps =
        outcome ? outcome >= RTK_WEAK_OVERTAKEN : memcmp((const void *)at, expected, size) == 0;
    if (!swaps) return history ? load_from(self, history, outcome, failure_order, pc) : at;
    return write_after(self, rtk_history_open((uintptr_t)at, size),
                       outcome ? outcome - RTK_WEAK_OVERTAKEN : 0, order, true, pc);
}

bool rtk_weak_swap_fails(rtk_thread *self, uintptr_t pc) {
    if (rtk_run.request->memory_model == RTK_MEMORY_C11) rtk_setup_end();
    self->steps++; // The swap's own step is for its other outcomes.
    rtk_run.search->had_choice |= rtk_run.request->memory_model == RTK_MEMORY_C11;
    bool may_fail = rtk_memory_is_weak() && !self->model.swap_has_failed && !self->observing;
    self->model.swap_has_failed =
        may_fail && rtk_choose_weak(self, RTK_WEAK_BIT(RTK_WEAK_FAILED_SWAP));
    if (self->model.swap_has_failed) rtk_weak_name_failed_swap(self, pc);
    return self->model.swap_has_failed;
}

void rtk_weak_note_written(void) {
    const rtk_history *history = writing.history;
    if (history && !writing.distance)
        memcpy(history->stores[0]->value, (const void *)history->address, history->size);
    writing.history = NULL;
}

void rtk_weak_note_seen(rtk_thread *self, const volatile void *at) {
    const rtk_history *history = rtk_memory_is_weak() ? rtk_history_find((uintptr_t)at, 0) : NULL;
    if (history) rtk_store_note_reader(history->stores[0], self);
}
