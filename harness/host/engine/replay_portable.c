// replay_portable.c: judges the replay of a light build's play, which any build of its source may
// make.
//
// Steps differ from build to build, so frames are compared by their time, events, state and
// picture. A checked build finds what the light one couldn't, and such a finding stands even if the
// two builds part: it is a fault in a run that really happened, and most likely the cause.
#include <inttypes.h>
#include <string.h>

#include "host/engine/confirm.h"
#include "host/engine/replay_ways.h"
#include "host/report/play.h"

static uint32_t first_at_another_time(const rtk_play *recorded, const rtk_play *now,
                                      rtk_text *out) {
    for (size_t i = 0; i < recorded->frames.count && i < now->frames.count; i++) {
        const rtk_frame *then = &recorded->frames.items[i];
        if (then->time_ns == now->frames.items[i].time_ns) continue;
        rtk_text_printf(out, "frame %" PRIu32 " ends at another time than the recorded one",
                        then->frame);
        return then->frame;
    }
    return 0;
}

static void take_if_earlier(rtk_replayed *it, uint32_t frame, rtk_text *words) {
    if (frame && (!it->frame || frame < it->frame)) {
        it->frame = frame;
        it->departure.size = 0;
        rtk_text_puts(&it->departure, words->bytes);
    }
    words->size = 0;
}

static bool was_ended_by_finding(const rtk_run_result *run) {
    return rtk_verdict_is_finding(run->verdict) &&
           rtk_kind_aftermath(run->verdict) != RTK_CUTS_NOTHING_SHORT;
}

static void compare(rtk_replayed *it, const rtk_run_result *stored, const rtk_run_result *run) {
    const rtk_play *recorded = &stored->play, *now = &run->play;
    bool may_be_short = run->verdict == RTK_INCONCLUSIVE || was_ended_by_finding(run);
    bool to_the_end = !may_be_short || now->frames.count > recorded->frames.count;
    rtk_text words = {0};
    take_if_earlier(it, rtk_play_departure(recorded, now, to_the_end, &words), &words);
    take_if_earlier(it, rtk_play_detour(recorded, now, false, &words), &words);
    take_if_earlier(it, first_at_another_time(recorded, now, &words), &words);
    rtk_text_free(&words);
    if (it->frame || may_be_short || stored->verdict == RTK_INCONCLUSIVE) return;
    if (rtk_verdict_is_finding(stored->verdict) && run->verdict != stored->verdict &&
        !rtk_replay_may_lose_verdict(stored, &run->plan))
        rtk_text_printf(&it->departure,
                        "the replay departs at its end: the recorded %s didn't come",
                        rtk_verdict_name(stored->verdict));
    else if (strcmp(run->trace_hash, stored->trace_hash) != 0)
        rtk_text_puts(&it->departure, "the replay departs at its end: its last events differ");
}

// The latest race that had shown by the time that the builds parted, or else the first after that.
static const rtk_finding *likeliest_race(const rtk_run_result *run, uint32_t frame) {
    const rtk_finding *best = NULL;
    for (size_t i = 0; i < run->findings.count; i++) {
        const rtk_finding *race = &run->findings.items[i];
        if (race->kind == RTK_DATA_RACE && (!best || (frame && race->frame <= frame))) best = race;
    }
    return best;
}

static void name_race(const rtk_finding *race, rtk_text *out) {
    rtk_text_puts(out, "the data race");
    if (race->object) rtk_text_printf(out, " on '%s'", race->object);
    const char *joiner = " at ";
    for (size_t i = 0; i < race->site_count; i++) {
        const rtk_site *site = &race->sites[i];
        if (!rtk_site_is_at_fault(race, site) || !site->native.file) continue;
        rtk_text_printf(out, "%s%s:%" PRIu32, joiner, basename(site->native.file),
                        site->native.line);
        joiner = " and ";
    }
}

void rtk_replay_tell_parting(rtk_replayed *it) {
    if (!rtk_verdict_is_finding(it->run.verdict)) return;
    const rtk_finding *race = likeliest_race(&it->run, it->frame);
    if (it->departure.size) {
        rtk_replay_add_clause(&it->note, "this build parts from the light build's play: ");
        rtk_text_puts(&it->note, it->departure.bytes);
    }
    if (!race || (!it->departure.size && it->run.verdict != RTK_DATA_RACE)) return;
    rtk_replay_add_clause(&it->note, it->departure.size
                                         ? "the likely cause is "
                                         : "this build may part from the light "
                                           "build's play where no frame shows it, by ");
    name_race(race, &it->note);
}

bool rtk_replay_judge_portable(rtk_replayed *it, const rtk_subject *subject,
                               const rtk_replay_task *task) {
    const rtk_run_result *stored = &task->stored->run;
    rtk_run_result *run = &it->run;
    if (rtk_first_lost(run, stored) && run->verdict != stored->verdict) {
        rtk_subject without_gdb = *subject;
        without_gdb.debugger = NULL;
        rtk_confirm_in_place(&without_gdb, run);
    }
    compare(it, stored, run);
    if (rtk_verdict_is_finding(run->verdict)) return true;
    if (run->verdict == RTK_OK && !it->departure.size && !it->causes.size) return true;
    rtk_text reason = {0};
    rtk_replay_add_clause(&reason, it->causes.bytes);
    rtk_replay_add_clause(&reason, it->departure.bytes);
    if (run->verdict == RTK_INCONCLUSIVE) rtk_replay_add_clause(&reason, run->reason);
    rtk_play_changed_settings(&stored->play, &run->play, &reason);
    bool is_hidden =
        rtk_plan_suppressed(&run->plan) || run->plan.ignored & RTK_VERDICT_BIT(RTK_DATA_RACE);
    if (task->changed && it->departure.size && !it->causes.size)
        rtk_replay_add_clause(&reason, is_hidden
                                           ? "a data race that is ignored or suppressed may be why"
                                           : "no data race was seen, so the source may differ, or "
                                             "depend on the compiler; --inputs-only plays a "
                                             "rebuilt game");
    rtk_run_make_inconclusive(run, "%s", reason.bytes);
    rtk_text_free(&reason);
    return false;
}
