// hold.c: picks a site or two for each run, and parks every thread that comes to one while the
// others run on. It draws over sites and not over steps, so its odds don't fall as components
// multiply.
#include "subject/run/elapsed.h"
#include "subject/sched/queues.h"
#include "subject/sched/threads.h"
#include "subject/search/sites.h"
#include "subject/search/strategies/crowd.h"
#include "subject/search/strategies/strategies.h"
#include "subject/search/warm_up.h"

// While a thread is held the others may only spin, and each decision may then cost a switch. The
// budget of decisions is --max-steps over this, which keeps their cost within a quarter of that
// limit.
enum { DECISIONS_COST_AT_MOST = 256 };

typedef struct trap {
    uint32_t site;
    uint64_t visits_to_pass;
} trap;

static struct {
    trap traps[2];
    rtk_ranker *rank;
    int64_t lead;   // The thread that is hurried to the first trap, or -1.
    uint64_t steps; // The longest that a hold lasts.
    bool lets_time_pass;
    bool is_once;        // Only the first thread to come is held.
    bool may_be_holding; // The scheduler too may end a hold.
    uint64_t
        // How many more decisions may have a thread held or hurried, so that the run still ends.
        budget;
} hold;

// For the warm-up: the site of highest score that hasn't been held yet, or NULL.
static const rtk_learned_site *highest_scoring(void) {
    rtk_learned_site *best = NULL;
    uint64_t equals = 0;
    for (rtk_learned_site *at = rtk_learned->sites; at < rtk_learned->sites + rtk_learned->count;
         at++) {
        if (at->was_held || (best && at->score < best->score)) continue;
        equals = best && at->score == best->score ? equals + 1 : 1;
        if (rtk_below(equals) == 0) best = at;
    }
    if (best) best->was_held = true;
    return best;
}

// After the warm-up: two runs in three hold a suspect, a site with a high score, and the third
// holds any site. Once each suspect has had four runs, half of their runs go to random sites.
static const rtk_learned_site *next_in_turn(bool *is_first_round) {
    const rtk_warm_up_profile *all = rtk_learned;
    uint64_t turn = rtk_strategy_run.earlier_runs;
    bool among_suspects = all->suspect_count && turn % 3 != 2;
    if (all->suspect_count) turn = among_suspects ? turn - turn / 3 : turn / 3;
    uint32_t count = among_suspects ? all->suspect_count : all->count;
    if (among_suspects && turn > (uint64_t)count * 4 && rtk_below(2)) {
        *is_first_round = false;
        return &all->sites[rtk_below(all->count)];
    }
    uint32_t index = rtk_shuffled(turn, count);
    const rtk_learned_site *site = &all->sites[among_suspects ? all->suspects[index] : index];
    *is_first_round = turn < count && !site->was_held;
    return site;
}

static trap trap_at(const rtk_learned_site *site, bool from_first_visit) {
    uint64_t visits = site->visits / rtk_learned->runs;
    return (trap){site->site, from_first_visit || rtk_below(2) ? 0 : rtk_below(visits + 1)};
}

static void begin_with_no_trap(void) {
    rtk_random_begin();
    hold.rank = rtk_below(6) ? rtk_random_rank : rtk_pos_rank;
    hold.lead = -1;
}

static void set_trap(const rtk_learned_site *site, bool plain) {
    hold.traps[0] = trap_at(site, plain);
    if (plain || rtk_below(2)) hold.lead = site->visitor;
    hold.steps = hold.budget = rtk_learned->canonical_steps * 2 + 2000;
    uint64_t affordable = rtk_run.request->max_steps / DECISIONS_COST_AT_MOST + 2000;
    if (hold.budget > affordable) hold.budget = affordable;
    hold.lets_time_pass = plain || rtk_below(4);
}

void rtk_hold_begin_once(const rtk_learned_site *site, bool plain) {
    begin_with_no_trap();
    hold.is_once = true;
    if (site) set_trap(site, plain);
}

static void begin(void) {
    const rtk_warm_up_profile *all = rtk_learned;
    begin_with_no_trap();
    if (!all->count || !all->runs) return;

    bool plain = true;
    const rtk_learned_site *site = rtk_run.number <= RTK_WARM_UP_RUNS ? highest_scoring() : NULL;
    if (!site) site = next_in_turn(&plain);
    set_trap(site, plain);
    if (plain) return;
    if (rtk_below(2)) {
        bool suspect = all->suspect_count && rtk_below(2);
        uint64_t second =
            suspect ? all->suspects[rtk_below(all->suspect_count)] : rtk_below(all->count);
        hold.traps[1] = trap_at(&all->sites[second], false);
    }
    if (rtk_below(2)) hold.steps = (uint64_t)4 << rtk_below(10);
}

static bool is_caught(uint32_t site) {
    for (trap *at = hold.traps; at < hold.traps + 2; at++) {
        if (at->site != site) continue;
        if (!at->visits_to_pass) return true;
        at->visits_to_pass--;
    }
    return false;
}

static rtk_thread *release(rtk_thread *thread) {
    thread->sched.held_until = 0;
    return thread;
}

static bool is_holding(const rtk_thread *self) {
    return hold.may_be_holding &&
           (hold.may_be_holding = self->sched.held_until || rtk_first_held());
}

static rtk_thread *release_any(rtk_thread *self) {
    enum { SAMPLES = 8 };
    for (int i = 0; i < SAMPLES && rtk_is_crowded(); i++) {
        rtk_thread *thread = rtk_crowd_sample();
        if (thread && thread->sched.held_until) return release(thread);
    }
    rtk_thread *chosen = self->sched.held_until ? self : NULL;
    uint64_t seen = chosen != NULL;
    for (rtk_thread *thread = rtk_first_held(); thread; thread = thread->sched.next_held)
        if (rtk_below(++seen) == 0) chosen = thread;
    return chosen ? release(chosen) : NULL;
}

// Runs the lead thread to its hold site first, before the others finish. NULL if the lead can't go
// on.
static rtk_thread *hurry(const rtk_decision *decision) {
    rtk_thread *self = decision->self;
    bool has_started = hold.lead < rtk_threads_started();
    rtk_thread *lead = rtk_thread_with_id(has_started ? hold.lead : 0);
    if (!hold.budget-- || !lead || lead->state == RTK_THREAD_ENDED) {
        hold.budget += hold.budget == UINT64_MAX;
        hold.lead = -1;
        return NULL;
    }
    if (rtk_thread_sleeps(lead))
        return lead->sched.wait.deadline_ns <= rtk_latest_wake_ns(self->state == RTK_THREAD_RUNNING)
                   ? lead
                   : NULL;
    return (lead == self ? decision->can_stay : lead->state == RTK_THREAD_READY) ? lead : NULL;
}

rtk_thread *rtk_hold_pick(const rtk_decision *decision) {
    rtk_thread *self = decision->self;
    if (!rtk_sites_matter(decision)) return self;
    uint32_t site = rtk_sites_at(decision);
    if (hold.budget && decision->can_stay && is_caught(site) && rtk_threads_live() > 1) {
        self->sched.held_until = rtk_elapsed.steps + hold.steps;
        hold.may_be_holding = true;
        if (hold.is_once) hold.traps[0].site = 0;
        hold.lead = -1;
    }
    if (!is_holding(self)) {
        rtk_thread *lead = hold.lead >= 0 && rtk_threads_live() > 1 ? hurry(decision) : NULL;
        return lead ? lead : rtk_chance_pick(decision, hold.rank);
    }

    if (hold.budget) hold.budget--;
    // A thread whose hold is over goes on at once, into whatever the others are in the middle of.
    // All holds are as long, so the earliest ends first.
    rtk_thread *first = rtk_first_held();
    if (first && (rtk_elapsed.steps >= first->sched.held_until || !hold.budget))
        return release(first);
    rtk_thread *next = rtk_chance_runner(decision, hold.rank);
    if (!next && hold.lets_time_pass) next = rtk_chance_sleeper(decision);
    return next ? next : release_any(self);
}

const rtk_strategy rtk_strategy_hold = {.begin = begin, .pick = rtk_hold_pick, RTK_BY_CHANCE};
