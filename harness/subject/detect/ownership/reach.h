// reach.h: finds the heap blocks that a program can no longer reach.
#ifndef RTK_DETECT_OWNERSHIP_REACH_H
#define RTK_DETECT_OWNERSHIP_REACH_H

#include "subject/run/heap.h"

// For each block, whether a root leads to it. NULL if none of the program's own is lost. `threads`
// ends in NULL, and the part of each one's stack above its `stack_pointer` is a root.
const bool *rtk_reach_survey(const rtk_thread *const *threads);
// The block that holds the address counts as reached, as the program has asked.
void rtk_reach_add_root(uintptr_t address);
// For pointers that the kernel holds for the program. `add_roots` is called once, before the
// survey.
void rtk_reach_on_survey(void (*add_roots)(void));

#endif
