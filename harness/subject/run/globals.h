// globals.h: how a finding's text refers to a global variable.
#ifndef RTK_RUN_GLOBALS_H
#define RTK_RUN_GLOBALS_H

#include <stddef.h>
#include <stdint.h>

// Writes "a global"; or in a detailed run, an RTK_GLOBAL_MARK for the host to replace with the
// name.
void rtk_global_describe(uintptr_t address, char *out, size_t size);

#endif
