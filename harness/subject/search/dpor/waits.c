// waits.c: finds idle rounds, and steers a run that has left the tree.
#include "subject/search/dpor/waits.h"

#include "subject/base/memory.h"
#include "subject/model/mutex.h"
#include "subject/model/signals/pending.h"
#include "subject/run/callers.h"
#include "subject/run/elapsed.h"
#include "subject/sched/hidden_state.h"
#include "subject/sched/interrupts.h"
#include "subject/sched/queues.h"
#include "subject/sched/threads.h"
#include "subject/search/dpor/transitions.h"

enum {
    MOST_MARKS = 64,
    LONG_TRIAL_COST = 50000, // In the units of --max-steps.
    // A round comes to its site at most MOST_MARKS times, so a proof of that many spans a round.
    MOST_DECISIONS_IN_A_PROOF = MOST_MARKS * 256,
    // A real thread that has ended may still be changing libc's memory, but not for long.
    TRIES_AT_A_PROOF = 3,
    // The branches that a search makes before it knows a wait are many, and lie near the root. So a
    // search that has made fewer runs than this starts again.
    YOUNG_RUNS = 256,
    // Outside the tree, spinners give way at each round, until the scheduler's proof of a livelock
    // needs longer turns.
    BRISK_DECISIONS = 1000,
};

// What a search knows of a site.
enum {
    PLAIN,
    LOOP,        // A thread has come back to it with nothing changed, so it is worth a fingerprint.
    WAIT,        // It has passed the long trial.
    WORK,        // It has failed the long trial, or the proof.
    UNSEEN_WAIT, // It has failed a short one.
};

// A site that a thread has come to since it last changed anything, or a lock that it has taken.
typedef struct mark {
    uintptr_t lock; // 0 for a site.
    uint64_t print;
    uint32_t site, next_transition;
} mark;

typedef struct waiter {
    mark marks[MOST_MARKS];
    uint32_t count;
    uint32_t unlocked_in, weak_in; // Its latest transitions with an unlock, and a weak outcome.
    uint32_t site, idle_since;     // Of the round after which it was halted.
} waiter;

static struct {
    waiter *threads[RTK_TREE_THREADS];
    uint64_t halted;
    uint64_t
        changes; // What rtk_effects.changes is, unless the open transition has changed a thing.
    bool has_passed_yield;

    bool has_left_tree;
    uint64_t untried;  // The halted threads that have yet to begin their short trial.
    rtk_thread *tried; // The thread that is on trial.
    uint64_t long_trial_ends_at, decisions_away, decisions_outside;
    struct {
        uint64_t print; // Of the hidden state, as this try began.
        uint32_t tries, visits, decisions;
    } proof;
} waits;

static waiter *waiter_of(const rtk_thread *thread) {
    waiter **it = &waits.threads[thread->id];
    return *it ? *it : (*it = rtk_take(sizeof **it));
}

static void add_mark(waiter *it, mark fresh) {
    if (it->count == MOST_MARKS) it->count = 0;
    it->marks[it->count++] = fresh;
}

// A round may take a lock and give it back. One that gives a lock and takes it back isn't idle,
// since it lets other threads in. So the sites that lie under the lock are forgotten.
static void note_unlock(waiter *it, uintptr_t lock) {
    while (it->count && !it->marks[it->count - 1].lock) it->count--;
    it->count = it->count && it->marks[it->count - 1].lock == lock ? it->count - 1 : 0;
    it->unlocked_in = rtk_transition_number();
}

// Takes in the open transition. False if it may have changed something. Writes to memory count
// their own changes; other writes may not.
static bool stays_quiet(waiter *it) {
    bool is_quiet = rtk_effects.changes == waits.changes;
    uint32_t count;
    const rtk_key_touch *touches = rtk_transition_touches(&count);
    for (uint32_t i = 0; is_quiet && i < count; i++) {
        rtk_effect effect = touches[i].effect;
        if (effect == RTK_EFFECT_LOCK || effect == RTK_EFFECT_TRY)
            add_mark(it, (mark){.lock = touches[i].key});
        if (effect == RTK_EFFECT_UNLOCK) note_unlock(it, touches[i].key);
        is_quiet = effect != RTK_EFFECT_WRITE || touches[i].is_access;
    }
    if (!is_quiet) it->count = 0;
    return is_quiet;
}

// Time, a signal or the world outside can end a spin with no race to show it.
static bool only_threads_can_act(void) {
    if (rtk_run.scripted || rtk_pending_ever_sent || rtk_interrupts.after_spin ||
        rtk_interrupts.when_idle)
        return false;
    RTK_EACH (thread, RTK_THREAD_READY)
        if (thread->sched.is_interrupted) return false;
    RTK_EACH (thread, RTK_THREAD_WAITING)
        if (rtk_thread_sleeps(thread) || thread->sched.wait.polls) return false;
    return true;
}

// Marks the site. If that ends an idle round, returns the number of the round's first transition.
static uint32_t end_round(const rtk_thread *self, waiter *it, uint32_t site, uintptr_t pc) {
    uint8_t *loop = &rtk_schedules->loops[site];
    uint32_t first = it->count;
    for (; first && !it->marks[first - 1].lock; first--)
        if (*loop == PLAIN && it->marks[first - 1].site == site) *loop = LOOP;
    uint64_t print = *loop == LOOP || *loop == WAIT ? rtk_callers_fingerprint(self, pc) : 0;
    uint32_t since = 0;
    for (const mark *at = &it->marks[first]; print && at < &it->marks[it->count]; at++)
        if (at->site == site && at->print == print) since = at->next_transition;
    add_mark(it, (mark){0, print, site, rtk_transition_number() + 1});
    // Another thread's attempt at the lock may have failed because of this round.
    return rtk_has_tried_lock && it->unlocked_in >= since ? 0 : since;
}

// Whether the round would go the same way if it were made again now.
static bool is_current(const rtk_thread *thread, uint32_t since) {
    return waiter_of(thread)->weak_in < since && !rtk_transitions_are_outdated(thread->id, since);
}

// An exchange that leaves a taken lock as it was conflicts with no other thread's attempt.
static void make_writes_reads(void) {
    uint32_t count;
    rtk_key_touch *touches = rtk_transition_touches(&count);
    for (uint32_t i = 0; i < count; i++)
        if (touches[i].is_access) touches[i].effect = RTK_EFFECT_READ;
}

static void begin_long_trial(rtk_thread *self) {
    uint64_t affordable = rtk_run.request->max_steps / 4;
    waits.has_left_tree = true;
    waits.tried = self;
    waits.long_trial_ends_at =
        rtk_elapsed.cost + (affordable < LONG_TRIAL_COST ? affordable : LONG_TRIAL_COST);
}

// A round with a weak outcome can't be tried, and may be followed by any number like it. That would
// keep a depth-first search from ever coming to a round that can.
static bool presume(const waiter *it, uint32_t since) {
    uint8_t *presumption = &rtk_schedules->presumptions[it->site];
    if (it->weak_in < since || *presumption == RTK_NEVER_PRESUMED) return false;
    *presumption = RTK_PRESUMED;
    return rtk_schedules->has_presumed = true;
}

static void settle(uint32_t site, uint8_t loop) {
    rtk_schedules->loops[site] = loop;
    rtk_schedules->presumptions[site] = RTK_NOT_PRESUMED;
}

static void try_proof(uint64_t print) {
    waits.proof = (__typeof__(waits.proof)){print, .tries = waits.proof.tries + 1};
}

void rtk_waits_begin_transition(void) {
    waits.changes = rtk_effects.changes;
    waits.has_passed_yield = false;
}

void rtk_waits_note_weak_outcome(const rtk_thread *self, uint32_t outcome) {
    waits.changes++; // The scheduler counts one, though no other thread can tell.
    // That a swap will fail is chosen just before its step, and so belongs to the next round.
    waiter_of(self)->weak_in = rtk_transition_number() + (outcome == RTK_WEAK_FAILED_SWAP);
}

// Only the last transition of a round can have its writes made reads. So the yield after a failed
// exchange must not end the transition.
bool rtk_waits_pass_over(const rtk_decision *decision) {
    const rtk_point *point = &decision->point;
    if (point->kind != RTK_POINT_YIELD || rtk_point_is_exit(point) || waits.has_passed_yield ||
        rtk_effects.changes != waits.changes || rtk_run.scripted)
        return false;
    uint32_t count;
    const rtk_key_touch *touches = rtk_transition_touches(&count);
    for (uint32_t i = 0; i < count; i++)
        waits.has_passed_yield |= touches[i].is_access && touches[i].effect == RTK_EFFECT_WRITE;
    return waits.has_passed_yield;
}

uint32_t rtk_waits_arrive(const rtk_decision *decision, const rtk_dpor_node *replayed) {
    rtk_thread *self = decision->self;
    waiter *it = waiter_of(self);
    if (!only_threads_can_act() || decision->point.kind == RTK_POINT_STOP) {
        if (waits.halted && !only_threads_can_act()) waits.halted = 0;
        return it->count = 0;
    }
    stays_quiet(it);
    if (self->call_depth == self->call_floor || decision->point.kind == RTK_POINT_UNLOCK) return 0;
    it->site = rtk_site_hash(self, decision->point.pc);
    uint32_t since = end_round(self, it, it->site, decision->point.pc);
    // A stack holds leftovers of retake's own calls, so fingerprints may differ from run to run.
    if (replayed) {
        since = replayed->idle_since;
    } else if (since && rtk_schedules->loops[it->site] == LOOP) {
        if (is_current(self, since)) begin_long_trial(self);
        if (waits.has_left_tree || !presume(it, since)) return 0;
    }
    if (!since) return 0;
    make_writes_reads();
    waits.halted |= (uint64_t)1 << self->id;
    return it->idle_since = since;
}

uint64_t rtk_waits_halted(void) {
    return waits.halted;
}

bool rtk_waits_rule_out_spin(const rtk_thread *self, uintptr_t pc) {
    return (waits.halted >> self->id & 1) || rtk_schedules->loops[rtk_site_hash(self, pc)] == WORK;
}

bool rtk_waits_confirm_spin(rtk_thread *self, uintptr_t pc) {
    uint32_t site = rtk_site_hash(self, pc);
    if (rtk_schedules->is_still[site]) return true;
    waiter_of(self)->site = site;
    waits.has_left_tree = true;
    waits.tried = self;
    try_proof(rtk_hidden_state_print(self));
    return false;
}

void rtk_waits_leave_tree(void) {
    waits.has_left_tree = true;
    for (uint64_t left = waits.halted; left; left &= left - 1) {
        const rtk_thread *thread = rtk_thread_with_id((uint32_t)__builtin_ctzl(left));
        if (is_current(thread, waiter_of(thread)->idle_since)) waits.untried |= left & -left;
    }
}

bool rtk_waits_have_left_tree(void) {
    return waits.has_left_tree;
}

static void fail_trial(void) {
    settle(waiter_of(waits.tried)->site,
           waits.long_trial_ends_at || waits.proof.tries ? WORK : UNSEEN_WAIT);
    rtk_schedules->must_restart = true;
    waits.tried = NULL;
    waits.untried = 0;
}

static noreturn void pass_proof(void) {
    uint32_t site = waiter_of(waits.tried)->site;
    rtk_schedules->is_still[site] = rtk_schedules->must_repeat = true;
    if (waits.long_trial_ends_at) {
        settle(site, WAIT);
        rtk_schedules->must_restart = rtk_schedules->runs < YOUNG_RUNS;
    }
    waits.tried = NULL;
    rtk_run_end(RTK_ENDED_NORMALLY, RTK_OK);
}

static void judge_proof(bool is_back, bool has_stopped) {
    waits.proof.visits += is_back;
    if (!has_stopped && waits.proof.visits < MOST_MARKS &&
        ++waits.proof.decisions < MOST_DECISIONS_IN_A_PROOF)
        return;
    uint64_t print = rtk_hidden_state_print(waits.tried);
    // After a loop has ended by itself, what follows may well be still.
    bool goes_round = is_back && !has_stopped;
    if (print && print == waits.proof.print && (goes_round || waits.proof.tries == 1)) pass_proof();
    if (goes_round && waits.proof.tries < TRIES_AT_A_PROOF)
        try_proof(print);
    else
        fail_trial();
}

// For each decision of the thread on trial, after the one at which the trial began.
static void judge_trial(const rtk_decision *decision) {
    waiter *it = waiter_of(waits.tried);
    bool is_back = rtk_site_hash(waits.tried, decision->point.pc) == it->site;
    if (waits.proof.tries) return judge_proof(is_back, decision->point.kind == RTK_POINT_STOP);
    waits.decisions_away = is_back ? 0 : waits.decisions_away + 1;
    if (!stays_quiet(it) || decision->point.kind == RTK_POINT_STOP ||
        waits.decisions_away > MOST_MARKS)
        fail_trial();
    else if (is_back && !waits.long_trial_ends_at)
        waits.tried = NULL;
    else if (is_back && rtk_elapsed.cost >= waits.long_trial_ends_at)
        try_proof(rtk_hidden_state_print(waits.tried));
}

rtk_thread *rtk_waits_pick(const rtk_decision *decision) {
    if (waits.tried && waits.decisions_outside) judge_trial(decision);
    waits.decisions_outside++;
    rtk_transition_end();
    if (!waits.tried && waits.untried) {
        waits.tried = rtk_thread_with_id((uint32_t)__builtin_ctzl(waits.untried));
        waits.untried &= waits.untried - 1;
    }
    if (waits.tried) {
        rtk_effects.changes++; // Or the scheduler would park the thread as a spinner.
        rtk_transition_begin(waits.tried->id, NULL, false);
        rtk_waits_begin_transition();
        return waits.tried;
    }
    rtk_thread *self = decision->self, *other = rtk_queue_first(RTK_THREAD_READY);
    bool gives_way = other && decision->can_stay && waits.decisions_outside < BRISK_DECISIONS &&
                     rtk_schedules->loops[rtk_site_hash(self, decision->point.pc)] == WAIT;
    return gives_way ? other : rtk_fair_choice(decision);
}

void rtk_waits_end_run(void) {
    if (waits.tried) fail_trial();
}
