// transitions.h: dynamic partial-order reduction, with source sets and sleep sets (Source-DPOR, of
// Abdulla, Aronis, Jonsson and Sagonas, 2014).
//
// A run is a sequence of transitions. Each is what one thread does between two decisions. Two
// transitions are dependent if they touch the same byte or key, and one writes it. Runs that differ
// only in the order of independent transitions have the same outcome, so one run of each such class
// will do.
//
// The search is stateless and depth-first: tree.h keeps only the present path, with a node for each
// decision, and each run replays that path from the start and then extends it (exhaustive.c). A new
// node has one branch. Further branches are added only on evidence, which this file finds:
//
// 1. A vector clock over transitions (`past`) says which happen before which.
// 2. As transition B ends, it is in a race with each earlier transition A of another thread that is
//    dependent with B, and that doesn't already happen before B's thread.
// 3. To reverse the race, take the transitions after A that don't happen after A, followed by B.
//    The initials of that sequence are the threads that could go first in it.
// 4. Unless A's node already has one of the initials in its backtrack set (`wanted`), one is added.
//
// For example, in the run "A writes x, B writes y, C reads y and x", C's read races with A's write.
// To put C before A needs B first, so B is the initial, and is added to the node at which A ran.
//
// Sleep sets remove most of the remaining duplicates. Once a node has explored a thread, that
// thread sleeps in the node's other branches, until a dependent transition runs. A run in which
// every enabled thread sleeps is abandoned. (This has nothing to do with sleeping in virtual time.)
#ifndef RTK_SEARCH_DPOR_TRANSITIONS_H
#define RTK_SEARCH_DPOR_TRANSITIONS_H

#include "subject/run/effects.h"
#include "subject/run/run.h"
#include "subject/search/dpor/tree.h"

typedef struct rtk_key_touch {
    uintptr_t key;
    rtk_effect effect; // Never RTK_EFFECT_UNKNOWN, which is a write to a key that all others read.
    uint8_t bytes;     // A bit for each of the key's 8.
    bool is_access;    // Of memory, whether plain or atomic, and not a call on an object.
} rtk_key_touch;

// `node` is the decision that chose the thread, or NULL. `is_new`: no earlier run has made this
// transition after the same prefix, so its races have yet to be reversed.
void rtk_transition_begin(uint32_t thread, rtk_dpor_node *node, bool is_new);
// These note what the open transition touches, and are the hooks of run/effects.h.
void rtk_transition_touch(uintptr_t key, rtk_effect effect);
void rtk_transition_touch_bytes(uintptr_t address, uint8_t bytes, rtk_effect effect);
void rtk_transition_touch_atomic(uintptr_t address, size_t size, rtk_effect effect);
// The open transition's touches so far. The caller may change their effects.
rtk_key_touch *rtk_transition_touches(uint32_t *count);
// The number of the latest transition, from 1.
uint32_t rtk_transition_number(void);
// Whether another thread has since written anything that this one touched in its transitions from
// number `first` on.
bool rtk_transitions_are_outdated(uint32_t thread, uint32_t first);
// The transition has started or woken the thread.
void rtk_transition_enables(uint32_t thread);
rtk_footprint rtk_transition_end(void);
// The run ended with the thread still waiting for this lock. That lock operation, though never
// made, races with the holder's.
void rtk_transition_never_made(uint32_t thread, uintptr_t lock);

#endif
