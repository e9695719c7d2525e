// exhaustive.c: follows the tree's path, and then extends it. With no bound, a node gets only the
// branches that conflicts call for. With a bound on preemptions, it gets all that the bound allows.
#include "common/base/random.h"
#include "subject/base/assert.h"
#include "subject/base/memory.h"
#include "subject/detect/happens_before.h"
#include "subject/detect/racy.h"
#include "subject/run/callers.h"
#include "subject/run/effects.h"
#include "subject/run/elapsed.h"
#include "subject/sched/queues.h"
#include "subject/sched/threads.h"
#include "subject/search/dpor/transitions.h"
#include "subject/search/dpor/waits.h"
#include "subject/search/sites.h"
#include "subject/search/strategies/strategies.h"

enum { LARGEST_COVERED_DRAW = 256 };

#define BIT(thread) ((uint64_t)1 << (thread)->id)

// Where a thread stands, as of its latest decision.
typedef struct standing {
    const int *gate;
    uintptr_t lock;
    // For a spin that waits.h can't halt, which is disabled until anything changes. It is proven by
    // its third round, far sooner than by spins.h, since here each round would add branches.
    // `anchor` is the pc at which rounds are compared, and `print` the thread's fingerprint there.
    uintptr_t anchor;
    uint64_t changes, print, quiet_points;
    bool spins;
} standing;

static struct {
    uint32_t depth, first_new;
    bool reduces, failed_a_swap, is_pruned;
    bool has_had[RTK_RARE_OUTCOMES];
    rtk_dpor_node *latest; // The latest choice of thread.
    standing *threads;
    uint64_t waiting, started, changes, now_ns; // As the open transition began.
    uint64_t draws;
} walk;

static rtk_dpor_node *next_node(bool *is_fresh) {
    rtk_tree *tree = rtk_schedules;
    RTK_ASSERT(walk.depth <= tree->depth);
    if (walk.depth == RTK_TREE_DEPTH)
        rtk_run_give_up("a run has more than %d decisions, which is too many to try them all",
                        RTK_TREE_DEPTH);
    *is_fresh = walk.depth == tree->depth;
    tree->depth += *is_fresh;
    return &tree->nodes[walk.depth++];
}

static noreturn void depart(void) {
    rtk_run_give_up(
        "the program took another course under the same schedule, so something that retake "
        "doesn't control bears on it");
}

static bool is_gated(const rtk_thread *thread) {
    const int *gate = walk.threads[thread->id].gate;
    return walk.reduces && gate && *gate && !thread->sched.is_interrupted;
}

static bool is_spinning(const rtk_thread *thread) {
    if (rtk_waits_halted() & BIT(thread)) return true;
    return walk.threads[thread->id].spins && !thread->sched.is_interrupted &&
           walk.threads[thread->id].changes == rtk_effects.changes;
}

static void look_for_spin(const rtk_thread *self, standing *it, const rtk_point *point) {
    it->spins = false;
    if (!rtk_run.accesses_are_steps || point->kind == RTK_POINT_STOP ||
        point->kind == RTK_POINT_UNLOCK || self->call_depth == self->call_floor ||
        rtk_waits_rule_out_spin(self, point->pc))
        return;
    if (it->changes != rtk_effects.changes)
        *it = (standing){it->gate, it->lock, .changes = rtk_effects.changes};
    it->quiet_points++;
    if (point->pc == it->anchor) {
        uint64_t print = rtk_callers_fingerprint(self, point->pc);
        it->spins = print && print == it->print;
        it->print = print;
    } else if ((it->quiet_points & (it->quiet_points - 1)) == 0) {
        it->anchor = point->pc;
        it->print = 0;
    }
    if (it->spins) rtk_depend(0, RTK_EFFECT_UNKNOWN);
}

static uint64_t set_of(rtk_thread_state state) {
    uint64_t set = 0;
    RTK_EACH (thread, state) set |= BIT(thread);
    return set;
}

static rtk_footprint end_transition(void) {
    static const char script;
    if (!walk.reduces) return (rtk_footprint){0};
    // The player's own state for a user's engine has no hooks. So one key stands for all of it, and
    // a transition writes that key if it has counted a change.
    if (rtk_run.scripted && rtk_run.accesses_are_steps)
        rtk_transition_touch((uintptr_t)&script, rtk_effects.changes != walk.changes
                                                     ? RTK_EFFECT_WRITE
                                                     : RTK_EFFECT_READ);
    if (rtk_elapsed.now_ns != walk.now_ns) rtk_transition_touch(0, RTK_EFFECT_UNKNOWN);
    for (uint64_t id = walk.started; id < rtk_threads_started() && id < RTK_TREE_THREADS; id++)
        rtk_transition_enables((uint32_t)id);
    RTK_EACH (thread, RTK_THREAD_READY)
        if ((walk.waiting & BIT(thread)) && !thread->sched.wait.takes_lock)
            rtk_transition_enables(thread->id);
    rtk_footprint footprint = rtk_transition_end();
    for (int half = 0; walk.latest && half < 2; half++) {
        walk.latest->footprint.reads[half] |= footprint.reads[half];
        walk.latest->footprint.writes[half] |= footprint.writes[half];
    }
    return footprint;
}

static void begin_transition(rtk_thread *thread, rtk_dpor_node *node) {
    walk.latest = node;
    if (!walk.reduces) return;
    rtk_transition_begin(thread->id, node,
                         walk.depth + 1 >= walk.first_new ||
                             (node && rtk_schedules->nodes[walk.depth].outcomes));
    if (walk.threads[thread->id].spins) rtk_transition_touch(0, RTK_EFFECT_UNKNOWN);
    if (rtk_effects.depends_on_accesses) rtk_order_tick(thread);
    rtk_waits_begin_transition();
    walk.waiting = set_of(RTK_THREAD_WAITING);
    walk.started = rtk_threads_started();
    walk.changes = rtk_effects.changes;
    walk.now_ns = rtk_elapsed.now_ns;
}

static uint64_t runners(const rtk_decision *decision) {
    const rtk_thread *self = decision->self;
    bool can_stay = walk.reduces ? self->state == RTK_THREAD_RUNNING : decision->can_stay;
    uint64_t set = can_stay && !is_gated(self) && !is_spinning(self) ? BIT(self) : 0;
    RTK_EACH (thread, RTK_THREAD_READY)
        if (!is_gated(thread) && !is_spinning(thread)) set |= BIT(thread);
    return set;
}

static uint64_t wakeable(const rtk_decision *decision) {
    uint64_t latest_ns = rtk_latest_wake_ns(decision->self->state == RTK_THREAD_RUNNING), set = 0;
    RTK_EACH (thread, RTK_THREAD_WAITING)
        if (thread->sched.wait.deadline_ns <= latest_ns || thread == decision->canonical)
            set |= BIT(thread);
    return set;
}

// For when no thread is enabled. A thread whose lock is taken goes on into its wait, or else a
// sleeper wakes, which the spinners may be waiting for.
static uint64_t last_resort(const rtk_decision *decision) {
    if (decision->self->state == RTK_THREAD_RUNNING && is_gated(decision->self))
        return BIT(decision->self);
    RTK_EACH (thread, RTK_THREAD_READY)
        if (is_gated(thread)) return BIT(thread);
    return BIT(rtk_first_sleeper() ? rtk_first_sleeper() : decision->canonical);
}

static bool conflict(rtk_footprint a, rtk_footprint b) {
    for (int half = 0; half < 2; half++)
        if ((a.writes[half] & (b.reads[half] | b.writes[half])) || (a.reads[half] & b.writes[half]))
            return true;
    return false;
}

static void inherit_sleep_set(rtk_dpor_node *node, rtk_footprint made) {
    for (uint32_t i = 0; walk.reduces && walk.latest && i < walk.latest->sleep_count; i++) {
        const rtk_sleeping_transition *sleep_set = &walk.latest->sleep_set[i];
        if (conflict(sleep_set->footprint, made)) continue;
        node->sleep_set[node->sleep_count++] = *sleep_set;
        node->done |= (uint64_t)1 << sleep_set->thread;
    }
}

static void grow(rtk_dpor_node *node, const rtk_decision *decision, uint64_t enabled, bool is_timed,
                 rtk_footprint made) {
    node->outcomes = node->sleep_count = 0;
    node->enabled = enabled;
    node->done = 0;
    node->footprint = (rtk_footprint){0};
    // Which sleepers the slack allows depends on more than the transitions' footprints.
    if (!is_timed) inherit_sleep_set(node, made);
    uint64_t left = enabled & ~node->done;
    if (!left) {
        // Every enabled thread is in the sleep set, so the rest of this run would repeat an earlier
        // one.
        rtk_schedules->depth = --walk.depth;
        walk.is_pruned = true;
        rtk_run_end(RTK_ENDED_NORMALLY, RTK_OK);
    }
    const rtk_thread *first = rtk_fair_choice(decision);
    node->chosen = left & BIT(first) ? first->id : (uint32_t)__builtin_ctzl(left);
    node->wanted = is_timed || !walk.reduces ? enabled : (uint64_t)1 << node->chosen;
}

static uint64_t within_bound(const rtk_decision *decision, uint64_t enabled) {
    const rtk_thread *self = decision->self;
    bool would_preempt =
        rtk_fair_choice(decision) == self && decision->can_stay && (enabled & BIT(self));
    if (!would_preempt || rtk_elapsed.preemptions + 1 < rtk_schedules->preemption_limit)
        return enabled;
    rtk_schedules->was_bounded |= enabled != BIT(self);
    return BIT(self);
}

// For when the run goes no further in the tree.
static void race_for_awaited_locks(void) {
    for (uint32_t id = 0; id < rtk_threads_started(); id++) {
        const rtk_thread *thread = rtk_thread_with_id(id);
        if (thread && thread->life.alive && walk.threads[id].lock && is_gated(thread))
            rtk_transition_never_made(id, walk.threads[id].lock);
    }
}

static rtk_thread *pick(const rtk_decision *decision) {
    rtk_thread *self = decision->self;
    const rtk_point *point = &decision->point;
    if (point->kind == RTK_POINT_ACCESS && !(rtk_stops.at_accesses && rtk_access_is_racy(decision)))
        return self;
    if (rtk_waits_have_left_tree()) return rtk_waits_pick(decision);
    if (rtk_threads_started() == 1) return decision->canonical;
    if (rtk_threads_started() > RTK_TREE_THREADS)
        rtk_run_give_up("an exhaustive search can follow at most %d threads", RTK_TREE_THREADS);

    uint32_t idle_since = 0;
    if (walk.reduces) {
        if (rtk_waits_pass_over(decision)) return self;
        bool is_replayed = walk.depth < rtk_schedules->depth;
        idle_since =
            rtk_waits_arrive(decision, is_replayed ? &rtk_schedules->nodes[walk.depth] : NULL);
        if (rtk_waits_have_left_tree()) return rtk_waits_pick(decision);
    }

    standing *it = &walk.threads[self->id];
    it->gate = point->gate;
    it->lock = point->effect == RTK_EFFECT_LOCK ? point->address : 0;
    look_for_spin(self, it, point);
    if (it->spins && !rtk_waits_confirm_spin(self, point->pc)) return rtk_waits_pick(decision);
    rtk_footprint made = end_transition();

    uint64_t sleepers = wakeable(decision), enabled = runners(decision) | sleepers;
    // The scheduler parks a loop by its registers alone, and then no branch can let it go on first.
    // A scenario's own loop has nothing to hide.
    if (enabled && self->state == RTK_THREAD_SPINNING && self->call_depth > self->call_floor &&
        !rtk_schedules->is_still[rtk_site_hash(self, point->pc)])
        rtk_schedules->missed_rounds = true;
    if (!enabled && rtk_waits_halted()) {
        race_for_awaited_locks();
        rtk_waits_leave_tree();
        return rtk_waits_pick(decision);
    }
    if (!enabled) enabled = last_resort(decision);
    if (!walk.reduces) enabled = within_bound(decision, enabled);
    rtk_dpor_node *node = NULL;
    // Under a bound, only a real choice needs a node.
    if (walk.reduces || (enabled & (enabled - 1))) {
        bool is_fresh;
        node = next_node(&is_fresh);
        if (is_fresh) grow(node, decision, enabled, sleepers != 0, made);
        if (node->outcomes || node->enabled != enabled) depart();
        node->idle_since = idle_since;
    }
    uint32_t id = node ? node->chosen : (uint32_t)__builtin_ctzl(enabled);
    rtk_thread *next = id == self->id ? self : rtk_thread_with_id(id);
    begin_transition(next, node);
    return next;
}

static uint64_t choose(rtk_thread *self, uint64_t count) {
    (void)self;
    if (rtk_waits_have_left_tree()) return 0;
    bool is_fresh;
    rtk_dpor_node *node = next_node(&is_fresh);
    if (is_fresh) *node = (rtk_dpor_node){.outcomes = (uint32_t)count};
    if (node->outcomes != count) depart();
    return node->chosen;
}

static bool rare_outcome(rtk_thread *self, rtk_rare_outcome which) {
    if (rtk_rare_rules[which].covered == RTK_RARE_ALWAYS) return choose(self, 2);
    if (rtk_rare_rules[which].covered == RTK_RARE_NEVER || rtk_schedules->is_plain) return false;
    bool *has_had = &walk.has_had[which];
    rtk_depend((uintptr_t)has_had, *has_had ? RTK_EFFECT_READ : RTK_EFFECT_WRITE);
    return !*has_had && (*has_had = choose(self, 2));
}

// A run may have one swap that fails by chance. That needs no dependence between the swaps: each
// gets to be the one in the runs where those before it succeed.
static uint32_t weak_outcome(rtk_thread *self, uint64_t outcomes) {
    if (walk.failed_a_swap) outcomes &= ~RTK_WEAK_BIT(RTK_WEAK_FAILED_SWAP);
    if (!outcomes) return 0;
    outcomes |= RTK_WEAK_BIT(0);
    uint32_t outcome =
        rtk_weak_outcome_at(outcomes, choose(self, (uint64_t)__builtin_popcountl(outcomes)));
    walk.failed_a_swap |= outcome == RTK_WEAK_FAILED_SWAP;
    if (outcome && walk.reduces) rtk_waits_note_weak_outcome(self, outcome);
    return outcome;
}

static uint64_t draw(rtk_thread *self, uint64_t bound, uint64_t seeded) {
    (void)seeded; // It differs from run to run.
    if (bound && bound <= LARGEST_COVERED_DRAW) return choose(self, bound);
    rtk_schedules->missed_draws |= bound != RTK_START_TIMES;
    rtk_depend(0, RTK_EFFECT_UNKNOWN);
    rtk_random fixed = {rtk_hash_pair(rtk_run.request->seed, walk.draws++)};
    return bound ? rtk_random_below(&fixed, bound) : rtk_random_next(&fixed);
}

// The end of a run stops every thread, so each that could have moved must also get to go first.
static void finish(void) {
    if (rtk_waits_have_left_tree()) return rtk_waits_end_run();
    if (!walk.reduces || rtk_threads_started() > RTK_TREE_THREADS) return;
    if (!walk.is_pruned) {
        rtk_transition_touch(0, rtk_threads_live() > 1 || rtk_run.search->found ? RTK_EFFECT_UNKNOWN
                                                                                : RTK_EFFECT_NONE);
        end_transition();
        if (walk.latest) walk.latest->wanted |= walk.latest->enabled;
    }
    race_for_awaited_locks();
}

static void begin(void) {
    walk.first_new = rtk_schedules->depth;
    walk.reduces = !rtk_schedules->preemption_limit;
    walk.threads = rtk_take(RTK_TREE_THREADS * sizeof *walk.threads);
    rtk_stops.at_unlocks = rtk_racy.is_exhaustive = true;
    rtk_stops.at_atomics =
        rtk_run.request->memory_model == RTK_MEMORY_C11 && !rtk_schedules->is_plain;
    rtk_racy.learning = rtk_stops.at_accesses = rtk_looks_past_races();
    rtk_run_on_end(finish);
    if (!walk.reduces) return;
    rtk_effects.depend = rtk_transition_touch;
    rtk_effects.depend_on_bytes = rtk_transition_touch_bytes;
    rtk_effects.after_atomic = rtk_transition_touch_atomic;
    rtk_effects.depends_on_accesses = rtk_looks_past_races();
}

const rtk_strategy rtk_strategy_exhaustive = {
    begin,        pick, rtk_sites_next_stop, choose,
    rare_outcome, draw, .hears_all = true,   .weak_outcome = weak_outcome};
