// streams.c: most streams need no state of their own, and cost no waiting.
#include "subject/model/streams.h"

#include <errno.h>
#include <stdio_ext.h>

#include "subject/base/map.h"
#include "subject/base/memory.h"
#include "subject/detect/descriptor_races.h"
#include "subject/detect/lifetimes.h"
#include "subject/model/cancellation.h"
#include "subject/model/files/sharing.h"
#include "subject/model/mutex.h"
#include "subject/model/refusal.h"
#include "subject/model/waits.h"
#include "subject/sched/scheduler.h"

typedef struct stream_state {
    FILE *stream;
    pthread_mutex_t *lock;
    rtk_shared contents; // Of a stream that has no descriptor, such as fmemopen's.
    bool is_custom;
    int descriptor;            // That a custom stream stands for, or -1.
    struct stream_state *next; // Among the custom streams that have been made.
} stream_state;

static rtk_map states; // By FILE.
static stream_state *custom_streams;

static stream_state *state_if_any(FILE *stream) {
    return states.count ? (stream_state *)rtk_map_get(&states, (uintptr_t)stream) : NULL;
}

static stream_state *state_of(FILE *stream) {
    stream_state *it = state_if_any(stream);
    if (it) return it;
    it = rtk_take(sizeof *it);
    *it = (stream_state){stream, .contents.key = rtk_shared_key((uintptr_t)stream, 0)};
    *rtk_map_at(&states, (uintptr_t)stream) = (uintptr_t)it;
    return it;
}

pthread_mutex_t *rtk_stream_mutex(FILE *stream) {
    stream_state *it = state_of(stream);
    if (!it->lock) {
        it->lock = rtk_take(sizeof(pthread_mutex_t));
        *it->lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    }
    return it->lock;
}

void rtk_stream_add_custom(FILE *stream, int descriptor) {
    // A thread may be switched out in the stream's functions. If it held libc's lock, another
    // thread's fflush(NULL) or exit would hang.
    __fsetlocking(stream, FSETLOCKING_BYCALLER);
    rtk_stream_mutex(stream);
    stream_state *it = state_of(stream);
    it->is_custom = true;
    it->descriptor = descriptor;
    it->next = custom_streams;
    custom_streams = it;
}

static int descriptor_in_libc(FILE *stream) {
    int error = errno, descriptor = RTK_REAL(fileno_unlocked)(stream);
    errno = error;
    return descriptor;
}

int rtk_stream_descriptor(FILE *stream) {
    const stream_state *it = state_if_any(stream);
    return it && it->is_custom ? it->descriptor : descriptor_in_libc(stream);
}

enum {
    USES_OF_STREAMS =
        RTK_SKIPS_LOCK | RTK_AWAITS_INPUT | RTK_IS_WIDE | RTK_DRAINS_BUFFER | RTK_SKIPS_BUFFER
};

// The descriptor, unless the stream has none or that is one of the run's own.
static int file_of(FILE *stream) {
    int descriptor = descriptor_in_libc(stream);
    return rtk_descriptors_is_listed(descriptor) ? -1 : descriptor;
}

static rtk_stream_call lock_and_touch(rtk_thread *self, FILE *stream, unsigned use, uintptr_t pc) {
    const stream_state *known = use & RTK_SKIPS_LOCK ? NULL : state_if_any(stream);
    rtk_stream_call call = {known ? known->lock : NULL, .pc = pc};
    if (call.lock) rtk_mutex_take(self, call.lock, RTK_NEVER, pc);
    rtk_lifetimes_check_alive(self, (uintptr_t)stream, pc); // Another thread may have closed it.

    use &= ~USES_OF_STREAMS;
    // A seek, a read or a close first writes what is in the buffer.
    if (use & RTK_WRITES_OFFSET && __fpending(stream)) {
        use |= RTK_WRITES_CONTENTS;
        // It may be the program's own, from setvbuf.
        rtk_lifetimes_check_alive(self, (uintptr_t)stream->_IO_write_base, pc);
    }
    int descriptor = file_of(stream);
    if (descriptor >= 0) {
        rtk_shared_files_touch(self, descriptor, use);
    } else {
        rtk_shared_touch(self, &state_of(stream)->contents,
                         RTK_CHANGES | (use & RTK_READS_OFFSET ? RTK_LEARNS : 0));
        rtk_effects.changes++;
    }
    return call;
}

// getc_unlocked is inlined into programs as this test, so the fields can't move.
static bool has_input(FILE *stream) {
    return stream->_IO_read_ptr < stream->_IO_read_end || feof_unlocked(stream);
}

// putc_unlocked is inlined with these fields. They leave no room in a stream that flushes each line
// or each call. The standard output does that too, wherever it is a terminal.
static bool is_about_to_flush(FILE *stream) {
    enum { LONGEST_USUAL_LINE = 256 };
    return stream == stdout || stream == stderr ||
           (__fwriting(stream) && __fbufsize(stream) &&
            stream->_IO_write_end - stream->_IO_write_ptr < LONGEST_USUAL_LINE);
}

// glibc's cancellation points in stdio are its own reads and writes, which it makes unseen. A
// custom stream has its functions' points.
static void end_if_cancelled(rtk_thread *self, FILE *stream, unsigned use, uintptr_t pc) {
    if (RTK_LIKELY(!rtk_cancel_is_due(self))) return;
    rtk_lifetimes_check_alive(self, (uintptr_t)stream, pc);
    bool reaches_kernel = use & RTK_AWAITS_INPUT ? !has_input(stream)
                          : use & RTK_WRITES_CONTENTS
                              ? use & RTK_SKIPS_BUFFER || is_about_to_flush(stream)
                              : use & RTK_DRAINS_BUFFER && __fpending(stream);
    if (reaches_kernel && descriptor_in_libc(stream) >= 0) rtk_cancellation_point(self, pc);
}

static void await_pipe(rtk_thread *self, FILE *stream, unsigned use, rtk_stream_call *call) {
    call->pipe = descriptor_in_libc(stream);
    if (!rtk_descriptors_is_listed(call->pipe)) return;
    bool writes = use & RTK_WRITES_CONTENTS || (use & RTK_WRITES_OFFSET && __fpending(stream));
    call->uses_pipe = writes || (use & RTK_AWAITS_INPUT && !has_input(stream));
    if (!call->uses_pipe) return;
    // A thread that is cancelled as it waits must let go of the stream.
    __attribute__((cleanup(rtk_stream_leave)))
    rtk_stream_call waiting = {call->lock, .pc = call->pc};
    call->transfer =
        rtk_descriptors_before_unseen(&(rtk_io){self, "stdio", call->pipe, call->pc}, writes);
    waiting.lock = NULL;
}

rtk_stream_call rtk_stream_enter(rtk_thread *self, FILE *stream, unsigned use, uintptr_t pc) {
    rtk_lifetimes_check_alive(self, (uintptr_t)stream, pc);
    int descriptor = file_of(stream);
    if (descriptor >= 0) {
        rtk_shared_files_step(self, descriptor, use & ~USES_OF_STREAMS, pc);
    } else {
        const stream_state *it = state_of(stream);
        if (use & RTK_IS_WIDE && it->is_custom && it->descriptor >= 0)
            rtk_refuse_call("stdio", "retake can't follow wide characters on a pipe or a socket");
        // While one reader waits for a pipe, another mustn't fill the buffer.
        if (use & RTK_AWAITS_INPUT && descriptor_in_libc(stream) >= 0) rtk_stream_mutex(stream);
        rtk_shared_step(self, it->contents.key, true, true, pc);
    }
    end_if_cancelled(self, stream, use, pc);
    rtk_stream_call call = lock_and_touch(self, stream, use, pc);
    await_pipe(self, stream, use, &call);
    return call;
}

void rtk_stream_leave(const rtk_stream_call *call) {
    rtk_thread *self = rtk_self;
    if (self && call->uses_pipe)
        rtk_descriptors_after_unseen(&(rtk_io){self, "stdio", call->pipe, call->pc},
                                     &call->transfer);
    if (self && call->lock) rtk_mutex_give(self, call->lock, call->pc);
}

static void give_up_descriptor(rtk_thread *self, FILE *stream, uintptr_t pc) {
    int descriptor = descriptor_in_libc(stream);
    if (rtk_descriptors_is_listed(descriptor))
        rtk_descriptors_before_unseen_close(&(rtk_io){self, "fclose", descriptor, pc});
    else if (descriptor >= 0)
        rtk_shared_files_forget(self, descriptor);
}

void rtk_stream_before_reopen(rtk_thread *self, FILE *stream, uintptr_t pc) {
    int descriptor = file_of(stream);
    if (descriptor >= 0 && __fpending(stream))
        rtk_shared_files_touch(self, descriptor, RTK_USE_WRITE);
    // What threads have written to the standard output was no step, but where it goes now matters.
    rtk_depend(0, RTK_EFFECT_UNKNOWN);
    give_up_descriptor(self, stream, pc);
}

rtk_stream_call rtk_stream_enter_to_close(rtk_thread *self, FILE *stream, uintptr_t pc) {
    rtk_shared_step(self, 0, true, false, pc);
    end_if_cancelled(self, stream, RTK_DRAINS_BUFFER, pc);
    rtk_descriptor_races_close(self, descriptor_in_libc(stream), pc);
    rtk_stream_call call = lock_and_touch(self, stream, RTK_WRITES_OFFSET, pc);
    give_up_descriptor(self, stream, pc);
    return call;
}

void rtk_stream_forget(FILE *stream) {
    stream_state *it = state_if_any(stream);
    if (!it) return;
    it->stream = NULL;
    *rtk_map_at(&states, (uintptr_t)stream) = 0;
}

static const stream_state *custom_stream_to_flush(void) {
    const stream_state *it = custom_streams;
    while (it && !(it->stream && __fpending(it->stream))) it = it->next;
    return it;
}

void rtk_streams_flush_custom(rtk_thread *self, uintptr_t pc) {
    for (const stream_state *it; (it = custom_stream_to_flush());) {
        rtk_mutex_take(self, it->lock, RTK_NEVER, pc);
        bool has_failed = it->stream && RTK_REAL(fflush_unlocked)(it->stream) != 0;
        rtk_mutex_give(self, it->lock, pc);
        if (has_failed) break;
    }
}

void rtk_streams_flush_all(rtk_thread *self, uintptr_t pc) {
    rtk_shared_step(self, 0, true, false, pc);
    rtk_streams_flush_custom(self, pc);
    rtk_depend(0, RTK_EFFECT_UNKNOWN);
    rtk_effects.changes++;
}
