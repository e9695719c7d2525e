// callers.h: what can be learned of a thread's native callers from the unwind tables.
#ifndef RTK_RUN_CALLERS_H
#define RTK_RUN_CALLERS_H

#include "subject/run/run.h"
#include "subject/run/user_fibers.h"

enum { RTK_KNOWN_CALLERS = 4096 };

// A cache for rtk_is_instrumented, which outlives each run. An entry is a return address shifted
// left by one, with bit 0 set if that code is instrumented.
extern uint64_t *rtk_known_callers;

void rtk_callers_prepare(void);
// For the handler of a fault. If that came while this file walked a broken stack, the walk ends
// with no result and this doesn't return.
void rtk_callers_abandon_walk(void);
// Calls the function outside control, as such a walk: a fault in it only makes it return early.
void rtk_callers_try(void (*function)(void *argument), void *argument);
// The start of the function that holds the byte before `pc`, as for a return address; or 0.
uintptr_t rtk_callers_function_of(uintptr_t pc);
// Whether the address lies in a function of any module.
bool rtk_callers_is_code(uintptr_t pc);
bool rtk_callers_same_function(uintptr_t a, uintptr_t b);
// Where the call keeps its return address, which is at or below the top of its frame. 0 if that
// isn't below `end`.
uintptr_t rtk_callers_return_slot(const rtk_call *call, uintptr_t end);
// In a program with fibers, a function may be open with its call no longer on any list. So each
// call's `entry` is noted here.
void rtk_callers_note_instrumented(uintptr_t entry);
bool rtk_callers_classify(const rtk_thread *thread, uintptr_t pc);

// Whether the call that returns to `pc` was made by code with the compiler's hooks. A library's own
// memory and locks are hidden from us, so what it does can't be judged.
static inline bool rtk_is_instrumented(const rtk_thread *thread, uintptr_t pc) {
    rtk_notice_stack(thread);
    if (thread->call_depth == thread->call_floor) return rtk_run.scripted && thread->line;
    uint64_t known = rtk_known_callers[pc % RTK_KNOWN_CALLERS];
    return known >> 1 == pc ? known & 1 : rtk_callers_classify(thread, pc);
}

// For the running thread, inside a library: where its innermost instrumented function made the
// call. 0 if that can't be found.
uintptr_t rtk_callers_library_call(const rtk_thread *self);
// The start of the function whose frame, among the running thread's, holds the address. 0 if that
// can't be found.
uintptr_t rtk_callers_function_holding(uintptr_t address);
// Where the open function that `pc` lies in will return to. 0 if that can't be found.
uintptr_t rtk_callers_caller_of(uintptr_t pc);
// A hash of the running thread's registers and stack, as they will be when the call that it is in
// returns to `pc`. 0 if they can't be read.
uint64_t rtk_callers_fingerprint(const rtk_thread *self, uintptr_t pc);

#endif
