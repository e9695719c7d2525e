// transitions.h: a run as a series of moves, each what one thread did between two decisions. Where
// two moves conflict and might have come in the other order, it asks the tree for a run in which
// they do.
#ifndef RTK_SEARCH_DPOR_TRANSITIONS_H
#define RTK_SEARCH_DPOR_TRANSITIONS_H

#include "subject/run/run.h"
#include "subject/search/dpor/tree.h"

// `is_new`: no earlier run has made it after the same moves.
void rtk_move_begin(uint32_t thread, rtk_node *node, bool is_new);
// Until the move ends, all that it touches.
void rtk_move_touch(uintptr_t key, rtk_effect effect);
// The move has started or woken the thread.
void rtk_move_enables(uint32_t thread);
rtk_footprint rtk_move_end(void);
// The run is over, and the thread never got this lock.
void rtk_move_never_made(uint32_t thread, uintptr_t lock);

#endif
