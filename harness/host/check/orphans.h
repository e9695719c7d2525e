// orphans.h: finds the goldens whose scenario or variant is gone. Every path given is absolute.
#ifndef RTK_CHECK_ORPHANS_H
#define RTK_CHECK_ORPHANS_H

#include "common/base/error.h"
#include "common/base/intern.h"

typedef RTK_ARRAY(char *) rtk_paths;

// A folder of goldens whose scenarios all lie under one operand, so that any other golden in it is
// an orphan.
typedef struct rtk_area {
    const char *scenarios, *goldens;
    const char *stem; // Only the goldens of this scenario, or NULL for all.
    bool deep;        // The folders below as well.
} rtk_area;

// Zero is empty.
typedef struct rtk_census {
    rtk_intern known;  // The scenarios that were read, and their variants' goldens.
    rtk_intern linked; // The files that those goldens really are, behind any links.
    RTK_ARRAY(rtk_area) areas;
    rtk_arena arena;
} rtk_census;

// False if the path was known already.
bool rtk_census_add(rtk_census *census, const char *path);
// Keeps the file that a test's golden leads to from being an orphan.
void rtk_census_add_linked(rtk_census *census, const char *golden);
// Copies the strings.
void rtk_census_watch(rtk_census *census, const rtk_area *area);
// Appends short paths, which the caller frees.
bool rtk_census_find_orphans(rtk_census *census, rtk_paths *out, rtk_error *error);
void rtk_census_free(rtk_census *census);

#define RTK_ORPHANS_FOLDER ".retake/orphans"

// Deletes an orphan once that folder has a copy. False, with errno set, if it is still there.
bool rtk_orphan_remove(const char *path);

#endif
