// placement.h: chooses the address of a mapping, which the kernel would leave to ASLR.
#ifndef RTK_MODEL_MAPPINGS_PLACEMENT_H
#define RTK_MODEL_MAPPINGS_PLACEMENT_H

#include <stddef.h>
#include <sys/types.h>

// The arguments of mmap, but for the address. `size` is in whole pages.
typedef struct rtk_map_request {
    size_t size;
    int protection, flags, file;
    off_t offset;
} rtk_map_request;

// As mmap with neither MAP_FIXED nor MAP_FIXED_NOREPLACE. `hint` may be NULL.
void *rtk_place_mapping(void *hint, const rtk_map_request *request);

#endif
