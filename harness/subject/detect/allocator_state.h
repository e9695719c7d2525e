// allocator_state.h: the words in which the program's own allocator keeps its state, and who else
// uses them. own_blocks.h has the overview.
#ifndef RTK_DETECT_ALLOCATOR_STATE_H
#define RTK_DETECT_ALLOCATOR_STATE_H

#include "subject/detect/shadow.h"

// The thread begins its outermost observed call.
static inline void rtk_allocator_note_call(rtk_thread *thread) {
    thread->detect.allocator.caller_depth = thread->call_depth;
}

// An observed call writes these bytes of the address's granule.
void rtk_allocator_note_state(rtk_thread *thread, uintptr_t address, rtk_shadow_cell bytes);
// For a poisoned address: whether the poison is there for that reason.
bool rtk_allocator_has_state_at(uintptr_t address);
// The range is poisoned for another reason from now on.
void rtk_allocator_forget_state(uintptr_t address, size_t size);
// Whether an observed call was the last to write the word. Such a pointer keeps no block alive.
bool rtk_allocator_wrote(uintptr_t address);

// Code outside an observed call is about to access the state. True if it is a function that
// observed calls use too. `clears_pool`: it has just written to freed blocks.
bool rtk_allocator_note_visit(rtk_thread *thread, uintptr_t address, rtk_shadow_cell access,
                              bool clears_pool);
// Whether the thread is still in the function that made such a visit, and so may touch a freed
// block. One that has only read the free list may touch no more than the block's links.
bool rtk_allocator_is_running(const rtk_thread *thread, bool touches_link);
// How often the allocator's code has changed the state outside an observed call.
uint32_t rtk_allocator_unobserved_changes(void);

// The freed block that starts at the address, or a header's length after it. NULL if none does.
const rtk_heap_block *rtk_freed_block_behind(uintptr_t address);
// The same for a live block that can leak, if the address is its start or in its header.
rtk_heap_block *rtk_live_block_behind(uintptr_t address);
// The word outside any block is about to be overwritten. What it held may show that a live block
// has gone back to the allocator by a call that wasn't observed. Such a block can't leak.
void rtk_allocator_notice_unseen_free(const rtk_thread *thread, uintptr_t address);

static inline rtk_open_call rtk_call_now(const rtk_thread *thread) {
    return (rtk_open_call){thread->call_depth, rtk_call_at(thread, thread->call_depth)->path};
}

// Another call from the same place passes too.
static inline bool rtk_call_is_open(const rtk_thread *thread, rtk_open_call call) {
    return call.depth && call.depth <= thread->call_depth &&
           rtk_call_at(thread, call.depth)->path == call.path;
}

#endif
