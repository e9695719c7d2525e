// returns.h: finds a thread's use of another's local variable after its function has returned.
#ifndef RTK_DETECT_RETURNS_H
#define RTK_DETECT_RETURNS_H

#include "subject/base/memory.h"
#include "subject/run/thread.h"

// For a thread that starts on a stack that another may have had.
void rtk_returns_forget(const rtk_thread *thread);
// The thread's innermost call, which lies within its `shared_depth`, is about to return. `pc` and
// `stack_pointer` are those to which the hook returns.
void rtk_returns_note(rtk_thread *thread, uintptr_t stack_pointer, uintptr_t pc);
// An atomic has been written with no release. If it points into a stack, it may tell of a new
// local.
void rtk_returns_note_relaxed(const void *at, size_t size);

static inline bool rtk_is_on_other_stack(const rtk_thread *thread, uintptr_t address) {
    return address - RTK_STACKS < RTK_STACKS_SIZE && address - thread->stack_base >= RTK_STACK_SPAN;
}

// For an access to another thread's stack, once it has been judged for races.
void rtk_returns_check(const rtk_thread *thread, uintptr_t address, bool write, uintptr_t pc);
// For any access in a program that has its own fibers.
void rtk_returns_check_fibers(const rtk_thread *thread, uintptr_t address, bool write,
                              uintptr_t pc);
// For a fiber's `returns`, which may be NULL.
struct rtk_returned_frames;
void rtk_returns_discard(struct rtk_returned_frames *frames);

#endif
