// globals.h: names the executable's global variables.
#ifndef RTK_RUN_GLOBALS_H
#define RTK_RUN_GLOBALS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// False if its symbol table has none at that address.
bool rtk_global_name(uintptr_t address, char *out, size_t size);

#endif
