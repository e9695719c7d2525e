// states.c: counts and lists a run's states, and cuts its output into lines.
#include "subject/detect/desync/states.h"

#include <string.h>

#include "common/base/hash.h"
#include "subject/base/format.h"
#include "subject/detect/desync/flow.h"
#include "subject/detect/desync/report.h"
#include "subject/run/elapsed.h"

static struct {
    rtk_states *kept; // NULL in a run that only follows a story.
    rtk_state_place last;
    uint32_t counts[RTK_CHANNELS], clock_reads, inputs;
    uint64_t overflow[RTK_CHANNELS];
    uint32_t prober; // The id of the first thread that gave a probe, plus one.
} own;

// The one under way. A program may print it in other pieces in another run.
static struct {
    uint64_t hash;
    size_t size;
    char start[RTK_QUOTED_LINE + 4]; // Longer than a quote, which is cut between characters.
} line;

void rtk_states_keep(rtk_states *out, rtk_state_place last) {
    memset(out, 0, offsetof(rtk_states, items));
    own.kept = out;
    own.last = last;
}

static void list(const rtk_thread *self, rtk_channel channel, uint64_t hash, uintptr_t pc) {
    uint32_t number = ++own.counts[channel];
    rtk_state state = {hash,
                       rtk_hash_pair(hash, self ? self->steps : 0),
                       rtk_elapsed.now_ns,
                       rtk_elapsed.frame,
                       rtk_elapsed.frame + own.clock_reads,
                       own.inputs};
    bool is_told = channel == rtk_varied.channel && number == rtk_varied.state,
         is_last = channel == own.last.channel && number == own.last.number;
    char quote[RTK_QUOTED_LINE] = "";
    if (is_told || is_last) rtk_format(quote, sizeof quote, "%s", hash ? line.start : "");
    if (is_told && state.fingerprint == rtk_varied.fingerprint)
        rtk_desync_report(self, quote, !hash, pc);
    if (!own.kept) return;
    own.kept->items[channel][number - 1] = state;
    own.kept->counts[channel] = number;
    if (!is_last) return;
    memcpy(own.kept->line, quote, sizeof quote);
    own.kept->is_whole = true;
    if (rtk_flow_is_on && self) rtk_flow_conclude(self);
    rtk_run_end(RTK_ENDED_NORMALLY, RTK_OK);
}

void rtk_states_add(const rtk_thread *self, rtk_channel channel, uint64_t hash, uintptr_t pc) {
    if (channel == RTK_CHANNEL_PROBES) {
        if (!own.prober) own.prober = self->id + 1;
        if (own.kept) own.kept->has_no_order |= own.prober != self->id + 1;
        if (rtk_flow_is_on) rtk_flow_note_probe();
    }
    if (own.counts[channel] < RTK_MOST_STATES - 1)
        list(self, channel, hash | 1, pc);
    else
        own.overflow[channel] = rtk_hash_pair(own.overflow[channel], hash) | 1;
}

static void end_line(const rtk_thread *self, uintptr_t pc) {
    rtk_states_add(self, RTK_CHANNEL_OUTPUT, rtk_hash_pair(line.hash, line.size), pc);
    memset(&line, 0, sizeof line);
}

void rtk_states_print(const rtk_thread *self, const char *text, size_t size, uintptr_t pc) {
    for (size_t i = 0; i < size; i++) {
        if (text[i] == '\n') {
            end_line(self, pc);
            continue;
        }
        line.hash = rtk_hash_pair(line.hash, (uint8_t)text[i]);
        if (line.size < sizeof line.start - 1) line.start[line.size] = text[i];
        line.size++;
    }
    if (line.size) rtk_desync_note_open_line(self, pc);
}

void rtk_states_end(void) {
    const rtk_request *request = rtk_run.request;
    if (own.kept)
        own.kept->is_out_of_time =
            rtk_run.is_play || (request->frames && rtk_elapsed.frame >= request->frames);
    if (line.size) end_line(rtk_self, 0);
    for (rtk_channel channel = 0; channel < RTK_CHANNELS; channel++) {
        if (own.overflow[channel]) list(rtk_self, channel, own.overflow[channel], 0);
        list(rtk_self, channel, 0, 0);
    }
    if (own.kept) own.kept->is_whole = true;
}

void rtk_states_note_clock(void) {
    own.clock_reads++;
    if (own.kept) own.kept->read_clock = true;
}

void rtk_states_note_input(void) {
    own.inputs++;
}
