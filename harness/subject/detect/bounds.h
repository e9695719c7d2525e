// bounds.h: detects an access outside its variable or block, and one to a local that is gone.
//
// The compiler checks each plain access against the marks (base/marks.h), and calls retake only if
// it finds one. retake makes the same check for what libc, an atomic or a lock accesses.
#ifndef RTK_DETECT_BOUNDS_H
#define RTK_DETECT_BOUNDS_H

#include "subject/base/marks.h"
#include "subject/base/system.h"
#include "subject/run/thread.h"

// Each returns if all is well, or if the kind of finding is ignored.

void rtk_bounds_check(rtk_thread *thread, uintptr_t address, size_t size, bool write, uintptr_t pc);

// The same, for an access that lies within 8 aligned bytes.
static inline void rtk_bounds_check_small(rtk_thread *thread, uintptr_t address, size_t size,
                                          bool write, uintptr_t pc) {
    if (RTK_UNLIKELY(rtk_is_marked(address))) rtk_bounds_check(thread, address, size, write, pc);
}

// The compiler has found an index to be outside an array of this type, such as "'int [6]'".
void rtk_bounds_bad_index(rtk_thread *thread, const char *type, int64_t index, uintptr_t pc);

#endif
