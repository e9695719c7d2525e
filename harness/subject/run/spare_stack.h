// spare_stack.h: a stack for retake's own deep calls. One of the program's fibers may have only a
// few kilobytes to spare, and no guard below them.
#ifndef RTK_RUN_SPARE_STACK_H
#define RTK_RUN_SPARE_STACK_H

// Before the first run.
void rtk_spare_stack_prepare(void);
// Calls the function, on the spare stack if the caller is on one of the program's fibers. The
// function must take no step, since there is one such stack for all threads. An unwinder can follow
// the call back.
void rtk_call_with_room(void (*function)(void *argument), void *argument);

#endif
