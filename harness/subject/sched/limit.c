// limit.c: counts the different addresses that each stretch is seen at, and the changes it makes.
#include "subject/sched/limit.h"

#include <string.h>

#include "common/base/hash.h"
#include "subject/base/memory.h"
#include "subject/run/effects.h"
#include "subject/run/elapsed.h"

enum {
    // Less than half of the limit, at which a run has overrun (fairness.h).
    STRETCH = RTK_DEFAULT_MAX_STEPS / 4,
    MOST_FREE_STRETCHES = 36,
    PLACES = 512,
    PLACES_IN_A_COMPUTATION = 128,
    CHANGES_IN_A_COMPUTATION = STRETCH / 64,
};

uint64_t rtk_limit_due;

static struct {
    uint64_t start, length;       // The first is a cost.
    uint64_t longest;             // That free stretches may make the length.
    uint64_t stretches;           // That have been judged.
    uint64_t changes;             // As this stretch began.
    uint64_t places[PLACES / 64]; // A bit for each hash of an address.
} limit;

static uint64_t end_of_stretch(void) {
    return limit.length < limit.longest ? limit.start + (limit.stretches + 1) * STRETCH : RTK_NEVER;
}

static void plan(void) {
    uint64_t end = limit.start + limit.length;
    rtk_limit_due = end_of_stretch() < end ? end_of_stretch() : end;
}

void rtk_limit_count_from(rtk_work work) {
    uint64_t asked = rtk_run.request->max_steps, lower = rtk_run.search->step_limit;
    uint64_t longest = asked;
    if (asked == RTK_DEFAULT_MAX_STEPS) longest += (uint64_t)MOST_FREE_STRETCHES * STRETCH;
    if (lower && lower < longest) longest = lower;
    limit = (__typeof__(limit)){
        .start = work.cost, .length = asked < longest ? asked : longest, .longest = longest};
    plan();
    rtk_fairness_renew(work, asked);
}

void rtk_limit_note_access(uintptr_t address) {
    // ASLR moves the others.
    if (address >= RTK_SHADOW) return;
    uint64_t place = rtk_hash_mix(address / sizeof address) % PLACES;
    limit.places[place / 64] |= (uint64_t)1 << place % 64;
}

static void judge_stretch(void) {
    int places = 0;
    for (size_t i = 0; i < PLACES / 64; i++) places += __builtin_popcountl(limit.places[i]);
    if (places >= PLACES_IN_A_COMPUTATION &&
        rtk_effects.changes - limit.changes >= CHANGES_IN_A_COMPUTATION) {
        limit.length =
            limit.longest - limit.length > STRETCH ? limit.length + STRETCH : limit.longest;
        rtk_fairness_put_off_overrun(STRETCH);
    }
    memset(limit.places, 0, sizeof limit.places);
    limit.changes = rtk_effects.changes;
    limit.stretches++;
}

bool rtk_limit_is_passed(void) {
    if (rtk_elapsed.cost > end_of_stretch()) judge_stretch();
    plan();
    return rtk_elapsed.cost > limit.start + limit.length;
}

uint64_t rtk_limit_in_force(void) {
    uint64_t asked = rtk_run.request->max_steps;
    return limit.length > asked ? limit.length : asked;
}
