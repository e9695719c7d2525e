// diff.h: says how two traces differ.
#ifndef RTK_GOLDEN_DIFF_H
#define RTK_GOLDEN_DIFF_H

#include "common/base/text.h"
#include "host/golden/trace.h"

typedef struct rtk_diff_style {
    const char *old_name, *new_name; // For the --- and +++ lines.
    bool colour;
} rtk_diff_style;

// Compares the events and the verdict.
bool rtk_trace_equal(const rtk_trace *a, const rtk_trace *b);
// Appends one line with no line end: the first departure, in words. The traces must differ.
void rtk_diff_summary(const rtk_trace *before, const rtk_trace *after, rtk_text *out);
// Appends the differences, frame by frame, as - and + lines among a little context.
void rtk_diff_format(const rtk_trace *before, const rtk_trace *after, const rtk_diff_style *style,
                     rtk_text *out);

#endif
