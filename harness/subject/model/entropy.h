// entropy.h: every source of entropy gives the run's own random numbers, which a replay repeats.
#ifndef RTK_MODEL_ENTROPY_H
#define RTK_MODEL_ENTROPY_H

#include "subject/run/thread.h"

// A number below the bound, or of 64 bits for a bound of 0.
uint64_t rtk_entropy_draw(rtk_thread *self, uint64_t bound);
// For std::random_device, called at `pc`.
uint64_t rtk_entropy_draw_seed(rtk_thread *self, uintptr_t pc);
// The call at `pc` gets something that was drawn. That gives the search more to try, unless it is a
// test framework's own.
void rtk_entropy_note_use(uintptr_t pc);
// Writes random bytes to the program's memory, for the call at `pc`.
void rtk_entropy_fill(rtk_thread *self, void *out, size_t size, uintptr_t pc);
// Before rand() or one of its kin. They are repeatable as they are, but all threads share their
// state, so each call is a step.
void rtk_entropy_use_shared_generator(rtk_thread *self, uintptr_t pc);

#endif
