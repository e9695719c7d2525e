// leaks.h: detects what a run leaves behind.
#ifndef RTK_DETECT_OWNERSHIP_LEAKS_H
#define RTK_DETECT_OWNERSHIP_LEAKS_H

#include "subject/run/thread.h"

// Reports a scenario's objects that were never freed. True if it has.
bool rtk_leaks_report_objects(void);
// Reports a program's heap blocks that nothing points to. `threads` is as for rtk_reach_survey.
bool rtk_leaks_report_blocks(const rtk_thread *const *threads);
// True if it was reported.
bool rtk_leaks_report_thread(const rtk_thread *never_joined);

#endif
