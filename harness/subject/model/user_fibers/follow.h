// follow.h: sees a thread move between the program's own fibers, however it is done.
//
// A switch may be swapcontext, a longjmp, Boost's jump_fcontext or ten lines of an engine's own
// assembly. All that they share is that the stack pointer moves to another stack. So that is what
// we follow: a fiber is a range of addresses, and a thread runs the one that its stack pointer is
// in. When that changes, the thread's calls are put away with the fiber that it left, and it gets
// those of the other (hand_over.h).
//
// The hooks have no test for this, so a program without fibers pays nothing in them. Following
// begins at the first sign of a fiber, and from then on it forces the slow paths that the hooks
// have anyway:
//
//   an access     `stop_at` stays 0, so each one calls the scheduler, which calls us
//   a return      `shared_depth` has RTK_EXIT_TRAP set, so each one calls rtk_follow_return
//   a call        has no slow path, but notes its stack pointer. The calls above `checked_depth`
//                 are sorted out at the next hook of any other kind.
//   all the rest  a step, a release and a site each pass rtk_notice_stack
//
// The first sign is Boost.Context among the program's libraries, a call such as makecontext, or
// else rtk_notice_stack on a stack that isn't the thread's own. stacks.h finds a stack's bounds.
#ifndef RTK_MODEL_USER_FIBERS_FOLLOW_H
#define RTK_MODEL_USER_FIBERS_FOLLOW_H

#include "subject/run/user_fibers.h"

// Before the program's constructors.
void rtk_follow_prepare(rtk_thread *self);

// Begins to follow every thread, unless that has begun. `stack_pointer` and `pc` are those of the
// program's call.
void rtk_follow_call(rtk_thread *self, uintptr_t stack_pointer, uintptr_t pc);
// The thread, which is being followed, is about to jump to code that has this stack pointer.
void rtk_follow_jump(rtk_thread *self, uintptr_t stack_pointer);
// The exit hook of a thread that is being followed.
void rtk_follow_return(rtk_thread *self, uintptr_t stack_pointer, uintptr_t pc);
// The thread has faulted, with this stack pointer.
void rtk_follow_fault(rtk_thread *self, uintptr_t stack_pointer);

// Ends the calls that a jump up the thread's present stack has skipped.
void rtk_follow_drop_calls(rtk_thread *self, uintptr_t stack_pointer);

#endif
