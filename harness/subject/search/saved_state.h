// saved_state.h: what silent reruns change of a search's state, to be put back after them.
#ifndef RTK_SEARCH_SAVED_STATE_H
#define RTK_SEARCH_SAVED_STATE_H

#include "subject/run/run.h"

typedef struct rtk_saved_state {
    bool found, gave_up, had_choice;
    uint32_t ending, kind;
    uint64_t steps, syscalls, cost, signature, limited_runs, step_limit;
} rtk_saved_state;

#define RTK_COPY_STATE(to, from)                                                                \
    ((to)->found = (from)->found, (to)->gave_up = (from)->gave_up,                              \
     (to)->had_choice = (from)->had_choice, (to)->ending = (from)->ending,                      \
     (to)->kind = (from)->kind, (to)->steps = (from)->steps, (to)->syscalls = (from)->syscalls, \
     (to)->cost = (from)->cost, (to)->signature = (from)->signature,                            \
     (to)->limited_runs = (from)->limited_runs, (to)->step_limit = (from)->step_limit)

static inline void rtk_state_save(rtk_saved_state *out) {
    RTK_COPY_STATE(out, rtk_run.search);
}

static inline void rtk_state_restore(const rtk_saved_state *saved) {
    RTK_COPY_STATE(rtk_run.search, saved);
}

#endif
