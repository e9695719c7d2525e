// maps.h: the process's mappings, as the kernel lists them.
#ifndef RTK_BASE_MAPS_H
#define RTK_BASE_MAPS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct rtk_mapping {
    uintptr_t start, end;
    bool has_file;
} rtk_mapping;

// Visits each that is private and writable, but for the harness's own regions.
void rtk_maps_each_private(void (*visit)(const rtk_mapping *mapping));

typedef enum rtk_sharing {
    RTK_PRIVATE,
    RTK_SHARED,         // With the processes that have inherited it, if any.
    RTK_SHARED_BY_NAME, // Its file is still there for any process to map.
} rtk_sharing;

// Whether other processes can see the memory at this address.
rtk_sharing rtk_maps_sharing(uintptr_t address);

#endif
