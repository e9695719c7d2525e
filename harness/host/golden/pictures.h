// pictures.h: a play's picture hashes, as lines of its trace. Each frame that shows something ends
// with one, such as `screen  picture 00026c1f0e7a93b4`.
//
// They are no events of the run: a recording has them in `frames`, and no trace hash covers them.
#ifndef RTK_GOLDEN_PICTURES_H
#define RTK_GOLDEN_PICTURES_H

#include "host/golden/diff.h"
#include "host/model/play.h"

// Takes the trace, which may be NULL, and returns one with the play's pictures too.
rtk_trace *rtk_trace_add_pictures(rtk_trace *trace, const rtk_play *play);
// The caller owns the result.
rtk_trace *rtk_trace_without_pictures(const rtk_trace *trace);
bool rtk_trace_has_pictures(const rtk_trace *trace);
bool rtk_event_is_picture(const rtk_trace_event *event);

// Of the frames that have a picture in both traces.
typedef struct rtk_picture_changes {
    size_t common, changed;
    uint32_t first_frame; // That changed, or 0.
    uint64_t old_hash;    // Of that frame.
} rtk_picture_changes;

rtk_picture_changes rtk_compare_pictures(const rtk_trace *before, const rtk_trace *after);
// As rtk_diff_format, but the pictures are only counted, since their hashes tell a reader nothing.
void rtk_diff_format_counting_pictures(const rtk_trace *before, const rtk_trace *after,
                                       const rtk_diff_style *style, rtk_text *out);

#endif
