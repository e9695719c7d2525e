// golden_write.h: the lines of a golden, for those who show them in a diff.
#ifndef RTK_GOLDEN_GOLDEN_WRITE_H
#define RTK_GOLDEN_GOLDEN_WRITE_H

#include "common/base/text.h"
#include "host/golden/trace.h"

// An event with this mark stands for lines that are left out.
#define RTK_MARK_GAP '.'

// Appends the events, folded. `marks`, unless NULL, has a character for each event, such as '+',
// and each line then starts with a mark and a space.
void rtk_golden_write(const rtk_trace *trace, const char *marks, rtk_text *out);

#endif
