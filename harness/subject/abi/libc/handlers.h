// handlers.h: the program's own handlers for fatal signals. Ours stays in place, and calls them.
#ifndef RTK_ABI_LIBC_HANDLERS_H
#define RTK_ABI_LIBC_HANDLERS_H

#include <signal.h>
#include <stdbool.h>

// Our handler has this signal, whatever the program asks for under control.
void rtk_handlers_reserve(int number);
// False if the program has none.
bool rtk_handlers_call(int number, siginfo_t *info, void *context);

#endif
