// thread.h: what the harness knows of one thread of the program.
#ifndef RTK_RUN_THREAD_H
#define RTK_RUN_THREAD_H

#include <pthread.h>
#include <stdbool.h>

#include "subject/base/control.h"
#include "subject/run/known.h"
#include "subject/run/names.h"
#include "subject/run/thread_parts.h"

enum { RTK_MAX_LIVE_THREADS = 1024, RTK_CALL_RING = 1 << 16 };

typedef struct rtk_call {
    uintptr_t caller, entry; // Where it returns to, and an address in the function itself.
    uint64_t path;           // A hash of this caller and all those below it.
    uintptr_t stack_pointer; // Once it has made its frame.
    uint64_t near;           // The low bits of the last five, which ASLR leaves alone.
    uint64_t marks;          // Of the calls that suppressions rest on (known.h). Also in `near`.
} rtk_call;

static inline uint64_t rtk_near_after(uint64_t near, uintptr_t caller) {
    return near << 12 | (caller & 0xfff);
}

typedef struct rtk_callback {
    rtk_name name, object;
    uint32_t object_index;
} rtk_callback;

typedef enum rtk_thread_state {
    RTK_THREAD_RUNNING,
    RTK_THREAD_READY,
    RTK_THREAD_WAITING,  // For a wake-up, a deadline or both.
    RTK_THREAD_SPINNING, // Could run, but to no effect until something changes.
    RTK_THREAD_ENDED,
} rtk_thread_state;

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): grouped by who uses what.
typedef struct rtk_thread {
    // Read by every hook.
    uint64_t steps;   // Its own count, by which a choice is placed.
    uint64_t stop_at; // The step at which a plain access must next call the scheduler.
    uint64_t stamp;   // Its slot and epoch, as the shadow holds them.
    rtk_vector_clock clock;
    uintptr_t stack_base;
    uintptr_t locals_low, locals_size; // The stack that it is on: its own, or a user fiber's.
    rtk_call *calls;                   // Of instrumented functions, by depth from 1.
    uint32_t call_depth;
    // The calls up to this one have made a release, so other threads may see their locals.
    uint32_t shared_depth;
    bool observing;        // In a query that must order nothing.
    bool ignores_order;    // An annotation says that its acquires and releases order nothing.
    bool ignores_accesses; // That query took a lock, so what it reads is not judged.
    bool in_allocator;     // In a call of the program's own, which retake observes.

    uint32_t id;               // From 0, in order of start.
    rtk_name name, given_name; // The second is as the program gave it, with no number.
    rtk_moment started;
    const char *name_for_children;

    // Where it is.
    uint32_t line;          // In the scenario, or 0.
    rtk_name callback_name; // Of the innermost.
    uint32_t call_floor;    // The calls below this depth lie outside the running script.
    // While it waits in a library, the address of its call into that. Detailed runs only.
    uintptr_t library_call;
    rtk_callback *callbacks;
    uint32_t callback_depth, callback_capacity;

    rtk_thread_state state;
    uint32_t stack_index;
    uintptr_t stack_top, stack_pointer; // The second as of its last switch, or 0.
    size_t stack_size; // What it would have without retake. 0: all that retake can give.
    pthread_t handle;
    uint64_t signal_mask; // As the program has it. The kernel has it too, but for retake's own.

    rtk_thread_detect detect;
    rtk_thread_sched sched;
    rtk_thread_search search;
    rtk_thread_model model;
    rtk_thread_fiber fiber;
    rtk_thread_life life;
    rtk_thread_backend backend;
} rtk_thread;

static inline rtk_call *rtk_call_at(const rtk_thread *thread, uint32_t depth) {
    return &thread->calls[depth % RTK_CALL_RING];
}

// `caller` is the function's return address, and `entry` an address near its start.
static inline __attribute__((always_inline)) void
rtk_calls_enter(rtk_thread *self, uintptr_t caller, uintptr_t entry, uintptr_t stack_pointer) {
    const rtk_call *below = rtk_call_at(self, self->call_depth);
    *rtk_call_at(self, ++self->call_depth) = (rtk_call){
        .caller = caller,
        .entry = entry,
        .stack_pointer = stack_pointer,
        .path = (below->path ^ caller) * 0x9e3779b97f4a7c15u + 1,
        .near = rtk_near_after(below->near, caller),
    };
    if (__builtin_expect(rtk_has_marks, 0)) rtk_known_mark_call(self);
}

#define RTK_CALLER ((uintptr_t)__builtin_return_address(0))

#endif
