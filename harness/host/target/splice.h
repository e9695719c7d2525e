// splice.h: puts a `schedule` block into a scenario's text, where its author would.
#ifndef RTK_TARGET_SPLICE_H
#define RTK_TARGET_SPLICE_H

#include "host/model/run.h"

// Appends the target's text, with `lines` as the schedule of its variant, or of the file if it has
// none. Every other line keeps its number. False if the result wouldn't parse.
bool rtk_splice_schedule(const rtk_target *target, const char *lines, rtk_text *out,
                         rtk_error *error);

#endif
