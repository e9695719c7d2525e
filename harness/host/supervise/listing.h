// listing.h: asks a program for its tests. That is a run like any other, so it has a timeout, and
// leaves the user's files alone. Any thread.
#ifndef RTK_SUPERVISE_LISTING_H
#define RTK_SUPERVISE_LISTING_H

#include "common/base/error.h"
#include "host/frameworks/framework.h"
#include "host/supervise/supervise.h"

// Lists the tests that the subject's arguments choose. Returns their framework, or NULL on an
// error. Whatever it returns, the caller frees `out`.
const rtk_framework *rtk_list_tests(const rtk_subject *subject, rtk_listing *out, rtk_error *error);
// The same for a known framework, with no regard to the arguments' filters.
bool rtk_list_all_tests(const rtk_subject *subject, const rtk_framework *framework,
                        rtk_listing *out, rtk_error *error);

// For a run or a search that seems to have passed, but printed no framework's summary: why that
// means nothing, or NULL. Static.
const char *rtk_find_silent_skip(const rtk_subject *subject);

#endif
