// own_blocks.h: detects a use after free or a double free in the blocks of the program's own
// allocator.
//
// A freed block is poisoned (poison.h) until the allocator hands it out again. The allocator's own
// accesses pass: those that it makes within an observed call, such as operator new.
//
// But an allocator may have functions that aren't observed, such as a `Mem_Alloc` that operator new
// and the game both call. Such a function can hand out a poisoned block, or walk the free list. To
// notice that, each word of the allocator's state is poisoned too: whatever an observed call
// writes outside its blocks. Code that touches such a word is taken for the allocator's if it has
// run within an observed call before, or if the word leads to a freed block.
//
// So an access to a freed block is a finding only if the block can't have been handed out since:
//
//   - its free was held back, and the allocator doesn't know of it (model/allocators/held.h); or
//   - the free wrote a link or a header, which shows that the allocator's accesses can be seen, and
//     no unobserved call has changed the allocator's state since.
//
// Otherwise the block is forgotten, and a run that holds its free back will tell.
#ifndef RTK_DETECT_OWN_BLOCKS_H
#define RTK_DETECT_OWN_BLOCKS_H

#include "subject/detect/shadow.h"
#include "subject/run/inner_blocks.h"

// A block is handed out. It replaces those that it overlaps, in its layer and above.
rtk_heap_block *rtk_blocks_made(rtk_thread *thread, rtk_heap_layer layer, uintptr_t address,
                                size_t size, uintptr_t pc) __attribute__((returns_nonnull));
// A live block is about to go back to its allocator, or to be held back.
void rtk_blocks_freed(rtk_thread *thread, rtk_heap_block *block, bool is_judged, bool is_held,
                      uintptr_t pc);
// The same for a freed one. False if that is a finding. Otherwise the block is forgotten.
// `is_visible`: the allocator is instrumented.
bool rtk_blocks_freed_again(rtk_thread *thread, rtk_heap_block *block, bool is_visible,
                            uintptr_t pc);
// A block that was held back goes to its allocator after all.
void rtk_blocks_let_go(const rtk_heap_block *block);
// A freed block is live again, since its `realloc` has failed.
void rtk_blocks_revive(rtk_heap_block *block);
// The allocator has said that the live block has this many bytes.
void rtk_blocks_widen(rtk_heap_block *block, size_t size);

// A block of the layer is freed, and with it those of higher layers in it.
void rtk_blocks_slab_freed(const rtk_heap_block *slab);
// The memory begins a new life, or is gone.
void rtk_blocks_forget(rtk_heap_layer lowest, uintptr_t address, size_t size);

// Sees an access before the race detector does. False if it is a fault that the user passes over.
bool rtk_blocks_admit(rtk_thread *thread, uintptr_t address, rtk_shadow_cell access, uintptr_t pc);
// For an access that a library makes through libc. That may be the allocator's own code, so it is
// a fault only in a block whose free was held back.
void rtk_blocks_judge_library(rtk_thread *thread, uintptr_t address, bool writes, uintptr_t pc);
// Reports a use after free that was still in doubt, if there is one.
void rtk_blocks_settle(void);

#endif
