// descriptor_races.h: a call on a descriptor races with its close, unless one happens before the
// other. Once the number is closed any open may take it, and the call would then act on that file.
//
// It is the number that counts, so a copy made by dup has races of its own. As with memory, both
// calls must be made by instrumented code.
#ifndef RTK_DETECT_DESCRIPTOR_RACES_H
#define RTK_DETECT_DESCRIPTOR_RACES_H

#include "subject/run/thread.h"

// Call these two after the call's step, and before it releases or acquires anything. The number
// need not be open.
void rtk_descriptor_races_use(rtk_thread *thread, int number, uintptr_t pc);
void rtk_descriptor_races_close(rtk_thread *thread, int number, uintptr_t pc);
// The number no longer leads where it did, so its uses so far race with no later close.
void rtk_descriptor_races_forget(int number);

#endif
