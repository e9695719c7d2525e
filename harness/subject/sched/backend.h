// backend.h: the only part of the harness that knows what a thread really is.
#ifndef RTK_SCHED_BACKEND_H
#define RTK_SCHED_BACKEND_H

#include "subject/sched/stacks.h"

typedef struct rtk_backend {
    // Gives the run's first thread its turn. It returns only by rtk_fibers_go_back.
    void (*run)(rtk_thread *first);
    // Sets the thread's handle. It calls rtk_thread_live when it first gets a turn.
    void (*create)(rtk_thread *thread);
    // Returns when `self` gets its next turn. A thread that has ended gets none, but may return.
    void (*pass)(rtk_thread *self, rtk_thread *next);
} rtk_backend;

extern const rtk_backend rtk_backend_baton, rtk_backend_fibers;
extern const rtk_backend *rtk_backend_in_use;

// Has this many stacks ready for fibers, in this process and its forks. False if the system
// refuses.
bool rtk_fibers_prepare(uint32_t count);
// Has `listener` called when a run needs more stacks than are ready, which no reset can undo.
void rtk_fibers_on_shortage(void (*listener)(void));
uintptr_t rtk_fiber_thread_pointer(const rtk_thread *thread);
// From any fiber, back to the caller of `run`.
void rtk_fibers_go_back(void);
// The same, but the fiber's stack pointer is saved in `context`, and this returns when it is
// resumed.
void rtk_fibers_suspend(uintptr_t *context);
// It returns as `run` does.
void rtk_fibers_resume(const rtk_thread *thread, uintptr_t context);

#endif
