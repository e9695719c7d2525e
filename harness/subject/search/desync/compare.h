// compare.h: finds the first state at which a varied run differs from the reference.
//
// If the reference has probes, only those count. Otherwise the pictures and the output do.
//
// A game with a fixed step reads the clock to learn how many ticks are due. On another clock it
// passes through the same states, but shows other ones in a frame, or gets further in its time.
// That is no desync. So where time has passed differently, these differences are allowed:
//
//   - One run's states are the start of the other's.
//   - The varied run skips or repeats states of the reference, and the two end together.
//   - A play's input, which comes by frames, has come at another tick. From there on the runs no
//     longer have the same input, and aren't compared.
#ifndef RTK_SEARCH_DESYNC_COMPARE_H
#define RTK_SEARCH_DESYNC_COMPARE_H

#include "subject/detect/desync/states.h"

// Whether the run had any state but its end.
bool rtk_states_say_anything(const rtk_states *run);
// Whether a later state could excuse a difference. If not, a run may be cut at the first.
bool rtk_states_need_whole_run(const rtk_states *reference, const rtk_states *run, rtk_cause cause);
// The place among `run`'s states. Call it inside a run, whose memory it uses.
rtk_state_place rtk_states_compare(const rtk_states *reference, const rtk_states *run,
                                   rtk_cause cause);

#endif
