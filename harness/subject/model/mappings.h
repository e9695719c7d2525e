// mappings.h: the program's own mappings. Their addresses follow from the run's choices, a new
// mapping is fresh memory to the detectors, and to unmap is to free.
//
// The first five functions return what libc's do, and set errno.
#ifndef RTK_MODEL_MAPPINGS_H
#define RTK_MODEL_MAPPINGS_H

#include "subject/model/mappings/placement.h"
#include "subject/run/thread.h"

void *rtk_mappings_map(rtk_thread *self, void *address, rtk_map_request request, uintptr_t pc);
int rtk_mappings_unmap(rtk_thread *self, void *address, size_t size, uintptr_t pc);
void *rtk_mappings_remap(rtk_thread *self, void *address, size_t size, size_t new_size, int flags,
                         void *new_address, uintptr_t pc);
int rtk_mappings_advise(rtk_thread *self, void *address, size_t size, int advice, uintptr_t pc);
int rtk_mappings_protect(rtk_thread *self, void *address, size_t size, int protection,
                         uintptr_t pc);

// An access has faulted. Reports a use after free if the program had unmapped that address.
void rtk_mappings_blame(rtk_thread *self, uintptr_t address, uintptr_t pc);

#endif
