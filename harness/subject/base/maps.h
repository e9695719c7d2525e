// maps.h: the process's mappings, as the kernel lists them.
#ifndef RTK_BASE_MAPS_H
#define RTK_BASE_MAPS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct rtk_mapping {
    uintptr_t start, end;
    bool has_file;
} rtk_mapping;

// Visits each that is private and writable, but for the harness's own regions.
void rtk_maps_each_private(void (*visit)(const rtk_mapping *mapping));
// From one of these calls to the other, that visits the mappings as they were at the first.
void rtk_maps_freeze(void);
void rtk_maps_thaw(void);
// The size of all that are shared and writable.
size_t rtk_maps_shared_bytes(void);

typedef enum rtk_sharing {
    RTK_PRIVATE,
    RTK_SHARED,         // With the processes that have inherited it, if any.
    RTK_SHARED_BY_NAME, // Its file is still there for any process to map.
} rtk_sharing;

// Whether other processes can see the memory at this address.
rtk_sharing rtk_maps_sharing(uintptr_t address);

#endif
