// held.h: frees that the program's own allocator is told of late.
//
// An allocator that reuses a block at once hides a use after free: the stale pointer leads to a
// live block. So now and then a run holds frees back, as retake's own heap always does. The program
// could notice, by a counter or an arena that runs out. Such a run is therefore only a trial
// (run.h): it reports a use after free or a double free, and ends in silence at anything else.
#ifndef RTK_MODEL_ALLOCATORS_HELD_H
#define RTK_MODEL_ALLOCATORS_HELD_H

#include "subject/model/allocators/observed.h"

typedef struct rtk_held_free {
    const rtk_allocator_function *function;
    uintptr_t words[3]; // The block, and perhaps its size and alignment.
    size_t size;
    struct rtk_held_free *next;
} rtk_held_free;

// Oldest first. Zero is empty.
typedef struct rtk_held_frees {
    rtk_held_free *first, *last;
    size_t count, bytes;
} rtk_held_frees;

// Whether this run holds frees back. A few of the first calls may decide, and are steps.
bool rtk_held_is_wanted(rtk_thread *self);
void rtk_held_add(rtk_held_frees *list, const rtk_allocator_function *function,
                  const uintptr_t *words, size_t size);
// False if the list is empty.
bool rtk_held_take(rtk_held_frees *list, rtk_held_free *out);
// Whether it is time to pass the oldest on.
bool rtk_held_is_full(const rtk_held_frees *list);

#endif
