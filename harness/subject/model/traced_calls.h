// traced_calls.h: the open calls of the functions that --trace and --frame-at name.
//
// A traced call is a callback in the trace, and nothing more. It is no step, so tracing changes no
// schedule, and its name means nothing to the lifetime detector.
#ifndef RTK_MODEL_TRACED_CALLS_H
#define RTK_MODEL_TRACED_CALLS_H

#include "common/stream/tracing.h"
#include "subject/run/thread.h"

typedef struct rtk_followed {
    rtk_traced_function traits;
    const char *name, *type; // The second is NULL if it has no object.
    uintptr_t original;      // Where its own code goes on.
} rtk_followed;

// Whether a call of the function would start a frame. One that another frame function makes, as an
// override calls its base, is a part of that one's frame.
bool rtk_traced_starts_frame(const rtk_thread *self, const rtk_followed *function);
// The function is about to start, and has yet to call its entry hook.
void rtk_traced_enter(rtk_thread *self, const rtk_followed *function, uintptr_t object);
// Closes the calls that are no longer among the thread's. True if one of them was a frame.
bool rtk_traced_close_returned(rtk_thread *self);

#endif
