// traceable.h: decides whether every call of the matching functions can be seen.
//
// A subject sees a call by a detour at the function's start. `retake cc` keeps a call to each
// function that isn't declared inline. What an optimiser may still do is looked for here, so that
// the user gets an error and not a trace with a gap.
#ifndef RTK_BINARY_TRACEABLE_H
#define RTK_BINARY_TRACEABLE_H

#include "common/base/error.h"
#include "common/stream/tracing.h"
#include "host/binary/name_patterns.h"

// Zero is empty. Each string is an offset into `strings`.
typedef struct rtk_traceable {
    RTK_ARRAY(rtk_traced_function) functions;
    RTK_ARRAY(rtk_traced_table) tables;
    rtk_text strings;
} rtk_traceable;

// Adds a file's functions and virtual tables. `module` is as in common/stream/tracing.h. It uses
// libdw, so only one thread may be in it.
bool rtk_traceable_add(rtk_traceable *all, const char *path, const char *module,
                       rtk_name_patterns *patterns, rtk_error *error);
// Never 0, but for NULL.
uint32_t rtk_traceable_string(rtk_traceable *all, const char *text);
void rtk_traceable_free(rtk_traceable *all);

#endif
