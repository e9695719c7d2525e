// stacks.h: real threads on the fixed stacks. Both back ends start theirs here, so a thread has the
// same handle, TLS and stack addresses on each.
#ifndef RTK_SCHED_STACKS_H
#define RTK_SCHED_STACKS_H

#include "subject/base/memory.h"
#include "subject/run/thread.h"

// Each thread has a span of RTK_STACK_SPAN bytes. From the lowest address: its ring of calls, its
// stack for signals, a guard, and the stack that the program uses.
enum {
    RTK_CALLS_SIZE = RTK_CALL_RING * sizeof(rtk_call),
    RTK_SIGNAL_STACK = 256 << 10,
    RTK_GUARD = 768 << 10,
    RTK_BELOW_STACK = RTK_CALLS_SIZE + RTK_SIGNAL_STACK + RTK_GUARD,
    RTK_MAX_STACKS = RTK_STACKS_SIZE / RTK_STACK_SPAN,
};

static inline uintptr_t rtk_stack_base(uint32_t index) {
    return RTK_STACKS + (uintptr_t)index * RTK_STACK_SPAN;
}

// The stack below `top` is the program's. From `kept` up lie the real thread's own frames and TLS.
typedef void rtk_real_body(void *argument, uintptr_t top, uintptr_t kept);

// Returns an error number. Call it outside control.
int rtk_stack_start_thread(uint32_t index, rtk_real_body *body, void *argument, pthread_t *handle);
// The stack that a new thread would have with these attributes, which may be NULL.
size_t rtk_stack_size_for(const pthread_attr_t *attributes);
// The main thread's, by the limit that the process started with.
size_t rtk_stack_size_at_start(void);
// For a thread that starts: makes it overflow about where it would without retake.
void rtk_stack_guard(const rtk_thread *thread);
// How much of its stack is protected now, and a way back to that.
uint32_t rtk_stack_guarded(const rtk_thread *thread);
void rtk_stack_guard_again(const rtk_thread *thread, uint32_t wanted);
// The lowest address and the size of the stack that the thread may count on.
void *rtk_stack_as_seen(const rtk_thread *thread, size_t *size);

typedef enum rtk_overflow {
    RTK_OVERFLOW_NONE,    // The address isn't below the thread's stack.
    RTK_OVERFLOW_EXCUSED, // The room went to retake's own frames, and there is now more.
    RTK_OVERFLOW_OURS,    // The thread has a right to more than retake can give.
    RTK_OVERFLOW_REAL,
} rtk_overflow;

// For a fault of the thread at `address`. `in_harness`: it was running retake's code, or a call of
// retake's.
rtk_overflow rtk_stack_judge_fault(const rtk_thread *thread, uintptr_t address, bool in_harness);

// The calling real thread takes its signals on this span's stack for them.
void rtk_stack_take_signals(uint32_t index);

static inline bool rtk_is_on_signal_stack(uintptr_t address) {
    return address - RTK_STACKS < RTK_STACKS_SIZE &&
           (address - RTK_STACKS) % RTK_STACK_SPAN - RTK_CALLS_SIZE < RTK_SIGNAL_STACK;
}

#endif
