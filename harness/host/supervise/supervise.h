// supervise.h: has a fresh subject do one run or one search. Whatever goes wrong with the subject
// comes back as an inconclusive result with its cause, never as an error. Any thread.
#ifndef RTK_SUPERVISE_SUPERVISE_H
#define RTK_SUPERVISE_SUPERVISE_H

#include "host/store/events.h"
#include "host/store/recorder.h"
#include "host/supervise/gdb.h"
#include "host/supervise/intake.h"
#include "host/supervise/process.h"

// As --backend spells each rtk_backend_choice. Ends with NULL.
extern const char *const rtk_backend_names[];

// Results borrow the target's and the plan's strings.
typedef struct rtk_subject {
    const char *executable; // The program, or the player.
    rtk_target target;
    rtk_plan plan;
    rtk_backend_choice backend;
    bool real_files;    // Its runs change the user's files, and not private copies.
    bool has_own_input; // It reads this command's standard input, and not the target's.
    bool may_be_light;  // The command has a use for a light build, and says what that leaves out.
    bool is_one_test;   // Its arguments choose one listed test, or ask for the list.
    bool keeps_no_pictures; // Its recordings are scratch, and not worth a run that draws.
    uint64_t timeout_ns;
    bool patient;                 // Wait for the whole timeout, even if every thread sleeps.
    const rtk_debugger *debugger; // May be NULL. A run that is left unfinished keeps its findings.
    rtk_handover *handover;       // May be NULL. Makes its one run reversible.
    rtk_progress_sink progress;
    rtk_progress_sink shrink_progress; // Its trials are no part of a search's count.
    uint64_t shrink_until_ns;          // By uv_hrtime: no trial starts later. 0: no limit.
    FILE *echo;                        // Gets its output as that comes. May be NULL.
    const _Atomic bool *is_abandoned;  // May be NULL. To set it stops whatever is running.
} rtk_subject;

// Zero: run the plan's strategy, with no events.
typedef struct rtk_once_task {
    const rtk_choices *follow; // Make these choices instead.
    rtk_recorder *recorder;
    rtk_event_sink events;
    bool hashes;     // It gets a trace hash, even with neither of those.
    rtk_text *pin;   // With `follow`: gets the lines of a `schedule` block, each with a line end.
    const char *why; // The name of an object, for the run's `why` to tell of.
    // May be NULL. Is set if the files were private, and the run would have changed the real ones.
    bool *would_change_files;
    rtk_known_test is_known; // May be zero. The run waits for it, and goes on past what is known.
    bool keeps_frames;       // Even a run that is no play gets `play.frames`, with their hashes.
    rtk_picture_sink *pictures; // May be NULL.
} rtk_once_task;

// The caller frees `out`, which has a trace hash if there was a recorder or a sink, or if asked.
void rtk_supervise_once(const rtk_subject *subject, const rtk_once_task *once, rtk_run_result *out);

// Asks for simpler choices that also have the finding with the key `sought`. Nothing has confirmed
// that they do. False if the subject gave none; otherwise the caller frees the items of `out`.
bool rtk_supervise_shrink(const rtk_subject *subject, const rtk_choices *choices, uint64_t sought,
                          rtk_choices *out);

typedef struct rtk_budget {
    uint64_t runs, time_ns; // 0: no limit.
    uint64_t first_run;     // Those between the warm-up and this one have been tried already.
    bool keep_going, stop_if_only_one;
    bool stop_if_several;      // As in a request.
    size_t jobs;               // Subjects that search at once, which changes no result. 0: one.
    bool start_solo;           // Take more than one only once the search proves long.
    uint64_t shard, shards;    // Leave out the other shards' runs. The first counts from 0.
    uint32_t preemption_limit; // As in a request.
    uint32_t causes;           // As in a request.
} rtk_budget;

typedef struct rtk_search {
    rtk_runs reported; // Those with a new finding or an early end. None is confirmed yet.
    uint64_t runs, steps;
    rtk_coverage coverage;
    rtk_backend_choice backend; // Of the last run.
    bool is_exhaustive;
    bool only_one;   // There was no other schedule to try.
    rtk_text reason; // Why the search itself broke off, or empty.
    rtk_text output;
} rtk_search;

void rtk_supervise_search(const rtk_subject *subject, const rtk_budget *budget, rtk_search *out);
// The number of the one run that a search reported, if it stopped there and may go on from there
// with nothing lost. Otherwise 0.
uint64_t rtk_search_clean_until(const rtk_search *search);
void rtk_search_free(rtk_search *search);

#endif
