// folder.h: the entries of a folder, in an order that doesn't depend on the disk or the locale.
#ifndef RTK_CHECK_FOLDER_H
#define RTK_CHECK_FOLDER_H

#include "common/base/alloc.h"
#include "common/base/error.h"

typedef struct rtk_listed_entry {
    char *name, *path;
    bool is_folder; // A link to one is not, so a walk can't loop.
} rtk_listed_entry;

typedef RTK_ARRAY(rtk_listed_entry) rtk_entries;

// Leaves out hidden names. Whatever this returns, the caller frees `out`.
bool rtk_folder_read(const char *folder, rtk_entries *out, rtk_error *error);
void rtk_entries_free(rtk_entries *entries);

#endif
