// fake_stack.h: holds the locals whose addresses are taken, so that they stay apart from other
// functions' for a while after their own has returned, and a late use is seen.
//
// The name and the calls are AddressSanitizer's: a function asks for a frame as it starts, and uses
// the real stack if it gets none. As it returns, it marks the frame (base/marks.h) and clears a
// flag, mostly with no call.
//
// A thread's fake stack is the top part of its real one, so a local still lies in its thread's
// stack, and below its callers' locals. A new frame goes below the dead ones too, until those fill
// a window under the innermost live frame. Then they are forgotten, and their memory serves again.
//
//   high  | live | dead | live | dead | dead | next ...        low | the real stack ...
#ifndef RTK_RUN_FAKE_STACK_H
#define RTK_RUN_FAKE_STACK_H

#include <stddef.h>

#include "subject/run/thread.h"

typedef struct rtk_fake_frame {
    uintptr_t address;
    uint32_t size;
    uint32_t outer;              // The frame that was innermost before it, as an index plus one.
    uintptr_t stack_pointer, pc; // Of the function, as it asked.
    uint64_t changes;            // rtk_effects.changes at that time.
    uint32_t jumps;              // The stack's count at that time.
    rtk_name thread;
} rtk_fake_frame;

enum {
    RTK_FAKE_STACK_ALIGNMENT = 64,
    // A frame's first and last bytes, which hold no local.
    RTK_FAKE_FRAME_HEAD = 32,
    RTK_FAKE_FRAME_TAIL = 8,
};

// How much of a stack of this size, or 0 for the largest, to set aside.
size_t rtk_fake_stack_size_for(size_t stack_size);
// The thread, which is starting, has that much from `low` up, and room to align it. Its real stack
// ends at `bottom`.
void rtk_fake_stack_begin(const rtk_thread *thread, uintptr_t low, uintptr_t bottom);
// All of the thread's frames are dead.
void rtk_fake_stack_end(const rtk_thread *thread);

// A frame of `size` bytes, which is a power of two, for the function that has this stack pointer.
// 0 if it must use the real stack.
uintptr_t rtk_fake_stack_take(const rtk_thread *thread, size_t size, uintptr_t stack_pointer,
                              uintptr_t pc);
// For the large frames, whose functions don't do this themselves.
void rtk_fake_stack_give(uintptr_t frame, size_t size);
// The thread is about to throw or jump, so some functions may never give their frames back.
void rtk_fake_stack_note_jump(const rtk_thread *thread);

// Whether the address is in the thread's own stack, below its fake one.
bool rtk_is_on_real_stack(const rtk_thread *thread, uintptr_t address);
uintptr_t rtk_fake_stack_low(const rtk_thread *thread);
// The lowest address of its frames, live or dead.
uintptr_t rtk_fake_stack_lowest_frame(const rtk_thread *thread);
// These two take any address.
bool rtk_fake_stack_holds(uintptr_t address);
// The frame that holds it, live or dead. NULL if there is none, or if it has been forgotten.
const rtk_fake_frame *rtk_fake_frame_at(uintptr_t address);
bool rtk_fake_frame_is_live(const rtk_fake_frame *frame);

typedef void rtk_range_visitor(uintptr_t low, uintptr_t high, void *context);
// Visits all of a range in the thread's stack but what no live frame holds of its fake stack.
void rtk_fake_stack_each_in_use(const rtk_thread *thread, uintptr_t low, uintptr_t high,
                                rtk_range_visitor *visit, void *context);

#endif
