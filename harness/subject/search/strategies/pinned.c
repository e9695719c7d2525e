// pinned.c: the strategy `canonical`. It follows a scenario's `schedule` block line by line, if
// there is one, and is the canonical schedule after the last line.
#include <string.h>

#include "subject/run/elapsed.h"
#include "subject/run/run.h"
#include "subject/sched/queues.h"
#include "subject/sched/threads.h"
#include "subject/search/strategies/strategies.h"

static struct {
    const rtk_schedule_line *line, *end; // `line` is the one being followed.
    rtk_thread *thread;                  // Its thread, once that has started.
    bool is_first, has_arrived; // The former: no step has been taken since the script began.
    uint64_t steps_left;
} pin;

void rtk_pinned_follow(rtk_schedule schedule) {
    pin.is_first = true;
    pin.line = schedule.lines;
    pin.end = schedule.count ? schedule.lines + schedule.count : pin.line;
}

bool rtk_pinned_has_begun(void) {
    return pin.is_first;
}

static void next_line(void) {
    pin = (__typeof__(pin)){.line = pin.line + 1, .end = pin.end};
}

// A search only borrows the schedule for its first run, and loses nothing if it doesn't fit.
static void fail(const char *why) {
    if (rtk_run.request->mode == RTK_MODE_ONCE)
        rtk_run_diverge(pin.line->line, "the schedule's line `%s` can't be followed: '%s' %s",
                        pin.line->text, pin.line->thread, why);
    pin.line = pin.end;
}

static bool is_called(rtk_name name, const char *text) {
    return strcmp(rtk_name_text(name), text) == 0;
}

static rtk_thread *find_thread(rtk_thread *self, const char *name) {
    if (is_called(self->name, name)) return self;
    for (rtk_thread_state state = RTK_THREAD_READY; state <= RTK_THREAD_SPINNING; state++)
        RTK_EACH (thread, state)
            if (is_called(thread->name, name)) return thread;
    return NULL;
}

// Whether this step of the line's thread completes the line.
static bool completes(const rtk_point *point) {
    const rtk_schedule_line *line = pin.line;
    if (line->verb == RTK_SCHEDULE_RUN) return point->kind == RTK_POINT_STOP;
    if (line->verb != RTK_SCHEDULE_UNTIL || point->kind == RTK_POINT_ACCESS) return false;
    if (pin.has_arrived) return --pin.steps_left == 0;
    pin.has_arrived =
        (is_called(point->word, line->event) || strcmp(line->event, RTK_ANY_STEP) == 0) &&
        (!line->object || is_called(point->object, line->object)) &&
        (!line->in_frame || line->frame == rtk_elapsed.frame);
    pin.steps_left = line->number;
    return pin.has_arrived && !pin.steps_left;
}

static const char *obstacle(const rtk_thread *thread) {
    if (thread->state == RTK_THREAD_ENDED) return "has ended";
    if (thread->state == RTK_THREAD_SPINNING) return "spins until another thread acts";
    if (thread->state == RTK_THREAD_WAITING && !rtk_thread_sleeps(thread))
        return "is blocked until another thread acts";
    if (pin.line->in_frame && !pin.has_arrived && rtk_elapsed.frame > pin.line->frame)
        return "didn't get there in that frame";
    return NULL;
}

static rtk_thread *pick(const rtk_decision *decision) {
    if (pin.line == pin.end) return rtk_fair_choice(decision);
    if (pin.is_first && is_called(decision->self->name, pin.line->thread))
        pin.thread = decision->self;
    pin.is_first = false;
    if (pin.thread && pin.thread == decision->self && completes(&decision->point)) {
        next_line();
        // The thread stops there: after the last line, whoever has waited longest goes on.
        rtk_thread *longest = rtk_queue_first(RTK_THREAD_READY);
        if (pin.line == pin.end) return longest ? longest : decision->canonical;
    }
    if (!pin.thread) pin.thread = find_thread(decision->self, pin.line->thread);
    if (!pin.thread) return decision->canonical;
    const char *why = obstacle(pin.thread);
    if (!why) return pin.thread;
    fail(why);
    return decision->canonical;
}

static uint64_t dictated(rtk_schedule_verb verb, const rtk_thread *self, uint64_t bound,
                         uint64_t otherwise) {
    if (pin.line == pin.end || pin.line->verb != verb || !is_called(self->name, pin.line->thread))
        return otherwise;
    uint64_t value = pin.line->number;
    if (bound && value >= bound) {
        fail("has fewer to choose from");
        return otherwise;
    }
    next_line();
    // The next line's thread may be this one, whose slice then starts here.
    if (pin.line != pin.end && is_called(self->name, pin.line->thread)) pin.thread = rtk_self;
    return value;
}

static uint64_t draw(rtk_thread *self, uint64_t bound, uint64_t seeded) {
    return dictated(RTK_SCHEDULE_DRAWS, self, bound, seeded);
}

static uint64_t choose(rtk_thread *self, uint64_t count) {
    return dictated(RTK_SCHEDULE_WAKES, self, count, 0);
}

static bool rare_outcome(rtk_thread *self, rtk_rare_outcome which) {
    const rtk_schedule_line *line = pin.line;
    if (which == RTK_RARE_FAILED_SPAWN) dictated(RTK_SCHEDULE_FAILS, self, 0, 0);
    return pin.line != line;
}

static void end(void) {
    if (pin.line == pin.end) return;
    // The game thread's last stop is the end of the run.
    if (pin.thread == rtk_self && pin.line->verb == RTK_SCHEDULE_RUN) next_line();
    if (pin.line != pin.end)
        fail(pin.thread ? "didn't get there before the run ended" : "is not a running thread");
}

static void begin(void) {
    rtk_stops.at_unlocks = true;
}

const rtk_strategy rtk_strategy_canonical = {.begin = begin,
                                             .pick = pick,
                                             .choose = choose,
                                             .rare_outcome = rare_outcome,
                                             .draw = draw,
                                             .end = end,
                                             .hears_all = true};
