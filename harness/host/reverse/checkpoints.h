// checkpoints.h: forks of a run that stay paused, each at a tick, within a budget of memory.
//
// A fork shares its pages with its neighbours until one of them writes, so a checkpoint costs about
// as much as the run changes before the next. *Lasting* ones are spread evenly over the run's time.
// *Passing* ones lie just before the places that were last visited, so that a step back is quick.
#ifndef RTK_REVERSE_CHECKPOINTS_H
#define RTK_REVERSE_CHECKPOINTS_H

#include "common/base/alloc.h"
#include "host/reverse/tracee.h"

#define RTK_DEFAULT_CHECKPOINT_MEMORY (UINT64_C(2) << 30)
#define RTK_ONLY_FIRST_CHECKPOINT UINT64_C(1) // As a budget.

typedef struct rtk_checkpoint {
    rtk_tracee tracee;
    uint64_t tick;
    uint64_t position; // In the journal.
    uint32_t frame;
    bool is_lasting;
    uint64_t time_ns;  // For a lasting one: how long the run took to come here.
    uint64_t last_use; // For a passing one.
} rtk_checkpoint;

typedef struct rtk_memory_use {
    pid_t process;
    uint64_t faults, resident_bytes;
} rtk_memory_use;

// Set `budget`, and zero the rest.
typedef struct rtk_checkpoints {
    uint64_t budget;
    RTK_ARRAY(rtk_checkpoint) all; // By tick. The first stays, whatever it costs.
    uint64_t bytes_at_most, uses;
    rtk_memory_use last_forked;
    pid_t group; // The process group of them all, and of their forks.
} rtk_checkpoints;

// Forks a process that has paused at a tick. Set `position`, `is_lasting` and `time_ns` in `model`.
// False, with errno set, if the system refuses. This may drop others.
bool rtk_checkpoints_add(rtk_checkpoints *checkpoints, rtk_tracee *paused, rtk_checkpoint model);
// The last at or before the tick, or else the first. It is valid until the next is added.
rtk_checkpoint *rtk_checkpoint_before(rtk_checkpoints *checkpoints, uint64_t tick, bool must_last);
void rtk_checkpoints_free(rtk_checkpoints *checkpoints);

#endif
