// why.h: follows the one object that `retake why` asks about, and reports its lifetime as the run
// ends.
#ifndef RTK_OWNERSHIP_WHY_H
#define RTK_OWNERSHIP_WHY_H

#include "subject/run/thread.h"

// Whether this new object is the one.
bool rtk_why_adopt(uint32_t object, const void *address);
// Does nothing for any other object. `place` may be NULL.
void rtk_why_note(const rtk_thread *thread, uint32_t object, const char *role, const char *place,
                  uintptr_t pc);
// `threads` is as for rtk_graph_build.
void rtk_why_answer(const rtk_thread *const *threads);

#endif
