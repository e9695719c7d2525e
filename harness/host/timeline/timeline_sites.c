// timeline_sites.c: finds where in the run each site of a finding lies. A recording gives most
// sites' cells. For the first access of a race it gives some turns, and before version 3 only
// frames. Such a range is narrowed by the events.
#include <string.h>

#include "host/timeline/timeline.h"

static bool same(const char *a, const char *b) {
    return a && b && strcmp(a, b) == 0;
}

static uint64_t end_seq(const rtk_timeline *timeline) {
    return timeline->events.count + 1;
}

// A frame with no events gets the cell of the next event.
static void keep_to_frame(const rtk_timeline *timeline, uint32_t frame, rtk_timeline_mark *mark) {
    size_t first = frame ? rtk_trace_frame_end(timeline->trace, 0, frame - 1) : 0;
    size_t after = rtk_trace_frame_end(timeline->trace, first, frame);
    mark->earliest_seq = first + 1;
    mark->latest_seq = after == first || after == timeline->events.count ? after + 1 : after;
}

static const char *event_for(const char *role) {
    if (same(role, "made")) return "new";
    if (same(role, "freed")) return "free";
    return same(role, "disposed") ? "dispose" : NULL;
}

static bool is_callback_of(const rtk_trace_event *event, const char *note) {
    char text[RTK_MAX_NAME];
    snprintf(text, sizeof text, "in %s of '%s'", event->event, event->object);
    return same(text, note);
}

// Looks among the thread's events for the site's own, or else for the callback that it was in.
static void narrow(const rtk_timeline *timeline, const rtk_finding *finding, const rtk_site *site,
                   rtk_timeline_mark *mark) {
    const char *own = event_for(site->role);
    uint64_t first = 0, last = 0;
    for (uint64_t seq = mark->earliest_seq; seq <= mark->latest_seq && seq < end_seq(timeline);
         seq++) {
        if (timeline->events.items[seq - 1].lane != mark->lane) continue;
        rtk_trace_event event = rtk_trace_at(timeline->trace, seq - 1);
        if (same(event.event, own) && same(event.object, finding->object)) {
            mark->earliest_seq = mark->latest_seq = seq;
            return;
        }
        if (!site->note || !is_callback_of(&event, site->note)) continue;
        if (!first) first = seq;
        last = timeline->events.items[seq - 1].last_seq;
    }
    if (!first) return;
    // The callback may have gone on until its thread's next event.
    while (last < mark->latest_seq && last < timeline->events.count &&
           timeline->events.items[last].lane != mark->lane)
        last++;
    mark->earliest_seq = first;
    if (last < mark->latest_seq) mark->latest_seq = last;
}

static bool ends_the_run(const rtk_finding *finding, const rtk_site *site) {
    static const char *const roles[] = {"use", "free", "fault", "waits", "spins"};
    if (rtk_kind_aftermath(finding->kind) == RTK_CUTS_NOTHING_SHORT) return false;
    for (size_t i = 0; i < RTK_COUNT(roles); i++)
        if (same(site->role, roles[i])) return true;
    return false;
}

// Within its range a mark stands where its thread was last seen to run, and not after `limit`.
static uint64_t likeliest(const rtk_timeline *timeline, const rtk_timeline_mark *mark,
                          uint64_t limit, bool is_switch) {
    if (limit > mark->latest_seq || limit < mark->earliest_seq) limit = mark->latest_seq;
    for (uint64_t seq = limit; seq >= mark->earliest_seq; seq--)
        if (seq < end_seq(timeline) && timeline->events.items[seq - 1].lane == mark->lane)
            return seq;
    return is_switch ? mark->earliest_seq : limit; // A thread stops before the others' events.
}

// A site is noted just before the event that it logs, or just after.
static uint64_t exact_cell(const rtk_timeline *timeline, const rtk_finding *finding,
                           const rtk_site *site) {
    uint64_t cell = site->last_cell, seq = rtk_timeline_seq_at(timeline, cell);
    if (seq == 1 || rtk_timeline_cell_of(timeline, seq - 1) != cell - 1) return cell;
    rtk_trace_event before = rtk_trace_at(timeline->trace, seq - 2);
    return cell -
           (same(before.event, event_for(site->role)) && same(before.object, finding->object));
}

static uint64_t clamp(uint64_t value, uint64_t least, uint64_t most) {
    return value < least ? least : value > most ? most : value;
}

// `limit` is the seq of the finding's next site.
static void place_in_range(const rtk_timeline *timeline, const rtk_finding *finding,
                           const rtk_site *site, uint64_t limit, rtk_timeline_mark *mark) {
    uint64_t first = 1, last = rtk_timeline_cell_of(timeline, end_seq(timeline));
    if (site->last_cell) {
        first = site->first_cell;
        last = site->last_cell;
        mark->earliest_seq = rtk_timeline_seq_at(timeline, first);
        mark->latest_seq = rtk_timeline_seq_at(timeline, last);
    } else {
        bool framed = site->frame != RTK_FRAME_UNKNOWN;
        keep_to_frame(timeline, framed ? site->frame : finding->frame, mark);
        if (!framed) mark->earliest_seq = 1;
    }
    uint64_t earliest_seq = mark->earliest_seq;
    if (!site->thread[0]) {
        // A reference that no thread was seen to take is known only to be there at the finding.
        mark->seq = mark->latest_seq;
    } else {
        if (!site->last_cell && ends_the_run(finding, site))
            mark->earliest_seq = mark->latest_seq = end_seq(timeline);
        else
            narrow(timeline, finding, site, mark);
        mark->seq = likeliest(timeline, mark, limit, same(site->role, "switch"));
    }
    if (mark->earliest_seq != earliest_seq)
        first = clamp(rtk_timeline_cell_of(timeline, mark->earliest_seq), first, last);
    else if (earliest_seq > 1)
        first = clamp(rtk_timeline_cell_of(timeline, earliest_seq - 1) + 1, first, last);
    mark->earliest_cell = first;
    mark->latest_cell = clamp(rtk_timeline_cell_of(timeline, mark->latest_seq), first, last);
    mark->cell = clamp(rtk_timeline_cell_of(timeline, mark->seq), first, mark->latest_cell);
}

void rtk_timeline_place_sites(rtk_timeline *timeline, const rtk_finding *finding) {
    size_t base = timeline->marks.count;
    for (size_t i = 0; i < finding->site_count; i++) {
        const char *thread = finding->sites[i].thread;
        uint32_t lane = thread[0] ? rtk_timeline_lane(timeline, thread) : 0;
        RTK_PUSH(&timeline->marks, (rtk_timeline_mark){.lane = lane});
    }
    // Sites come in the order of time, apart from those of the schedule, which follow them.
    uint64_t limit = end_seq(timeline);
    for (size_t i = finding->site_count; i-- > 0;) {
        const rtk_site *site = &finding->sites[i];
        rtk_timeline_mark *mark = &timeline->marks.items[base + i];
        if (site->last_cell && site->first_cell == site->last_cell) {
            mark->cell = mark->earliest_cell = mark->latest_cell =
                exact_cell(timeline, finding, site);
            mark->seq = mark->earliest_seq = mark->latest_seq =
                rtk_timeline_seq_at(timeline, mark->cell);
        } else {
            place_in_range(timeline, finding, site, limit, mark);
        }
        if (site->thread[0] && !rtk_site_is_of_schedule(site)) limit = mark->seq;
    }
}
