// attempt.h: one call of the engine on a commit's build: a run, a replay, a search or a picture.
#ifndef RTK_BISECT_ATTEMPT_H
#define RTK_BISECT_ATTEMPT_H

#include "host/engine/explore.h"
#include "host/model/exit.h"
#include "host/target/spec.h"

typedef struct rtk_attempt {
    enum {
        RTK_ATTEMPT_CANONICAL,
        RTK_ATTEMPT_REPLAY,
        RTK_ATTEMPT_SEARCH,
        RTK_ATTEMPT_PICTURE
    } kind;
    rtk_spec spec;       // Its `db` gets the runs. A replay repeats run `run` of `from`.
    rtk_budget budget;   // For a search.
    rtk_keys muted;      // The same.
    uint32_t frame;      // For a picture, which is of the canonical run and isn't recorded;
    const char *picture; // and the file that gets it.
} rtk_attempt;

// For rtk_child_call, in the worktree, with an rtk_attempt. Returns an rtk_exit. If the attempt
// ended early or is inconclusive, the reason goes to standard output. An error goes to standard
// error.
//
// Real history has commits at which some schedules hang or fail for other reasons. So a search with
// no finding is `ok` as long as most of its runs came to their end.
int rtk_attempt_make(void *context);

#endif
