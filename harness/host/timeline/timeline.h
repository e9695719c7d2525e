// timeline.h: a run laid out for drawing: its events, its objects' lives and its findings' sites.
//
// Virtual time stands still through most of a frame, so the axis is the order of things. The page
// has a cell for each event and each end of a turn (model/turns.h), and Perfetto for each event.
#ifndef RTK_TIMELINE_TIMELINE_H
#define RTK_TIMELINE_TIMELINE_H

#include <stdio.h>

#include "common/base/intern.h"
#include "host/base/json.h"
#include "host/golden/trace.h"
#include "host/model/turns.h"
#include "host/store/events.h"

typedef struct rtk_timeline_event {
    uint64_t time_ns;
    uint64_t last_seq; // Of the last event that is nested in it, or else its own.
    uint32_t lane;
    uint32_t kind; // Of the object that it made: a word of the trace, plus one. Or 0.
} rtk_timeline_event;

typedef struct rtk_timeline_life {
    uint32_t name, kind;             // Words of the trace.
    uint64_t created_seq, freed_seq; // The second is 0 if it was never freed.
} rtk_timeline_life;

// A site may be known only within a range. The last event's seq plus one stands for the run's end.
typedef struct rtk_timeline_mark {
    uint32_t lane;
    uint64_t seq, earliest_seq, latest_seq;
    uint64_t cell, earliest_cell, latest_cell;
} rtk_timeline_mark;

typedef struct rtk_timeline {
    const rtk_run_result *run;
    const rtk_turns *turns;
    const char *object; // Only its events and life are written. May be NULL.
    rtk_trace *trace;
    RTK_ARRAY(rtk_timeline_event) events; // One for each of the trace's.
    RTK_ARRAY(rtk_timeline_life) lives;
    RTK_ARRAY(rtk_timeline_mark) marks; // One for each site of each finding, in order.
    rtk_intern lanes;                   // The threads' names. The first is `main`.
    rtk_arena arena;
} rtk_timeline;

// The caller owns the result, which borrows the arguments.
rtk_timeline *rtk_timeline_create(const rtk_run_result *run, const rtk_turns *turns,
                                  const char *object);
// Accepts NULL.
void rtk_timeline_free(rtk_timeline *timeline);
// It wants all of the run's events, since any may tell where a site is.
void rtk_timeline_add(rtk_timeline *timeline, const rtk_event *event);
// Gives the kind of the object that an added event made.
void rtk_timeline_set_kind(rtk_timeline *timeline, uint64_t seq, const char *kind);
// Call it once, after the last event.
void rtk_timeline_finish(rtk_timeline *timeline);

uint32_t rtk_timeline_lane(rtk_timeline *timeline, const char *thread);
bool rtk_timeline_shows(const rtk_timeline *timeline, uint32_t object_word);
uint64_t rtk_timeline_cell_of(const rtk_timeline *timeline, uint64_t seq);
// Of the first event in that cell or after it.
uint64_t rtk_timeline_seq_at(const rtk_timeline *timeline, uint64_t cell);
// Appends a mark for each site.
void rtk_timeline_place_sites(rtk_timeline *timeline, const rtk_finding *finding);

// Writes the member `play`, if the run is one.
void rtk_timeline_put_play(const rtk_play *play, rtk_json *json);

// The caller checks the file for a failed write.
void rtk_timeline_html(const rtk_timeline *timeline, const char *recording, FILE *out);
void rtk_timeline_perfetto(const rtk_timeline *timeline, FILE *out);

#endif
