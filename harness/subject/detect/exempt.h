// exempt.h: memory that the C++ library lets threads share with no lock, so that a race on it is
// nothing that the program could mend.
#ifndef RTK_DETECT_EXEMPT_H
#define RTK_DETECT_EXEMPT_H

#include "subject/run/thread.h"

// Asked only once a race has been seen there.
bool rtk_race_is_exempt(uintptr_t address);
// Adds a variable that a signal's handler shares (model/signal_flags.h).
void rtk_race_exempt_flag(uintptr_t address);
bool rtk_race_is_flag(uintptr_t address);
// Forgets that the thread has read this whole, aligned word, so that no later write races with
// that.
void rtk_race_exempt_read(const rtk_thread *thread, uintptr_t word, bool only_if_zero);

#endif
