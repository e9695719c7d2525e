// pure_virtual.h: a call of a pure virtual function, which is a finding.
#ifndef RTK_MODEL_PURE_VIRTUAL_H
#define RTK_MODEL_PURE_VIRTUAL_H

#include <stdnoreturn.h>

#include "subject/run/thread.h"

noreturn void rtk_pure_virtual_called(rtk_thread *self, const void *object, uintptr_t pc);

#endif
