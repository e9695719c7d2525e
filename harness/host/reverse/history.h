// history.h: a replay in which any instant can be reached again.
//
// The run is made once, on fibers, so that one fork copies all of its threads. This is the
// *original*, which is judged as any replay is. Meanwhile this thread traces it, and keeps
//
//   checkpoints.h   forks that stay paused at some of its ticks (common/stream/ticks.h)
//   journal.h       what its system calls returned
//
// After that, everything happens in *copies*, which are forks of a checkpoint. Nothing ever runs
// backwards: to go back is to start a copy from an earlier checkpoint, and stop it sooner.
//
//   copy.h      runs a copy forwards, to a tick or to one of the traps of traps.h
//   cursor.h    names each instant by how to get there, and gets there
//   search.h    finds the last time that a trap would have fired
//   moves.h     builds a debugger's moves from those
#ifndef RTK_REVERSE_HISTORY_H
#define RTK_REVERSE_HISTORY_H

#include "host/engine/replay.h"
#include "host/reverse/checkpoints.h"
#include "host/reverse/code.h"
#include "host/reverse/journal.h"

typedef struct rtk_history {
    rtk_handover handover;
    rtk_checkpoints checkpoints;
    rtk_journal *journal;
    rtk_code_map *code;
    RTK_ARRAY(uint64_t) findings; // The tick of each, but for those of the kinds to pass.
    uint64_t first_tick, last_tick;
    uint32_t frames;
    rtk_text obstacle; // Why the run can't be gone over again, or empty.
} rtk_history;

// Replays as rtk_replay does, with no recording to add to. `budget` is the checkpoints' memory, or
// 0 for the default. The result is only for this thread. If it has an obstacle it is of no use, and
// the replay may have been cut short. Either way the caller frees it, and `out`.
rtk_history *rtk_history_make(const rtk_subject *subject, const rtk_replay_task *task,
                              uint64_t budget, rtk_replayed *out);
void rtk_history_free(rtk_history *history);

#endif
