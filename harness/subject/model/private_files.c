// private_files.c: asks the file server to rewind only if a file has changed since the baseline.
#include "subject/model/private_files.h"

#include "subject/base/system.h"

static rtk_file_state *shared;

void rtk_private_files_attach(rtk_file_state *state) {
    shared = state;
}

bool rtk_private_files_are_served(void) {
    return shared && shared->is_served;
}

bool rtk_private_files_are_guarded(void) {
    return shared && shared->guard_size;
}

static void order(int what, rtk_baseline which) {
    if (RTK_SYSCALL(SYS_faccessat, what, NULL, which) != 0)
        rtk_die("can't start a run", "the host doesn't serve its files");
}

void rtk_private_files_keep(rtk_baseline which) {
    if (shared->is_served) order(RTK_FILES_KEEP, which);
}

void rtk_private_files_rewind(rtk_baseline which) {
    // After a branch, `needs_rewind` tells of changes since the branch's baseline, not since the
    // start.
    if (shared->needs_rewind || (which == RTK_BASELINE_START && shared->has_branched))
        order(RTK_FILES_REWIND, which);
}

void rtk_private_files_note_held_back(void) {
    if (shared) shared->would_reach_outside = true;
}

long rtk_private_files_pass(void) {
    // Not 0, which would let an fstat through as the harness's own.
    return shared->differs ? -1 : RTK_FILES_PASS;
}
