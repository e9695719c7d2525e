// loader.h: the dynamic loader's own lock, under which it runs constructors and callbacks.
//
// That lock is a real one, so another thread that got the turn in there could hang on it. A thread
// therefore keeps its turn while it holds the lock. Like any lock, it orders its holders' accesses.
#ifndef RTK_MODEL_LOADER_H
#define RTK_MODEL_LOADER_H

#include "subject/run/thread.h"

// These go around a call that takes the lock. They may nest.
void rtk_loader_enter(rtk_thread *self, uintptr_t pc);
void rtk_loader_leave(rtk_thread *self);

#endif
