// thread.h: what the harness knows of one thread of the program.
#ifndef RTK_RUN_THREAD_H
#define RTK_RUN_THREAD_H

#include <pthread.h>
#include <stdbool.h>

#include "subject/base/control.h"
#include "subject/run/names.h"

enum { RTK_MAX_LIVE_THREADS = 1024, RTK_CALL_RING = 1 << 16 };

// For each thread slot, the latest of its epochs that is known to have happened before.
typedef struct rtk_vector_clock {
    uint32_t *epochs;
    uint32_t size, capacity;
} rtk_vector_clock;

// Who did something, when and where. `site` is filled in only in a run that reports its findings.
typedef struct rtk_moment {
    rtk_name thread;
    uint32_t frame;
    uint32_t site;
    rtk_name callee; // The object whose callback was running.
} rtk_moment;

typedef struct rtk_call {
    uintptr_t caller, entry; // Where it returns to, and an address in the function itself.
    uint64_t path;           // A hash of this caller and all those below it.
    uintptr_t stack_pointer; // Once it has made its frame.
    uint64_t near;           // The low bits of the last five, which ASLR leaves alone.
} rtk_call;

typedef struct rtk_spin_check {
    uint64_t changes, quiet_batches;
    uintptr_t pc;
    uint64_t print;
    uint32_t steps_left, tries_left;
} rtk_spin_check;

// What the rule of fairness keeps for a thread.
typedef struct rtk_share {
    uint64_t passed_over_at; // The run's cost when it first lost a turn that was its own, or 0.
    uint32_t times_starved, fruitless_turns;
    bool goes_early;
    uint64_t early_at; // The run's count of points at which it does. 0: not yet ready.
} rtk_share;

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

#define RTK_NEVER UINT64_MAX

typedef struct rtk_wait {
    const void *key;      // What a waker names. NULL: only the deadline ends the wait.
    uint64_t deadline_ns; // Or RTK_NEVER.
    const char *what;     // Completes "waits for".
    rtk_name name;        // Of what it waits for. 0: that of the object at `key`, if any.
    // Where the one thread that can end the wait stands, by its id plus one. May be NULL.
    const uint32_t *holder;
    uintptr_t pc;
    uint32_t losses; // How often this call has been woken, only to find the lock taken again.
    bool takes_lock; // The waiter says itself what it depends on, once it has it.
    bool polls;      // What it waits for can come unseen, so it looks again when all else is still.
} rtk_wait;

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): grouped by who uses what.
typedef struct rtk_thread {
    // Read by every hook.
    uint64_t steps;   // Its own count, by which a choice is placed.
    uint64_t stop_at; // The step at which a plain access must next call the scheduler.
    uint64_t stamp;   // Its slot and epoch, as the shadow holds them.
    rtk_vector_clock clock;
    uintptr_t stack_base;
    rtk_call *calls; // Of instrumented functions, by depth from 1.
    uint32_t call_depth;
    uint32_t
        shared_depth; // The calls up to this one have made a release, so may share their locals.
    bool observing;   // In a query that must order nothing.
    bool ignores_accesses; // That query took a lock, so what it reads is not judged.

    uint32_t id;               // From 0, in order of start.
    rtk_name name, given_name; // The second is as the program gave it, with no number.
    rtk_moment started;
    const char *name_for_children;

    // Where it is.
    uint32_t line;       // In the scenario, or 0.
    uint32_t call_floor; // The calls below this depth lie outside the running script.
    uintptr_t
        library_call; // While it waits in a library, its own call of that. Detailed runs only.
    rtk_name callback_name; // Of the innermost.
    rtk_callback *callbacks;
    uint32_t callback_depth, callback_capacity;

    // For the detectors.
    uint32_t slot;
    rtk_vector_clock unfenced; // What relaxed loads saw, until an acquire fence.
    rtk_vector_clock fenced;   // Its clock at its last release fence.
    struct rtk_steady *steady; // Its innermost steady stretch.
    int ignores;               // Annotations that have asked for `ignores_accesses`.
    uintptr_t bit_lock;        // The word whose low bit its last compare-and-swap set.
    bool raced;                // Since the search last looked.

    // For the scheduler.
    rtk_thread_state state;
    struct rtk_thread *previous, *next; // In the queue for its state.
    rtk_wait wait;
    bool timed_out;
    uint64_t ready_since_ns;
    uint64_t counted_steps;
    uint64_t checkpoint; // The step at which a batch of plain accesses is next looked at.
    uint32_t syncs_in_a_row, points_in_a_row, batches_in_a_row;
    uint32_t keeps_turn; // It holds a lock of libc's own, so it may be switched only if it waits.
    rtk_spin_check spin_check;
    rtk_share share;
    uintptr_t stopped_at;                 // Where it was last switched out.
    uint32_t last_word, syncs_since_word; // Tell apart the locks and atomics of one line.

    // For the strategies.
    uint32_t site; // Of its decision at `site_step`.
    uint64_t site_step;
    uint16_t last_site, last_touch; // Learned sites, as indices plus one.
    uint64_t
        accessed_at;   // The step of its first access off its own stack since any other step, or 0.
    uint64_t stops;    // How many of its steps were waits.
    uintptr_t pending; // What its next operation touches.
    uint64_t priority;
    uint64_t held_until; // A step of the run. 0: not held.

    // Its life, and the back end's.
    void (*body)(struct rtk_thread *self); // Calls `start`.
    void *(*start)(void *);
    void *argument, *result;
    bool detached, claimed; // Claimed by a thread that joins it.
    bool spawned_by_script;
    int alive;
    uint32_t parent;      // Its id.
    uint32_t self_holder; // Its id plus one, for those who join it.
    uint32_t stack_index;
    uintptr_t stack_top, stack_pointer; // The second as of its last switch, or 0.
    size_t stack_size; // What it would have without retake. 0: all that retake can give.
    void *exit_buffer;
    struct rtk_destructor *destructors; // Of its `thread_local` objects.
    uintptr_t context, thread_pointer;  // A fiber's. The first is the one that it starts in.
    uint64_t signal_mask;
    const struct rtk_fault *handled; // By the program's own handler, unless that has jumped out.
    bool is_aborting;
    pthread_t handle;
    int kernel_id; // Of its real thread, once that has started. 0 for a fiber.
    _Atomic uint32_t baton;
} rtk_thread;

static inline rtk_call *rtk_call_at(const rtk_thread *thread, uint32_t depth) {
    return &thread->calls[depth % RTK_CALL_RING];
}

#define RTK_CALLER ((uintptr_t)__builtin_return_address(0))

#endif
