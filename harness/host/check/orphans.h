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
typedef struct rtk_known_goldens {
    rtk_intern known;  // The scenarios that were read, and their variants' goldens.
    rtk_intern linked; // The files that those goldens really are, behind any links.
    RTK_ARRAY(rtk_area) areas;
    rtk_arena arena;
} rtk_known_goldens;

// False if the path was known already.
bool rtk_known_goldens_add(rtk_known_goldens *goldens, const char *path);
// Keeps the file that a test's golden leads to from being an orphan.
void rtk_known_goldens_add_linked(rtk_known_goldens *goldens, const char *golden);
// Copies the strings.
void rtk_known_goldens_watch(rtk_known_goldens *goldens, const rtk_area *area);
// Appends short paths, which the caller frees.
bool rtk_known_goldens_find_orphans(rtk_known_goldens *goldens, rtk_paths *out, rtk_error *error);
void rtk_known_goldens_free(rtk_known_goldens *goldens);

#define RTK_ORPHANS_FOLDER ".retake/orphans"

// Deletes an orphan once that folder has a copy. False, with errno set, if it is still there.
bool rtk_orphan_remove(const char *path);

#endif
