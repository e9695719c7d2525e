// trace.h: a run's events as a golden holds them: no time, address, step count or source line.
#ifndef RTK_GOLDEN_TRACE_H
#define RTK_GOLDEN_TRACE_H

#include <stddef.h>
#include <stdint.h>

#include "common/base/verdict.h"

typedef struct rtk_trace rtk_trace;

typedef struct rtk_trace_event {
    uint32_t frame; // Never less than that of the event before.
    uint32_t depth;
    const char *thread, *event;
    const char *object, *detail; // "" where there is none.
} rtk_trace_event;

// The caller owns the result, whose verdict is `ok`.
rtk_trace *rtk_trace_create(void);
// Accepts NULL.
void rtk_trace_free(rtk_trace *trace);
// Copies the strings.
void rtk_trace_add(rtk_trace *trace, const rtk_trace_event *event);
size_t rtk_trace_count(const rtk_trace *trace);
// The strings live as long as the trace.
rtk_trace_event rtk_trace_at(const rtk_trace *trace, size_t index);
void rtk_trace_set_verdict(rtk_trace *trace, rtk_verdict verdict);
rtk_verdict rtk_trace_verdict(const rtk_trace *trace);

// The same events with each string as a number, for code that passes over millions of them.
// Within one trace, equal strings have equal numbers, counted from 0.
enum { RTK_WORD_THREAD, RTK_WORD_EVENT, RTK_WORD_OBJECT, RTK_WORD_DETAIL, RTK_WORD_COUNT };

typedef struct rtk_trace_row {
    uint32_t frame, depth;
    uint32_t words[RTK_WORD_COUNT];
} rtk_trace_row;

// Valid until the next event is added.
const rtk_trace_row *rtk_trace_rows(const rtk_trace *trace);
void rtk_trace_add_row(rtk_trace *trace, const rtk_trace_row *row);
// Gives the string's number. `bytes` holds no zero byte.
uint32_t rtk_trace_intern(rtk_trace *trace, const char *bytes, size_t size);
size_t rtk_trace_word_count(const rtk_trace *trace);
const char *rtk_trace_word(const rtk_trace *trace, uint32_t number);
// An object's kind, if that isn't what its name starts with. A golden keeps none.
void rtk_trace_note_kind(rtk_trace *trace, const char *object, const char *kind);
// The kind that was noted, or else the word itself.
const char *rtk_trace_kind_of(const rtk_trace *trace, uint32_t number);
// The size of a name without its number, as in `Bullet#2`.
size_t rtk_name_stem_size(const char *name);
// The first event from `index` on that lies in a frame after `frame`, or else the count.
size_t rtk_trace_frame_end(const rtk_trace *trace, size_t index, uint32_t frame);

#endif
