// once.h: one-time initialization, in its three forms. In each, one thread runs the initializer
// while the others wait, and they are then ordered after it. If the initializer throws, the next
// caller tries again.
#ifndef RTK_MODEL_ONCE_H
#define RTK_MODEL_ONCE_H

#include <pthread.h>

#include "subject/run/thread.h"

// As pthread_once.
int rtk_once(rtk_thread *self, pthread_once_t *once, void (*routine)(void), uintptr_t pc);

// The rest also work outside control, where `self` is NULL: a program with a static C++ library has
// no other definition that a shim could pass the call on to.

// libc++'s std::call_once.
void rtk_once_libcxx(rtk_thread *self, unsigned long *flag, void (*routine)(void *), void *argument,
                     uintptr_t pc);

// The 8 bytes that the compiler puts beside a static local.
typedef struct rtk_guard {
    uint8_t done;    // The compiler's own code reads this, with an acquire.
    uint8_t running; // Where libstdc++ keeps "in progress".
    uint16_t mark;   // RTK_GUARD_MARK, from its first use on.
    uint32_t holder; // The initializing thread's id plus one, or 0.
} rtk_guard;

// True if the caller must initialize the static local, and then call rtk_guard_leave.
bool rtk_guard_enter(rtk_thread *self, rtk_guard *guard, uintptr_t pc);
void rtk_guard_leave(rtk_thread *self, rtk_guard *guard, bool succeeded);

#endif
