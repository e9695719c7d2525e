// turns.h: a run's schedule, as the end of each thread's turn.
//
// Events and the ends of turns are *cells*, which count from 1 in the order in which they came. One
// more cell stands for the end of the run. Whatever else a thread does lies in the next cell.
#ifndef RTK_MODEL_TURNS_H
#define RTK_MODEL_TURNS_H

#include "common/base/intern.h"
#include "host/model/run.h"

typedef struct rtk_turn {
    uint64_t events; // How many had come before it.
    uint64_t time_ns;
    uint64_t steps; // The thread's own count.
    uint32_t frame;
    uint32_t stop;                         // In the run's `stops`, from 1. 0: not known.
    uint32_t thread, next, owner, awaited; // In `names`.
} rtk_turn;

// Zero is empty.
typedef struct rtk_turns {
    RTK_ARRAY(rtk_turn) all;
    rtk_intern names; // The last two of a turn's may be "".
    rtk_arena arena;
} rtk_turns;

static inline void rtk_turns_free(rtk_turns *turns) {
    free(turns->all.items);
    rtk_intern_free(&turns->names);
    rtk_arena_free(&turns->arena);
}

static inline const char *rtk_turn_name(const rtk_turns *turns, uint32_t name) {
    return turns->names.strings.items[name];
}

#endif
