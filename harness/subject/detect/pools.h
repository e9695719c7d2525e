// pools.h: detects a use after free or a double free in memory that the program has declared
// with probes.
#ifndef RTK_DETECT_POOLS_H
#define RTK_DETECT_POOLS_H

#include <stddef.h>

#include "subject/run/thread.h"

void rtk_pools_alloc(rtk_thread *thread, uintptr_t address, size_t size, uintptr_t pc);
void rtk_pools_free(rtk_thread *thread, uintptr_t address, size_t size, uintptr_t pc);
void rtk_pools_forget(uintptr_t address, size_t size);
// For an access to poisoned bytes. False if it is a use after free, and that kind is ignored.
bool rtk_pools_admit(rtk_thread *thread, uintptr_t address, bool write, uintptr_t pc);

#endif
