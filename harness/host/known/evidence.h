// evidence.h: what a rule can name of one finding: its object, and the frames of its fault's sites.
#ifndef RTK_KNOWN_EVIDENCE_H
#define RTK_KNOWN_EVIDENCE_H

#include "host/model/run.h"

typedef struct rtk_evidence_frame {
    const rtk_caller *caller;
    size_t depth; // How many return addresses of the site come before its own.
} rtk_evidence_frame;

typedef RTK_ARRAY(rtk_evidence_frame) rtk_evidence_frames;

typedef struct rtk_evidence_site {
    const char *role;
    rtk_evidence_frames frames; // Innermost first, with none of retake's own.
    // The frames that a report shows: the user's if there are any, and each recursion once.
    rtk_evidence_frames shown;
    const char *quote; // The source line of the first of those, or NULL if it can't be read.
} rtk_evidence_site;

typedef struct rtk_evidence {
    rtk_verdict kind;
    const char *object; // May be NULL.
    RTK_ARRAY(rtk_evidence_site) sites;
    rtk_arena arena;
} rtk_evidence;

// The finding's sites must have been resolved. The result borrows from it.
rtk_evidence rtk_evidence_of(const rtk_target *target, const rtk_finding *finding);
void rtk_evidence_free(rtk_evidence *evidence);

#endif
