// old_build.h: shows how a play's picture has changed since its golden was written.
//
// A golden holds only hashes, so the old picture takes a run of the old build. That may be the one
// that --update last kept, or the one that the play was recorded with.
#ifndef RTK_CHECK_OLD_BUILD_H
#define RTK_CHECK_OLD_BUILD_H

#include "host/golden/trace.h"
#include "host/supervise/supervise.h"

// Keeps the build that this golden was just written from, in place of any earlier one.
void rtk_old_build_keep(const char *golden, const char *executable);

// Appends whole lines about the first picture that differs between the golden's trace and the
// subject's, if one does. `recorded` is the play's run.
void rtk_old_build_compare(const char *golden, const rtk_trace *before, const rtk_trace *after,
                           const rtk_subject *subject, const rtk_run_result *recorded,
                           rtk_text *out);

#endif
