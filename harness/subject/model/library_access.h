// library_access.h: memory that a library with no hooks reads or writes through libc.
//
// Such an access never races, since the library may have synchronisation that retake can't see. Nor
// are its bounds judged, since a library may knowingly read past the end of a block. But no library
// has any business in a freed block, so an access that starts in one is a use after free.
#ifndef RTK_MODEL_LIBRARY_ACCESS_H
#define RTK_MODEL_LIBRARY_ACCESS_H

#include "subject/detect/access.h"
#include "subject/run/inner_blocks.h"

void rtk_library_access(rtk_thread *self, uintptr_t address, size_t size, rtk_access access,
                        uintptr_t pc);

// Only whether `size` is 0, 1 or more matters. Does nothing outside control.
static inline void rtk_on_library_range(const void *address, size_t size, rtk_access access,
                                        uintptr_t pc) {
    if ((rtk_heap_owns((uintptr_t)address) || rtk_has_inner_blocks) && rtk_self && size)
        rtk_library_access(rtk_self, (uintptr_t)address, size, access, pc);
}

// The thread is about to free the block.
void rtk_library_access_note_free(const rtk_thread *self, const rtk_heap_block *block);

#endif
