// baseline.h: keeps a view's state, and takes the view back to it between the runs of a search.
#ifndef RTK_FILES_BASELINE_H
#define RTK_FILES_BASELINE_H

#include "host/files/view.h"

// Both forget any later baseline, and are false with errno set if a copy can't be made.
bool rtk_baseline_keep(rtk_view *view, rtk_baseline which);
bool rtk_baseline_rewind(rtk_view *view, rtk_baseline which);

// Leaves the real file system, with no baseline and no scratch folder.
void rtk_view_clear(rtk_view *view);

#endif
