// step_back.h: finds the last instruction of the program's own code that a thread began.
//
// A call into a library, or into retake, counts as one instruction. Those calls may be very long,
// and other threads run within them.
#ifndef RTK_REVERSE_STEP_BACK_H
#define RTK_REVERSE_STEP_BACK_H

#include "host/reverse/cursor.h"

// Set the first two, and zero the rest.
typedef struct rtk_step_back {
    const rtk_known_thread *thread;
    const rtk_traps *traps;
    // What happens between that instruction and where the cursor was.
    bool passes_switch, passes_breakpoint, passes_watchpoint;
} rtk_step_back;

// Goes to just before that instruction, and gives RTK_HALT_MOVED. With any other result the cursor
// stays, and RTK_HALT_PAUSED means that the thread has yet to begin one.
rtk_halt rtk_go_to_last_instruction(rtk_cursor *cursor, rtk_step_back *step);
// Goes to just before the instruction, whoever's it is, that made this watchpoint fire.
bool rtk_go_just_before(rtk_cursor *cursor, const rtk_hit *hit);

#endif
