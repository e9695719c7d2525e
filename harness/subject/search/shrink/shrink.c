// shrink.c: the campaign that simplifies a failing schedule.
//
// A search's failing run may switch threads thousands of times, where the bug needs one or two. So
// this makes trial runs, and keeps a trial as the best if it has the same finding and is simpler:
// it has fewer preemptions, or as many and fewer switches. A preemption is a switch away from a
// thread that the canonical schedule would have let run on. But any run with no rare outcome, such
// as a stale load, is simpler than any with one, so that a report blames one only if it must. Each
// run is written down as slices (slices.h), which can be edited. The phases are:
//
//   GIVEN      Repeats the failing run, to get its slices. If the finding isn't there, it gives up.
//              If it has a long set-up, it is repeated again, and slices count from where that
//              ends.
//   TRAPPING   Looks for the finding anew, in canonical runs that hold threads at one or two of the
//              sites where the failing run had switched (trapping.h). This serves long runs.
//   SKETCHING  Runs only the last two to six slices, each ended at an early visit to its site.
//   EDITING    Delta debugging (Zeller and Hildebrandt, 2002): drops, merges and softens groups of
//              slices, and halves the groups' size down to one.
//   THINNING   The same for the rare outcomes, if there are any.
//   PROVING    Iterative context bounding (Musuvathi and Qadeer, 2007): tries every schedule with 0
//              preemptions, then 1, and so on below the best's count. A success goes back to
//              EDITING. If the best has rare outcomes, schedules without any come first.
//   WEIGHING   Runs the best schedule without its last preemption. If the finding is then gone,
//              that switch is marked as decisive, and the report names it.
//
// The workers make the runs, so this is a state machine in shared memory: `next` weighs the run
// that has ended and sets up the following trial, and `plan` gives that trial's strategy.
#include <string.h>

#include "subject/base/assert.h"
#include "subject/base/memory.h"
#include "subject/base/system.h"
#include "subject/search/campaign.h"
#include "subject/search/dpor/tree.h"
#include "subject/search/shrink/slices.h"
#include "subject/search/shrink/trapping.h"
#include "subject/search/strategies/setups.h"
#include "subject/search/strategies/strategies.h"

// In steps, so that the result doesn't depend on the machine's load.
enum {
    TRAPPING_BUDGET = 10000000,
    EDITING_BUDGET = 3000000,
    THINNING_BUDGET = 3000000,
    PROVING_BUDGET = 1000000,
    PREEMPTIONS_FOR_RARE = 2, // How many more a run may have in place of its rare outcomes.
    A_SYSCALL_COSTS = 100,
    LONGEST_SKETCH = 6,
    MOST_SKETCHED_VISITS = 4,
    A_RESET_COSTS = 300,
    A_FORK_COSTS = 25000,
    LEAST_TRAPS = 24,
    LEAST_EDITS = 16,
    LEAST_THINNINGS = 32,
    // Those three let long runs exceed their phases' budgets, but not this bound on all the phases
    // together.
    TOTAL_BUDGET = 400000000,
    // A trial that leaves out a switch may spin for ever. It can't be simpler if it is much longer
    // than the given run, so it ends at twice that one's cost, and this much more.
    SPARE_COST = 50000,
    REAL_THREADS_COST = 4, // Times as much, for their switches.
};

typedef enum phase { GIVEN, TRAPPING, SKETCHING, EDITING, THINNING, PROVING, WEIGHING } phase;
typedef enum edit { DROP_OUTCOMES, COLLAPSE, DROP, SOFTEN, MERGE, EDIT_COUNT } edit;

typedef struct shrinker {
    phase phase;
    uint32_t ending, kind; // Of the given run. A simpler one must end the same way.
    uint64_t spent, edits; // In this phase.
    uint64_t total_spent, start_ns;
    uint64_t shared_steps; // Of the set-up that the trials share, or 0.
    uint32_t sketches;
    edit edit;
    uint32_t size, end; // The edit covers the `size` slices or rare outcomes before `end`.
    uint32_t thinnings;
    bool has_tried_plain;
    bool improved, has_decisive, is_lost;
    rtk_trapping trapping;
    rtk_slices *best, *made;
    rtk_slices schedules[2], candidate;
} shrinker;

static shrinker *it;

static void open_shrinker(void) {
    it = rtk_memory_shared(sizeof *it);
    it->best = &it->schedules[0];
    it->made = &it->schedules[1];
    it->start_ns = rtk_real_now_ns();
    rtk_tree_open(1);
}

static void copy_best(uint32_t slices, bool with_outcomes) {
    RTK_ASSERT(slices <= it->best->count);
    rtk_slices *to = &it->candidate;
    memcpy(to->slices, it->best->slices, slices * sizeof *to->slices);
    to->count = slices;
    to->outcome_count = with_outcomes ? it->best->outcome_count : 0;
    memcpy(to->outcomes, it->best->outcomes, to->outcome_count * sizeof *to->outcomes);
}

// Lets the thread of slice `first` go straight on through its first slice after `end`.
static bool merge(rtk_slice *slices, uint32_t first, uint32_t end, uint32_t count) {
    for (uint32_t later = end; later < count; later++) {
        if (slices[later].thread != slices[first].thread) continue;
        slices[first] = slices[later];
        return true;
    }
    return false;
}

// Leaves each thread only its last slice of these. Returns how many are left, at the front.
static uint32_t collapse(rtk_slice *slices, uint32_t count) {
    uint32_t first_kept = count;
    for (uint32_t i = count; i-- > 0;) {
        uint32_t later = first_kept;
        while (later < count && slices[later].thread != slices[i].thread) later++;
        if (later == count) slices[--first_kept] = slices[i];
    }
    memmove(slices, slices + first_kept, (count - first_kept) * sizeof *slices);
    return count - first_kept;
}

// False if the edit would change nothing.
static bool apply_edit(void) {
    const rtk_slices *best = it->best;
    rtk_slice *slices = it->candidate.slices;
    uint32_t end = it->end, first = end > it->size ? end - it->size : 0;
    copy_best(best->count, it->edit != DROP_OUTCOMES);
    bool changed = false;
    switch (it->edit) {
    case DROP_OUTCOMES:
        for (uint32_t i = 0; i < best->outcome_count; i++)
            changed |= best->outcomes[i].kind != RTK_DRAWN_NUMBER;
        return changed && first == 0 && end == best->count;
    case COLLAPSE:
    case DROP: {
        uint32_t left = it->edit == COLLAPSE ? collapse(slices + first, end - first) : 0;
        memmove(slices + first + left, slices + end, (best->count - end) * sizeof *slices);
        it->candidate.count -= end - first - left;
        return left != end - first;
    }
    case SOFTEN:
        for (uint32_t i = first; i < end; i++) {
            changed |= !slices[i].is_polite;
            slices[i].is_polite = true;
        }
        return changed;
    default: return merge(slices, first, end, best->count);
    }
}

static void begin_pass(void) {
    it->size = it->end = it->best->count;
    it->edit = 0;
    it->improved = false;
}

// Large edits first, and from the end, which leaves the earlier slices where they are.
static bool next_edit(bool has_tried) {
    for (;; has_tried = true) {
        if (has_tried && ++it->edit == EDIT_COUNT) {
            it->edit = 0;
            it->end = it->end > it->size ? it->end - it->size : 0;
        }
        if (it->end > it->best->count) it->end = it->best->count;
        if (!it->end && it->size > 1) {
            it->size = (it->size + 1) / 2;
            it->end = it->best->count;
        } else if (!it->end) {
            if (!it->improved) return false;
            begin_pass();
        }
        if (apply_edit()) return true;
    }
}

static bool has_failed_alike(void) {
    const rtk_search_state *search = rtk_run.search;
    return search->found && search->ending == it->ending && search->kind == it->kind &&
           !it->made->overflowed;
}

static bool is_simpler(const rtk_slices *made, const rtk_slices *best) {
    if (!made->rare_count != !best->rare_count) return !made->rare_count;
    if (made->preemptions != best->preemptions) return made->preemptions < best->preemptions;
    if (made->rare_count != best->rare_count) return made->rare_count < best->rare_count;
    return made->switches < best->switches;
}

static bool keep_if_simpler(void) {
    rtk_slices *best = it->best;
    if (it->phase != GIVEN && !(has_failed_alike() && is_simpler(it->made, best))) return false;
    it->best = it->made;
    it->made = best;
    return it->improved = true;
}

// The trial is the best schedule up to its last preemption, and canonical from there.
static bool begin_weighing(void) {
    const rtk_slices *best = it->best;
    it->phase = WEIGHING;
    if (!best->switches || best->last_choice >= best->choice_count) return false;
    copy_best(best->last_slice + 1, true);
    it->candidate.slices[best->last_slice].is_polite = true;
    return true;
}

static bool begin_proving(void) {
    bool seeks_plain = it->best->rare_count && !it->has_tried_plain;
    it->has_tried_plain = true;
    // A play has too many schedules for any budget.
    if (!(it->best->preemptions || seeks_plain) || rtk_run.is_play) return begin_weighing();
    it->phase = PROVING;
    it->spent = 0;
    rtk_schedules->is_plain = seeks_plain || !it->best->rare_count;
    rtk_tree_open(1);
    return true;
}

// The trial is the best schedule without a group of its rare outcomes. The groups go from the end,
// which leaves the earlier ones where they are, and halve in size down to one.
static bool go_on_thinning(void) {
    const rtk_slices *best = it->best;
    if (!it->end) {
        it->size = it->size > 1 ? (it->size + 1) / 2 : 0;
        it->end = best->rare_count;
    }
    bool can_afford = it->spent < THINNING_BUDGET || it->thinnings < LEAST_THINNINGS;
    if (!it->size || !best->rare_count || !can_afford) return begin_proving();
    it->thinnings++;
    uint32_t end = it->end < best->rare_count ? it->end : best->rare_count, rare = 0;
    it->end = end > it->size ? end - it->size : 0;
    copy_best(best->count, false);
    for (uint32_t i = 0; i < best->outcome_count; i++) {
        bool is_rare = best->outcomes[i].kind >= RTK_DRAWN_RARE;
        if (!is_rare || rare < it->end || rare >= end)
            it->candidate.outcomes[it->candidate.outcome_count++] = best->outcomes[i];
        rare += is_rare;
    }
    return true;
}

static bool begin_thinning(void) {
    it->phase = THINNING;
    it->spent = 0;
    it->size = it->end = it->best->rare_count;
    return go_on_thinning();
}

static bool go_on_editing(bool has_tried) {
    it->phase = EDITING;
    bool can_afford = it->spent < EDITING_BUDGET || it->edits++ < LEAST_EDITS;
    return it->best->switches && can_afford && next_edit(has_tried) ? true : begin_thinning();
}

// A sketch keeps only the last few slices, and ends each at one of the first visits to its site.
// That is enough if the bug doesn't depend on what came before.
static bool go_on_sketching(void) {
    const rtk_slices *best = it->best;
    uint32_t length = 2 + it->sketches / MOST_SKETCHED_VISITS,
             visits = 1 + it->sketches % MOST_SKETCHED_VISITS;
    it->sketches++;
    if (length > LONGEST_SKETCH || length > best->count || best->preemptions <= 2) {
        begin_pass();
        return go_on_editing(false);
    }
    it->phase = SKETCHING;
    copy_best(0, true);
    rtk_slice *sketch = it->candidate.slices;
    uint32_t first = length;
    for (uint32_t i = best->count; i-- > 0 && first;)
        if (first == length || sketch[first].thread != best->slices[i].thread)
            sketch[--first] = best->slices[i];
    it->candidate.count = length - first;
    memmove(sketch, sketch + first, it->candidate.count * sizeof *sketch);
    for (rtk_slice *at = sketch; at < sketch + it->candidate.count; at++) {
        if (at->site && at->until > visits) at->until = visits;
        for (const rtk_slice *earlier = sketch; earlier < at; earlier++)
            if (earlier->thread == at->thread) *at = (rtk_slice){at->thread, .is_polite = true};
    }
    return true;
}

static bool go_on_trapping(bool has_failed) {
    // A best schedule with two preemptions may well be minimal, so it gets less of the budget.
    uint64_t budget = it->best->preemptions > 2 ? TRAPPING_BUDGET : TRAPPING_BUDGET / 3;
    bool can_afford = it->spent < budget || rtk_run.search->number <= LEAST_TRAPS;
    if (it->best->preemptions > 1 && can_afford &&
        (it->phase == GIVEN ? rtk_trapping_begin(&it->trapping, it->best)
                            : rtk_trapping_next(&it->trapping, has_failed))) {
        it->phase = TRAPPING;
        return true;
    }
    it->spent = 0;
    return go_on_sketching();
}

static bool go_on_proving(bool improved) {
    if (improved) {
        // No schedule has fewer preemptions, but some of its other switches may still be needless.
        it->spent = EDITING_BUDGET * 3 / 4;
        begin_pass();
        it->improved = false;
        return go_on_editing(false);
    }
    bool seeks_plain = it->best->rare_count && rtk_schedules->is_plain;
    bool can_go_on = it->spent < PROVING_BUDGET && !rtk_run.search->gave_up;
    if (can_go_on && rtk_tree_advance()) return true;
    uint32_t limit = rtk_schedules->preemption_limit;
    if (!can_go_on || limit >= it->best->preemptions + (seeks_plain ? PREEMPTIONS_FOR_RARE + 1 : 0))
        return seeks_plain ? begin_proving() : begin_weighing();
    rtk_tree_open(limit + 1);
    return true;
}

static void charge_last_run(const rtk_search_state *search) {
    uint64_t steps = search->steps > it->shared_steps ? search->steps - it->shared_steps : 0;
    uint64_t spent = steps + search->syscalls * A_SYSCALL_COSTS +
                     (search->backend == RTK_BACKEND_FIBERS ? A_RESET_COSTS : A_FORK_COSTS);
    it->spent += spent;
    // After a branch, `steps` leaves out the part that the runs share, and `cost` doesn't.
    uint64_t cost = rtk_run.request->from_frame ? 0 : search->cost;
    it->total_spent +=
        spent + cost * (search->backend == RTK_BACKEND_THREADS ? REAL_THREADS_COST : 1);
}

static bool is_out_of_time(void) {
    uint64_t time_ns = rtk_run.request->time_ns;
    return time_ns && rtk_real_now_ns() - it->start_ns >= time_ns;
}

static bool weigh_last_run(void) {
    rtk_search_state *search = rtk_run.search;
    charge_last_run(search);
    if (it->phase == GIVEN) {
        it->ending = search->ending;
        it->kind = search->kind;
        it->is_lost = !has_failed_alike() || search->ending >= RTK_ENDED_BY_LIMIT;
        if (it->is_lost) return false;
        search->step_limit = search->cost * 2 + SPARE_COST;
        if (!it->shared_steps && rtk_setups_shared_steps()) {
            it->shared_steps = rtk_setups_shared_steps();
            return true;
        }
    }
    bool has_failed = has_failed_alike();
    bool improved = keep_if_simpler();
    if (it->phase == WEIGHING) it->has_decisive = !search->found;
    if (is_out_of_time()) return false;
    if (it->total_spent >= TOTAL_BUDGET) return it->phase != WEIGHING && begin_weighing();
    switch (it->phase) {
    case GIVEN:
    case TRAPPING: return go_on_trapping(has_failed);
    case SKETCHING: return go_on_sketching();
    case EDITING: return go_on_editing(!improved);
    case THINNING: return go_on_thinning();
    case PROVING: return go_on_proving(improved);
    default: return improved && begin_weighing();
    }
}

static bool next(void) {
    rtk_search_state *search = rtk_run.search;
    if (search->number && !weigh_last_run()) return false;
    search->found = false;
    rtk_run.stream->progress.runs = ++search->number;
    return true;
}

static const rtk_strategy *plan(void) {
    if (rtk_run.number == 1) rtk_setups_measure();
    if (it->phase == GIVEN) return rtk_slices_from(&rtk_strategy_follow, NULL, it->made);
    const rtk_strategy *inner = it->phase == PROVING    ? &rtk_strategy_exhaustive
                                : it->phase == TRAPPING ? rtk_trap_set(&it->trapping.trap)
                                                        : rtk_slices_follow(&it->candidate);
    return rtk_slices_from(inner, it->best, it->made);
}

static uint64_t setup_key(void) {
    return it->shared_steps != 0;
}

static const rtk_strategy *plan_setup(uint64_t key) {
    (void)key;
    return &rtk_strategy_follow;
}

static void close_shrinker(void) {
    const rtk_slices *best = it->best;
    for (uint32_t i = 0; !it->is_lost && i < best->choice_count; i++) {
        rtk_choice choice = best->choices[i];
        if (it->has_decisive && i == best->last_choice && choice.kind == RTK_CHOICE_SWITCH)
            choice.kind = RTK_CHOICE_DECISIVE_SWITCH;
        rtk_run_send(RTK_RECORD_CHOICE, &choice, sizeof choice);
    }
    rtk_end_record end = {.ending = it->is_lost ? RTK_ENDED_DIVERGED : RTK_ENDED_NORMALLY,
                          .run = rtk_run.search->number};
    rtk_run_send(RTK_RECORD_END, &end, sizeof end);
    rtk_run.stream->progress.finished = RTK_FINISHED;
}

const rtk_campaign rtk_campaign_shrink = {open_shrinker,  next,      plan,      NULL,
                                          close_shrinker, setup_key, plan_setup};
