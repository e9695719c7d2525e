// context.h: moves a real thread from one stack to another.
#ifndef RTK_SCHED_CONTEXT_H
#define RTK_SCHED_CONTEXT_H

#include <stdbool.h>
#include <stdint.h>

// Calls `function(argument)` with the stack pointer at `top`, and comes back.
void rtk_context_call(void *argument, uintptr_t function, uintptr_t top);

// False if this processor and kernel don't let a program set its thread pointer.
bool rtk_context_can_switch(void);
// A context that makes the same call when it is first switched to. That must not return.
uintptr_t rtk_context_make(void *argument, uintptr_t function, uintptr_t top);
// A context is a stack pointer, with the registers saved just above it.
void rtk_context_switch(uintptr_t *save, uintptr_t context, uintptr_t thread_pointer);
uintptr_t rtk_context_thread_pointer(void);

#endif
