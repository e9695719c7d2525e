// report.c: keeps the moments of a desync's story, and puts it into words.
#include "subject/detect/desync/report.h"

#include "common/base/hash.h"
#include "subject/detect/desync/states.h"
#include "subject/run/finding.h"
#include "subject/run/site.h"

static rtk_moment moments[RTK_FLOW_PARTS], open_line;

void rtk_desync_note_part(const rtk_thread *self, rtk_flow_part part, uintptr_t pc) {
    moments[part] = rtk_moment_of(self, pc);
}

void rtk_desync_note_open_line(const rtk_thread *self, uintptr_t pc) {
    if (rtk_varied.state) open_line = rtk_moment_of(self, pc);
}

static void say_difference(rtk_finding_record *finding, const char *line, bool is_end) {
    static const char *const things[RTK_CHANNELS] = {"state", "picture", "line of output"};
    uint64_t number = rtk_varied.state;
    rtk_finding_say(finding, "when %s, ", rtk_variation_words());
    if (is_end)
        rtk_finding_say(finding, "the run ends where it had %s %lu", things[rtk_varied.channel],
                        number);
    else if (rtk_varied.channel == RTK_CHANNEL_PROBES)
        rtk_finding_say(finding, "the state differs, at call %lu of rtk_probe_state", number);
    else if (rtk_varied.channel == RTK_CHANNEL_PICTURES)
        rtk_finding_say(finding, "the picture differs");
    else if (!rtk_varied.other_line[0])
        rtk_finding_say(finding, "line %lu of the output is \"%s\", where there was nothing",
                        number, line);
    else
        rtk_finding_say(finding, "line %lu of the output is \"%s\", and not \"%s\"", number, line,
                        rtk_varied.other_line);
}

// It leaves out a place that has been told of already.
static void add_site(rtk_finding_record *finding, const char *role, const rtk_moment *moment,
                     const char *note) {
    static uint32_t told[RTK_MAX_SITES];
    if (!moment->thread) return;
    for (uint32_t i = 0; i < finding->site_count; i++)
        if (told[i] == moment->site) return;
    told[finding->site_count] = moment->site;
    rtk_finding_add_site(finding, role, moment, note);
}

// The place that a programmer would change. It has no thread if the run's accesses don't show it.
static const rtk_moment *parting(void) {
    const rtk_moment *culprit = rtk_variation_culprit(), *origin = &moments[RTK_FLOW_ORIGIN];
    return rtk_varied.cause == RTK_CAUSE_CLOCK || !origin->thread ? culprit : origin;
}

static void add_sites(rtk_finding_record *finding, const rtk_moment *parts) {
    static const char *const origins[RTK_CAUSE_COUNT] = {
        [RTK_CAUSE_SCHEDULE] = "the first access whose outcome the order decides",
        [RTK_CAUSE_ADDRESS] = "the first access that an address decides",
        [RTK_CAUSE_CLOCK] = "the first access that the time decides",
        [RTK_CAUSE_UNINITIALIZED] = "the first access that those bytes decide",
    };
    static const char *const culprits[RTK_CAUSE_COUNT] = {
        [RTK_CAUSE_ADDRESS] = "this gets another address or id",
        [RTK_CAUSE_CLOCK] = "this read of the clock decides",
        [RTK_CAUSE_UNINITIALIZED] = "the memory that is left unset",
    };
    rtk_cause cause = rtk_varied.cause;
    const rtk_moment *culprit = rtk_variation_culprit(), *origin = &moments[RTK_FLOW_ORIGIN];
    add_site(finding, RTK_ROLE_PARTS, parts,
             parts == origin    ? origins[cause]
             : parts == culprit ? culprits[cause]
                                : "the first sign of a difference");
    add_site(finding, "made", culprit, culprits[cause]);
    add_site(finding, "use", origin, origins[cause]);
    if (cause == RTK_CAUSE_ADDRESS || cause == RTK_CAUSE_UNINITIALIZED)
        add_site(finding, "before", &moments[RTK_FLOW_BEFORE], "the access before the runs part");
    add_site(finding, "read", &moments[RTK_FLOW_TAKEN], "another thread takes the difference up");
    add_site(finding, "write", &moments[RTK_FLOW_HANDED], "it passes to another thread");
    add_site(finding, "write", &moments[RTK_FLOW_STORED], "the last write that carries it");
}

void rtk_desync_report(const rtk_thread *self, const char *line, bool is_end, uintptr_t pc) {
    rtk_moment now = {0};
    if (!pc && !is_end && rtk_varied.channel == RTK_CHANNEL_OUTPUT)
        now = open_line;
    else if (self && self->call_depth)
        now = rtk_moment_of(self, pc);
    const rtk_moment *parts = parting()->thread ? parting() : &now;
    uint64_t key = rtk_hash_pair(rtk_varied.cause, parts->thread ? rtk_site_key(parts->site) : 0);
    rtk_finding_record *finding = rtk_finding_open(RTK_DESYNC, 0, key);
    if (!finding) return;
    say_difference(finding, line, is_end);
    add_sites(finding, parts);
    add_site(finding, "differs", &now, "the difference shows");
    rtk_finding_raise(finding);
}
