// moves.h: what a debugger asks for: to continue or to step, either way, and to go to a frame.
#ifndef RTK_REVERSE_MOVES_H
#define RTK_REVERSE_MOVES_H

#include "host/reverse/cursor.h"

typedef enum rtk_arrival_kind {
    RTK_ARRIVED, // The move is complete.
    RTK_ARRIVED_AT_TRAP,
    RTK_ARRIVED_AT_FINDING,
    RTK_ARRIVED_AT_START, // Of the run, or in a step, of the thread.
    RTK_ARRIVED_AT_END,
    RTK_ARRIVED_INTERRUPTED,
    RTK_ARRIVED_LOST, // A copy didn't repeat the run, so the cursor hasn't moved.
} rtk_arrival_kind;

typedef struct rtk_arrival {
    rtk_arrival_kind kind;
    rtk_trap trap;
    bool has_skipped; // To stay in its thread, a step back has ignored what other threads did.
} rtk_arrival;

typedef struct rtk_move {
    const rtk_traps *traps;
    const rtk_known_thread *thread; // The one to step.
    bool must_stay;                 // Whatever happens in a step, it must end in that thread.
    rtk_text *output; // Gets what the program prints on the way forwards. May be NULL.
} rtk_move;

rtk_arrival rtk_continue(rtk_cursor *cursor, const rtk_move *move);
// A call into retake counts as one instruction.
rtk_arrival rtk_step(rtk_cursor *cursor, const rtk_move *move);
// At a watchpoint this stops before the write, so the value is the old one.
rtk_arrival rtk_reverse_continue(rtk_cursor *cursor, const rtk_move *move);
// Any call that leaves the program's own code counts as one instruction.
rtk_arrival rtk_reverse_step(rtk_cursor *cursor, const rtk_move *move);
// To the program's first instruction in that frame, which is from 1 to the history's `frames`.
rtk_arrival rtk_go_to_frame(rtk_cursor *cursor, uint32_t frame);

#endif
