// streams.h: stdio. A call on a FILE counts as that call on its descriptor (shared_files.h),
// whether or not it gets past the buffer.
//
// The step comes before libc takes the stream's own lock, and most calls have no other. So no
// thread is ever switched out with that lock, and nothing need stand for it. Two kinds of stream
// get a mutex of the model's: one that flockfile has locked, and one whose calls may wait or run
// the program's code.
//
// A stream that fdopen makes of a pipe or a socket is of the second kind (piped_streams.c). An
// ordinary stream can come to lead to a pipe too, as stdout does by dup2. libc then uses the pipe
// unseen, so the call first waits until the pipe is ready.
#ifndef RTK_MODEL_STREAMS_H
#define RTK_MODEL_STREAMS_H

#include <pthread.h>
#include <stdio.h>

#include "subject/model/descriptors.h"
#include "subject/model/shared_files.h"

// For `use`, beside those of shared_files.h.
enum {
    RTK_SKIPS_LOCK = 256,   // As getc_unlocked does.
    RTK_AWAITS_INPUT = 512, // If the buffer is empty.
    RTK_IS_WIDE = 1024,
    RTK_DRAINS_BUFFER = 2048, // As fflush does.
    RTK_SKIPS_BUFFER = 4096,  // The write is too large to wait in one.
};

typedef struct rtk_stream_call {
    pthread_mutex_t *lock; // That the call holds, or NULL.
    uintptr_t pc;
    bool uses_pipe; // libc is about to use `pipe` unseen.
    int pipe;
    rtk_unseen_transfer transfer;
} rtk_stream_call;

// The stream's recursive mutex, for the functions in mutex.h.
pthread_mutex_t *rtk_stream_mutex(FILE *stream);
// The stream has been made by fopencookie. `descriptor` is what it stands for, or -1.
void rtk_stream_add_custom(FILE *stream, int descriptor);
// As fileno, but it leaves errno alone.
int rtk_stream_descriptor(FILE *stream);

// Around a call. The stream must be open. The first waits while another thread has locked it.
rtk_stream_call rtk_stream_enter(rtk_thread *self, FILE *stream, unsigned use, uintptr_t pc);
void rtk_stream_leave(const rtk_stream_call *call);
// Within a call of freopen, after its last step.
void rtk_stream_before_reopen(rtk_thread *self, FILE *stream, uintptr_t pc);
// In place of rtk_stream_enter, before fclose.
rtk_stream_call rtk_stream_enter_to_close(rtk_thread *self, FILE *stream, uintptr_t pc);
// After fclose. A later stream may have the same address.
void rtk_stream_forget(FILE *stream);
// Before libc flushes every stream, which it does under a lock of its own. These may wait.
void rtk_streams_flush_custom(rtk_thread *self, uintptr_t pc);
// Before fflush(NULL).
void rtk_streams_flush_all(rtk_thread *self, uintptr_t pc);

#endif
