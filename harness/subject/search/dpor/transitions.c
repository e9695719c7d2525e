// transitions.c: source-set partial-order reduction (Abdulla, Aronis, Jonsson and Sagonas, 2014).
#include "subject/search/dpor/transitions.h"

#include <string.h>

#include "common/base/hash.h"
#include "subject/base/map.h"
#include "subject/base/memory.h"

// Every move reads this key, and one that might touch anything writes it.
enum { EVERYTHING = 1 };

// Moves count from 1. For each thread, its latest move that comes before.
typedef struct past {
    uint32_t of[RTK_TREE_THREADS];
} past;

typedef struct move {
    uint32_t thread;
    rtk_node *node;
    past past; // Itself included.
} move;

typedef struct history {
    uint32_t write, lock; // The latest moves that did so.
    bool was_unlock;      // That write.
    past reads;           // Since that write.
} history;

typedef struct touch {
    uintptr_t key;
    rtk_effect effect;
} touch;

static struct {
    move *moves;
    uint32_t count, capacity;
    touch *touches; // Of the open move.
    uint32_t touch_count, touch_capacity;
    uint32_t *rivals;
    uint32_t rival_count, rival_capacity;
    bool is_open, is_new;
    uint32_t thread_limit;
    past *pasts; // Of each thread's next move.
    uint64_t enabled;
    rtk_map histories;
} run;

static void join(past *into, const past *from) {
    for (uint32_t i = 0; i < run.thread_limit; i++)
        if (from->of[i] > into->of[i]) into->of[i] = from->of[i];
}

static bool precedes(uint32_t earlier, const past *later) {
    return later->of[run.moves[earlier].thread] >= earlier;
}

static history *history_of(uintptr_t key) {
    uint64_t *found = rtk_map_at(&run.histories, key);
    if (!*found) *found = (uintptr_t)rtk_take(sizeof(history));
    return (history *)*found;
}

void rtk_move_begin(uint32_t thread, rtk_node *node, bool is_new) {
    if (!run.pasts) run.pasts = rtk_take(RTK_TREE_THREADS * sizeof(past));
    if (thread >= run.thread_limit) run.thread_limit = thread + 1;
    run.count++;
    RTK_RESERVE(run.moves, run.capacity, run.count);
    run.moves[run.count] = (move){thread, node, run.pasts[thread]};
    run.touch_count = run.rival_count = 0;
    run.enabled = 0;
    run.is_open = true;
    run.is_new = is_new;
    rtk_move_touch(EVERYTHING, RTK_EFFECT_READ);
}

void rtk_move_touch(uintptr_t key, rtk_effect effect) {
    if (!run.is_open || effect == RTK_EFFECT_NONE) return;
    // Atomics of different widths may overlap.
    touch it = effect == RTK_EFFECT_UNKNOWN ? (touch){EVERYTHING, RTK_EFFECT_WRITE}
                                            : (touch){key | 7, effect};
    if (key == EVERYTHING) it.key = EVERYTHING;
    RTK_RESERVE(run.touches, run.touch_capacity, run.touch_count);
    run.touches[run.touch_count++] = it;
}

void rtk_move_enables(uint32_t thread) {
    run.enabled |= (uint64_t)1 << thread;
}

// The threads that could go first, in a run that makes `last` before `rival`.
static uint64_t openers(uint32_t rival, uint32_t last) {
    uint32_t firsts[RTK_TREE_THREADS] = {0};
    uint64_t found = 0;
    for (uint32_t i = rival + 1; i <= last; i++) {
        const move *it = &run.moves[i];
        if (firsts[it->thread] || (i != last && precedes(rival, &it->past))) continue;
        bool follows_another = false;
        for (uint32_t t = 0; t < run.thread_limit; t++)
            follows_another |= firsts[t] && it->past.of[t] >= firsts[t];
        firsts[it->thread] = i;
        if (!follows_another) found |= (uint64_t)1 << it->thread;
    }
    return found;
}

static void reverse(uint32_t rival, uint32_t last) {
    rtk_node *node = run.moves[rival].node;
    if (!node) return;
    uint64_t candidates = openers(rival, last) & node->enabled;
    if (candidates & (node->wanted | node->done)) return;
    node->wanted |= candidates ? candidates & -candidates : node->enabled;
}

static void follow(move *it, uint32_t earlier, uint32_t rival) {
    if (rival && !precedes(rival, &run.pasts[it->thread])) {
        RTK_RESERVE(run.rivals, run.rival_capacity, run.rival_count);
        run.rivals[run.rival_count++] = rival;
    }
    if (earlier) join(&it->past, &run.moves[earlier].past);
}

// A lock can't come before the unlock that it waited for, but it could have come before that lock.
static void find_rivals(move *it, const touch *what) {
    const history *known = history_of(what->key);
    bool waited = what->effect == RTK_EFFECT_LOCK && known->was_unlock;
    follow(it, known->write, waited ? known->lock : known->write);
    if (what->effect == RTK_EFFECT_READ) return;
    for (uint32_t t = 0; t < run.thread_limit; t++)
        follow(it, known->reads.of[t], known->reads.of[t]);
}

static void remember(const move *it, const touch *what, rtk_footprint *footprint) {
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

rtk_footprint rtk_move_end(void) {
    rtk_footprint footprint = {0};
    if (!run.is_open) return footprint;
    run.is_open = false;
    move *it = &run.moves[run.count];
    for (uint32_t i = 0; i < run.touch_count; i++) find_rivals(it, &run.touches[i]);
    for (uint32_t i = 0; i < run.rival_count && run.is_new; i++) reverse(run.rivals[i], run.count);
    for (uint32_t i = 0; i < run.touch_count; i++) remember(it, &run.touches[i], &footprint);
    it->past.of[it->thread] = run.count;
    run.pasts[it->thread] = it->past;
    for (uint64_t left = run.enabled; left; left &= left - 1)
        join(&run.pasts[__builtin_ctzl(left)], &it->past);
    return footprint;
}

void rtk_move_never_made(uint32_t thread, uintptr_t lock) {
    uint32_t rival = history_of(lock | 7)->lock;
    rtk_move_begin(thread, NULL, true);
    run.is_open = false;
    if (rival && !precedes(rival, &run.pasts[thread])) reverse(rival, run.count);
    run.count--;
}
