// why.h: follows the one object that `retake why` asks about, and reports its lifetime as the run
// ends.
#ifndef RTK_OWNERSHIP_WHY_H
#define RTK_OWNERSHIP_WHY_H

#include "subject/run/thread.h"

// For each new object. If it is the one that was asked about, it is followed from now on.
void rtk_why_adopt(uint32_t object, const void *address);
// Does nothing for any other object. `place` may be NULL.
void rtk_why_note(const rtk_thread *thread, uint32_t object, const char *role, const char *place,
                  uintptr_t pc);

#endif
