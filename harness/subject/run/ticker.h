// ticker.h: counts a reversible run's ticks, and pauses it for the host (common/stream/ticks.h).
#ifndef RTK_RUN_TICKER_H
#define RTK_RUN_TICKER_H

#include "common/stream/ticks.h"

extern rtk_ticker rtk_the_ticker;

void rtk_tick(void);
// A tick at which the original run always pauses. It does nothing in a run that isn't reversible.
void rtk_tick_with_news(uint64_t *count);

// Labels in the code, for rtk_landmarks.
extern const char rtk_tick_pause[], rtk_tick_system_call[], rtk_tick_trap[];

#endif
