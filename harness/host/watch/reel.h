// reel.h: a run of consecutive pictures, packed, within a budget of memory.
#ifndef RTK_WATCH_REEL_H
#define RTK_WATCH_REEL_H

#include "common/base/alloc.h"
#include "host/model/image.h"
#include "host/model/play.h"

enum { RTK_REEL_BUDGET = 256 << 20 };

typedef struct rtk_still {
    uint32_t frame, width, height;
    uint64_t time_ns;
    uint32_t *runs;
    size_t run_count;
} rtk_still;

// Zero is empty.
typedef struct rtk_reel {
    RTK_ARRAY(rtk_still) stills;
    size_t bytes;
} rtk_reel;

// Past the budget this drops the oldest stills, but none from frame `needed` on.
void rtk_reel_add(rtk_reel *reel, const rtk_frame *frame, const rtk_image *image, uint32_t needed);
// The last still at or before this frame, or else the first. NULL only if the reel is empty.
const rtk_still *rtk_reel_at(const rtk_reel *reel, uint32_t frame);
void rtk_reel_clear(rtk_reel *reel);

// The caller frees the result.
rtk_image rtk_still_image(const rtk_still *still);

#endif
