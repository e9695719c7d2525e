// ownership.h: what a program says about who holds what, for the detectors of leaks and growth.
#ifndef RTK_MODEL_OWNERSHIP_H
#define RTK_MODEL_OWNERSHIP_H

#include "subject/run/thread.h"

// A loop in which the live heap should not grow begins, ends a round, and ends.
void rtk_ownership_steady_begin(rtk_thread *self);
void rtk_ownership_steady_round(rtk_thread *self);
void rtk_ownership_steady_end(rtk_thread *self, uintptr_t pc);

// `holder` is the address of a counted reference, which takes or gives up its object.
void rtk_ownership_hold(rtk_thread *self, const void *holder, const void *object, uintptr_t pc);
void rtk_ownership_drop(rtk_thread *self, const void *holder, uintptr_t pc);

#endif
