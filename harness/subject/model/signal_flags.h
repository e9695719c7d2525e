// signal_flags.h: the `volatile sig_atomic_t` by which a handler talks to the rest of the program.
//
// C promises that idiom only within one thread. But a signal for the process may run its handler in
// any thread, and a whole word is written at once on every processor, so programs use it between
// threads too. Once a handler has made a volatile access to a variable of at most that size, the
// variable never races. It orders nothing, like a relaxed atomic.
#ifndef RTK_MODEL_SIGNAL_FLAGS_H
#define RTK_MODEL_SIGNAL_FLAGS_H

#include "subject/model/access.h"

// False until a handler has run.
extern bool rtk_signal_flags_are_watched;

// As rtk_on_access, for a volatile access that may be to a flag.
void rtk_signal_flags_access(rtk_thread *self, uintptr_t address, size_t size, rtk_access access,
                             uintptr_t pc);

#endif
