// bounds.h: what the compiler's checks of bounds and lifetimes mean. None of them is a step.
#ifndef RTK_MODEL_BOUNDS_H
#define RTK_MODEL_BOUNDS_H

#include <stddef.h>

#include "subject/run/thread.h"

// These act under control only. Elsewhere the program goes on as if it had no checks.
void rtk_on_checked_access(const void *address, size_t size, bool write, uintptr_t pc);
void rtk_on_bad_index(const char *type, int64_t index, uintptr_t pc);
void rtk_on_no_return(uintptr_t stack_pointer);
// 0 if the function is to keep its locals on the real stack.
uintptr_t rtk_on_frame_wanted(size_t size, uintptr_t stack_pointer, uintptr_t pc);

// These act anywhere.
void rtk_on_frame_returned(uintptr_t frame, size_t size);
void rtk_on_alloca(uintptr_t address, size_t size, uintptr_t pc);
void rtk_on_globals_loaded(const void *table, size_t count);
void rtk_on_globals_unloaded(const void *table, size_t count);

#endif
