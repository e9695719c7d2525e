// reset.h: puts the process back as it was before a run, far faster than a fork.
//
// This is a copy-on-write snapshot of the process's private memory, kept in user space (pages.h),
// so a run costs about as much as the pages that it dirties. The harness's own globals are restored
// in the same way, which is why no module has a function that clears its state. What must outlive a
// reset lies in rtk_memory_kept or rtk_memory_shared. Threads are fibers, so the kernel has none to
// end.
//
// For runs that start from `main`, the fixed regions of base/memory.h are not copied. The heap, the
// shadow and rtk_take's memory start as zero, so a reset zeroes as much of them as the run has
// used. For runs that start after their set-up (snapshot.h) they are pages like any others, and
// what is in use of the one thread's stack is copied whole.
//
// A snapshot of memory can't undo what the kernel has done. So dispatch.h traps each of the
// program's system calls, and lets through those that are harmless or can be undone, such as
// opening a private file. After any other the snapshot is distrusted: the run goes on to its end,
// the worker's process exits, and workers.c forks a fresh worker. As a last check, workers.c now
// and then repeats an earlier run, and gives up resets if it goes another way.
#ifndef RTK_SEARCH_WORKERS_RESET_H
#define RTK_SEARCH_WORKERS_RESET_H

#include "subject/run/thread.h"

// Takes the present state as the one to go back to. The stack from `floor` up is part of it, so the
// caller must run well below that. False if the kernel can't tell us of the program's system calls.
// If a run is under way, `thread` is its only one, and is suspended at `stack_pointer`.
bool rtk_reset_arm(uintptr_t floor, const rtk_thread *thread, uintptr_t stack_pointer);
// Whether nothing has happened since that a reset would leave behind.
bool rtk_reset_is_trusted(void);
void rtk_reset_distrust(void);
void rtk_reset(void);

// Lets this memory be written, and restores it from now on. False if none of it was protected.
bool rtk_reset_expect_write(uintptr_t address, size_t size);

#endif
