// suspects.h: a cheap guess, in every run of a search, at the reads that see unset memory. It only
// decides which schedules are examined (search/unset/examine.h), so it may be wrong either way.
#ifndef RTK_DETECT_SUSPECTS_H
#define RTK_DETECT_SUSPECTS_H

#include "subject/detect/shadow.h"

enum { RTK_SUSPECT_PLACES = 1 << 18 };

// The places in the code that have made such a read, as a bit for each hash.
typedef struct rtk_suspects {
    uint64_t places[RTK_SUSPECT_PLACES / 64];
} rtk_suspects;

// On the heap, such a read sees the pattern.
static inline bool rtk_is_suspect_in_heap(uintptr_t address) {
    return *(const uint8_t *)address == RTK_HEAP_PATTERN;
}

// A stack has no pattern, but the shadow may show that
// no instrumented code has written there.
static inline bool rtk_is_suspect(uintptr_t address, rtk_shadow_cell access) {
    if (access & RTK_CELL_WRITE) return false;
    if (rtk_heap_owns(address)) return rtk_is_suspect_in_heap(address);
    if (address - RTK_STACKS >= RTK_STACKS_SIZE) return false;
    RTK_EACH_CELL (cell, address)
        if (*cell & RTK_CELL_WRITE && *cell & access & RTK_CELL_BYTES) return false;
    return true;
}

// From now on this run notes the places that aren't among the known ones.
void rtk_suspects_begin(rtk_suspects *known);
void rtk_suspects_note(const rtk_thread *thread, uintptr_t pc);
bool rtk_suspects_has_new(void);
// Adds this run's places to the known ones.
void rtk_suspects_learn(void);

#endif
