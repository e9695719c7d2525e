// local_lives.h: ends the life of an object on a stack as the function that has it returns.
#ifndef RTK_MODEL_LOCAL_LIVES_H
#define RTK_MODEL_LOCAL_LIVES_H

#include "subject/run/lives.h"

// For a new life. It does nothing unless that lies on a thread's stack.
void rtk_local_lives_note(rtk_life *life);
// Ends the lives of the locals of the thread's functions that have returned.
void rtk_local_lives_end_returned(rtk_thread *self);

#endif
