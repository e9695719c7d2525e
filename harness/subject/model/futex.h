// futex.h: sleeping until a word changes, by the kernel's futex or by libc++'s atomic::wait.
//
// Such a wait orders no accesses itself: the atomics round it do. But a library without the
// compiler's hooks hides its atomics, so for such a caller a wake-up releases and a wait acquires.
#ifndef RTK_MODEL_FUTEX_H
#define RTK_MODEL_FUTEX_H

#include <time.h>

#include "subject/run/thread.h"

// The futex system call. `value` and `value3` are named as in futex(2), and `time` is read only by
// an operation that waits. Returns what the kernel would: a count, or an error number negated.
long rtk_futex(rtk_thread *self, uint32_t *word, int operation, uint32_t value,
               const struct timespec *time, uint32_t value3, uintptr_t pc);

// libc++'s protocol. A waiter reads `word`, checks its atomic, and then sleeps unless `word` has
// changed. `word` is either the atomic itself or a monitor: a counter that each notify increments.
int32_t rtk_futex_read(rtk_thread *self, const int32_t *word, uintptr_t pc);
void rtk_futex_await_notify(rtk_thread *self, const void *atomic, const int32_t *word, int32_t seen,
                            uintptr_t pc);
// `monitor` is NULL if the atomic is its own word. The atomic may have been freed already, by a
// waiter that saw the new value and returned.
void rtk_futex_notify(rtk_thread *self, const void *atomic, int32_t *monitor, bool all,
                      uintptr_t pc);

#endif
