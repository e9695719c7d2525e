// signals.h: the system calls about signals and timers, for `syscall`.
#ifndef RTK_ABI_LIBC_SIGNALS_H
#define RTK_ABI_LIBC_SIGNALS_H

#include <stdbool.h>
#include <stdint.h>

// Each makes the call and returns true, if it is one of those. `pc` is the program's.
bool rtk_signals_syscall(long number, const long *argument, long *result, uintptr_t pc);
bool rtk_timers_syscall(long number, const long *argument, long *result, uintptr_t pc);

#endif
