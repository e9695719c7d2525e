// safe.h: the engine of the default profile.
//
// One lock guards the engine, and is never held while game code runs. Instead each running call
// into a component is recorded, and a removal waits until no other thread is in a call on that
// component. When rtk_game_remove returns true, the component may be freed.
//
// Each component in the collection has one rtk_entry, which is linked into:
//   rope     the collection's order, with O(log n) access by index (rope.h)
//   table    the look-up by the component's address (table.h)
//   lineups  the sorted arrays that the update and draw passes walk (lineup.h)
//
// A ticket is a number from one counter, which tells which of two operations came first. A serial
// is a component's unique number, which tells it from a later component at the same address.
#ifndef RTK_SAFE_H
#define RTK_SAFE_H

#include <uv.h>

#include "lineup.h"
#include "rope.h"
#include "table.h"

// A component's time in the collection, from one add to the next removal. Stays can be compared
// after the component is freed.
typedef struct rtk_stay {
    rtk_component *component;
    uint64_t serial;
    uint64_t ticket; // When it was added.
} rtk_stay;

typedef struct rtk_entry {
    rtk_node node;
    rtk_cell cell;
    rtk_stay stay;
    rtk_strong *owner;
    rtk_ring arriving; // Linked while another thread's add waits for a frame.
    rtk_spot spots[RTK_PASSES];
} rtk_entry;

// A running call into a component, recorded on the caller's stack. Updates and draws are too
// frequent to record like this, so a pass publishes `cursor` instead.
typedef struct rtk_hook_call {
    rtk_ring link;
    rtk_stay stay;
    uv_thread_t thread;
    bool is_removed_hook;
} rtk_hook_call;

typedef struct rtk_safe {
    rtk_engine base;
    uv_thread_t game_thread;
    bool asymmetric; // As rtk_fence_init answered.
    _Atomic(uint64_t) serials;

    uv_mutex_t lock;
    uv_cond_t call_ended;
    uint64_t tickets; // Orders adds, listings and removals.
    rtk_rope rope;
    rtk_table table;
    rtk_ring arrivals, calls, removals;
    rtk_lineup lineups[RTK_PASSES];
    const rtk_lineup *walking; // The lineup of the running pass, or NULL.
    size_t startup_index;      // Of the next component that startup will initialize.
    bool started;
    bool closing, closed; // Closing refuses other threads' adds; closed refuses every add.

    // Shared by the running pass and by removals, without the lock: see pass.c.
    atomic_size_t cursor; // 1 + the index of the slot that the pass is at; 0 before the first.
    atomic_bool watched;  // A removal waits for the cursor to move.
} rtk_safe;

static inline bool rtk_same_thread(uv_thread_t a, uv_thread_t b) {
    return uv_thread_equal(&a, &b);
}

static inline bool rtk_safe_on_game_thread(const rtk_safe *safe) {
    return rtk_same_thread(safe->game_thread, uv_thread_self());
}

// NULL past the end.
static inline rtk_entry *rtk_safe_at(const rtk_safe *safe, rtk_mark mark, size_t index) {
    rtk_node *node = rtk_rope_at(&safe->rope, mark, index);
    return node ? RTK_CONTAINER(node, rtk_entry, node) : NULL;
}

static inline rtk_entry *rtk_safe_find(const rtk_safe *safe, const rtk_component *component) {
    rtk_cell *cell = rtk_table_find(&safe->table, component);
    return cell ? RTK_CONTAINER(cell, rtk_entry, cell) : NULL;
}

// flight.c. Each needs the lock.

// A thread's wait for the running calls on one component, or on all. It ignores stays whose ticket
// is `horizon` or later, since those began after the removal did.
typedef struct rtk_removal {
    rtk_ring link;
    const rtk_component *component; // NULL: all.
    uint64_t serial;                // 0: unknown.
    uint64_t horizon;
    uv_thread_t thread;
    bool waiting, visiting;
    bool credited; // Its caller gets true. Each stay that ends is credited to one removal.

    // To announce a removal is to log it and call the `removed` hook. Any thread that is removing
    // the same component may do that, from these members.
    bool unannounced;
    bool known; // The game has heard of the component, so it gets the `removed` hook.
    rtk_stay stay;
    rtk_strong *owner; // Borrowed.
} rtk_removal;

void rtk_safe_begin_call(rtk_safe *safe, rtk_hook_call *call, rtk_stay stay);
void rtk_safe_end_call(rtk_safe *safe, rtk_hook_call *call);
// Waits for the running calls, and then announces the removal unless another thread has. It
// releases the lock while it waits and while the hook runs.
void rtk_safe_settle(rtk_safe *safe, rtk_removal *removal);

// pass.c
void rtk_safe_run_pass(rtk_engine *engine, rtk_pass pass, const rtk_time *time);
void rtk_safe_deliver(rtk_engine *engine, const rtk_input *input);

// removal.c
bool rtk_safe_remove(rtk_engine *engine, rtk_component *component);
void rtk_safe_clear(rtk_engine *engine);
// Needs the lock, and releases it. Empties the collection, with no event.
void rtk_safe_empty_and_unlock(rtk_safe *safe);

#endif
