// releases.h: detects a bad free: one by the wrong function, with the wrong size or alignment, or
// of what is no block. Each of these functions returns if that kind of finding is ignored.
#ifndef RTK_DETECT_RELEASES_H
#define RTK_DETECT_RELEASES_H

#include "subject/run/heap.h"

// Remembers how the block was made.
static inline void rtk_releases_note_form(rtk_heap_block *block, rtk_heap_form form) {
    block->family = form.family;
    block->alignment_bit = (unsigned)__builtin_ffsl((long)form.alignment);
}

// For a live block that is released through its own address.
void rtk_releases_judge(rtk_thread *thread, const rtk_heap_block *block, const rtk_heap_form *form,
                        uintptr_t pc);
// For an address at which no block starts. `block` is the last before it, or NULL.
void rtk_releases_tell_of_stray(rtk_thread *thread, const rtk_heap_block *block, uintptr_t address,
                                const rtk_heap_form *form, uintptr_t pc);

#endif
