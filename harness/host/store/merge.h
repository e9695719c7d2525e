// merge.h: adds the runs of several recordings to another, all of them or none.
#ifndef RTK_STORE_MERGE_H
#define RTK_STORE_MERGE_H

#include "host/model/run.h"

typedef struct rtk_merged {
    uint64_t runs;
    int64_t first_id; // The others follow it, in the order of the sources.
} rtk_merged;

// Makes `path` if need be, but only once every source has been read and found sound.
bool rtk_merge_recordings(const char *path, const rtk_strings *sources, rtk_merged *out,
                          rtk_error *error);

#endif
