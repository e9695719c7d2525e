// limit.h: how long a run may be, in the units of --max-steps.
//
// The limit must end an endless loop soon, and yet let a long test finish. Loops that retry, poll
// or count for ever keep to a few addresses, while a simulation reads and writes thousands. So
// under the default limit a run is judged a stretch at a time, and a stretch of such computation is
// free. An endless game computes too, so only so many stretches are.
#ifndef RTK_SCHED_LIMIT_H
#define RTK_SCHED_LIMIT_H

#include "subject/sched/fairness.h"

// Up to this cost there is no need to call rtk_limit_is_passed.
extern uint64_t rtk_limit_due;

// The limit counts from when the run had done this much.
void rtk_limit_count_from(rtk_work work);
bool rtk_limit_is_passed(void);
// With the stretches that were free.
uint64_t rtk_limit_in_force(void);
// For one plain access in several thousand, at steps that no strategy has a say in.
void rtk_limit_note_access(uintptr_t address);

#endif
