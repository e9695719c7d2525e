// seek.c: sets up each run of a search for a desync from the outcome of the one before.
#include "subject/search/desync/seek.h"

#include <string.h>

#include "common/base/hash.h"
#include "subject/base/memory.h"
#include "subject/detect/desync/flow.h"
#include "subject/search/desync/compare.h"
#include "subject/search/saved_state.h"
#include "subject/search/strategies/plan.h"
#include "subject/search/strategies/strategies.h"

enum { MOST_CHOICES = 1 << 22, SPARE_COST = 50000, OPENING_WAYS = 4 };

typedef enum phase {
    REFERENCE,
    OPENING,
    SEARCHING,
    CHECKING,
    REPEATING,
    RAISING,
    NARROWING,
    LEARNING,
    TRACING,
    TELLING,
    DOUBTING,
} phase;

// Unset memory comes first: what a run leaves on its stack depends on the other causes too.
static const rtk_cause opening[] = {RTK_CAUSE_UNINITIALIZED, RTK_CAUSE_ADDRESS, RTK_CAUSE_CLOCK};
enum { OPENING_RUNS = sizeof opening / sizeof *opening * OPENING_WAYS };

typedef struct seeker {
    phase phase, phase_before; // The second is that of the run that differed.
    uint32_t causes;           // Those that may matter, and have no finding yet.
    uint32_t opened;
    bool has_time, is_over, watches_all;
    const char *doubt;
    uint64_t reference_cost;

    // The run at hand, and what it did.
    rtk_variation variation;
    rtk_state_place last, difference;
    uint64_t count; // Of the things that it could vary.

    // The smallest variation that is known to make a difference. With `low` as its `to`, or with
    // `high` as its `from`, it makes none.
    rtk_variation best;
    rtk_state_place best_difference;
    uint64_t low, high;
    bool needs_whole_runs;
    rtk_saved_state before;

    uint32_t choice_count;
    rtk_choice choices[MOST_CHOICES];
    rtk_states reference, states;
    rtk_flow flow;
} seeker;

static seeker *it;

static rtk_variation reference(void) {
    return (rtk_variation){.draws = rtk_run.request->seed, .is_watched = true};
}

static rtk_variation variation_of(rtk_cause cause, uint64_t way) {
    rtk_variation variation = reference();
    variation.cause = cause;
    variation.is_watched = it->watches_all || cause == RTK_CAUSE_UNINITIALIZED;
    variation.way = way;
    variation.seed = rtk_hash_pair(~rtk_run.request->seed, way);
    variation.to = UINT64_MAX;
    return variation;
}

static bool varies(rtk_cause cause) {
    return it->causes & RTK_CAUSE_BIT(cause);
}

// The warm-up must have its schedules. Unset memory has few ways to vary, and its runs are slow.
static rtk_variation variation_for(uint64_t number) {
    static const rtk_cause lots[] = {RTK_CAUSE_ADDRESS, RTK_CAUSE_CLOCK,        RTK_CAUSE_ADDRESS,
                                     RTK_CAUSE_CLOCK,   RTK_CAUSE_ADDRESS,      RTK_CAUSE_CLOCK,
                                     RTK_CAUSE_ADDRESS, RTK_CAUSE_UNINITIALIZED};
    enum { LOTS = sizeof lots / sizeof *lots, RUNS_FOR_ANOTHER_CAUSE = 4 };
    uint64_t random = rtk_hash_pair(number, rtk_run.request->seed);
    bool is_other = !varies(RTK_CAUSE_SCHEDULE) ||
                    (number > RTK_WARM_UP_RUNS && (random >> 32) % RUNS_FOR_ANOTHER_CAUSE == 0);
    for (uint64_t i = 0; is_other && i < LOTS; i++)
        if (varies(lots[(random + i) % LOTS]))
            return variation_of(lots[(random + i) % LOTS], OPENING_WAYS + number);
    return variation_of(RTK_CAUSE_SCHEDULE, 0);
}

void rtk_seek_open(void) {
    it = rtk_memory_shared(sizeof *it);
    it->variation = reference();
}

bool rtk_seek_is_over(void) {
    return it->is_over || !it->causes;
}

static bool run(phase next, rtk_variation variation, rtk_state_place last) {
    it->phase = next;
    it->variation = variation;
    it->last = last;
    it->states.is_whole = false;
    it->difference.number = 0;
    rtk_run.search->found = false;
    rtk_run.search->is_silent = next >= CHECKING && next <= TRACING;
    return true;
}

static bool run_whole(phase next, rtk_variation variation) {
    return run(next, variation, (rtk_state_place){0});
}

static bool give_up(const char *doubt) {
    it->doubt = doubt;
    rtk_run.search->gave_up = false;
    return run_whole(DOUBTING, reference());
}

static bool go_on_opening(void) {
    while (it->opened < OPENING_RUNS) {
        rtk_cause cause = opening[it->opened / OPENING_WAYS];
        uint32_t way = it->opened++ % OPENING_WAYS;
        if (varies(cause) && (it->has_time || way == 0))
            return run_whole(OPENING, variation_of(cause, way));
    }
    return run_whole(SEARCHING, variation_for(1));
}

static bool weigh_reference(void) {
    const rtk_search_state *search = rtk_run.search;
    if (!it->reference.is_whole) {
        it->is_over = true;
        return search->ending == RTK_ENDED_NORMALLY && !search->found &&
               give_up("the first run didn't come to its end, so no other can be compared with it");
    }
    if (rtk_run.request->needs_state && !rtk_states_say_anything(&it->reference))
        return give_up("there is no state to compare: the program prints nothing, draws nothing "
                       "and doesn't call rtk_probe_state");
    it->reference_cost = search->cost;
    it->causes = rtk_run.request->causes;
    if (!search->had_choice) it->causes &= ~RTK_CAUSE_BIT(RTK_CAUSE_SCHEDULE);
    if (!it->reference.read_clock) it->causes &= ~RTK_CAUSE_BIT(RTK_CAUSE_CLOCK);
    return go_on_opening();
}

static bool begin_checking(void) {
    rtk_search_state *search = rtk_run.search;
    it->phase_before = it->phase;
    it->best = it->variation;
    rtk_state_save(&it->before);
    search->step_limit = (search->cost + it->reference_cost) * 2 + SPARE_COST;
    return run_whole(CHECKING, reference());
}

// Goes back to the search. True if the opening has more runs.
static bool end_analysis(void) {
    rtk_search_state *search = rtk_run.search;
    bool has_told = it->phase == TELLING && search->found;
    if (it->phase == TELLING) it->before.gave_up |= search->gave_up;
    it->before.found |= has_told;
    rtk_state_restore(&it->before);
    search->is_silent = false;
    // One desync of a cause would come again in most runs that vary it.
    if (has_told) it->causes &= ~RTK_CAUSE_BIT(it->best.cause);
    it->phase = SEARCHING;
    if (search->gave_up || (has_told && !rtk_run.request->keep_going)) return false;
    return it->phase_before == OPENING && go_on_opening();
}

// True if the run at hand differs no later than the best, which it then becomes.
static bool keep_if_different(void) {
    const rtk_state_place *now = &it->difference, *best = &it->best_difference;
    if (!now->number || now->channel != best->channel || now->number > best->number) return false;
    it->best = it->variation;
    it->best_difference = *now;
    return true;
}

static bool try_range(phase next, uint64_t from, uint64_t to) {
    rtk_variation variation = it->best;
    variation.from = from;
    variation.to = to;
    return run(next, variation, it->needs_whole_runs ? (rtk_state_place){0} : it->best_difference);
}

static bool learn(bool minds_pointers) {
    rtk_flow_prepare(&it->flow, it->best.cause, minds_pointers, it->before.steps);
    // Probes that have no order may be anywhere among the reference's.
    bool has_no_order = it->reference.has_no_order || it->states.has_no_order;
    return run(LEARNING, reference(), has_no_order ? (rtk_state_place){0} : it->best_difference);
}

static bool go_on_narrowing(void) {
    const rtk_variation *best = &it->best;
    if (best->cause == RTK_CAUSE_SCHEDULE || it->high - best->from <= 1) return learn(false);
    return try_range(NARROWING, best->from + (it->high - best->from) / 2, best->to);
}

static bool go_on_raising(void) {
    const rtk_variation *best = &it->best;
    if (best->to - it->low > 1) return try_range(RAISING, 0, it->low + (best->to - it->low) / 2);
    it->high = best->to;
    return go_on_narrowing();
}

static bool weigh_repeat(void) {
    if (!it->difference.number && it->watches_all)
        return give_up("a run differed from the first, but not when it was repeated");
    if (!it->difference.number) {
        // What differed was left on the stack, which only a watched run fills.
        it->watches_all = true;
        return end_analysis();
    }
    it->best = it->variation;
    it->best_difference = it->difference;
    it->needs_whole_runs = rtk_states_need_whole_run(&it->reference, &it->states, it->best.cause);
    it->low = 0;
    it->high = it->count ? it->count : 1;
    // A clock can't fall back, so its variation goes on to the end.
    if (it->best.cause == RTK_CAUSE_CLOCK) return go_on_narrowing();
    it->best.to = it->best.cause == RTK_CAUSE_SCHEDULE ? it->choice_count : it->count;
    return go_on_raising();
}

static bool tell(void) {
    rtk_variation *story = &it->best;
    rtk_state_place place = it->best_difference;
    if (!it->states.is_whole || it->states.counts[place.channel] < place.number)
        return give_up("a run differed from the first, but not when it was repeated");
    story->channel = place.channel;
    story->state = place.number;
    story->fingerprint = it->states.items[place.channel][place.number - 1].fingerprint;
    memcpy(story->ticks, it->flow.ticks, sizeof story->ticks);
    if (story->cause != RTK_CAUSE_SCHEDULE)
        story->culprit = story->cause == RTK_CAUSE_CLOCK ? story->from + 1 : story->to;
    else if (story->to && it->choices[story->to - 1].kind == RTK_CHOICE_SWITCH)
        it->choices[story->to - 1].kind = RTK_CHOICE_DECISIVE_SWITCH;
    rtk_run.search->gave_up = false;
    return run_whole(TELLING, *story);
}

static bool weigh_searched(void) {
    const rtk_search_state *search = rtk_run.search;
    // A silent run is a lesson whose number is another job's.
    if (search->is_silent || search->gave_up || (search->found && !rtk_run.request->keep_going))
        return false;
    if (it->phase == REFERENCE) return weigh_reference();
    if (it->difference.number && varies(it->variation.cause)) return begin_checking();
    return it->phase == OPENING && go_on_opening();
}

bool rtk_seek_goes_on(bool has_time) {
    it->has_time = has_time;
    rtk_variation *best = &it->best;
    switch (it->phase) {
    case REFERENCE:
    case OPENING:
    case SEARCHING: return rtk_run.search->number && weigh_searched();
    case CHECKING:
        if (it->difference.number || !it->states.is_whole)
            return give_up("two runs differ though nothing was varied, so the program has an input "
                           "that retake doesn't control, such as the processor's cycle counter");
        best->is_watched = true;
        return run_whole(REPEATING, *best);
    case REPEATING: return weigh_repeat();
    case RAISING:
        if (!keep_if_different()) it->low = it->variation.to;
        return go_on_raising();
    case NARROWING:
        if (!keep_if_different()) it->high = it->variation.from;
        return go_on_narrowing();
    case LEARNING:
        memcpy(best->other_line, it->states.line, sizeof best->other_line);
        return run(TRACING, *best, it->best_difference);
    case TRACING:
        // If nothing else differs, the state may hold a pointer's very bits.
        if (best->cause == RTK_CAUSE_ADDRESS && !it->flow.minds_pointers &&
            !it->flow.ticks[RTK_FLOW_ORIGIN])
            return learn(true);
        return tell();
    case TELLING: return end_analysis();
    default: it->is_over = true; return false;
    }
}

static void keep_schedule(void) {
    uint32_t count;
    const rtk_choice *choices = rtk_run_choices(&count);
    size_t first = rtk_variation_read(choices, count, &(rtk_variation){0});
    it->choice_count = count - first < MOST_CHOICES ? count - first : MOST_CHOICES;
    memcpy(it->choices, choices + first, it->choice_count * sizeof *choices);
}

static void note_end(void) {
    it->count = rtk_variation_count();
    if (it->phase == REFERENCE || !it->states.is_whole) return;
    it->difference = rtk_states_compare(&it->reference, &it->states, rtk_varied.cause);
    if (it->phase == SEARCHING && it->difference.number) keep_schedule();
}

static rtk_thread *say_doubt(const rtk_decision *decision) {
    (void)decision;
    rtk_run_give_up("%s", it->doubt);
}

const rtk_strategy *rtk_seek_plan(void) {
    static const rtk_strategy doubting = {.pick = say_doubt};
    if (it->phase == DOUBTING) return &doubting;
    if (it->phase == SEARCHING) {
        it->variation = variation_for(rtk_run.number);
        it->last = it->difference = (rtk_state_place){0};
    }
    if (it->phase == LEARNING) rtk_flow_learn(&it->flow);
    if (it->phase == TRACING) rtk_flow_trace(&it->flow);
    rtk_follow_variation(&it->variation);
    rtk_states_keep(it->phase == REFERENCE ? &it->reference : &it->states, it->last);
    rtk_run_on_end(note_end);
    uint64_t choices = 0;
    if (it->variation.cause == RTK_CAUSE_SCHEDULE) {
        if (it->phase == SEARCHING) return rtk_plan_run();
        choices = it->variation.to < it->choice_count ? it->variation.to : it->choice_count;
    }
    rtk_follow_these(it->choices, choices);
    return &rtk_strategy_follow;
}
