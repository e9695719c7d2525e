// references.h: reference counts that a C++ library changes in code without the compiler's hooks.
// The thread that drops the last reference destroys the object, and only the count orders that
// after the other threads' uses. Each function also works outside control.
//
// The counts are libc++'s, which are one less than the number of references.
#ifndef RTK_MODEL_REFERENCES_H
#define RTK_MODEL_REFERENCES_H

#include <stdbool.h>
#include <stdint.h>

// True if that was the last reference.
bool rtk_reference_drop(long *count, uintptr_t pc);
// Adds a reference unless the last has been dropped, as weak_ptr::lock does. True if it added one.
bool rtk_reference_add_if_alive(long *count, uintptr_t pc);
// Adds a reference of the harness's own to `object`, which must be alive. This is not a step.
void rtk_reference_hold(const void *object, long *count, uintptr_t pc);
// The library is about to drop a reference itself.
void rtk_reference_note_drop(long *count, uintptr_t pc);
// The same, for a reference to an exception.
void rtk_reference_note_exception_drop(void);

#endif
