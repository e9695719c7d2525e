// run.h: which run this is, what it sends to the host, and how it ends.
#ifndef RTK_RUN_RUN_H
#define RTK_RUN_RUN_H

#include <stdnoreturn.h>

#include "common/base/verdict.h"
#include "common/stream/stream.h"
#include "subject/run/search_state.h"
#include "subject/run/thread.h"

typedef struct rtk_run_state {
    // Fixed before the program starts.
    const rtk_request *request;
    rtk_stream *stream;
    rtk_search_state *search;
    uint64_t number, seed;
    bool accesses_are_steps;
    bool detailed; // Findings get their sites.
    bool scripted; // The program is the scenario player.
    bool is_live;  // Someone is playing it now.
    bool is_play;  // It is live, or has the inputs of a run that was.

    // retake has changed what the program's allocator does, to find a use after free. Any other
    // fault may be of retake's own making, so it ends the run as if that had been clean.
    bool is_trial;

    bool is_watched; // For unset memory (detect/unset/watch.h).

    // How it turns out.
    bool has_finding; // One that is neither ignored nor suppressed.
    // Why the run's end proves nothing, if the model has had to guess at the world outside. Or
    // NULL.
    const char *doubt;
    const rtk_thread *last_thread; // The one that ended the run.
} rtk_run_state;

extern rtk_run_state rtk_run;

// For each address of a long loop over memory, which the host must not take for a stall.
static inline void rtk_run_pulse(uintptr_t address) {
    if (__builtin_expect(address % (1 << 20) == 0, 0)) rtk_run.stream->progress.pulse++;
}

// Waits while the ring is full.
void rtk_run_send(rtk_record_type type, const void *body, size_t size);
void rtk_run_log_choice(const rtk_thread *thread, rtk_choice_kind kind, uint64_t value);
void rtk_run_log_whole_choice(rtk_choice choice);
void rtk_run_log_event(const rtk_thread *thread, rtk_name event, rtk_name object, rtk_name detail);

// A search's run keeps its choices. They are valid until the next one.
const rtk_choice *rtk_run_choices(uint32_t *count);

// Has `listener` called when this run ends, however it ends, before the host is told. The latest to
// register is called first. To register the same function again changes nothing.
void rtk_run_on_end(void (*listener)(void));
// Has `show_threads` called first if a detailed run meets a limit. `pc` is the running thread's.
void rtk_run_on_limit(void (*show_threads)(uintptr_t pc));
// Has `leave` called last of all, in place of the process's exit. If it returns, the process exits.
void rtk_run_leave_by(void (*leave)(void));

void retake_stop(void);
// Has this run made again on real threads, as all later ones will be. `deed` is what the
// program does that needs them.
noreturn void rtk_run_ask_for_threads(const char *deed);

// `kind` is for RTK_ENDED_BY_FINDING.
noreturn void rtk_run_end(rtk_ending ending, rtk_verdict kind);
// Ends a trial that can show no more. Does nothing in any other run.
void rtk_run_end_trial(void);
// Ends the run, and any search, at something that can't be controlled.
noreturn void rtk_run_give_up(const char *format, ...) __attribute__((format(printf, 1, 2)));
// Ends a run that can't go on, though another schedule might. `pc` is the running thread's, or 0.
noreturn void rtk_run_meet_limit(uintptr_t pc, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
// The same, at the limit of memory.
noreturn void rtk_run_out_of_memory(void);
// The same, after a finding that is passed over but that nothing can run on from.
noreturn void rtk_run_end_at_ignored(rtk_verdict kind, uintptr_t pc);
// Ends a run that can't do as it was told. `line` is the scenario's, or 0.
noreturn void rtk_run_diverge(uint32_t line, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#endif
