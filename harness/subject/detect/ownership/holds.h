// holds.h: the counted references that a program's own smart pointers declare.
#ifndef RTK_OWNERSHIP_HOLDS_H
#define RTK_OWNERSHIP_HOLDS_H

#include "subject/run/heap.h"
#include "subject/run/run.h"

typedef struct rtk_hold {
    uintptr_t object; // 0 once it is dropped.
    rtk_moment taken;
} rtk_hold;

void rtk_hold_take(const rtk_thread *thread, uintptr_t holder, uintptr_t object, uintptr_t pc);
// Returns the object that it held, or 0.
uintptr_t rtk_hold_drop(uintptr_t holder);
// NULL if the smart pointer there holds nothing.
const rtk_hold *rtk_hold_at(uintptr_t holder);
// Whether a reference to the block was ever declared. Then no other pointer to it counts as one.
bool rtk_holds_any(const rtk_heap_block *block);
// Adds a site for each reference to the block that was never dropped.
void rtk_holds_add_sites(rtk_finding_record *finding, const rtk_heap_block *block);

#endif
