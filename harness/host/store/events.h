// events.h: turns numbered names and event records, from a subject or a file, into checked events.
#ifndef RTK_STORE_EVENTS_H
#define RTK_STORE_EVENTS_H

#include <stdbool.h>

#include "common/base/alloc.h"
#include "common/base/arena.h"
#include "common/stream/records.h"

// Far more callbacks than a stack can hold. A trace indents by depth, so it needs a bound.
enum { RTK_MAX_EVENT_DEPTH = 1 << 16 };

typedef struct rtk_event {
    uint64_t seq; // From 1.
    uint64_t time_ns;
    uint32_t frame, depth;
    const char *thread, *event;
    const char *object, *detail; // "" where there is none.
    const char *kind; // Of the object, in a `new` event that comes from a subject. Otherwise NULL.
} rtk_event;

// Takes a run's events in order. `take` may be NULL, and returns false to have no more.
typedef struct rtk_event_sink {
    bool (*take)(void *context, const rtk_event *event);
    void *context;
} rtk_event_sink;

// Zero is empty.
typedef struct rtk_event_decoder {
    RTK_ARRAY(const char *) names;
    uint64_t count;
    uint32_t frame;
    rtk_arena arena;
} rtk_event_decoder;

void rtk_decoder_add_name(rtk_event_decoder *decoder, const char *text);
bool rtk_decoder_knows(const rtk_event_decoder *decoder, uint32_t name);
// "" for 0. Any other name must be known.
const char *rtk_decoder_name(const rtk_event_decoder *decoder, uint32_t name);
// Returns what is wrong with the record, or NULL. The strings live as long as the decoder.
const char *rtk_decoder_next(rtk_event_decoder *decoder, const rtk_event_record *record,
                             rtk_event *out);
void rtk_decoder_free(rtk_event_decoder *decoder);

#endif
