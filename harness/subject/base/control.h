// control.h: whether the calling thread is inside retake's control, and how to step outside it.
#ifndef RTK_BASE_CONTROL_H
#define RTK_BASE_CONTROL_H

#include <stdbool.h>
#include <stddef.h>

typedef struct rtk_thread rtk_thread;

// NULL outside control: there locks, clock and heap are the real ones, and nothing is a step.
#ifndef RTK_IDLE_HOOKS
extern _Thread_local rtk_thread *rtk_self __attribute__((tls_model("local-exec")));

// This thread is in a call to a device, or is one of a device's own.
extern _Thread_local bool rtk_is_in_device __attribute__((tls_model("local-exec")));

// Assign the result to rtk_self to come back.
static inline rtk_thread *rtk_leave_control(void) {
    rtk_thread *self = rtk_self;
    rtk_self = NULL;
    return self;
}
#else
// The hooks that a shared library falls back on in a program that retake didn't link.
#define rtk_self ((rtk_thread *)0)
#endif

#endif
