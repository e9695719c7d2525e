// goal.h: what a bisection looks for, a finding or a change of trace, behind one interface.
#ifndef RTK_BISECT_GOAL_H
#define RTK_BISECT_GOAL_H

#include "host/bisect/tester.h"
#include "host/golden/trace.h"

// A search gets this many times the schedules that the finding took. A finding that takes N
// schedules on average is missed in 20 N with a chance of e^-20, or 2 in a billion.
enum { RTK_BISECT_MARGIN = 20 };

typedef enum rtk_commit_mark { RTK_MARK_GOOD, RTK_MARK_BAD, RTK_MARK_SKIP } rtk_commit_mark;

// Why a commit is being tested.
typedef enum rtk_occasion {
    RTK_AT_BAD_END,  // Comes first, and learns what to look for.
    RTK_AT_GOOD_END, // Comes second.
    RTK_AT_MIDDLE,
    RTK_AT_RECHECK, // The good commit next to the answer, on which that answer rests.
} rtk_occasion;

// One test of one commit. The strings live in the tree's arena.
typedef struct rtk_commit_test {
    const char *commit;
    rtk_commit_mark mark;
    bool unbuilt;
    const char *why;       // One line, and then any details.
    const char *canonical; // The recording of its canonical run, or NULL.
    const char *replayed;  // That of the known failing schedule, if it fits here; or NULL.
    const char *picture;   // The file with its picture of the goal's `picture_frame`, or NULL.
    rtk_sighting found;    // If it is bad, and a finding is sought.
} rtk_commit_test;

// Set `tester`, and `runs` or `golden`; zero the rest.
typedef struct rtk_bisect_goal {
    rtk_tester *tester;

    uint64_t runs;        // For each search, or 0 under --time alone.
    uint64_t rechecks;    // So far.
    rtk_sightings ends;   // Every finding at the bad end.
    rtk_sighting known;   // The finding that is sought, as it was last seen.
    rtk_sightings others; // Findings seen at the same commits as `known`, so different bugs.
    // The good end has a finding that looks like a reworking of the one sought, so such likeness
    // proves nothing here.
    bool has_look_alike;

    rtk_trace *golden;
    size_t departure;       // The index of the first event in which the bad end differs from it.
    uint32_t picture_frame; // The first that the bad end draws otherwise, or 0.
    rtk_verdict verdict;    // Of the bad end's canonical run.
} rtk_bisect_goal;

// The commit has been built. Fills in all of `step` but its first member.
typedef void rtk_judge(rtk_bisect_goal *goal, rtk_occasion occasion, rtk_commit_test *step);
rtk_judge rtk_judge_finding, rtk_judge_trace;

static inline void rtk_commit_test_mark(rtk_commit_test *step, rtk_commit_mark mark,
                                        const char *why) {
    step->mark = mark;
    step->why = why;
}

#endif
