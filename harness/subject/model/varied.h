// varied.h: the ways in which a search for a desync varies addresses and the clock. Each gives a
// run that some real machine could.
#ifndef RTK_MODEL_VARIED_H
#define RTK_MODEL_VARIED_H

#include "subject/run/variation.h"

// Just before a block is allocated, in a run that varies addresses.
void rtk_varied_place_block(const rtk_thread *self, uintptr_t pc);

// What the program's clocks show beyond virtual time. Neither ever falls. Sleeps and deadlines stay
// in virtual time, so that to vary the clock doesn't vary the schedule.
typedef struct rtk_clock_lead {
    uint64_t origin_ns; // The machine was booted, and the program started, at another time.
    uint64_t work_ns;   // The machine is slower.
} rtk_clock_lead;

extern rtk_clock_lead rtk_lead;

// At each read of a clock, in a run that is compared.
void rtk_varied_read_clock(const rtk_thread *self, uintptr_t pc);

#endif
