// state.h: the model of oneTBB's library, libtbb.so.12.
//
// Most of TBB is templates, which are compiled into the program with hooks like any of its code.
// They call the library for what is here: to run tasks, to wait and to allocate.
//
// An arena has a slot for each thread that may work in it, and each slot has a deque of tasks. A
// thread spawns into its own deque and runs the newest first. When that is empty it steals the
// oldest task of another, and the search chooses which. Each of the program's threads has an arena
// of its own, and one pool of workers serves them all.
//
//   arenas.c      arenas, their slots and their deques
//   dispatch.c    spawning, running and waiting for tasks
//   workers.c     the pool, and global_control
//   contexts.c    cancellation, and the exceptions of tasks
//   observers.c   task_scheduler_observer
//   pipeline.c    parallel_pipeline, the one algorithm that the library has compiled in
//   monitors.c    the waits of mutexes and bounded queues
//
// The model orders a spawn before the task's start, and a thread that leaves a slot before the next
// that takes it. A task's end is ordered by the templates' own atomics, which a wait acquires.
#ifndef RTK_MODEL_TBB_STATE_H
#define RTK_MODEL_TBB_STATE_H

#include "subject/model/tbb/objects.h"
#include "subject/run/thread.h"

// The key that guards all of this, and that workers and waiters wait on.
extern uint64_t rtk_tbb_key;

// A task that has yet to start.
typedef struct rtk_tbb_job {
    rtk_tbb_task *task;
    rtk_tbb_execution execution;
    intptr_t isolation;
    struct rtk_tbb_job *older, *newer;
} rtk_tbb_job;

typedef struct rtk_tbb_deque {
    rtk_tbb_job *oldest, *newest;
} rtk_tbb_deque;

typedef struct rtk_tbb_slot {
    rtk_tbb_deque jobs;
    uint32_t user; // The id, plus one, of the last thread to take it.
    bool is_taken;
} rtk_tbb_slot;

typedef struct rtk_tbb_arena {
    int concurrency, reserved; // The first slots are reserved for the program's own threads.
    int slot_count;            // One more than `concurrency`, if an enqueue may need that.
    int workers;
    uint32_t pending;
    bool needs_a_worker; // Whatever the limits say, since a task has been enqueued.
    uint64_t floating_point;
    struct rtk_tbb_arena *next_busy;
    struct rtk_tbb_watch *watches;
    rtk_tbb_deque queue, urgent;
    rtk_tbb_slot slots[];
} rtk_tbb_arena;

// A thread's place in an arena.
typedef struct rtk_tbb_seat {
    rtk_tbb_arena *arena;
    int slot;
    uint64_t watches_told; // The serial number of the last observer that has seen it enter.
    struct rtk_tbb_seat *outer;
} rtk_tbb_seat;

// What a thread is doing. A task or a call of `isolate` changes it for a while.
typedef struct rtk_tbb_scope {
    rtk_tbb_seat *seat;
    rtk_tbb_context *context; // Of the running task, or NULL.
    intptr_t isolation;       // If not 0, a wait runs only the tasks that have the same.
} rtk_tbb_scope;

typedef struct rtk_tbb_thread {
    rtk_tbb_scope scope; // Its seat is NULL until the thread first needs one.
    rtk_tbb_seat home;
    bool is_worker;
    bool has_ended_input; // Of a pipeline.
} rtk_tbb_thread;

// The calling thread.
rtk_tbb_thread *rtk_tbb_self(void) __attribute__((returns_nonnull));
// The same, having given it an arena if it had none.
rtk_tbb_thread *rtk_tbb_seated(void) __attribute__((returns_nonnull));

#endif
