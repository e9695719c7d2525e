// sites.c: a site is a scenario's line with the event there, or an address with its nearest
// callers.
#include "subject/search/sites.h"

#include "subject/base/memory.h"
#include "subject/detect/racy.h"
#include "subject/run/elapsed.h"
#include "subject/run/site.h"
#include "subject/sched/threads.h"

enum { SYNCS_TOLD_APART = 3, STEPS_ON_A_RARE_PATH = 64, SITE_WORDS = (1 << RTK_SITE_BITS) / 64 };

// The sites of the accesses that lessons have made, as a bit for each. NULL if there are no
// lessons.
static uint64_t *familiar;

static struct {
    uint64_t blind_from, blind_until; // In the run's steps.
    uint64_t strange_accesses, last_strange_step;
    uint64_t *newly_familiar;
} sites;

static bool is_familiar(uint32_t site) {
    return familiar[site / 64] >> site % 64 & 1;
}

void rtk_sites_open(void) {
    familiar = rtk_memory_shared(SITE_WORDS * sizeof *familiar);
}

void rtk_sites_note_access(const rtk_decision *decision) {
    uint32_t site = rtk_site_hash(decision->self, decision->point.pc);
    if (is_familiar(site)) return;
    if (!sites.newly_familiar) sites.newly_familiar = rtk_take(SITE_WORDS * sizeof *familiar);
    sites.newly_familiar[site / 64] |= (uint64_t)1 << site % 64;
}

void rtk_sites_learn(void) {
    for (size_t i = 0; sites.newly_familiar && i < SITE_WORDS; i++)
        if (sites.newly_familiar[i]) familiar[i] |= sites.newly_familiar[i];
}

void rtk_sites_go_blind(uint64_t first_step, uint64_t end_step) {
    sites.blind_from = first_step;
    sites.blind_until = end_step;
}

// It may be asked more than once for a step. A long rare path would cost too many switches.
static bool is_on_rare_path(const rtk_decision *decision) {
    if (!familiar || rtk_run.number <= RTK_WARM_UP_RUNS ||
        is_familiar(rtk_site_hash(decision->self, decision->point.pc)))
        return false;
    sites.strange_accesses += sites.last_strange_step != rtk_elapsed.steps;
    sites.last_strange_step = rtk_elapsed.steps;
    return sites.strange_accesses <= STEPS_ON_A_RARE_PATH;
}

// One `run` statement covers a whole frame, so its line says little. Its locks and atomics are told
// apart by the event before them, and by their count since that event.
static uint64_t place_in_script(rtk_thread *self, const rtk_point *point) {
    if (point->kind == RTK_POINT_STATEMENT || point->word) {
        self->search.last_word = rtk_name_hash(point->word);
        self->search.syncs_since_word = 0;
    } else if (self->search.syncs_since_word < SYNCS_TOLD_APART &&
               point->kind != RTK_POINT_UNLOCK) {
        self->search.syncs_since_word++;
    }
    return (uint64_t)self->search.last_word << 32 | self->line << 2 | self->search.syncs_since_word;
}

bool rtk_access_is_racy(const rtk_decision *decision) {
    uint32_t site = rtk_site_hash(decision->self, decision->point.pc);
    uintptr_t address = decision->point.address;
    if (rtk_racy_has_site(site)) {
        // A wide access is known by where it starts, which may not be where it raced.
        if (rtk_racy.is_exhaustive) rtk_racy_add_address(address);
        return true;
    }
    if (!rtk_racy_has_address(address)) return false;
    if (rtk_racy.learning && !rtk_racy.is_exhaustive) rtk_racy_add_site(site);
    return true;
}

bool rtk_looks_past_races(void) {
    const rtk_request *request = rtk_run.request;
    return (request->ignored & RTK_VERDICT_BIT(RTK_DATA_RACE)) || request->has_rules ||
           request->keep_going;
}

uint64_t rtk_sites_next_stop(const rtk_thread *thread) {
    return rtk_threads_live() > 1 ? thread->steps + 1 : RTK_NEVER;
}

bool rtk_sites_access_matters(const rtk_decision *decision) {
    rtk_thread *self = decision->self;
    if (!rtk_stops.at_accesses) return false;
    if (sites.blind_until)
        return rtk_elapsed.steps >= sites.blind_from && rtk_elapsed.steps < sites.blind_until;
    // The first access off the thread's own stack after a lock or an atomic always matters: other
    // threads have just had a chance to run, and the warm-up may have missed a race there.
    bool is_off_stack = decision->point.address - self->stack_base >= RTK_STACK_SPAN;
    if (!self->search.accessed_at && is_off_stack) self->search.accessed_at = self->steps;
    return self->search.accessed_at == self->steps || rtk_access_is_racy(decision) ||
           (is_off_stack && is_on_rare_path(decision));
}

uint32_t rtk_sites_at(const rtk_decision *decision) {
    rtk_thread *self = decision->self;
    if (self->search.site_step == self->steps) return self->search.site;
    const rtk_point *point = &decision->point;
    uint64_t place =
        rtk_run.scripted && point->kind != RTK_POINT_ACCESS ? place_in_script(self, point) : 0;
    if (rtk_run.accesses_are_steps) place += rtk_place_in_code(self, point->pc);
    self->search.site_step = self->steps;
    place = (place ^ place >> 29) * 16 + point->kind;
    return self->search.site = (uint32_t)(place * 0xbf58476d1ce4e5b9u >> 32) | 1;
}

uint32_t rtk_sites_place(const rtk_decision *decision) {
    if (decision->point.kind != RTK_POINT_ACCESS) return rtk_sites_at(decision);
    return (rtk_site_hash(decision->self, decision->point.pc) + 1) * 2;
}
