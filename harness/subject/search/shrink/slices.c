// slices.c: writes a run down as slices, and follows such a list.
#include "subject/search/shrink/slices.h"

#include <string.h>

#include "common/base/hash.h"
#include "subject/base/map.h"
#include "subject/run/elapsed.h"
#include "subject/sched/queues.h"
#include "subject/sched/threads.h"
#include "subject/search/sites.h"

static uint64_t progress_of(const rtk_thread *thread) {
    return thread->steps - thread->sched.stops;
}

static rtk_map visits;

static uint64_t *visits_to(const rtk_thread *thread, uint32_t site) {
    return rtk_map_at(&visits, (uint64_t)thread->id << 32 | site);
}

static uint64_t count_toward(const rtk_thread *thread, uint32_t site) {
    return site ? *visits_to(thread, site) : progress_of(thread);
}

static uint64_t key_of(uint32_t thread, rtk_drawn_kind kind, uint64_t ordinal) {
    if (kind == RTK_DRAWN_RARE) kind = RTK_DRAWN_OUTCOME;
    return rtk_hash_pair((uint64_t)thread << 2 | kind, ordinal) | 1;
}

// An atomic operation has just taken its step. But a weak swap is asked about before its step, and
// so goes by the thread's last site, with a bit that tells the two apart.
static uint32_t weak_site_of(const rtk_thread *thread, uint64_t outcomes) {
    return (thread->search.site | 1) ^ (outcomes == RTK_WEAK_BIT(RTK_WEAK_FAILED_SWAP) ? 2 : 0);
}

static uint64_t weak_ordinal_of(const rtk_thread *thread, uint64_t outcomes) {
    return (uint64_t)weak_site_of(thread, outcomes) << 32 |
           (uint32_t)*visits_to(thread, thread->search.site | 1);
}

// Edits change an atomic's history, so this may have to settle for the nearest of the same sort.
static uint32_t weak_outcome_like(uint64_t wanted, uint64_t outcomes) {
    uint32_t sort = (uint32_t)wanted / RTK_WEAK_DEPTH * RTK_WEAK_DEPTH;
    outcomes &= (RTK_WEAK_BIT(RTK_WEAK_DEPTH) - 1) << sort;
    if (!wanted || !outcomes) return 0;
    uint64_t no_further = outcomes & (RTK_WEAK_BIT(wanted) * 2 - 1);
    return no_further ? 63 - __builtin_clzl(no_further) : __builtin_ctzl(outcomes);
}

static void index_outcomes(rtk_map *index, const rtk_slices *schedule) {
    for (const rtk_drawn_value *at = schedule->outcomes;
         at < schedule->outcomes + schedule->outcome_count; at++)
        *rtk_map_at(index, key_of(at->thread, at->kind, at->ordinal)) = (uintptr_t)at;
}

static struct {
    const rtk_strategy *inner;
    rtk_slices *out;
    const rtk_slices *draws;
    rtk_map drawn, draw_counts;
    rtk_map weak_sites; // The last weak outcome that `draws` has at each.
    uint64_t first_step;
    bool has_found;
} writer;

// A data race doesn't end the run, so what follows it must be told apart.
static void look_for_finding(void) {
    if (writer.has_found || !rtk_run.search->found) return;
    writer.has_found = true;
    writer.out->found_in = writer.out->count;
    writer.out->steps_to_find = rtk_elapsed.steps - writer.first_step;
}

static rtk_thread *write_switch(const rtk_decision *decision) {
    rtk_thread *self = decision->self;
    uint32_t site = decision->point.kind == RTK_POINT_ACCESS ? 0 : rtk_sites_at(decision);
    if (site) ++*visits_to(self, site);
    look_for_finding();
    rtk_thread *next = rtk_strategy_pick(writer.inner, decision);
    rtk_slices *out = writer.out;
    bool would_stay = decision->canonical == self && decision->can_stay;
    if (next != decision->canonical) {
        out->switches++;
        if (would_stay || !rtk_elapsed.preemptions) {
            out->last_slice = out->count;
            rtk_run_choices(&out->last_choice);
        }
    }
    if (next == self && next == decision->canonical) return next;
    out->overflowed |= out->count + 1 >= RTK_MOST_SLICES;
    if (!out->overflowed)
        out->slices[out->count++] =
            (rtk_slice){self->id, !would_stay, site, count_toward(self, site),
                        decision->can_stay ? rtk_sites_place(decision) : 0};
    return next;
}

static uint64_t write_outcome(const rtk_thread *self, rtk_drawn_kind kind, uint64_t ordinal,
                              uint64_t value) {
    rtk_slices *out = writer.out;
    bool is_draw = kind == RTK_DRAWN_NUMBER;
    out->overflowed |= out->outcome_count == RTK_MOST_SLICES;
    if (!out->overflowed && (is_draw || value))
        out->outcomes[out->outcome_count++] = (rtk_drawn_value){self->id, kind, ordinal, value};
    out->switches += !is_draw && value;
    out->rare_count += kind >= RTK_DRAWN_RARE && value;
    return value;
}

static uint64_t write_choice(rtk_thread *self, uint64_t count) {
    uint64_t outcome = writer.inner->choose ? writer.inner->choose(self, count) : 0;
    return write_outcome(self, RTK_DRAWN_OUTCOME, progress_of(self), outcome);
}

static bool write_rare_outcome(rtk_thread *self, rtk_rare_outcome which) {
    bool odd = writer.inner->rare_outcome && writer.inner->rare_outcome(self, which);
    // A scenario asks for its threads' starts to fail, so that is no surprise to its author.
    rtk_drawn_kind kind = which == RTK_RARE_FAILED_SPAWN ? RTK_DRAWN_OUTCOME : RTK_DRAWN_RARE;
    return write_outcome(self, kind, progress_of(self), odd);
}

static uint32_t write_weak_outcome(rtk_thread *self, uint64_t outcomes) {
    uint64_t usual = rtk_map_get(&writer.weak_sites, weak_site_of(self, outcomes));
    uint32_t outcome = writer.inner->weak_outcome ? writer.inner->weak_outcome(self, outcomes)
                                                  : weak_outcome_like(usual, outcomes);
    return (uint32_t)write_outcome(self, RTK_DRAWN_WEAK, weak_ordinal_of(self, outcomes), outcome);
}

static void index_weak_sites(const rtk_slices *schedule) {
    for (const rtk_drawn_value *at = schedule->outcomes;
         at < schedule->outcomes + schedule->outcome_count; at++)
        if (at->kind == RTK_DRAWN_WEAK)
            *rtk_map_at(&writer.weak_sites, at->ordinal >> 32) = at->value;
    rtk_stops.at_atomics = writer.weak_sites.count != 0;
}

static uint64_t write_draw(rtk_thread *self, uint64_t bound, uint64_t seeded) {
    uint64_t ordinal = (*rtk_map_at(&writer.draw_counts, self->id + 1))++;
    if (!writer.draws)
        return write_outcome(self, RTK_DRAWN_NUMBER, ordinal,
                             writer.inner->draw(self, bound, seeded));
    uint64_t key = key_of(self->id, RTK_DRAWN_NUMBER, ordinal);
    const rtk_drawn_value *known = (const rtk_drawn_value *)rtk_map_get(&writer.drawn, key);
    uint64_t value = known ? known->value : key;
    return write_outcome(self, RTK_DRAWN_NUMBER, ordinal, bound ? value % bound : value);
}

static void finish_writing(void) {
    rtk_slices *out = writer.out;
    const rtk_choice *choices = rtk_run_choices(&out->choice_count);
    look_for_finding();
    out->preemptions = rtk_elapsed.preemptions;
    out->overflowed |= out->choice_count > RTK_MOST_SLICES || !rtk_run.last_thread;
    if (out->overflowed) return;
    if (choices) memcpy(out->choices, choices, out->choice_count * sizeof *choices);
    out->slices[out->count++] =
        (rtk_slice){rtk_run.last_thread->id, true, rtk_run.last_thread->search.site,
                    count_toward(rtk_run.last_thread, rtk_run.last_thread->search.site), 0};
}

const rtk_strategy *rtk_slices_from(const rtk_strategy *inner, const rtk_slices *draws,
                                    rtk_slices *out) {
    static rtk_strategy strategy;
    memset(out, 0, offsetof(rtk_slices, slices));
    writer = (__typeof__(writer)){
        .inner = inner, .out = out, .draws = draws, .first_step = rtk_elapsed.steps};
    if (draws) index_outcomes(&writer.drawn, draws);
    if (draws) index_weak_sites(draws);
    strategy = (rtk_strategy){inner->begin, write_switch,       inner->next_stop,
                              write_choice, write_rare_outcome, write_draw,
                              inner->end,   .hears_all = true,  .weak_outcome = write_weak_outcome};
    rtk_run_on_end(finish_writing);
    return &strategy;
}

static struct {
    const rtk_slice *now, *end, *begun;
    rtk_map outcomes;
} guide;

static bool can_run(const rtk_decision *decision, const rtk_thread *thread) {
    const rtk_thread *self = decision->self;
    if (thread == decision->canonical || thread->state == RTK_THREAD_READY) return true;
    if (thread->state == RTK_THREAD_RUNNING) return decision->can_stay;
    return rtk_thread_sleeps(thread) &&
           thread->sched.wait.deadline_ns <= rtk_latest_wake_ns(self->state == RTK_THREAD_RUNNING);
}

static rtk_thread *follow(const rtk_decision *decision) {
    rtk_thread *self = decision->self;
    for (; guide.now < guide.end; guide.now++) {
        if (guide.now->thread >= rtk_threads_started()) break;
        rtk_thread *thread = rtk_thread_with_id(guide.now->thread);
        if (!thread || !can_run(decision, thread)) continue;
        if (count_toward(thread, guide.now->site) < guide.now->until) return thread;
        bool stays = decision->canonical == self && decision->can_stay;
        if (guide.now->is_polite &&
            (thread == self ? stays : !guide.now->until && guide.begun != guide.now)) {
            guide.begun = guide.now;
            return thread;
        }
    }
    return rtk_fair_choice(decision);
}

static uint64_t next_stop(const rtk_thread *thread) {
    bool is_cut = guide.now < guide.end && guide.now->thread == thread->id &&
                  !guide.now->is_polite && !guide.now->site;
    return is_cut ? guide.now->until + thread->sched.stops : RTK_NEVER;
}

static uint64_t choose(rtk_thread *self, uint64_t count) {
    const rtk_drawn_value *known = (const rtk_drawn_value *)rtk_map_get(
        &guide.outcomes, key_of(self->id, RTK_DRAWN_OUTCOME, progress_of(self)));
    return known && known->value < count ? known->value : 0;
}

static bool rare_outcome(rtk_thread *self, rtk_rare_outcome which) {
    (void)which;
    return choose(self, 2);
}

static uint32_t weak_outcome(rtk_thread *self, uint64_t outcomes) {
    const rtk_drawn_value *known = (const rtk_drawn_value *)rtk_map_get(
        &guide.outcomes, key_of(self->id, RTK_DRAWN_WEAK, weak_ordinal_of(self, outcomes)));
    return known ? weak_outcome_like(known->value, outcomes) : 0;
}

const rtk_strategy *rtk_slices_follow(const rtk_slices *schedule) {
    static const rtk_strategy strategy = {.pick = follow,
                                          .next_stop = next_stop,
                                          .choose = choose,
                                          .rare_outcome = rare_outcome,
                                          .hears_all = true,
                                          .weak_outcome = weak_outcome};
    guide.now = schedule->slices;
    guide.end = schedule->slices + schedule->count;
    index_outcomes(&guide.outcomes, schedule);
    rtk_stops.at_accesses = rtk_stops.at_unlocks = true;
    return &strategy;
}
