// likeness.h: tells whether findings from two commits are the same bug.
#ifndef RTK_BISECT_LIKENESS_H
#define RTK_BISECT_LIKENESS_H

#include "host/model/run.h"

enum { RTK_LANDMARK_CALLERS = 2 };

// A site with no file name, line number or address, since those move between commits.
typedef struct rtk_landmark {
    uint32_t scenario_line; // The scenario is the same at every commit. 0: none.
    const char *function;
    const char *code;                          // The text of its source line, without spaces.
    const char *callers[RTK_LANDMARK_CALLERS]; // The nearest functions of the user's.
    size_t caller_count;
} rtk_landmark;

// A finding, reduced to what identifies it at another commit. A string that isn't known is "".
typedef struct rtk_sighting {
    rtk_verdict kind;
    uint64_t key;                 // Holds only for the build that had it.
    const char *object, *message; // Without their numbers.
    rtk_landmark *sites;
    size_t site_count;
    const char *report; // For a person.
    const char *recording;
    int64_t run;
    uint64_t schedule; // Its number in a search, or 0.
} rtk_sighting;

typedef RTK_ARRAY(rtk_sighting) rtk_sightings;

// Reads the source lines, so call it while the commit is checked out in `folder`.
rtk_sighting rtk_sighting_of(const char *recording, const rtk_run_result *run,
                             const rtk_finding *finding, const char *folder, rtk_arena *arena);
bool rtk_sighting_same(const rtk_sighting *a, const rtk_sighting *b);
// Whether one site is the same, and the others have only been reworded or moved by a call or two.
// That is taken for the same bug.
bool rtk_sighting_reworked(const rtk_sighting *a, const rtk_sighting *b);
// Less: whether one commit's renaming or rewording could have turned one into the other.
bool rtk_sighting_akin(const rtk_sighting *a, const rtk_sighting *b);
// The first that is the same, or NULL.
const rtk_sighting *rtk_sightings_find(const rtk_sightings *all, const rtk_sighting *wanted);

#endif
