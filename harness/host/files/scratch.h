// scratch.h: the folder that holds one subject's private copies. It is made when first needed.
#ifndef RTK_FILES_SCRATCH_H
#define RTK_FILES_SCRATCH_H

#include <stdbool.h>
#include <stdint.h>

#include "common/base/arena.h"

// Zero is a folder that hasn't been made.
typedef struct rtk_scratch {
    char *path;
    int descriptor; // It holds a lock, which tells other retakes that the folder is in use.
    uint64_t names;
} rtk_scratch;

// A path in the folder that was never used. NULL, with errno set, if there can be no folder.
const char *rtk_scratch_name(rtk_scratch *scratch, rtk_arena *arena);
void rtk_scratch_remove(rtk_scratch *scratch);

// Gives the file `to`, which is made if need be, the bytes of `from`. False with errno set.
bool rtk_copy_bytes(const char *from, const char *to);
// The same for the extended attributes in the `user` namespace, as far as the system allows.
void rtk_copy_attributes(const char *from, const char *to);

#endif
