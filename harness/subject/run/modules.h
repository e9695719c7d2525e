// modules.h: tells the host which files of code are loaded, and where.
#ifndef RTK_RUN_MODULES_H
#define RTK_RUN_MODULES_H

#include <stdbool.h>
#include <stdint.h>

// Sends each one once.
void rtk_modules_send(void);
// Whether the address lies in the code or the variables of one.
bool rtk_is_in_module(uintptr_t address);

#endif
