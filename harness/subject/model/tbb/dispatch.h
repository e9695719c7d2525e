// dispatch.h: spawns TBB's tasks, runs them and waits for them.
#ifndef RTK_MODEL_TBB_DISPATCH_H
#define RTK_MODEL_TBB_DISPATCH_H

#include "subject/model/tbb/state.h"

typedef enum rtk_tbb_route {
    RTK_TBB_SPAWN,   // To the caller's deque if it is in the arena, and otherwise to the queue.
    RTK_TBB_ENQUEUE, // To the queue. It will run even if nobody waits.
    RTK_TBB_URGENT,  // Before any other.
} rtk_tbb_route;

typedef struct rtk_tbb_request {
    rtk_tbb_task *task;
    rtk_tbb_context *context; // NULL: one that is never cancelled.
    rtk_tbb_arena *arena;     // NULL: the caller's.
    rtk_tbb_route route;
    uint16_t affinity_slot; // Only passed on. The search decides where the task runs.
} rtk_tbb_request;

void rtk_tbb_submit(rtk_thread *self, rtk_tbb_request request, uintptr_t pc);
// Runs the task on this thread.
void rtk_tbb_run_now(rtk_thread *self, rtk_tbb_task *task, rtk_tbb_context *context, uintptr_t pc);
// Runs a job of the caller's arena. It must follow a step on rtk_tbb_key, and counts as one itself.
// False if there is none.
bool rtk_tbb_run_one(rtk_thread *self, uintptr_t pc);
// Runs jobs until the count is zero.
void rtk_tbb_wait(rtk_thread *self, const rtk_tbb_counter *counter, uintptr_t pc);
// A count has become zero. Its memory may be gone by now.
void rtk_tbb_notify_waiters(void);

// Each of these calls the delegate, and passes on what that throws.
void rtk_tbb_isolate(const rtk_tbb_delegate *delegate, intptr_t isolation);
void rtk_tbb_execute(rtk_thread *self, rtk_tbb_arena *arena, const rtk_tbb_delegate *delegate,
                     uintptr_t pc);

#endif
