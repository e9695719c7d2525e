// crashes.h: turns a fatal signal or a failed assertion into a finding at its place.
#ifndef RTK_MODEL_CRASHES_H
#define RTK_MODEL_CRASHES_H

#include <signal.h>
#include <stdnoreturn.h>
#include <ucontext.h>

#include "subject/run/thread.h"

// Installs the handler for each signal of a crash, and reserves those signals (model/signals.h).
void rtk_crashes_catch_with(void (*handler)(int, siginfo_t *, void *));

// For a signal that a thread under control has caused. The program's own handler runs first, and
// this returns only if that recovers.
void rtk_crashes_handle(rtk_thread *self, const siginfo_t *info, ucontext_t *context);
// As the program ends. If it does so from its own handler for a fault, as a crash reporter does,
// that fault is the finding.
void rtk_crashes_report_handled(void);
// The same if another thread's handler has handed its fault to this one, to report and exit.
void rtk_crashes_report_handed_over(bool has_failed);

// What a fault at a protected page has to do with a stack. All zeros: nothing.
typedef struct rtk_stack_fault {
    bool is_excused;    // retake's own frames used up the room. There is now more, so carry on.
    rtk_thread *thread; // The one whose stack has overflowed, or NULL.
    uintptr_t pc;       // 0 if the fault wasn't in the program's code.
    bool is_our_limit;  // Without retake the thread would have had more stack.
} rtk_stack_fault;

// It works outside control too.
rtk_stack_fault rtk_crashes_judge_overflow(uintptr_t address, const ucontext_t *context);
noreturn void rtk_crashes_report_overflow(const rtk_stack_fault *overflow);

// The thread had left control, at `pc`, to call this function of a device.
noreturn void rtk_crashes_report_in_device(rtk_thread *self, const char *function, uintptr_t pc);
// The stack protector's check has failed in the function with this stack pointer.
noreturn void rtk_crashes_report_protector(rtk_thread *self, uintptr_t stack_pointer, uintptr_t pc);
noreturn void rtk_fail_assertion(rtk_thread *self, const char *condition, uintptr_t pc);

#endif
