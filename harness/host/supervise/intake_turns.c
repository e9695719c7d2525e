// intake_turns.c: checks a run's turns, and works out the cells in which its findings' sites lie.
#include "host/supervise/intake.h"

#include <string.h>

const char *rtk_intake_turn(rtk_intake *intake, const rtk_record *record) {
    const rtk_turn_record *turn = &record->turn;
    if (!intake->request->sends_turns) return "a turn came that wasn't asked for";
    const uint32_t names[] = {turn->thread, turn->next, turn->owner, turn->awaited};
    for (size_t i = 0; i < RTK_COUNT(names); i++)
        if (names[i] ? !rtk_decoder_knows(&intake->decoder, names[i]) : i < 2)
            return "a turn uses a name that was never defined";
    if (turn->stop > RTK_MAX_STOPS) return "a turn's stop is out of range";
    uint64_t cell = intake->open.event_count + intake->turns.count + 1;
    RTK_PUSH(&intake->turns, (rtk_past_turn){cell, turn->thread, turn->next, turn->epoch});
    rtk_recorder_turn(intake->recorder, turn);
    return NULL;
}

static bool is_named(const rtk_intake *intake, uint32_t name, const char *text) {
    return strcmp(rtk_decoder_name(&intake->decoder, name), text) == 0;
}

void rtk_intake_place_site(const rtk_intake *intake, const rtk_site_record *sent, rtk_site *site) {
    if (!intake->request->sends_turns || !sent->when) return;
    uint64_t now = intake->open.event_count + intake->turns.count + 1;
    if (sent->frame != RTK_FRAME_UNKNOWN) {
        if (sent->when <= now) site->first_cell = site->last_cell = sent->when;
        return;
    }
    // Only the access's epoch is known. That began in the thread's first turn to end in it or after
    // it, and ended in the first to end after it.
    const rtk_past_turn *turns = intake->turns.items;
    size_t count = intake->turns.count;
    if (!count || is_named(intake, turns[count - 1].next, sent->thread)) { // It is running now.
        site->first_cell = count ? turns[count - 1].cell + 1 : 1;
        site->last_cell = now;
    }
    for (size_t i = count; i-- > 0;) {
        if (!is_named(intake, turns[i].thread, sent->thread)) continue;
        if (turns[i].epoch < sent->when) break;
        if (!site->last_cell || turns[i].epoch > sent->when) site->last_cell = turns[i].cell;
        site->first_cell = i ? turns[i - 1].cell + 1 : 1;
    }
}
