// finding.c: builds findings and sends each one once, after the modules that its callers lie in.
#include "subject/run/finding.h"

#include <string.h>

#include "common/base/hash.h"
#include "subject/base/format.h"
#include "subject/base/map.h"
#include "subject/base/memory.h"
#include "subject/base/system.h"
#include "subject/run/elapsed.h"
#include "subject/run/known.h"
#include "subject/run/modules.h"
#include "subject/run/rare_causes.h"
#include "subject/run/scene.h"
#include "subject/run/site.h"
#include "subject/run/variation.h"

rtk_decisive_switch rtk_decisive;

static struct {
    rtk_finding_record *record;
    rtk_map opened;
} findings;

uint64_t rtk_finding_key(rtk_verdict kind, rtk_name object, uint64_t key) {
    return rtk_hash_pair(key, (uint64_t)rtk_name_hash(object) << 8 | kind) | 1;
}

rtk_finding_record *rtk_finding_open(rtk_verdict kind, rtk_name object, uint64_t key) {
    if (rtk_run.request->ignored & RTK_VERDICT_BIT(kind)) return NULL;
    key = rtk_finding_key(kind, object, key);
    if ((*rtk_map_at(&findings.opened, key))++ || rtk_known_lists(key)) return NULL;
    rtk_run_end_trial();

    rtk_give(findings.record, sizeof *findings.record);
    rtk_finding_record *finding = findings.record = rtk_take(sizeof *finding);
    finding->kind = kind;
    finding->frame = rtk_elapsed.frame;
    finding->preemptions = rtk_elapsed.preemptions;
    finding->key = key;
    rtk_format(finding->object, sizeof finding->object, "%s", rtk_name_text(object));
    return finding;
}

void rtk_finding_say(rtk_finding_record *finding, const char *format, ...) {
    size_t used = strlen(finding->message);
    va_list arguments;
    va_start(arguments, format);
    rtk_format_list(finding->message + used, sizeof finding->message - used, format, arguments);
    va_end(arguments);
}

void rtk_finding_add_site(rtk_finding_record *finding, const char *role, const rtk_moment *moment,
                          const char *note) {
    if (!rtk_run.detailed || !moment->thread || finding->site_count == RTK_MAX_SITES) return;
    rtk_site_record *site = &finding->sites[finding->site_count++];
    rtk_format(site->role, sizeof site->role, "%s", role);
    rtk_moment_describe(moment, site);
    if (note) rtk_format(site->note, sizeof site->note, "%s", note);
}

void rtk_finding_add_line(rtk_finding_record *finding, const char *role, uint32_t line,
                          const char *note) {
    if (!rtk_run.detailed || finding->site_count == RTK_MAX_SITES) return;
    rtk_site_record *site = &finding->sites[finding->site_count++];
    rtk_format(site->role, sizeof site->role, "%s", role);
    rtk_format(site->note, sizeof site->note, "%s", note);
    site->frame = RTK_FRAME_UNKNOWN;
    site->line = line;
}

static bool is_news(uint64_t key) {
    rtk_search_state *search = rtk_run.search;
    for (uint32_t i = 0; i < search->known_count; i++)
        if (search->known[i] == key) return false;
    if (search->known_count == RTK_MAX_KNOWN_FINDINGS)
        rtk_run_give_up("there are more than %d distinct findings", RTK_MAX_KNOWN_FINDINGS);
    search->known[search->known_count++] = key;
    return true;
}

void rtk_finding_transmit(rtk_record_type type, const rtk_finding_record *finding) {
    if (finding->site_count) rtk_modules_send();
    if (type != RTK_RECORD_STACKS && type != RTK_RECORD_WAKE) rtk_scene_send(finding);
    size_t sites_size = finding->site_count * sizeof *finding->sites;
    rtk_run_send(type, finding, offsetof(rtk_finding_record, sites) + sites_size);
}

// What the schedule did to bring the finding about. It takes the place of the last sites if need
// be.
static void add_causes(rtk_finding_record *finding) {
    const rtk_rare_site *rare[RTK_MOST_RARE_SITES];
    uint32_t count = rtk_rare_causes_list(rare);
    bool is_varied = rtk_varied.cause > RTK_CAUSE_SCHEDULE && finding->kind != RTK_DESYNC;
    uint32_t room = RTK_MAX_SITES - count - (rtk_decisive.from.thread != 0) - is_varied;
    if (finding->site_count > room) finding->site_count = room;
    for (uint32_t i = 0; i < count; i++)
        rtk_finding_add_site(finding, rare[i]->role, &rare[i]->moment, rare[i]->note);
    rtk_finding_add_site(finding, "switch", &rtk_decisive.from, rtk_name_text(rtk_decisive.to));
    if (!is_varied) return;
    char hint[RTK_MAX_NAME];
    rtk_format(hint, sizeof hint, "in this run %s", rtk_variation_words());
    rtk_finding_add_line(finding, "hint", 0, hint);
}

// False if the host answers that a suppression names it.
static bool report(rtk_finding_record *finding) {
    const rtk_request *request = rtk_run.request;
    if (rtk_run.search->is_silent) return rtk_run.has_finding = true;
    if (request->mode == RTK_MODE_SHRINK) {
        rtk_run.search->found |= finding->key == request->sought;
    } else if (is_news(finding->key)) {
        add_causes(finding);
        rtk_finding_transmit(RTK_RECORD_FINDING, finding);
        if (request->asks_host && rtk_known_ask()) return false;
        rtk_run.search->found = true;
        if (!(request->kinds_not_to_stop_at & RTK_VERDICT_BIT(finding->kind))) retake_stop();
    }
    return rtk_run.has_finding = true;
}

void rtk_finding_send(rtk_finding_record *finding) {
    report(finding);
}

void rtk_finding_raise_unless_known(rtk_finding_record *finding) {
    if (rtk_run.doubt) rtk_run_meet_limit(0, "%s", rtk_run.doubt);
    if (report(finding)) rtk_run_end(RTK_ENDED_BY_FINDING, finding->kind);
}

void rtk_finding_raise(rtk_finding_record *finding) {
    rtk_finding_raise_unless_known(finding);
    rtk_run_end_at_ignored(finding->kind, 0);
}
