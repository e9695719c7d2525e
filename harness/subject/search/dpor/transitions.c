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

// A vector clock: for each thread, its latest transition that happens before. Transitions count
// from 1.
typedef struct past {
    uint32_t of[RTK_TREE_THREADS];
} past;

typedef struct transition {
    uint32_t thread;
    rtk_dpor_node *node;
    past past; // Itself included.
} transition;

typedef struct history {
    uint32_t write, lock; // The latest transitions to write the key, and to lock it.
    bool was_unlock;      // That write was an unlock.
    past reads;           // Each thread's latest read since that write.
} history;

typedef struct touch {
    uintptr_t key;
    rtk_effect effect;
} touch;

static struct {
    transition *transitions;
    uint32_t count, capacity;
    touch *touches; // Of the open transition.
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

static history *history_of(uintptr_t key) {
    uint64_t *found = rtk_map_at(&run.histories, key);
    if (!*found) *found = (uintptr_t)rtk_take(sizeof(history));
    return (history *)*found;
}

void rtk_transition_begin(uint32_t thread, rtk_dpor_node *node, bool is_new) {
    RTK_ASSERT(thread < RTK_TREE_THREADS && !run.is_open);
    if (!run.pasts) run.pasts = rtk_take(RTK_TREE_THREADS * sizeof(past));
    if (thread >= run.thread_limit) run.thread_limit = thread + 1;
    run.count++;
    RTK_RESERVE(run.transitions, run.capacity, run.count);
    run.transitions[run.count] = (transition){thread, node, run.pasts[thread]};
    run.touch_count = run.race_count = 0;
    run.enabled = 0;
    run.is_open = true;
    run.is_new = is_new;
    rtk_transition_touch(EVERYTHING, RTK_EFFECT_READ);
}

void rtk_transition_touch(uintptr_t key, rtk_effect effect) {
    if (!run.is_open || effect == RTK_EFFECT_NONE) return;
    // Atomics of different widths may overlap, so a key stands for its aligned 8 bytes.
    touch it = effect == RTK_EFFECT_UNKNOWN ? (touch){EVERYTHING, RTK_EFFECT_WRITE}
                                            : (touch){key | 7, effect};
    if (key == EVERYTHING) it.key = EVERYTHING;
    RTK_RESERVE(run.touches, run.touch_capacity, run.touch_count);
    run.touches[run.touch_count++] = it;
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
static void find_races(transition *it, const touch *what) {
    const history *known = history_of(what->key);
    bool waited = what->effect == RTK_EFFECT_LOCK && known->was_unlock;
    follow(it, known->write, waited ? known->lock : known->write);
    if (what->effect == RTK_EFFECT_READ) return;
    for (uint32_t t = 0; t < run.thread_limit; t++)
        follow(it, known->reads.of[t], known->reads.of[t]);
}

static void remember(const transition *it, const touch *what, rtk_footprint *footprint) {
    history *known = history_of(what->key);
    uint64_t bit = what->key == EVERYTHING ? 1 : (uint64_t)2 << rtk_hash_mix(what->key) % 63;
    if (what->effect == RTK_EFFECT_READ) {
        footprint->reads |= bit;
        known->reads.of[it->thread] = run.count;
        return;
    }
    footprint->writes |= bit;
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
    for (uint32_t i = 0; i < run.touch_count; i++) find_races(it, &run.touches[i]);
    for (uint32_t i = 0; i < run.race_count && run.is_new; i++) reverse(run.races[i], run.count);
    for (uint32_t i = 0; i < run.touch_count; i++) remember(it, &run.touches[i], &footprint);
    it->past.of[it->thread] = run.count;
    run.pasts[it->thread] = it->past;
    for (uint64_t left = run.enabled; left; left &= left - 1)
        join(&run.pasts[__builtin_ctzl(left)], &it->past);
    return footprint;
}

void rtk_transition_never_made(uint32_t thread, uintptr_t lock) {
    uint32_t earlier_in_race = history_of(lock | 7)->lock;
    rtk_transition_begin(thread, NULL, true);
    run.is_open = false;
    if (earlier_in_race && !precedes(earlier_in_race, &run.pasts[thread]))
        reverse(earlier_in_race, run.count);
    run.count--;
}
