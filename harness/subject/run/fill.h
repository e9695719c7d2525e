// fill.h: what memory holds before the program writes it, in a run that varies that.
//
// No program may count on those bytes, so a run with any fill is one that the program allows. The
// fresh bytes of a run are numbered in the order in which they are handed out, and a fill changes a
// range of those numbers. So a search can bisect for the byte that matters.
#ifndef RTK_RUN_FILL_H
#define RTK_RUN_FILL_H

#include "subject/run/heap.h"

// A piece of fresh memory: a heap block, or a function's frame.
typedef struct rtk_fresh {
    uintptr_t address;
    size_t size;
    uint32_t site;   // The hash of the place that made it.
    uint64_t number; // Of its first byte. rtk_fill_number sets it.
} rtk_fresh;

// Bytes that keep the pattern, by their offsets in all the memory that one site makes.
typedef struct rtk_spared {
    uint32_t site;
    size_t from, to;
} rtk_spared;

// The bytes with numbers from `from` up to `to` hold `byte`, and all others RTK_HEAP_PATTERN.
typedef struct rtk_fill {
    uint64_t from, to;
    uint8_t byte;
    uint32_t spared_count;
    const rtk_spared *spared;
} rtk_fill;

// How many bytes this run has numbered.
uint64_t rtk_fill_count(void);
// Gives the memory's bytes their numbers. Of very large memory it keeps only the start, and so may
// lower `size`.
void rtk_fill_number(rtk_fresh *fresh);
// Fills the memory between two offsets.
void rtk_fill_write(const rtk_fill *fill, const rtk_fresh *fresh, size_t from, size_t to);

#endif
