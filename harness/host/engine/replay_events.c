// replay_events.c: a replay of an ordinary run passes only if every event and the verdict came
// back.
#include <inttypes.h>
#include <string.h>

#include "host/engine/replay_ways.h"
#include "host/report/collect.h"
#include "host/supervise/interrupt.h"

typedef struct comparison {
    const rtk_run_result *stored;
    const rtk_trace *trace; // The stored run's.
    bool may_lose_verdict;
    size_t matched;
    rtk_text departure;
} comparison;

static bool same_event(const rtk_trace_event *a, const rtk_trace_event *b) {
    return a->frame == b->frame && a->depth == b->depth && strcmp(a->thread, b->thread) == 0 &&
           strcmp(a->event, b->event) == 0 && strcmp(a->object, b->object) == 0 &&
           strcmp(a->detail, b->detail) == 0;
}

static void describe_event(const rtk_trace_event *event, rtk_text *out) {
    if (!event) {
        rtk_text_puts(out, "no more");
        return;
    }
    rtk_text_printf(out, "`%s %s%s%s%s%s` in frame %" PRIu32, event->thread, event->event,
                    event->object[0] ? " " : "", event->object, event->detail[0] ? " " : "",
                    event->detail, event->frame);
}

// Either event is NULL where its run has ended.
static void depart(comparison *it, const rtk_trace_event *recorded, const rtk_trace_event *now) {
    rtk_text_printf(&it->departure, "the replay departs at event %zu: the recording has ",
                    it->matched + 1);
    describe_event(recorded, &it->departure);
    rtk_text_puts(&it->departure, ", and the replay has ");
    describe_event(now, &it->departure);
    if (recorded && now && recorded->depth != now->depth)
        rtk_text_puts(&it->departure, ", at another depth");
}

static bool compare(void *context, const rtk_event *event) {
    comparison *it = context;
    if (it->departure.size) return true;
    rtk_trace_event now = rtk_trace_event_of(event);
    if (it->matched < rtk_trace_count(it->trace)) {
        rtk_trace_event recorded = rtk_trace_at(it->trace, it->matched);
        if (same_event(&recorded, &now))
            it->matched++;
        else
            depart(it, &recorded, &now);
        return true;
    }
    // The recorded run was cut short here, so there is nothing to compare further events with.
    if (it->stored->verdict == RTK_INCONCLUSIVE) return false;
    if (!it->may_lose_verdict) depart(it, NULL, &now);
    return true;
}

static void judge(comparison *it, rtk_run_result *run) {
    const rtk_run_result *stored = it->stored;
    bool broke_off = run->verdict == RTK_INCONCLUSIVE;
    if (!it->departure.size && it->matched < rtk_trace_count(it->trace)) {
        rtk_trace_event recorded = rtk_trace_at(it->trace, it->matched);
        depart(it, &recorded, NULL);
    }
    if (broke_off && rtk_interrupted) return;
    if (it->departure.size)
        rtk_run_make_inconclusive(run, "%s%s%s", it->departure.bytes, broke_off ? "; " : "",
                                  broke_off ? run->reason : "");
    else if (stored->verdict == RTK_INCONCLUSIVE)
        rtk_run_make_inconclusive(
            run, "every recorded event came back, but that run was inconclusive: %s",
            stored->reason ? stored->reason : "it was cut short");
    else if (!broke_off && run->verdict != stored->verdict && !it->may_lose_verdict)
        rtk_run_make_inconclusive(
            run, "the replay departs at its end: the recorded verdict is %s, not %s",
            rtk_verdict_name(stored->verdict), rtk_verdict_name(run->verdict));
}

void rtk_replay_events(const rtk_subject *subject, const rtk_replay_task *task,
                       rtk_recorder *recorder, rtk_replayed *out) {
    const rtk_run_result *stored = &task->stored->run;
    rtk_run_result *run = &out->run;
    comparison compared = {.stored = stored,
                           .trace = task->stored->trace,
                           .may_lose_verdict = rtk_replay_may_lose_verdict(stored, &subject->plan)};
    rtk_once_task once = {
        .follow = &stored->choices, .recorder = recorder, .events = {compare, &compared}};
    rtk_supervise_once(subject, &once, run);
    bool left_gdb_early =
        subject->debugger && run->reason && !run->stopped_itself && !compared.departure.size;
    if (!left_gdb_early) judge(&compared, run);
    if (task->changed && run->verdict == RTK_INCONCLUSIVE)
        rtk_run_make_inconclusive(run, "%s; %s", task->changed, run->reason);
    run->schedule = stored->schedule;
    run->budget = stored->budget;
    out->departure = compared.departure;
}
