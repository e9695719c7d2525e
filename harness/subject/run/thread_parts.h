// thread_parts.h: what each layer keeps for a thread.
//
// The parts lie inside `rtk_thread`, so that a hook reaches them with no further load. Each but
// the last three is named for the layer that owns it. test_layering.py says who else may use them.
#ifndef RTK_RUN_THREAD_PARTS_H
#define RTK_RUN_THREAD_PARTS_H

#include <stdbool.h>

#include "subject/run/heap_form.h"
#include "subject/run/names.h"

struct rtk_thread;

// Who did something, when and where. `site` is filled in only in a run that reports its findings.
typedef struct rtk_moment {
    rtk_name thread;
    uint32_t frame;
    uint32_t site;
    rtk_name callee; // The object whose callback was running.
    uint32_t when;   // As in rtk_site_record.
} rtk_moment;

// For each thread slot, the latest of its epochs that is known to have happened before.
typedef struct rtk_vector_clock {
    uint32_t *epochs;
    uint32_t size, capacity;
    // What is known if the locks of the program's own allocator count too. NULL: nothing more.
    struct rtk_vector_clock *with_allocator;
    // For model/weak/seq_cst.h: the number of the latest seq_cst fence that happens before, and the
    // position of the latest seq_cst fence or store.
    uint32_t fences, position;
} rtk_vector_clock;

// One of a thread's calls, which may have returned since. Depth 0 is none.
typedef struct rtk_open_call {
    uint32_t depth;
    uint64_t path;
} rtk_open_call;

// What detect/allocator_state.c keeps.
typedef struct rtk_allocator_visit {
    uint32_t caller_depth; // Of the code that made its outermost observed call.
    rtk_open_call call;    // Its latest unobserved call of the allocator's code.
    bool only_reads_list;
} rtk_allocator_visit;

typedef struct rtk_thread_detect {
    uint32_t slot;               // Its index in every vector clock.
    bool raced;                  // Since the search last looked.
    rtk_vector_clock unfenced;   // What relaxed loads saw, until an acquire fence.
    rtk_vector_clock fenced;     // Its clock at its last release fence.
    struct rtk_steady *steady;   // Its innermost steady stretch (detect/ownership/growth.h).
    rtk_vector_clock *set_aside; // Its own clock, while it is in the program's allocator.
    rtk_allocator_visit allocator;
} rtk_thread_detect;

#define RTK_NEVER UINT64_MAX

typedef struct rtk_wait {
    const void *key;      // What a waker names. NULL: only the deadline ends the wait.
    uint64_t deadline_ns; // Or RTK_NEVER.
    const char *what;     // Completes "waits for".
    rtk_name name;        // Of what it waits for. 0: that of the object at `key`, if any.
    // Points to the id, plus one, of the only thread that can end the wait. May be NULL.
    const uint32_t *holder;
    uintptr_t pc;
    uint32_t losses; // How often this call has been woken, only to find the lock taken again.
    bool takes_lock; // The waiter notes its dependence on the lock itself, once it holds it.
    bool polls;      // Nothing wakes it, so it looks again whenever no other thread can run.
    bool is_interruptible, is_cancellable; // It ends at any interrupt, or only at a cancellation.
    // For an object that another process may give: whether that has happened. May be NULL.
    bool (*is_over)(const void *key);
} rtk_wait;

// What sched/spins.c compares, to see whether the thread is going round in a loop.
typedef struct rtk_spin_check {
    uint64_t changes, quiet_batches;
    uintptr_t pc;
    uint64_t print; // A hash of its registers and stack.
    uint32_t steps_left, tries_left;
} rtk_spin_check;

// What sched/fairness.c keeps, to see whether the thread is starving.
typedef struct rtk_share {
    uint64_t passed_over_at; // The run's cost when it first lost a turn that was its own, or 0.
    uint32_t times_starved, fruitless_turns;
    bool goes_early;
    uint64_t early_at; // The run's count of points at which it does. 0: not yet ready.
} rtk_share;

typedef struct rtk_thread_sched {
    struct rtk_thread *previous, *next; // In the queue for its state.
    struct rtk_thread *previous_held, *next_held;
    uint64_t ticket;   // Rises along its queue.
    bool is_held_back; // It is in the queue of held threads too.
    rtk_wait wait;
    uint64_t ready_since_ns;
    uint64_t counted_steps; // Those of its steps that have been added to the run's.
    uint64_t checkpoint;    // The step at which a batch of plain accesses is next looked at.
    uint32_t syncs_in_a_row, points_in_a_row, batches_in_a_row;
    uint32_t keeps_turn; // It holds a lock of libc's own, so it may be switched only if it waits.
    bool is_interrupted;
    rtk_spin_check spin_check;
    rtk_share share;
    uintptr_t stopped_at; // Where it was last switched out.
    uint64_t stops;       // How many of its steps were waits.
    uint64_t held_until;  // The step of the run until which a strategy has parked it, or 0.
    uint64_t weak_step;   // The last at which it had a choice of weak outcomes.
    bool timed_out;
    bool was_cut_short; // An interrupt has ended its wait. Whoever asks clears this first.
    struct rtk_wait_aside *wait_aside; // From an interrupt until the thread has the turn again.
} rtk_thread_sched;

// What model/signals/ keeps. Sets of signals are as the kernel's: bit 0 stands for signal 1.
typedef struct rtk_thread_signals {
    const struct rtk_handler_frame *handler; // The innermost that is running.
    uint64_t awaited;                        // By the sigwait that it is in.
    uint64_t call_mask;                      // For the waits of the ppoll that it is in, if any.
    uint64_t sender_stamp;   // Of the thread that interrupted it, just after it did so, or 0.
    uint64_t interrupted_ns; // When a handler last cut one of its calls short.
    uint32_t steps_to_spare; // Not 0: the search has put off the interrupt, for at most this long.
    uint64_t places_passed;  // A bit for each instruction since then, by a hash.
    bool has_call_mask, is_urgent;
    bool is_cancelled, ignores_cancel, cancels_at_once, is_ending, was_cancelled_at_once;
    void *other_stack; // As given to sigaltstack.
    size_t other_stack_size;
} rtk_thread_signals;

// What an annotation can ask us to pass over, for a stretch of a thread's code.
typedef enum rtk_ignored {
    RTK_IGNORED_ACCESSES,
    RTK_IGNORED_ORDER,
    RTK_IGNORED_LOCK_CODE, // Both of those.
    RTK_IGNORED_COUNT,
} rtk_ignored;

typedef struct rtk_ignores {
    uint32_t depths[RTK_IGNORED_COUNT];
    rtk_moment begun_at; // Of the outermost stretch.
} rtk_ignores;

typedef struct rtk_thread_model {
    void *exit_buffer;                  // Of its innermost pthread_cleanup_push.
    struct rtk_destructor *destructors; // Of its `thread_local` objects.
    uintptr_t bit_lock;                 // The word whose low bit its last compare-and-swap set.
    const struct rtk_fault *handled;    // By the program's own handler, unless that has jumped out.
    bool ignores;                       // An annotation has asked for `ignores_accesses`.
    rtk_ignores ignoring;
    int excuses_leaks; // Calls of __lsan_disable that are still in force.
    bool is_aborting;
    struct rtk_allocator_frame *allocator_frame; // Its innermost call of the program's allocator.
    struct rtk_held_frees *held_frees;
    uintptr_t allocates_for;    // The caller of a shim that is passing a call on to that allocator.
    rtk_heap_form allocates_as; // What that caller asked for.
    bool swap_has_failed;       // Its last weak compare-and-swap, by chance.
    uint32_t signal_fences; // The orders of those that it made at step `fenced_at`, 4 bits each.
    uint64_t fenced_at;
    rtk_thread_signals signals;
    struct rtk_traced_calls *traced_calls;
    struct rtk_local_lives *local_lives;
} rtk_thread_model;

typedef struct rtk_thread_search {
    uint32_t last_word, syncs_since_word; // Tell apart the locks and atomics of one line.
    uint32_t site;                        // Of its decision at `site_step`.
    uint16_t last_site, last_touch;       // Learned sites, as indices plus one.
    uint64_t site_step;
    // The step of its first access off its own stack since any other step, or 0.
    uint64_t accessed_at;
    uintptr_t pending, pending_write; // What its next operation touches, and what it may write.
    uint64_t priority;
} rtk_thread_search;

// What a switch between the program's own fibers has to do with happens-before.
typedef enum rtk_switch_kind {
    RTK_SWITCH_SEEN,      // Instrumented code makes it, so we see how the fiber was handed over.
    RTK_SWITCH_HIDDEN,    // A library makes it, and may synchronise in ways that we can't see.
    RTK_SWITCH_UNORDERED, // An annotation says that it orders nothing.
} rtk_switch_kind;

#define RTK_EXIT_TRAP ((uint32_t)1 << 31)
#define RTK_NOWHERE_CALM ((uintptr_t)1 << 63)

// Which of the program's own fibers it runs. model/user_fibers/follow.h has the overview.
typedef struct rtk_thread_fiber {
    // Its `stack_base` and 0, until it is followed. Then RTK_NOWHERE_CALM and RTK_EXIT_TRAP.
    uintptr_t calm_base;
    uint32_t exit_trap;
    uint32_t checked_depth; // The calls up to here are known to be `current`'s.
    uint64_t planned_stop;  // What `stop_at` would be, if it weren't followed or watched.
    uintptr_t window_low, window_size; // A part of `current`'s stack that holds no other stack.
    struct rtk_user_fiber *current, *home;
    uintptr_t last_low, last_high;   // Of the stack that it left last. The first is 0 for a home.
    struct rtk_fiber_handle *handle; // ThreadSanitizer's, for the fiber that it runs.
    rtk_switch_kind next_switch;
    rtk_name next_name; // Of the fiber that an annotation has said is next.
    bool is_busy, has_switched;
} rtk_thread_fiber;

// From its start to its join. sched/threads.c and model/threads.c keep this between them.
typedef struct rtk_thread_life {
    void (*body)(struct rtk_thread *self); // Calls `start`.
    void *(*start)(void *);
    void *argument, *result;
    bool detached, claimed; // Claimed by a thread that joins it.
    bool spawned_by_script;
    int alive;
    uint32_t parent;      // Its id.
    uint32_t self_holder; // Its id plus one, for those who join it.
} rtk_thread_life;

// How sched/fibers.c or sched/baton.c runs it.
typedef struct rtk_thread_backend {
    uintptr_t context, thread_pointer; // A fiber's. The first is the one that it starts in.
    int kernel_id;                     // Of its real thread, once that has started. 0 for a fiber.
    _Atomic uint32_t baton;            // The futex on which a real thread waits for its turn.
} rtk_thread_backend;

#endif
