// suppressions.h: rules that name known findings, each KIND:PATTERN.
#ifndef RTK_ENGINE_SUPPRESSIONS_H
#define RTK_ENGINE_SUPPRESSIONS_H

#include "common/base/error.h"
#include "host/model/run.h"

// A finding's key covers this many return addresses of a site. Findings that differ only in callers
// further out share a key, so a rule that matched out there would mute all of them.
enum { RTK_KEY_CALLERS = 6 };

// Adds the file's rules, whose text lives in the arena.
bool rtk_suppressions_read(const char *path, rtk_arena *arena, rtk_strings *out, rtk_error *error);
// The first rule that covers a resolved finding, or NULL. It looks at the `depth` innermost return
// addresses of each site.
const char *rtk_suppression_for(const rtk_strings *rules, const rtk_finding *finding, size_t depth);

#endif
