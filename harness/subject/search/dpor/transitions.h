// transitions.h: a run as a series of transitions, each what one thread did between two decisions.
// Where two transitions conflict and might have come in the other order, it asks the tree for a run
// in which they do.
#ifndef RTK_SEARCH_DPOR_TRANSITIONS_H
#define RTK_SEARCH_DPOR_TRANSITIONS_H

#include "subject/run/run.h"
#include "subject/search/dpor/tree.h"

// `is_new`: no earlier run has made it after the same transitions.
void rtk_transition_begin(uint32_t thread, rtk_node *node, bool is_new);
// Until the transition ends, all that it touches.
void rtk_transition_touch(uintptr_t key, rtk_effect effect);
// The transition has started or woken the thread.
void rtk_transition_enables(uint32_t thread);
rtk_footprint rtk_transition_end(void);
// The run is over, and the thread never got this lock.
void rtk_transition_never_made(uint32_t thread, uintptr_t lock);

#endif
