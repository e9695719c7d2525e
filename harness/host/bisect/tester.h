// tester.h: builds a commit in the worktree, and has the engine run the target there.
#ifndef RTK_BISECT_TESTER_H
#define RTK_BISECT_TESTER_H

#include "host/bisect/likeness.h"
#include "host/bisect/tree.h"
#include "host/target/spec.h"

// What `bisect` is asked to do. Everything is borrowed.
typedef struct rtk_bisect_task {
    const rtk_spec *spec;
    const char *good, *bad; // The two ends, as the user names them.
    const char *build;      // A shell command, or NULL.
    rtk_strings carried;    // Paths to copy from the user's checkout into each commit.
    rtk_strings patches;    // Files to apply to each commit, after those.
    const char *golden;     // If a change of trace is sought, and not a finding.
    uint64_t time_ns, jobs; // For each search, or 0.
    bool json, colour;
} rtk_bisect_task;

typedef struct rtk_tester {
    const rtk_bisect_task *task;
    rtk_worktree *tree;
    const char *path;     // A PATH in which `retake` is this very program.
    const char *binary;   // The program or the player, as it is named in the worktree.
    const char *product;  // Its absolute path, if a build is to put it in the worktree.
    const char *scenario; // The copy that is run, or NULL.
    const char *play;     // --from, absolute, or NULL.
    unsigned recordings;  // Made so far.
} rtk_tester;

// What the attempts at one commit have shown. Zero is nothing; free(found.items) releases it.
typedef struct rtk_evidence {
    rtk_sightings found;
    const char *doubt;     // Why the last attempt may have missed a finding, or NULL.
    const char *recording; // The last attempt's, or NULL.
} rtk_evidence;

typedef struct rtk_effort {
    uint64_t seed, runs; // If `runs` is 0, --time is the only limit.
    uint32_t ignored;
    rtk_keys muted; // Findings of this build to pass over.
    bool keep_going;
} rtk_effort;

// The tree must have been created. Every string that these functions give lives in its arena.
bool rtk_tester_open(rtk_tester *out, const rtk_bisect_task *task, rtk_worktree *tree,
                     rtk_error *error);
// False on an error that would stop any commit. Otherwise `*failure` is NULL, or says why this one
// can't be tested: in one line, and then any output.
bool rtk_tester_build(rtk_tester *it, const char *commit, const char **failure, rtk_error *error);

// Each adds its findings to `out`.
void rtk_tester_canonical(rtk_tester *it, rtk_evidence *out);
void rtk_tester_replay(rtk_tester *it, const rtk_sighting *known, rtk_evidence *out);
void rtk_tester_search(rtk_tester *it, const rtk_effort *effort, rtk_evidence *out);
// The file that has the canonical run's picture of this frame, or NULL.
const char *rtk_tester_picture(rtk_tester *it, uint32_t frame);

// Adds the runs of one of our recordings to the user's --db.
bool rtk_tester_keep(rtk_tester *it, const char *recording, rtk_error *error);
// Appends the text, with our temporary paths given as the user knows them.
void rtk_tester_put_text(const rtk_tester *it, const char *text, rtk_text *out);

#endif
