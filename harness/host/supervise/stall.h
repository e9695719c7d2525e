// stall.h: finds out why a subject's step counter stands still.
#ifndef RTK_SUPERVISE_STALL_H
#define RTK_SUPERVISE_STALL_H

#include <stdint.h>
#include <sys/types.h>

#include "common/base/text.h"

// Not 0 if every thread of the subject sleeps, and none has a deadline. The number stays the same
// for as long as none of them wakes.
uint64_t rtk_stall_sleep_mark(pid_t leader);
// Changes whenever the word at `address` does, in any process of the subject, and whenever one
// holds more memory than ever before, as it does all through one long memset of fresh pages.
uint64_t rtk_stall_peek(pid_t leader, uint64_t address);
// Appends ": it is blocked in read at game.c:41, in tick", or as much of that as can be told.
void rtk_stall_describe(pid_t leader, rtk_text *out);

#endif
