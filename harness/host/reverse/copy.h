// copy.h: a fork of a checkpoint, which goes on from there just as the original run did.
#ifndef RTK_REVERSE_COPY_H
#define RTK_REVERSE_COPY_H

#include "host/reverse/history.h"
#include "host/reverse/traps.h"

typedef enum rtk_halt {
    RTK_HALT_NONE,        // It is running.
    RTK_HALT_MOVED,       // It has made its one step, or a trap has fired.
    RTK_HALT_PAUSED,      // At the tick that was asked for.
    RTK_HALT_INTERRUPTED, // By the user, at a place that is as good as any other.
    RTK_HALT_LOST,        // It has died, or has gone another way than the original.
} rtk_halt;

// Zero is none.
typedef struct rtk_copy {
    rtk_tracee tracee;
    rtk_journal *journal;
    uint64_t position; // In the journal.
    rtk_cpu cpu;       // As of its last halt.
    rtk_set_traps traps;
    rtk_text *output; // Gets what it prints. May be NULL.
} rtk_copy;

// False if the system refuses.
bool rtk_copy_start(rtk_copy *copy, rtk_history *history, rtk_checkpoint *checkpoint);
void rtk_copy_end(rtk_copy *copy);
// 0: never.
void rtk_copy_pause_at(rtk_copy *copy, uint64_t tick);

// Each of these executes at least one instruction, so a breakpoint where it stands doesn't fire.
rtk_halt rtk_copy_step(rtk_copy *copy);
rtk_halt rtk_copy_run(rtk_copy *copy);
// The second in two parts, for several copies at once. While they give RTK_HALT_NONE, pass the
// process's next status from waitpid.
rtk_halt rtk_copy_launch(rtk_copy *copy);
rtk_halt rtk_copy_attend(rtk_copy *copy, int status);

#endif
