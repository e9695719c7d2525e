// jumps.h: setjmp, longjmp, and the functions of ucontext.h.
#ifndef RTK_MODEL_JUMPS_H
#define RTK_MODEL_JUMPS_H

#include <ucontext.h>

#include "subject/run/thread.h"

// Each `stack_pointer` and `pc` is that with which the program's call returns.

// `frame_pointer` is that register, which setjmp scrambles as it saves it.
void rtk_jumps_note_place(rtk_thread *self, const void *buffer, bool with_mask,
                          uintptr_t stack_pointer, uintptr_t frame_pointer, uintptr_t pc);
// Before a longjmp.
void rtk_jumps_note_jump(rtk_thread *self, const void *buffer, uintptr_t stack_pointer,
                         uintptr_t pc);

// Whether the code is a signal's handler, on the stack for those.
bool rtk_jumps_is_in_handler(uintptr_t stack_pointer);
// Before makecontext.
void rtk_jumps_make_context(rtk_thread *self, const ucontext_t *context, uintptr_t stack_pointer,
                            uintptr_t pc);
// All of getcontext but the registers.
void rtk_jumps_get_context(rtk_thread *self, ucontext_t *context, uintptr_t pc);
// The step before setcontext or swapcontext, ahead of the second's saving.
void rtk_jumps_step(rtk_thread *self, const ucontext_t *context, uintptr_t stack_pointer,
                    uintptr_t pc);
// All the rest of setcontext but the registers. The thread must then jump, with no further hook.
// True if the context is that of a fiber's start.
bool rtk_jumps_set_context(rtk_thread *self, const ucontext_t *context, uintptr_t pc);
// The function of the thread's fiber has returned. Gives its `uc_link`. `self` may be NULL.
const ucontext_t *rtk_jumps_end_context(rtk_thread *self, uintptr_t stack_pointer);

#endif
