// elapsed.h: how far the run has come, by each measure.
#ifndef RTK_RUN_ELAPSED_H
#define RTK_RUN_ELAPSED_H

#include <stdint.h>

typedef struct rtk_elapsed_state {
    uint64_t steps, events;
    uint64_t cost;   // Of its steps, in the units of --max-steps.
    uint64_t now_ns; // The virtual clock. Only sched/queues.c moves it.
    uint32_t turns;  // Only in a run that sends them.
    uint32_t frame;
    uint32_t preemptions;
} rtk_elapsed_state;

extern rtk_elapsed_state rtk_elapsed;

#endif
