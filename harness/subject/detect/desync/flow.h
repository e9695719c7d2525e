// flow.h: follows a difference between two runs, from where it starts to the state that shows it.
//
// Two runs differ in many harmless ways: which worker took a job, a sum on its way to the same
// total, a list that is sorted later. So the first difference says little, and this finds the first
// one that leads to the state. It is dynamic taint analysis, with differences as the sources.
//
// The reference learns: it puts each access, as its code, place and value, into a Bloom filter. A
// place or a pointer is named by its heap block and offset, so addresses don't count. The varied
// run then traces. An access that isn't in the filter differs.
//
//   A write that differs   leaves a label on the memory. That is the label of a read that the
//                          thread has just made, or else a new one, with this write as its origin.
//   A read that differs    takes the label up. Of several the oldest wins, since hooks don't show
//                          registers, and so a consequence may pass for a new origin.
//   Any other access       carries nothing on. So a difference that has healed is forgotten.
//
// If the schedule is varied, a thread's own scratch memory differs all the time. So there a label
// counts in full only once another thread has read it, and its origin is the write that was read.
// The result is a guess at the line. No verdict depends on it.
#ifndef RTK_DETECT_DESYNC_FLOW_H
#define RTK_DETECT_DESYNC_FLOW_H

#include "subject/run/variation.h"

#define RTK_MOST_FLOW_BITS (UINT64_C(1) << 31)

// It lies in shared memory.
typedef struct rtk_flow {
    rtk_cause cause;
    bool minds_pointers;            // A pointer differs if its bits do.
    uint64_t bits;                  // How many of the filter's are in use. A power of two.
    uint64_t ticks[RTK_FLOW_PARTS]; // The result. A tick is an access, counted from 1.
    uint64_t filter[RTK_MOST_FLOW_BITS / 64];
} rtk_flow;

extern bool rtk_flow_is_on;

// Empties the flow, for runs of about this many steps.
void rtk_flow_prepare(rtk_flow *flow, rtk_cause cause, bool minds_pointers, uint64_t steps);
// One of these three, before the first step of a watched run. The last only counts ticks, to find
// those of the variation's story.
void rtk_flow_learn(rtk_flow *flow);
void rtk_flow_trace(rtk_flow *flow);
void rtk_flow_follow_story(void);

// Call the rest only if `rtk_flow_is_on`. The first comes before a plain access, or after an atomic
// one.
void rtk_flow_note_access(const rtk_thread *self, uintptr_t address, size_t size, bool writes,
                          uintptr_t pc);
void rtk_flow_note_probe(void);
// The thread has come to the state that differs.
void rtk_flow_conclude(const rtk_thread *self);

#endif
