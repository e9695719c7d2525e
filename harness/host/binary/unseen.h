// unseen.h: finds the library that may have ordered a data race's accesses, where retake can't see.
//
// Code that `retake cc` didn't build has no hooks. If it hands work between threads by atomics of
// its own, the program's accesses on the two sides seem to race. Such code is *unseen*, unless
// retake models it. It is suspected if it started the thread of either access, or if both accesses
// are *near* it: it is among their callers, or one of those calls it, within a few calls.
#ifndef RTK_BINARY_UNSEEN_H
#define RTK_BINARY_UNSEEN_H

#include "host/model/run.h"

// Adds a site with the role "hint" to each race that has a suspect. It uses libdw, so only
// rtk_resolve_sites calls it.
void rtk_hint_at_unseen_code(rtk_run_result *run);

#endif
