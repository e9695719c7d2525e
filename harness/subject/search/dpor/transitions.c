// transitions.c: finds the races between a run's transitions, and adds the branches that reverse
// them.
#include "subject/search/dpor/transitions.h"

#include <string.h>

#include "common/base/hash.h"
#include "subject/base/assert.h"
#include "subject/base/map.h"
#include "subject/base/memory.h"
#include "subject/run/effects.h"

// Every transition reads this key, and one that might touch anything writes it.
enum { EVERYTHING = 1 };
enum { KEY_SIZE = 8, ALL_BYTES = 0xff };

// A vector clock: for each thread, its latest transition that happens before. Transitions count
// from 1.
typedef struct past {
    uint32_t of[RTK_TREE_THREADS];
} past;

typedef struct transition {
    uint32_t thread, first_touch;
    rtk_dpor_node *node;
    past past; // Itself included.
} transition;

// Of those bytes of a key that have always been touched together.
typedef struct history {
    struct history *next; // Of the key's other bytes.
    uint8_t bytes;
    uint32_t write, lock; // The latest transitions to write the key, and to lock it.
    bool was_unlock;      // That write was an unlock.
    past reads;           // Each thread's latest read since that write.
} history;

static struct {
    transition *transitions;
    uint32_t count, capacity;
    rtk_key_touch *touches; // Of every transition, in order.
    uint32_t touch_count, touch_capacity;
    uint32_t *races;
    uint32_t race_count, race_capacity;
    bool is_open, is_new;
    uint32_t thread_limit;
    past *pasts; // Of each thread's next transition.
    uint64_t enabled;
    rtk_map histories;
} run;

static void join(past *into, const past *from) {
    for (uint32_t i = 0; i < run.thread_limit; i++)
        if (from->of[i] > into->of[i]) into->of[i] = from->of[i];
}

static bool precedes(uint32_t earlier, const past *later) {
    return later->of[run.transitions[earlier].thread] >= earlier;
}

// The key's histories, split so that each lies wholly inside `bytes` or wholly outside.
static history *histories_of(uintptr_t key, uint8_t bytes) {
    uint64_t *found = rtk_map_at(&run.histories, key);
    if (!*found) {
        *found = (uintptr_t)rtk_take(sizeof(history));
        ((history *)*found)->bytes = ALL_BYTES;
    }
    for (history *at = (history *)*found; at; at = at->next) {
        if (!(at->bytes & bytes) || !(at->bytes & ~bytes)) continue;
        history *rest = rtk_take(sizeof *rest);
        *rest = *at;
        rest->bytes &= ~bytes;
        at->bytes &= bytes;
        at->next = rest;
    }
    return (history *)*found;
}

#define EACH_HISTORY(known, what)                                             \
    for (history * (known) = histories_of((what)->key, (what)->bytes); known; \
         (known) = (known)->next)                                             \
        if ((known)->bytes & (what)->bytes)

static uintptr_t key_of(uintptr_t address) {
    return address | (KEY_SIZE - 1);
}

static void add_touch(rtk_key_touch touch) {
    RTK_RESERVE(run.touches, run.touch_capacity, run.touch_count);
    run.touches[run.touch_count++] = touch;
}

void rtk_transition_begin(uint32_t thread, rtk_dpor_node *node, bool is_new) {
    RTK_ASSERT(thread < RTK_TREE_THREADS && !run.is_open);
    if (!run.pasts) run.pasts = rtk_take(RTK_TREE_THREADS * sizeof(past));
    if (thread >= run.thread_limit) run.thread_limit = thread + 1;
    run.count++;
    RTK_RESERVE(run.transitions, run.capacity, run.count);
    run.transitions[run.count] = (transition){thread, run.touch_count, node, run.pasts[thread]};
    run.race_count = 0;
    run.enabled = 0;
    run.is_open = true;
    run.is_new = is_new;
    add_touch((rtk_key_touch){EVERYTHING, RTK_EFFECT_READ, ALL_BYTES, false});
}

void rtk_transition_touch(uintptr_t key, rtk_effect effect) {
    if (!run.is_open || effect == RTK_EFFECT_NONE) return;
    if (effect == RTK_EFFECT_UNKNOWN)
        add_touch((rtk_key_touch){EVERYTHING, RTK_EFFECT_WRITE, ALL_BYTES, false});
    else
        add_touch((rtk_key_touch){key_of(key), effect, ALL_BYTES, false});
}

void rtk_transition_touch_bytes(uintptr_t address, uint8_t bytes, rtk_effect effect) {
    if (run.is_open) add_touch((rtk_key_touch){key_of(address), effect, bytes, true});
}

void rtk_transition_touch_atomic(uintptr_t address, size_t size, rtk_effect effect) {
    if (!run.is_open) return;
    // The operation's step has touched the whole key, before its size and its result were known.
    uint32_t count;
    rtk_key_touch *touches = rtk_transition_touches(&count);
    while (count && (touches[count - 1].key != key_of(address) || touches[count - 1].is_access))
        count--;
    if (count && touches[count - 1].effect <= RTK_EFFECT_WRITE)
        touches[count - 1] = run.touches[--run.touch_count];
    while (size) {
        size_t offset = address % KEY_SIZE,
               part = size < KEY_SIZE - offset ? size : KEY_SIZE - offset;
        rtk_transition_touch_bytes(address, (uint8_t)(((1u << part) - 1) << offset), effect);
        address += part;
        size -= part;
    }
}

rtk_key_touch *rtk_transition_touches(uint32_t *count) {
    uint32_t first = run.is_open ? run.transitions[run.count].first_touch : run.touch_count;
    *count = run.touch_count - first;
    return *count ? &run.touches[first] : NULL;
}

uint32_t rtk_transition_number(void) {
    return run.count;
}

static bool is_outdated(const rtk_key_touch *what, uint32_t number) {
    EACH_HISTORY(known, what) {
        if (known->write > number &&
            run.transitions[known->write].thread != run.transitions[number].thread)
            return true;
    }
    return false;
}

bool rtk_transitions_are_outdated(uint32_t thread, uint32_t first) {
    for (uint32_t number = first; number <= run.count; number++) {
        const transition *it = &run.transitions[number];
        uint32_t end = number < run.count ? it[1].first_touch : run.touch_count;
        for (uint32_t i = it->first_touch; it->thread == thread && i < end; i++)
            if (run.touches[i].key != EVERYTHING && is_outdated(&run.touches[i], number))
                return true;
    }
    return false;
}

void rtk_transition_enables(uint32_t thread) {
    RTK_ASSERT(thread < RTK_TREE_THREADS);
    run.enabled |= (uint64_t)1 << thread;
}

// The initials: the threads that could go first in a run that makes `last` before
// `earlier_in_race`.
static uint64_t initials(uint32_t earlier_in_race, uint32_t last) {
    uint32_t firsts[RTK_TREE_THREADS] = {0};
    uint64_t found = 0;
    for (uint32_t i = earlier_in_race + 1; i <= last; i++) {
        const transition *it = &run.transitions[i];
        if (firsts[it->thread] || (i != last && precedes(earlier_in_race, &it->past))) continue;
        bool follows_another = false;
        for (uint32_t t = 0; t < run.thread_limit; t++)
            follows_another |= firsts[t] && it->past.of[t] >= firsts[t];
        firsts[it->thread] = i;
        if (!follows_another) found |= (uint64_t)1 << it->thread;
    }
    return found;
}

static void reverse(uint32_t earlier_in_race, uint32_t last) {
    rtk_dpor_node *node = run.transitions[earlier_in_race].node;
    if (!node) return;
    uint64_t candidates = initials(earlier_in_race, last) & node->enabled;
    if (candidates & (node->wanted | node->done)) return;
    node->wanted |= candidates ? candidates & -candidates : node->enabled;
}

static void follow(transition *it, uint32_t earlier, uint32_t earlier_in_race) {
    if (earlier_in_race && !precedes(earlier_in_race, &run.pasts[it->thread])) {
        RTK_RESERVE(run.races, run.race_capacity, run.race_count);
        run.races[run.race_count++] = earlier_in_race;
    }
    if (earlier) join(&it->past, &run.transitions[earlier].past);
}

// A lock can't be moved before the unlock that it waited for. So its race is with the earlier lock
// that began that critical section.
static void find_races(transition *it, const rtk_key_touch *what, const history *known) {
    bool waited = what->effect == RTK_EFFECT_LOCK && known->was_unlock;
    follow(it, known->write, waited ? known->lock : known->write);
    if (what->effect == RTK_EFFECT_READ) return;
    for (uint32_t t = 0; t < run.thread_limit; t++)
        follow(it, known->reads.of[t], known->reads.of[t]);
}

static void add_to_footprint(rtk_footprint *footprint, const rtk_key_touch *what) {
    uint64_t bit = what->key == EVERYTHING ? 1 : (uint64_t)2 << rtk_hash_mix(what->key) % 63;
    uint64_t *halves = what->effect == RTK_EFFECT_READ ? footprint->reads : footprint->writes;
    if (what->bytes & 0x0f) halves[0] |= bit;
    if (what->bytes & 0xf0) halves[1] |= bit;
}

static void remember(const transition *it, const rtk_key_touch *what, history *known) {
    if (what->effect == RTK_EFFECT_READ) {
        known->reads.of[it->thread] = run.count;
        return;
    }
    memset(known->reads.of, 0, run.thread_limit * sizeof *known->reads.of);
    known->write = run.count;
    known->was_unlock = what->effect == RTK_EFFECT_UNLOCK;
    if (what->effect == RTK_EFFECT_LOCK || what->effect == RTK_EFFECT_TRY) known->lock = run.count;
}

rtk_footprint rtk_transition_end(void) {
    rtk_footprint footprint = {0};
    if (!run.is_open) return footprint;
    run.is_open = false;
    transition *it = &run.transitions[run.count];
    const rtk_key_touch *first = &run.touches[it->first_touch],
                        *end = &run.touches[run.touch_count];
    for (const rtk_key_touch *what = first; what < end; what++) {
        EACH_HISTORY(known, what) find_races(it, what, known);
    }
    for (uint32_t i = 0; i < run.race_count && run.is_new; i++) reverse(run.races[i], run.count);
    for (const rtk_key_touch *what = first; what < end; what++) {
        add_to_footprint(&footprint, what);
        EACH_HISTORY(known, what) remember(it, what, known);
    }
    it->past.of[it->thread] = run.count;
    run.pasts[it->thread] = it->past;
    for (uint64_t left = run.enabled; left; left &= left - 1)
        join(&run.pasts[__builtin_ctzl(left)], &it->past);
    return footprint;
}

void rtk_transition_never_made(uint32_t thread, uintptr_t lock) {
    uint32_t earlier_in_race = histories_of(key_of(lock), ALL_BYTES)->lock;
    rtk_transition_begin(thread, NULL, true);
    run.is_open = false;
    if (earlier_in_race && !precedes(earlier_in_race, &run.pasts[thread]))
        reverse(earlier_in_race, run.count);
    run.touch_count = run.transitions[run.count--].first_touch;
}
