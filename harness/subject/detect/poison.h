// poison.h: marks bytes in the shadow, where every access looks anyway, so that any access to them
// takes the slow path. pools.h and own_blocks.h say what the access then means.
#ifndef RTK_DETECT_POISON_H
#define RTK_DETECT_POISON_H

#include "subject/detect/shadow.h"

// These two forget all that the bytes remember. Of a huge range, the parts far in that were never
// accessed stay unmarked.
void rtk_poison_fill(uintptr_t address, size_t size);
void rtk_poison_clear(uintptr_t address, size_t size);
// Judges a free of the range against the accesses that it remembers.
void rtk_poison_judge_free(rtk_thread *thread, uintptr_t address, size_t size, uintptr_t pc);
// Marks some bytes of the address's granule, as in a cell, and keeps what they remember.
void rtk_poison_add(uintptr_t address, rtk_shadow_cell bytes);
// The marked bytes of the address's granule, as in a cell.
rtk_shadow_cell rtk_poison_near(uintptr_t address);

static inline bool rtk_poison_covers(uintptr_t address) {
    return rtk_poison_near(address) >> address % RTK_GRANULE & 1;
}

#endif
