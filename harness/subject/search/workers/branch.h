// branch.h: lets many runs start from one state of a process. They share its open files, so each
// must find those as they were: their offsets, and what the files hold.
#ifndef RTK_SEARCH_WORKERS_BRANCH_H
#define RTK_SEARCH_WORKERS_BRANCH_H

#include "common/stream/files.h"

// Notes the state. False, with nothing noted, if the program has a pipe, a socket or the like open,
// which no rewind restores.
bool rtk_branch_prepare(rtk_baseline which);
// Before each run. It does nothing if no state was noted.
void rtk_branch_rewind(void);
// Whether that restores this descriptor's offset.
bool rtk_branch_rewinds(int descriptor);
// Whether any of those is a file that the program has open only for reading. If a run changed that
// file, the host would lead the descriptor to a private copy, for good.
bool rtk_branch_has_reader(void);

#endif
