// diff_align.h: decides which items two sequences have in common.
#ifndef RTK_GOLDEN_DIFF_ALIGN_H
#define RTK_GOLDEN_DIFF_ALIGN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct rtk_diff_side {
    const uint64_t *keys;
    bool *kept; // All false at first.
    size_t count;
} rtk_diff_side;

// Sets `kept` so that the kept keys of the two sides are the same sequence. It keeps the most that
// it can if the sides are short, and otherwise trades that for near-linear time.
void rtk_diff_align(rtk_diff_side a, rtk_diff_side b);

#endif
