// symbols.h: gives each site its functions and source lines, and picks the user's own.
#ifndef RTK_BINARY_SYMBOLS_H
#define RTK_BINARY_SYMBOLS_H

#include "host/model/run.h"

// Globs for the headers of the system, the compiler and retake. Ends with NULL.
extern const char *const rtk_system_sources[];
// Whether the text, which may be NULL, matches a glob of such a list.
bool rtk_matches_any(const char *const *patterns, const char *text);

// Names each site's callers, adds those that were inlined, and sets `native`. Then adds the hints
// of unseen.h. Once for a run; any thread.
void rtk_resolve_sites(rtk_run_result *run);

#endif
