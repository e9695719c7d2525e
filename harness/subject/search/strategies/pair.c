// pair.c: chooses which write an operation sees. It parks one thread before the operation, until
// the others have written that address a given number of times. The thread then runs on ahead of
// them, while they are in the middle of their own work. That finds what takes two switches, such as
// a check that goes stale or a pointer that comes back.
#include "subject/search/sites.h"
#include "subject/search/strategies/strategies.h"
#include "subject/search/warm_up.h"

enum { FEW_WRITES = 4, LONG_SPRINT = 256, SHORT_SPRINT = 8 };

static struct {
    rtk_thread *parked;
    uint32_t parked_id;    // A later thread may take its place in the table.
    uintptr_t address;     // That it is about to touch.
    uint64_t writes_left;  // Until it goes on.
    uint64_t sprint;       // The decisions for which it then stays ahead.
    bool counts_reads;     // As writes, since it may be about to write.
    bool is_being_written; // By the thread that was picked last.
} pair;

// For the warm-up: the likeliest site that hasn't had its turn, or NULL.
static const rtk_learned_site *likeliest(void) {
    rtk_learned_site *best = NULL;
    uint64_t highest = 0;
    for (uint32_t i = 0; i < rtk_learned->count; i++) {
        rtk_learned_site *site = &rtk_learned->sites[i];
        uint64_t rank = (uint64_t)(site->score + site->follows_look * RTK_SUSPECT_SCORE) << 32 |
                        (rtk_below(UINT32_MAX) + 1);
        if (site->was_paired || rank < highest) continue;
        highest = rank;
        best = site;
    }
    if (best) best->was_paired = true;
    return best;
}

// Two runs in three take a sequel, and the third any suspect. Each list is gone through without
// replacement, with every small number of writes for each site.
static const rtk_learned_site *next_in_turn(bool *is_first_round) {
    const rtk_warm_up_profile *all = rtk_learned;
    uint64_t turn = rtk_strategy_run.earlier_runs;
    bool among_sequels = all->sequel_count && turn % 3 != 2;
    if (all->sequel_count) turn = among_sequels ? turn - turn / 3 : turn / 3;
    const uint16_t *list = among_sequels ? all->sequels : all->suspect_count ? all->suspects : NULL;
    uint32_t count = among_sequels ? all->sequel_count : list ? all->suspect_count : all->count;
    uint32_t drawn = rtk_shuffled(turn, count * FEW_WRITES), index = drawn % count;
    *is_first_round = turn < (uint64_t)count * FEW_WRITES;
    pair.writes_left = 1 + drawn / count;
    return &all->sites[list ? list[index] : index];
}

static void begin(void) {
    const rtk_learned_site *site = NULL;
    bool plain = true;
    pair.writes_left = 1;
    if (rtk_learned->count && rtk_learned->runs)
        site = rtk_run.number <= RTK_WARM_UP_RUNS ? likeliest() : next_in_turn(&plain);
    plain |= rtk_below(4) == 0;
    rtk_hold_begin_once(site, plain);
    pair.sprint = plain || rtk_below(2) ? LONG_SPRINT : 1 + rtk_below(SHORT_SPRINT);
    pair.counts_reads = !plain && rtk_below(3) == 0;
    while (!plain && rtk_below(4) == 0) pair.writes_left *= 2;
}

// The parked thread, if it is to go on now.
static rtk_thread *sprinter(const rtk_decision *decision) {
    rtk_thread *parked = pair.parked;
    if (!parked || pair.writes_left || !pair.sprint || parked->id != pair.parked_id) return NULL;
    pair.sprint--;
    parked->sched.held_until = 0;
    bool can_go_on =
        parked == decision->self ? decision->can_stay : parked->state == RTK_THREAD_READY;
    return can_go_on ? parked : NULL;
}

static rtk_thread *pick(const rtk_decision *decision) {
    rtk_thread *self = decision->self;
    const rtk_point *point = &decision->point;
    if (!rtk_sites_matter(decision)) return self;
    self->search.pending_write =
        point->effect != RTK_EFFECT_READ || pair.counts_reads ? point->address : 0;
    pair.writes_left -= pair.is_being_written;
    rtk_thread *next = sprinter(decision);
    if (!next) next = rtk_hold_pick(decision);
    if (!pair.parked && self->sched.held_until) {
        pair.parked = self;
        pair.parked_id = self->id;
        pair.address = point->address;
    }
    bool is_parked = pair.parked && pair.parked->sched.held_until && pair.writes_left;
    pair.is_being_written = is_parked && pair.address && next->search.pending_write == pair.address;
    return next;
}

const rtk_strategy rtk_strategy_pair = {.begin = begin, .pick = pick, RTK_BY_CHANCE};
