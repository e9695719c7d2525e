// ranges.h: the addresses that the program has mapped, and those that it has since unmapped.
#ifndef RTK_MODEL_MAPPINGS_RANGES_H
#define RTK_MODEL_MAPPINGS_RANGES_H

#include "subject/run/thread.h"

typedef struct rtk_range {
    uintptr_t start, end; // Whole pages.
    bool is_mapped;
    bool has_own_pages; // Private and anonymous, so its contents go when its pages do.
    rtk_moment made_at, unmapped_at;
} rtk_range;

// The first range that ends after the address, or NULL. Valid until the next rtk_ranges_put.
const rtk_range *rtk_ranges_from(uintptr_t address);
// Replaces what was known of the range's addresses.
void rtk_ranges_put(rtk_range range);

#endif
