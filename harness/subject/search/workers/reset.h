// reset.h: puts the process back as it was before a run, far faster than a fork.
#ifndef RTK_SEARCH_WORKERS_RESET_H
#define RTK_SEARCH_WORKERS_RESET_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Takes the present state as the one to go back to. The stack from `floor` up is part of it, so the
// caller must run well below that. False if the kernel can't tell us of the program's system calls.
bool rtk_reset_arm(uintptr_t floor);
// Whether nothing has happened since that a reset would leave behind.
bool rtk_reset_is_trusted(void);
void rtk_reset_distrust(void);
void rtk_reset(void);

// Lets this memory be written, and restores it from now on. False if none of it was protected.
bool rtk_reset_expect_write(uintptr_t address, size_t size);

#endif
