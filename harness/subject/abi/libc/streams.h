// streams.h: what stdio's shims share. They stand in front of libc for libraries too, so that they
// see iostreams.
#ifndef RTK_ABI_LIBC_STREAMS_H
#define RTK_ABI_LIBC_STREAMS_H

#include "subject/abi/shim.h"
#include "subject/model/streams.h"

static inline void rtk_stream_leave_if_held(const rtk_stream_call *call) {
    if (call->lock || call->uses_pipe) rtk_stream_leave(call);
}

// The call lasts until the shim returns, or an exception passes through it.
#define RTK_HOLDS_STREAM(entered) \
    __attribute__((cleanup(rtk_stream_leave_if_held), unused)) rtk_stream_call held = entered
#define RTK_ON_STREAM(stream, use)                                                  \
    RTK_HOLDS_STREAM(rtk_self ? rtk_stream_enter(rtk_self, stream, use, RTK_CALLER) \
                              : (rtk_stream_call){0})

// Defines the shim of a function that has a parameter `stream`, and uses no other shared memory.
// NOLINTBEGIN(bugprone-macro-parentheses): `parameters` and `arguments` bring their own.
#define RTK_STREAM_CALL(type, name, use, parameters, arguments) \
    type name parameters {                                      \
        RTK_ON_STREAM(stream, use);                             \
        return RTK_REAL(name) arguments;                        \
    }
// NOLINTEND(bugprone-macro-parentheses)

#endif
