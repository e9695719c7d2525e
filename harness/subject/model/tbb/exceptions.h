// exceptions.h: carries a C++ exception from the thread that runs a task to the one that waits.
#ifndef RTK_MODEL_TBB_EXCEPTIONS_H
#define RTK_MODEL_TBB_EXCEPTIONS_H

#include <stdnoreturn.h>

// Returns what the call threw, or NULL. Pass that to one of the others, on any thread.
void *rtk_tbb_try(void (*call)(void *), void *argument);
noreturn void rtk_tbb_rethrow(void *exception);
void rtk_tbb_drop(void *exception);
noreturn void rtk_tbb_terminate(void *exception);

#endif
