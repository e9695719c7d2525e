// run.h: the state of the run as a whole, what it sends to the host, and how it ends.
#ifndef RTK_RUN_RUN_H
#define RTK_RUN_RUN_H

#include <stdnoreturn.h>

#include "common/base/random.h"
#include "common/base/verdict.h"
#include "common/stream/stream.h"
#include "subject/run/thread.h"

enum { RTK_MAX_KNOWN_FINDINGS = 4096 };

// Where the runs that learn have seen races, as a bit for each hash. detect/racy.h has the calls.
typedef struct rtk_racy_places {
    uint32_t site_count, address_count;
    uint64_t sites[(1 << 18) / 64], addresses[(1 << 18) / 64];
} rtk_racy_places;

// What a search and its runs tell each other. It outlives each run.
typedef struct rtk_search_state {
    // The run at hand.
    uint64_t number;
    bool ended;      // It came to rtk_run_end.
    bool found;      // It had a finding that no earlier run had, or the one that is sought.
    bool gave_up;    // It ended early, and so would any other.
    bool had_choice; // At some step it could have done otherwise.
    uint32_t ending, kind;
    uint64_t steps, syscalls; // The second counts only those that a reset in place saw.
    uint64_t cost;            // In the units of --max-steps.
    uint64_t signature;       // The same if it goes the same way.

    // The runs so far.
    uint64_t limited_runs; // That met a limit.
    uint64_t step_limit;   // If not 0, it takes the place of a higher one in the request.

    // The workers.
    uint32_t backend;
    uint32_t stacks_wanted;
    uint64_t runs_in_place;
    uint64_t resume_at; // If not 0, the worker's last run doesn't count, and this one is next.
    bool is_over;

    uint32_t known_count;
    uint64_t known[RTK_MAX_KNOWN_FINDINGS]; // The keys of the findings so far.
    rtk_racy_places racy;
} rtk_search_state;

// What a step does to something that another thread might touch.
typedef enum rtk_effect {
    RTK_EFFECT_UNKNOWN, // Anything, to anything.
    RTK_EFFECT_NONE,
    RTK_EFFECT_READ,
    RTK_EFFECT_WRITE,
    RTK_EFFECT_LOCK, // Having waited for as long as it took.
    RTK_EFFECT_TRY,  // Takes a lock, where it might as well have failed.
    RTK_EFFECT_UNLOCK,
} rtk_effect;

typedef struct rtk_run_state {
    bool accesses_are_steps;
    bool detailed;      // Findings get their sites.
    bool scripted;      // The program is the scenario player.
    bool learning;      // It is part of the warm-up.
    bool is_exhaustive; // It is part of a search that claims to try every schedule.
    bool has_hooks;     // Some of the program was compiled with them.
    bool is_live;       // Someone is playing it now.
    bool is_play;       // It is live, or has the inputs of a run that was.
    bool under_way;     // Its main thread has started, and this is no child of the program's.
    bool has_finding;   // One that is neither ignored nor suppressed.
    bool outsider_ran;  // Instrumented code ran on a thread outside control.
    int parent_process; // In a child that the program has forked, the run's own process. Else 0.
    uint64_t alarm_ns;  // When a signal would come, or 0.
    uint64_t changes;   // Moves whenever something happens that could end a spin.
    uint64_t steps, events;
    uint64_t cost; // Of its steps, in the units of --max-steps.
    uint64_t now_ns;
    uint32_t frame;
    uint32_t preemptions, live_threads;
    uint64_t number, seed;
    rtk_random random;        // The program's.
    bool stops_at_accesses;   // The strategy's `next_stop` is asked.
    bool stops_at_unlocks;    // The strategy is asked there too.
    bool depends_on_accesses; // `depend` hears of plain accesses too.
    bool has_tried_lock;      // A lock was tried, or waited for with a deadline.
    void (*depend)(uintptr_t key, rtk_effect effect); // May be NULL.
    const rtk_thread *last_thread;                    // The one that ended the run.
    rtk_moment decisive; // Where a thread stopped for the switch that makes the difference.
    rtk_name decisive_to;
    bool is_decisive; // That switch is the one being made.
    const rtk_request *request;
    rtk_stream *stream;
    rtk_search_state *search;
} rtk_run_state;

extern rtk_run_state rtk_run;

// Writes to a thread's own stack are part of its fingerprint, and no change to others.
static inline void rtk_run_note_write(const rtk_thread *thread, uintptr_t address) {
    rtk_run.changes += address - thread->stack_base >= thread->stack_top - thread->stack_base &&
                       !thread->observing;
}

static inline void rtk_depend(uintptr_t key, rtk_effect effect) {
    if (__builtin_expect(rtk_run.depend != NULL, 0)) rtk_run.depend(key, effect);
}

// For each address of a long loop over memory, which the host must not take for a stall.
static inline void rtk_run_pulse(uintptr_t address) {
    if (__builtin_expect(address % (1 << 20) == 0, 0)) rtk_run.stream->progress.pulse++;
}

// Waits while the ring is full.
void rtk_run_send(rtk_record_type type, const void *body, size_t size);
void rtk_run_log_choice(const rtk_thread *thread, rtk_choice_kind kind, uint64_t value);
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
