// virtuals.h: explains a pure virtual call by the constructor or destructor that made it possible.
#ifndef RTK_DETECT_VIRTUALS_H
#define RTK_DETECT_VIRTUALS_H

#include <stdnoreturn.h>

#include "subject/run/thread.h"

// The object's table of virtual functions is about to be replaced.
void rtk_virtuals_note_change(rtk_thread *thread, void *const *object, uintptr_t pc);
noreturn void rtk_virtuals_report(rtk_thread *thread, const void *object, uintptr_t pc);

#endif
