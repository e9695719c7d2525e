// realtime.h: ties a play's virtual clock to the real one. A live game waits for real time, and
// skips ahead to it now and then. Only the skips are inputs, so a replay waits for nothing.
#ifndef RTK_PLAY_REALTIME_H
#define RTK_PLAY_REALTIME_H

#include "subject/play/tape.h"

// Starts the real clock, and seeds the program's random numbers as they were in the live run.
void rtk_realtime_begin(void);
// When the live run began, in seconds of the wall clock.
uint64_t rtk_realtime_date(void);
// Live only: real time since then.
uint64_t rtk_realtime_ns(void);
// Virtual time is about to move this far.
void rtk_realtime_reach(uint64_t time_ns);
// Moves virtual time up to real time, if it is more than `lag_ns` behind. The game may then get the
// player's Ctrl-C.
void rtk_realtime_catch_up(rtk_source *source, uint64_t lag_ns);

#endif
