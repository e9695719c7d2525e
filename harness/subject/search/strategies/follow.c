// follow.c: makes the choices that the host gives, and is canonical between them.
#include "subject/detect/desync/flow.h"
#include "subject/detect/unset/watch.h"
#include "subject/run/elapsed.h"
#include "subject/run/finding.h"
#include "subject/run/site.h"
#include "subject/sched/queues.h"
#include "subject/sched/scheduler.h"
#include "subject/sched/threads.h"
#include "subject/search/strategies/strategies.h"

static struct {
    const rtk_choice *first, *next, *end;
    bool are_weak;
} choices;

void rtk_follow_these(const rtk_choice *first, size_t count) {
    choices.first = choices.next = first;
    choices.end = first + count;
    for (size_t i = 0; i < count; i++) choices.are_weak |= first[i].kind == RTK_CHOICE_WEAK;
}

void rtk_follow_variation(const rtk_variation *variation) {
    rtk_variation_begin(variation);
    if (variation->is_watched) rtk_watch_variation();
    if (variation->state) rtk_flow_follow_story();
}

static void follow_request(void) {
    rtk_span span = rtk_run.request->choices;
    const rtk_choice *given = (const rtk_choice *)((const char *)rtk_run.stream + span.offset);
    size_t count = span.size / sizeof *given;
    rtk_variation variation;
    size_t varied = rtk_variation_read(given, count, &variation);
    if (varied && rtk_run.request->mode == RTK_MODE_ONCE) rtk_follow_variation(&variation);
    given += varied;
    count -= varied;
    rtk_story story;
    rtk_follow_these(given, rtk_story_read(given, count, &story));
    if (choices.end < given + count && rtk_run.request->mode == RTK_MODE_ONCE)
        rtk_watch_story(&story, NULL);
}

static void begin(void) {
    rtk_stops.at_accesses = rtk_stops.at_unlocks = true;
    // It may have been given others, or have brought the run to `from_frame` already.
    if (!choices.first) follow_request();
    rtk_stops.at_atomics = choices.are_weak;
}

bool rtk_follow_has_more(void) {
    return choices.next < choices.end;
}

static noreturn void depart(const char *how) {
    rtk_run_diverge(rtk_self ? rtk_self->line : 0,
                    "the run departs from its recording in frame %u, at choice %ld of %ld: %s",
                    rtk_elapsed.frame, choices.next - choices.first + 1,
                    choices.end - choices.first, how);
}

static uint64_t next_stop(const rtk_thread *thread) {
    bool is_next = choices.next < choices.end && choices.next->thread == thread->id;
    return is_next ? choices.next->step : RTK_NEVER;
}

static bool is_due(const rtk_thread *self, rtk_choice_kind kind) {
    if (self->steps < next_stop(self)) return false;
    uint32_t due = choices.next->kind;
    if (due == RTK_CHOICE_DECISIVE_SWITCH) due = RTK_CHOICE_SWITCH;
    // An atomic operation has its weak outcome at the step where it might have switched.
    bool comes_later = due == RTK_CHOICE_WEAK && kind == RTK_CHOICE_SWITCH;
    if (self->steps > choices.next->step || (due != kind && !comes_later))
        depart("the thread is not at the same step");
    return !comes_later;
}

static rtk_thread *pick(const rtk_decision *decision) {
    if (rtk_run.request->last_step && rtk_elapsed.steps >= rtk_run.request->last_step) {
        retake_stop(); // If the game was killed for hanging, this is where.
        rtk_scheduler_end();
    }
    if (!is_due(decision->self, RTK_CHOICE_SWITCH)) return decision->canonical;
    rtk_thread *next = rtk_thread_with_id(choices.next->value);
    if (!next || !(next->state <= RTK_THREAD_READY || rtk_thread_sleeps(next)))
        depart("the thread that went on then can't run now");
    if (choices.next++->kind == RTK_CHOICE_DECISIVE_SWITCH) {
        rtk_decisive.is_next = next != decision->canonical;
        rtk_decisive.from = rtk_moment_of(decision->self, decision->point.pc);
        rtk_decisive.to = next->name;
    }
    return next;
}

static uint64_t draw(rtk_thread *self, uint64_t bound, uint64_t otherwise) {
    if (!is_due(self, RTK_CHOICE_DRAW)) return otherwise;
    if (bound && choices.next->value >= bound) depart("what was drawn then is out of range now");
    return choices.next++->value;
}

static uint64_t choose(rtk_thread *self, uint64_t count) {
    return draw(self, count, 0);
}

static bool rare_outcome(rtk_thread *self, rtk_rare_outcome which) {
    (void)which;
    return choose(self, 2);
}

static uint32_t weak_outcome(rtk_thread *self, uint64_t outcomes) {
    if (!is_due(self, RTK_CHOICE_WEAK)) return 0;
    if (choices.next->value > RTK_WEAK_FAILED_SWAP ||
        !(outcomes & RTK_WEAK_BIT(choices.next->value)))
        depart("the atomic operation can't go the same way now");
    return (uint32_t)choices.next++->value;
}

static void end(void) {
    // A replay may be asked for only its first frames.
    bool is_cut = rtk_run.request->frames && rtk_elapsed.frame >= rtk_run.request->frames;
    if (choices.next < choices.end && !is_cut) depart("the run ended before it");
}

const rtk_strategy rtk_strategy_follow = {begin,
                                          pick,
                                          next_stop,
                                          choose,
                                          rare_outcome,
                                          draw,
                                          end,
                                          .hears_all = true,
                                          .weak_outcome = weak_outcome};
