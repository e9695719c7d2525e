// vary.c: follows a schedule from the corpus up to the rare behaviour that it reached, or to
// somewhere before, and leaves the rest to chance. So a deep bug's lucky switches add up, where
// their odds would otherwise multiply.
//
// The program may go another way this time, as on another date. Chance then takes over early.
#include "subject/run/elapsed.h"
#include "subject/sched/queues.h"
#include "subject/sched/threads.h"
#include "subject/search/learning/behaviour.h"
#include "subject/search/learning/corpus.h"
#include "subject/search/sites.h"
#include "subject/search/strategies/strategies.h"

static struct {
    const rtk_choice *next, *end;
    uint64_t cut; // In the run's steps. 0 once it has been reached.
    rtk_ranker *rank;
} vary;

static void begin(void) {
    rtk_random_begin();
    vary.rank = rtk_below(2) ? rtk_pos_rank : rtk_random_rank;
    const rtk_corpus_entry *entry = rtk_corpus_draw(&rtk_strategy_run.random);
    if (!entry) return;
    vary.next = rtk_corpus_choices(entry);
    vary.end = vary.next + entry->cut.choice_count;
    vary.cut = entry->cut.steps;
    if (rtk_below(4) == 0) vary.cut -= rtk_below(entry->cut.steps - entry->first_step + 1);
    rtk_behaviour_return_to(entry->feature, vary.cut);
    rtk_stops.at_unlocks |= entry->stops.at_unlocks;
    if (entry->stops.at_atomics) rtk_weak_chance_insist();
}

// The outcome that the schedule has for this step, or else `usual`.
static uint64_t recall(const rtk_thread *self, rtk_choice_kind kind, uint64_t usual) {
    const rtk_choice *next = vary.next;
    if (next == vary.end || next->thread != self->id) return usual;
    if (next->step < self->steps) vary.cut = 0;
    return next->step == self->steps && next->kind == kind ? vary.next++->value : usual;
}

static rtk_thread *pick(const rtk_decision *decision) {
    if (rtk_elapsed.steps >= vary.cut) vary.cut = 0;
    if (!vary.cut)
        return decision->starving ? decision->starving : rtk_chance_pick(decision, vary.rank);
    uint64_t id = recall(decision->self, RTK_CHOICE_SWITCH, UINT64_MAX);
    if (id == UINT64_MAX) return decision->canonical;
    rtk_thread *next = rtk_thread_with_id(id);
    bool self_can_run = decision->self->state == RTK_THREAD_RUNNING;
    if (next && (next->state <= RTK_THREAD_READY ||
                 (rtk_thread_sleeps(next) &&
                  next->sched.wait.deadline_ns <= rtk_latest_wake_ns(self_can_run))))
        return next;
    vary.cut = 0;
    return decision->canonical;
}

static uint64_t draw(rtk_thread *self, uint64_t bound, uint64_t seeded) {
    uint64_t value = vary.cut ? recall(self, RTK_CHOICE_DRAW, seeded) : seeded;
    return !bound || value < bound ? value : seeded;
}

static uint64_t choose(rtk_thread *self, uint64_t count) {
    return vary.cut ? draw(self, count, 0) : rtk_chance_outcome(self, count);
}

static bool rare_outcome(rtk_thread *self, rtk_rare_outcome which) {
    bool by_chance = rtk_chance_rare_outcome(self, which); // Later answers rest on this call.
    return vary.cut ? draw(self, 2, 0) : by_chance;
}

static uint32_t weak_outcome(rtk_thread *self, uint64_t outcomes) {
    if (!vary.cut) return rtk_weak_chance_outcome(self, outcomes);
    uint32_t outcome = (uint32_t)recall(self, RTK_CHOICE_WEAK, 0);
    return outcomes & RTK_WEAK_BIT(outcome) ? outcome : 0;
}

const rtk_strategy rtk_strategy_vary = {
    begin,        pick, rtk_sites_next_stop, choose,
    rare_outcome, draw, .hears_all = true,   .weak_outcome = weak_outcome};
