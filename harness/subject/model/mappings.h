// mappings.h: the program's own mappings get addresses that ASLR doesn't move, each used once.
#ifndef RTK_MODEL_MAPPINGS_H
#define RTK_MODEL_MAPPINGS_H

#include "subject/run/thread.h"

// For a mapping that asks for no address. Returns the one to ask for, and adds MAP_FIXED to the
// flags. NULL leaves it to the kernel: the flags are unusual, or there is no room.
void *rtk_mappings_place(size_t size, int *flags);
// As munmap.
int rtk_mappings_unmap(rtk_thread *self, void *address, size_t size, uintptr_t pc);

#endif
