// lineup.h: one pass's list, kept as the very array that the pass walks.
//
// Slots move only in rtk_lineup_refresh, between passes. Until then a newcomer or a new order
// waits in a queue, and a removal empties its slot. Every function needs the engine's lock.
#ifndef RTK_SAFE_LINEUP_H
#define RTK_SAFE_LINEUP_H

#include "ring.h"
#include "state.h"

typedef struct rtk_key {
    int32_t order;
    uint64_t ticket; // Unique, and later for a later listing.
} rtk_key;

// All that a call needs, so that a pass reads nothing else.
typedef struct rtk_slot {
    _Atomic(rtk_pass_hook) hook; // NULL once removed; rtk_slot_inactive while switched off.
    void *user;
} rtk_slot;

// What a slot is sorted by, and whose it is. It is kept apart so that the slots stay small.
typedef struct rtk_tenant {
    rtk_key key;
    const rtk_component *component; // May dangle once `gone` is set.
    uint64_t serial;
    bool gone;
} rtk_tenant;

// A component's place in one lineup. Zeroed, it has none.
typedef struct rtk_spot {
    rtk_ring queued;
    const rtk_component *component;
    rtk_key wanted; // The key that it will get at the next refresh.
    rtk_key seat;   // The key of its slot, if `seated`.
    bool seated;
} rtk_spot;

typedef struct rtk_lineup {
    rtk_pass pass;
    rtk_slot *slots;
    rtk_tenant *tenants; // One for each slot, sorted by key.
    size_t count, capacity;
    size_t first_gone; // SIZE_MAX: none.
    rtk_ring queue;
} rtk_lineup;

void rtk_slot_inactive(void *user, const rtk_time *time);

static inline bool rtk_spot_listed(const rtk_spot *spot) {
    return spot->seated || rtk_ring_linked(&spot->queued);
}

void rtk_lineup_init(rtk_lineup *lineup, rtk_pass pass);
void rtk_lineup_free(rtk_lineup *lineup);
// From the next refresh, the component stands behind the others of its present order.
void rtk_lineup_put(rtk_lineup *lineup, rtk_spot *spot, const rtk_component *component,
                    uint64_t ticket);
// Empties the component's slot at once, without reading the component.
void rtk_lineup_drop(rtk_lineup *lineup, rtk_spot *spot);
// Shows a change of enabled or visible at once.
void rtk_lineup_switch(rtk_lineup *lineup, const rtk_spot *spot);
// O(1) if nothing has changed. Out of memory, the queue waits for the next refresh.
void rtk_lineup_refresh(rtk_lineup *lineup);

#endif
