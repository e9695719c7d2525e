// probe.h: builds a commit, and runs the target there through retake's own commands.
#ifndef RTK_BISECT_PROBE_H
#define RTK_BISECT_PROBE_H

#include "host/bisect/likeness.h"
#include "host/bisect/tree.h"
#include "host/cli/options.h"

typedef struct rtk_prober {
    const rtk_options *options;
    rtk_tree *tree;
    const char *self, *path;  // This command, and a PATH in which `retake` is that.
    const char *binary;       // The program or the player, as it is named in the worktree.
    const char *product;      // Its absolute path, if a build is to put it in the worktree.
    const char *scenario;     // The copy that is run, or NULL.
    const char *play;         // --from, absolute, or NULL.
    const char *suppressions; // A file that holds all the rules, or NULL.
    unsigned recordings;      // Made so far.
} rtk_prober;

// What the commands at one commit have shown. Zero is nothing; free(found.items) releases it.
typedef struct rtk_evidence {
    rtk_sightings found;
    const char *doubt; // Why the last command isn't to be trusted for what it didn't find, or NULL.
    const char *recording; // The last command's, or NULL.
} rtk_evidence;

typedef struct rtk_effort {
    uint64_t seed, runs; // With no runs, --time is the limit.
    uint32_t ignored;
    bool keep_going;
} rtk_effort;

// The tree must have been created. Every string that these functions give lives in its arena.
bool rtk_prober_open(rtk_prober *out, const rtk_options *options, rtk_tree *tree, rtk_error *error);
// False on an error that would stop any commit. Otherwise `*failure` is NULL, or says why this one
// can't be tested: in one line, and then any output.
bool rtk_probe_build(rtk_prober *it, const char *commit, const char **failure, rtk_error *error);

// Each adds its findings to `out`.
void rtk_probe_canonical(rtk_prober *it, uint32_t ignored, rtk_evidence *out);
void rtk_probe_replay(rtk_prober *it, const rtk_sighting *known, rtk_evidence *out);
void rtk_probe_search(rtk_prober *it, const rtk_effort *effort, rtk_evidence *out);

// Adds the runs of one of our recordings to the user's --db.
bool rtk_probe_keep(rtk_prober *it, const char *recording, rtk_error *error);
// Appends the text, with our temporary paths given as the user knows them.
void rtk_probe_put_text(const rtk_prober *it, const char *text, rtk_text *out);

#endif
