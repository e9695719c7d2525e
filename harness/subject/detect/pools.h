// pools.h: detects a use after free or a double free in memory that the program's own allocator
// manages.
#ifndef RTK_DETECT_POOLS_H
#define RTK_DETECT_POOLS_H

#include <stddef.h>

#include "subject/run/thread.h"

void rtk_pools_alloc(rtk_thread *thread, uintptr_t address, size_t size, uintptr_t pc);
void rtk_pools_free(rtk_thread *thread, uintptr_t address, size_t size, uintptr_t pc);
void rtk_pools_forget(uintptr_t address, size_t size);
// Returns if the kind is ignored.
void rtk_pools_bad_access(rtk_thread *thread, uintptr_t address, bool write, uintptr_t pc);

#endif
