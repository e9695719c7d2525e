// trace_hash.h: one number for a run's events, with no time, path, source line or address in it.
#ifndef RTK_SUPERVISE_TRACE_HASH_H
#define RTK_SUPERVISE_TRACE_HASH_H

#include "host/model/run.h"
#include "host/store/events.h"

typedef struct rtk_trace_hash rtk_trace_hash;

rtk_trace_hash *rtk_trace_hash_begin(void);
// Each name is shorter than RTK_MAX_NAME.
void rtk_trace_hash_add(rtk_trace_hash *hash, const rtk_event *event);
// Of the events so far.
uint64_t rtk_trace_hash_value(rtk_trace_hash *hash);
void rtk_trace_hash_spell(uint64_t value, char out[RTK_HASH_TEXT]);
// Releases the hash.
void rtk_trace_hash_end(rtk_trace_hash *hash, char out[RTK_HASH_TEXT]);

#endif
