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

#endif
