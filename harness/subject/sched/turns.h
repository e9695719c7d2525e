// turns.h: tells the host of the end of each turn, in a run that is being recorded. Choices alone
// repeat a run, but only these show a person what its threads did.
#ifndef RTK_SCHED_TURNS_H
#define RTK_SCHED_TURNS_H

#include "subject/sched/strategy.h"

// The deciding thread is about to give way to another.
void rtk_turns_note_switch(const rtk_decision *decision, const rtk_thread *next);
// The thread has waited or spun, and no other has run meanwhile.
void rtk_turns_note_lone_wait(const rtk_thread *self, rtk_thread_state state);

#endif
