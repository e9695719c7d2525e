// entry.h: the handler of a traced function's detour. It keeps every register that may hold an
// argument, calls rtk_tracing_on_entry, and jumps to the address that that returns.
#ifndef RTK_ABI_TRACING_ENTRY_H
#define RTK_ABI_TRACING_ENTRY_H

#include "subject/model/traced_calls.h"

// Returns the handler, for rtk_detour_keeping_arguments.
uintptr_t rtk_tracing_entry_prepare(void);
// `arguments` holds the integer registers, in the order in which calls use them.
uintptr_t rtk_tracing_on_entry(const rtk_followed *function, const uintptr_t *arguments,
                               uintptr_t pc);

#endif
