// traits.h: what a rule can name of one finding: its object, and the frames of its fault's sites.
#ifndef RTK_KNOWN_TRAITS_H
#define RTK_KNOWN_TRAITS_H

#include "host/model/run.h"

typedef struct rtk_traits_frame {
    const rtk_caller *caller;
    size_t depth; // How many return addresses of the site come before its own.
} rtk_traits_frame;

typedef RTK_ARRAY(rtk_traits_frame) rtk_traits_frames;

typedef struct rtk_traits_site {
    const char *role;
    rtk_traits_frames frames; // Innermost first, with none of retake's own.
    // The frames that a report shows: the user's if there are any, and each recursion once.
    rtk_traits_frames shown;
    const char *quote; // The source line of the first of those, or NULL if it can't be read.
} rtk_traits_site;

typedef struct rtk_traits {
    rtk_verdict kind;   // RTK_OK for one of a run's spurious wake-ups.
    const char *object; // May be NULL.
    RTK_ARRAY(rtk_traits_site) sites;
    rtk_arena arena;
} rtk_traits;

// The finding's sites must have been resolved. The result borrows from it.
rtk_traits rtk_traits_of(const rtk_target *target, const rtk_finding *finding);
void rtk_traits_free(rtk_traits *traits);

#endif
