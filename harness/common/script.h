// script.h: what the scenario player asks of the harness that it runs under.
//
// The player has no instrumentation, so only what it reports here is judged. In a scenario's run
// the heap never uses an address twice, and a freed block keeps its bytes.
#ifndef RTK_COMMON_SCRIPT_H
#define RTK_COMMON_SCRIPT_H

#include <stdnoreturn.h>

#include "common/base/verdict.h"
#include "common/scenario/schedule.h"

// NULL if no host started this process. Nothing else here may be called then.
const char *rtk_script_text(size_t *size);
// The schedule is borrowed for the run. An engine that names its windows needs no switch at a plain
// access, and so gives the same schedules on every compiler.
void rtk_script_begin(rtk_schedule schedule, bool engine_names_its_windows);

// Where the thread is. A statement is also a step.
void rtk_script_statement(uint32_t line);
void rtk_script_line(uint32_t line);
uint32_t rtk_script_frame(void);
// The run was asked to end after some number of frames.
bool rtk_script_has_last_frame(void);

typedef struct rtk_script_scope {
    uint32_t line, call_floor;
} rtk_script_scope;

// Round each block that the engine or a thread calls. It gives up if the stack is nearly full.
rtk_script_scope rtk_script_enter(void);
void rtk_script_leave(rtk_script_scope outer);
// As rtk_probe_enter, for a callback that is logged already.
void rtk_script_nest(const char *callback, const void *object);

// Plain accesses to the word at an address, and a check that its memory is alive.
void rtk_script_read(const void *address);
void rtk_script_write(const void *address);
void rtk_script_touch(const void *address);

// The step before an atomic.
void rtk_script_sync(void);
void rtk_script_acquire(const void *key);
// A release adds to what the key carries, and a publication replaces it.
void rtk_script_release(const void *key);
void rtk_script_publish(const void *key);

typedef enum rtk_script_stance {
    RTK_SCRIPT_ACTING,
    RTK_SCRIPT_OBSERVING,         // The thread's locks and atomics order nothing.
    RTK_SCRIPT_IGNORING_ACCESSES, // Nor do its accesses race.
} rtk_script_stance;

void rtk_script_observe(rtk_script_stance stance);

// A loop whose turn left the count of changes as it was can only repeat itself, and must spin.
void rtk_script_changed(void);
// The thread has read something that another could have changed.
void rtk_script_looked(void);
uint64_t rtk_script_changes(void);
void rtk_script_spin(void);
// Gives up on a `while` that has had so many turns, or frames since its first, that it seems
// endless.
void rtk_script_turn(uint64_t turns, uint32_t first_frame);

// `what` completes "waits for", and the key's label follows it.
void rtk_script_wait(const void *key, const char *what);
void rtk_script_wake(const void *key);
uint64_t rtk_script_draw(uint64_t bound);
const char *rtk_script_thread_name(void);
const char *rtk_script_object_name(const void *object);

// Whether this `spawn` is to fail, under `faults spawn`.
bool rtk_script_spawn_fails(void);

// Ownership. The harness calls `census` whenever it needs to know who holds what, on any thread and
// at any step. That must make no step, and calls rtk_script_edge for each strong or raw reference
// to a live object in a variable, a field, a list or the collection, and rtk_script_list for each
// list.
void rtk_script_set_census(void (*census)(void));
// `owner` is NULL for a root. `place` is the variable's or field's name, or "components", and must
// last for the run. `line` took the reference; for a list, it made the latest `append`.
void rtk_script_edge(const void *owner, const char *place, const void *target, bool is_strong,
                     uint32_t line);
void rtk_script_list(const void *owner, const char *place, size_t count, uint32_t line);
// A strong reference to the object was taken or dropped, at the thread's line. `place` may be NULL.
void rtk_script_held(const void *object, const char *place);
void rtk_script_dropped(const void *object, const char *place);

// A finding at the thread's line. A NULL object stands for the one whose callback is running.
// It returns only if the kind is ignored.
void rtk_script_report(rtk_verdict kind, const void *object, const char *message);
// Ends the run with a finding if a thread was never joined or an object never freed.
void rtk_script_check_leaks(void);
// Ends a run that can't go on after an ignored crash.
noreturn void rtk_script_stop(void);
noreturn void rtk_script_give_up(const char *reason);

#endif
