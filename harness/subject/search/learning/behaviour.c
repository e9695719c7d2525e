// behaviour.c: follows a lesson's operations, and lists the features that they make.
#include "subject/search/learning/behaviour.h"

#include <string.h>

#include "common/base/hash.h"
#include "subject/base/map.h"
#include "subject/base/memory.h"
#include "subject/detect/racy.h"
#include "subject/run/elapsed.h"
#include "subject/sched/queues.h"
#include "subject/search/learning/corpus.h"
#include "subject/search/sites.h"

enum {
    PAIRS = 1 << 16, // The first of the features. The rest are states.
    FEATURES = 1 << 20,
    MOST_VISITS = 1 << 13, // That a run lists. A few more have room if they are new pairs.
    MOST_KEPT = 64,        // Of a run's new features, for the corpus.
    STATES_A_PAIR_IS_WORTH = 8,
};

typedef struct visit {
    uint32_t feature;
    rtk_corpus_cut cut;
} visit;

// The last write to an address.
typedef struct cell {
    uint32_t site, thread; // The thread's id, plus one.
    uint64_t term;         // Its part of `state`.
} cell;

// A thread's latest decision, and the operation that follows it.
typedef struct stand {
    uintptr_t address;
    uint32_t site;
    bool writes, has_value;
    uint64_t value;
} stand;

static uint8_t *visit_counts;

static struct {
    bool is_lesson;
    rtk_map cells;
    stand *stands; // By thread.
    visit *visits;
    uint32_t stand_capacity, visit_count, visit_capacity;
    uint64_t state;         // A sum, with a term for each cell and each thread.
    uint64_t repeats_until; // In the run's steps.
    uint32_t races;
} seen;

void rtk_behaviour_open(void) {
    visit_counts = rtk_memory_shared(FEATURES);
}

uint32_t rtk_feature_wear(uint32_t feature) {
    return visit_counts[feature] * (feature < PAIRS ? 1 : STATES_A_PAIR_IS_WORTH);
}

static void visit_feature(uint32_t feature) {
    if (rtk_elapsed.steps < seen.repeats_until && visit_counts[feature]) return;
    bool is_precious = feature < PAIRS && !visit_counts[feature];
    if (seen.visit_count >= MOST_VISITS * (is_precious ? 2 : 1)) return;
    RTK_RESERVE(seen.visits, seen.visit_capacity, seen.visit_count);
    seen.visits[seen.visit_count++] = (visit){feature, rtk_corpus_cut_here()};
}

void rtk_behaviour_return_to(uint32_t feature, uint64_t steps) {
    if (!seen.is_lesson) return;
    visit_feature(feature);
    seen.repeats_until = steps + 1;
}

static void visit_pair(uint64_t first, uint64_t second) {
    visit_feature(rtk_hash_pair(first, second) % PAIRS);
}

// Jobs must agree, and a library's addresses move with ASLR.
static uint64_t stable(uintptr_t address) {
    return address < RTK_SHADOW ? address : address % 4096;
}

// A value is used only if it can't have come from such an address: a small number, or a pointer to
// memory that stands still.
static bool read_stable(uintptr_t address, size_t size, uint64_t *value) {
    enum { SMALL = 1 << 14 };
    *value = 0;
    if (size > sizeof *value) return false;
    memcpy(value, (const void *)address, size);
    uint64_t negated = -*value & (UINT64_MAX >> (64 - size * 8));
    return *value < SMALL || negated < SMALL || (size == sizeof *value && *value < RTK_SHADOW);
}

static void note_atomic(uintptr_t address, size_t size, rtk_effect effect) {
    if (rtk_self->id >= seen.stand_capacity) return;
    stand *it = &seen.stands[rtk_self->id];
    if (it->address != address) return;
    it->writes = effect != RTK_EFFECT_READ;
    it->has_value = it->writes && read_stable(address, size, &it->value);
}

void rtk_behaviour_begin(void) {
    seen.is_lesson = true;
    rtk_effects.after_atomic = note_atomic;
}

static void note_done(const stand *done, uint32_t thread) {
    uint64_t *found = rtk_map_at(&seen.cells, done->address);
    if (!*found) *found = (uintptr_t)rtk_take(sizeof(cell));
    cell *last = (cell *)*found;
    if (last->thread != thread + 1) visit_pair(last->site, done->site);
    if (!done->writes) return;
    seen.state -= last->term;
    *last =
        (cell){done->site, thread + 1,
               rtk_hash_pair(stable(done->address), done->has_value ? done->value : done->site)};
    seen.state += last->term;
}

void rtk_behaviour_note(const rtk_decision *decision) {
    const rtk_point *point = &decision->point;
    if (point->kind == RTK_POINT_ACCESS && !rtk_access_is_racy(decision)) return;
    uint32_t thread = decision->self->id;
    RTK_RESERVE(seen.stands, seen.stand_capacity, thread);
    stand *it = &seen.stands[thread];
    if (it->address) note_done(it, thread);
    if (it->site) seen.state -= rtk_hash_mix(it->site);
    *it =
        (stand){point->address, rtk_sites_at(decision), .writes = point->effect != RTK_EFFECT_READ};
    seen.state += rtk_hash_mix(it->site);
    // A state is worth coming back to only if it offers a choice.
    uint32_t choices = decision->self->state == RTK_THREAD_RUNNING;
    for (const rtk_thread *other = rtk_queue_first(RTK_THREAD_READY); other && choices < 2;
         other = other->sched.next)
        choices++;
    if (choices + rtk_may_have_sleeper() > 1)
        visit_feature(PAIRS + rtk_hash_mix(seen.state) % (FEATURES - PAIRS));
    if (seen.races == rtk_racy_deferred_count()) return;
    seen.races = rtk_racy_deferred_count();
    visit_pair(rtk_run.number, seen.races);
}

rtk_novelty rtk_behaviour_learn(rtk_random *random) {
    rtk_novelty novelty = RTK_NOTHING_NEW;
    visit kept[MOST_KEPT];
    uint32_t new_count = 0;
    for (const visit *at = seen.visits; at < seen.visits + seen.visit_count; at++) {
        uint8_t *count = &visit_counts[at->feature];
        if (*count < UINT8_MAX && (*count)++ == 0) {
            bool is_pair = at->feature < PAIRS;
            if (novelty != RTK_NEW_PAIR) novelty = is_pair ? RTK_NEW_PAIR : RTK_NEW_STATE;
            // A fair sample, except that a pair always gets in.
            uint64_t place = new_count < MOST_KEPT
                                 ? new_count
                                 : rtk_random_below(random, is_pair ? MOST_KEPT : new_count + 1);
            if (place < MOST_KEPT) kept[place] = *at;
            new_count++;
        }
    }
    for (uint32_t i = 0; i < new_count && i < MOST_KEPT; i++)
        rtk_corpus_add(kept[i].feature, kept[i].cut);
    return novelty;
}
