// call_kinds.h: what a system call means for a copy of the run, and what memory it may write.
#ifndef RTK_REVERSE_CALL_KINDS_H
#define RTK_REVERSE_CALL_KINDS_H

#include "common/base/alloc.h"
#include "host/reverse/tracee.h"

typedef enum rtk_call_kind {
    RTK_CALL_OUTWARD, // It reaches outside the process. A copy gets the original's outcome.
    RTK_CALL_INWARD,  // It concerns only the process's own memory or signals. A copy makes it too.
    RTK_CALL_MAPS_FILE, // A copy gets plain memory with the same bytes.
    RTK_CALL_SIGNALS,   // It sends a signal to the process itself, so a copy sends that to itself.
    RTK_CALL_ENDS,
} rtk_call_kind;

// `original` is the process that the run knows as its own.
rtk_call_kind rtk_call_kind_of(rtk_tracee *tracee, const rtk_system_call *call, pid_t original);
// What the program does by this call that no copy could repeat, or NULL.
const char *rtk_call_obstacle(rtk_tracee *tracee, const rtk_system_call *call);

typedef struct rtk_range {
    uint64_t address, size;
} rtk_range;

typedef RTK_ARRAY(rtk_range) rtk_ranges;

// Before the call: adds the ranges in which it may change a few bytes.
void rtk_call_may_write(const rtk_system_call *call, rtk_ranges *out);
// After it: adds the buffers that it has filled, as `read` does.
void rtk_call_has_filled(rtk_tracee *tracee, const rtk_system_call *call, long result,
                         rtk_ranges *out);
// After it: adds the buffers that it has written to the descriptor in its first argument.
void rtk_call_has_sent(rtk_tracee *tracee, const rtk_system_call *call, long result,
                       rtk_ranges *out);

#endif
