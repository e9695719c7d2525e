// bounds_locals.h: the red zones around locals, and locals whose block, function or thread has
// ended.
//
// A function clears its marks from the real stack as it returns. One that is left by a jump, by an
// exception or with its fiber never does, and its marks would make false alarms of whatever comes
// to lie there. So a mark counts only if the frame's own header agrees with it, and the function
// that the header names is still running there.
#ifndef RTK_DETECT_BOUNDS_LOCALS_H
#define RTK_DETECT_BOUNDS_LOCALS_H

#include "subject/detect/bounds_report.h"

// For `alloca`, or an array of variable length. The compiler has left room on both sides.
void rtk_locals_add_alloca(uintptr_t address, size_t size, uintptr_t pc);
// The thread, which has this stack pointer, is calling a function that doesn't return.
void rtk_locals_note_jump(const rtk_thread *thread, uintptr_t stack_pointer);

// Names the variable that holds the address. False unless that is in a fake frame.
bool rtk_locals_find(uintptr_t address, rtk_variable *out);

// Reports the access, and returns if that is ignored. False if its mark is stale.
bool rtk_locals_judge(const rtk_bad_access *access);
// For an access to another thread's stack, which needs no mark: that thread may have ended.
void rtk_locals_check_thread(const rtk_bad_access *access);

#endif
