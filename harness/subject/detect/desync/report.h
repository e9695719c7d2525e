// report.h: the finding `desync`, as a run that follows its story raises it.
//
// One run can't see a desync. So the search works out at which state and which accesses it shows,
// and that story goes into the variation (common/stream/variation.h), which a replay follows.
#ifndef RTK_DETECT_DESYNC_REPORT_H
#define RTK_DETECT_DESYNC_REPORT_H

#include "subject/run/variation.h"

// The run is at the access that is this part of the story.
void rtk_desync_note_part(const rtk_thread *self, rtk_flow_part part, uintptr_t pc);
// The thread has printed a part of a line, which the run's end may have to close.
void rtk_desync_note_open_line(const rtk_thread *self, uintptr_t pc);
// The run is at the story's state. `line` is what it prints there, and `self` may be NULL. It
// returns only if the finding is suppressed.
void rtk_desync_report(const rtk_thread *self, const char *line, bool is_end, uintptr_t pc);

#endif
