// stream.h: the memory that the host shares with a subject: one request in, records out.
//
// The host makes a memfd of sizeof(rtk_stream) plus the request's spans, fills in `version` and
// `request`, and names the descriptor in RTK_STREAM_VARIABLE. A subject serves that one request and
// exits. The subject may write anything anywhere, so the host trusts nothing that it reads back.
#ifndef RTK_STREAM_STREAM_H
#define RTK_STREAM_STREAM_H

#include <stdalign.h>
#include <stdatomic.h>
#include <stdbool.h>

#include "common/stream/records.h"
#include "common/stream/ticks.h"

#define RTK_STREAM_VARIABLE "RETAKE_STREAM_FD"

// A subject calls this empty function on the thread of each finding, for a debugger to stop at.
#define RTK_STOP_FUNCTION "retake_stop"
// All of the harness's code in a subject lies in the ELF section of this name.
#define RTK_OWN_SECTION "retake_text"

// Ends the reason of a single run that fibers couldn't make.
#define RTK_NEEDS_THREADS "needs --backend threads"

// The build defines RTK_STREAM_VERSION, as a hash of this folder's headers.
enum { RTK_RING_BYTES = 4 << 20 };

// Bytes after the rtk_stream. The offset counts from its start, and is a multiple of 8.
typedef struct rtk_span {
    uint64_t offset, size;
} rtk_span;

typedef enum rtk_mode {
    // One run in this process, as run 1 of `strategy`. It sends every finding and choice as they
    // come, and an END unless it is killed.
    RTK_MODE_ONCE,
    // Runs 1 to `runs`. It is silent about a run, unless that has a finding that no earlier one
    // had, or ends early: then it sends the run's new findings, choices and END. It stops after a
    // finding unless `keep_going` is set, and after any early end but a limit. Of the runs that
    // only meet a limit, all but the first send just their END.
    RTK_MODE_SEARCH,
    // Looks for a simpler schedule than `choices` that has the finding `sought`. It sends the best
    // one's choices, which may be the same, and then an END whose `run` counts the runs that it
    // took. That ends DIVERGED, with no choices, if even the given ones don't have the finding.
    RTK_MODE_SHRINK,
} rtk_mode;

typedef enum rtk_backend_choice {
    RTK_BACKEND_AUTO,    // Threads for ONCE, and otherwise the fastest that can be trusted.
    RTK_BACKEND_THREADS, // Real threads, and a fork for each run.
    RTK_BACKEND_FORK,    // Fibers, and a fork for each run.
    RTK_BACKEND_FIBERS,  // Fibers, and a reset in place for as long as that can be trusted.
} rtk_backend_choice;

// Recordings store these numbers.
typedef enum rtk_memory_model { RTK_MEMORY_C11, RTK_MEMORY_SC } rtk_memory_model;

// A tape holds a play's inputs. Each source's header is followed by all of its entries in order,
// and each entry by its bytes, padded to a multiple of 8.
typedef struct rtk_tape_source {
    char name[RTK_MAX_NAME];
    uint64_t size; // Of its entries.
} rtk_tape_source;

typedef struct rtk_tape_entry {
    uint32_t frame, call;
    uint64_t size;
} rtk_tape_entry;

// The host adds this source to a play that was inconclusive: the reason, at its last whole frame.
#define RTK_SOURCE_GAVE_UP "gave up"

static inline size_t rtk_tape_footprint(size_t size) {
    return sizeof(rtk_tape_entry) + (size + 7) / 8 * 8;
}

// The warm-up: every job and shard of a search makes these runs first, and the strategies that
// learn take their profile from them.
enum { RTK_WARM_UP_RUNS = 12 };

// A finding's key covers this many return addresses of each site, and any further one that the
// request marks (subject/run/known.h). Keys are odd and marks even, so that one list holds both.
enum { RTK_KEY_CALLERS = 6 };

// The address is as the module's file numbers it.
static inline uint64_t rtk_mark_of(uint64_t return_address) {
    return return_address * 2;
}

static inline bool rtk_is_mark(uint64_t item) {
    return item % 2 == 0;
}

// The frames whose pixels the host wants: from `first` to `last` in steps of `every`, and `also`.
// Zero is none.
typedef struct rtk_picture_wish {
    uint32_t first, last, every, also;
    uint8_t draws_all; // Leave out no drawing, even far from those frames.
} rtk_picture_wish;

// The host fills in every field: the subject has no defaults.
typedef struct rtk_request {
    uint32_t mode;
    char strategy[16];        // A name from common/strategies.h.
    uint8_t events;           // Send NAME, OBJECT and EVENT records. ONCE only.
    uint8_t keep_going;       // SEARCH only.
    uint8_t stop_if_only_one; // SEARCH only: stop after a few runs if there is only one schedule.
    uint8_t stop_if_several;  // With that: also stop as soon as there proves to be more.
    uint8_t asks_after_first_run; // SEARCH only: then wait for `progress.after_first_run`.
    uint32_t ignored;             // RTK_VERDICT_BIT of each kind of finding to pass over.
    uint64_t seed;
    uint64_t runs;    // 0: no limit.
    uint64_t time_ns; // No run starts after this much real time. 0: no limit.
    uint64_t slack_ns;
    uint64_t frames; // A run ends, with no leak check, after this many frames. 0: no limit.
    uint64_t max_steps, max_events, max_memory;
    uint32_t cores;       // The processor count that the program sees.
    uint8_t memory_model; // An rtk_memory_model: what a search lets an atomic operation do.
    uint8_t no_spurious_wakes;
    uint8_t is_built_in;   // The subject is the player, on the built-in loop.
    uint8_t private_files; // Each run starts from the same files, and its changes go to copies.
    rtk_span scenario;     // Its text. Empty for a program.
    rtk_span choices;      // rtk_choice[], for `follow`.
    // uint64_t[]: keys of findings to pass over, as if their kind were ignored; and marks.
    rtk_span muted;
    uint8_t has_rules;             // There are suppressions, so the run may go on past a finding.
    uint8_t asks_host;             // ONCE: after each FINDING, wait for `progress.answers` to move.
    uint32_t kinds_not_to_stop_at; // RTK_VERDICT_BIT of those that don't call RTK_STOP_FUNCTION.
    rtk_span tracing;              // The functions to follow, as tracing.h has them.
    uint32_t stop_frame;   // Call RTK_STOP_FUNCTION as this frame begins. 0: only at findings.
    uint8_t backend;       // An rtk_backend_choice.
    uint8_t sends_turns;   // With `events`.
    uint8_t is_reversible; // ONCE: count ticks, and wait for a tracer (ticks.h).
    uint8_t pin; // ONCE with `follow`: also send the run as the lines of a `schedule` block.
    // SEARCH: after the warm-up, only the runs whose number is `share` modulo `shares`. 0: all.
    uint64_t shares, share;
    uint64_t first_run; // SEARCH: after the warm-up, leave out the runs before this one.
    // For `exhaustive`: one more than the most preemptions that a run may have. 0: no bound.
    uint32_t preemption_limit;
    uint8_t causes;         // SEARCH: the RTK_CAUSE_BIT of each to vary, in search of a desync.
    uint8_t needs_state;    // With those: a program with no state to compare is inconclusive.
    uint64_t sought;        // SHRINK: a finding's key.
    char why[RTK_MAX_NAME]; // ONCE: send WHY records about the object of this name, before the END.

    // With a tape, or under `live`, the run is a play. `max_steps` then holds for each frame.
    rtk_span tape;
    uint8_t may_be_light; // The command says that a light build's `ok` checks almost nothing.
    uint32_t from_frame;  // SEARCH and SHRINK: follow `choices` until this frame begins, or 0.
    uint64_t last_step;   // With `follow`: the run ends there, as it does at `frames`. 0: no limit.
    uint64_t end_ns;      // The same, at this virtual time.

    uint8_t sends_frames;      // ONCE: hash each frame's picture, and send FRAME records.
    rtk_picture_wish pictures; // Only with that.
} rtk_request;

enum { RTK_DEFAULT_CORES = 4, RTK_MOST_CORES = 1024 };
#define RTK_DEFAULT_SLACK_NS UINT64_C(100000000)
#define RTK_DEFAULT_MAX_STEPS UINT64_C(100000000)
#define RTK_DEFAULT_MAX_EVENTS UINT64_C(10000000)
#define RTK_DEFAULT_MAX_MEMORY (UINT64_C(4) << 30)
#define RTK_LARGEST_MAX_MEMORY (UINT64_C(32) << 30)

typedef enum rtk_coverage {
    RTK_COVERED_SOME,
    RTK_COVERED_TO_BOUND, // Every schedule within the bound on preemptions, which did cut some off.
    RTK_COVERED_BUT_DRAWS, // Every schedule, but not every value of some large random number.
    RTK_COVERED_ALL,
} rtk_coverage;

// Why a search has ended by itself.
typedef enum rtk_finish {
    RTK_UNFINISHED,
    RTK_FINISHED,
    RTK_FINISHED_ONLY_SCHEDULE, // By `stop_if_only_one`.
    RTK_FINISHED_AT_LIMITS,     // Its runs keep meeting a limit.
    RTK_FINISHED_AS_ASKED,      // By `stop_if_several`, or RTK_FIRST_RUN_IS_ENOUGH.
} rtk_finish;

// The subject writes the first of these, and the host answers with one of the others.
enum { RTK_FIRST_RUN_ASKS = 1, RTK_FIRST_RUN_GO_ON, RTK_FIRST_RUN_IS_ENOUGH };

// What the host watches while it waits.
typedef struct rtk_progress {
    _Atomic uint32_t attached; // The subject's RTK_STREAM_VERSION, once it has the stream.
    _Atomic uint32_t line;     // The scenario's line that last began, or 0.
    _Atomic uint32_t finished; // An rtk_finish.
    _Atomic uint64_t runs;     // The number of the latest that has begun.
    _Atomic uint64_t steps;    // Over all runs so far. It moves in batches.
    _Atomic uint64_t pulse;    // Moves during one long step, such as a large memset.
    // Where the running thread counts each of its steps, in the subject's own memory. If that and
    // the two above stand still, the subject is stuck.
    _Atomic uint64_t step_counter;
    _Atomic uint32_t coverage; // An rtk_coverage, once an exhaustive search has ended by itself.
    _Atomic uint32_t backend;  // The rtk_backend_choice that made the latest run.
    // The host may set this at any time. No run of a higher number starts then. 0: no limit.
    _Atomic uint64_t last_run;
    // The host asks a live game to end: by a signal to pass on to it, or by RTK_STOP_WITH_FRAME.
    _Atomic uint32_t must_stop;
    // For `asks_host`: how many findings the host has judged, and whether a rule named the last.
    _Atomic uint32_t answers, is_known;
    _Atomic uint32_t after_first_run;
    _Atomic uint32_t is_light; // Some of the program was built with --retake-light.
    // For `is_reversible`. The landmarks are set first.
    _Atomic uint32_t process_to_trace;
    rtk_landmarks landmarks;
} rtk_progress;

enum { RTK_STOP_WITH_FRAME = 256 }; // No signal has this number.

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): each side writes its own cache line.
typedef struct rtk_stream {
    uint32_t version; // This and `progress.attached` keep their offsets in every version.
    rtk_progress progress;
    rtk_request request;
    // Both count bytes from the start. `written` moves only past whole records.
    alignas(64) _Atomic uint64_t written;
    alignas(64) _Atomic uint64_t read;
    alignas(64) unsigned char ring[RTK_RING_BYTES];
} rtk_stream;

// Subject. False, with nothing written, while the ring is too full.
bool rtk_stream_write(rtk_stream *stream, rtk_record_type type, const void *body, size_t size);

typedef enum rtk_read_result { RTK_READ_EMPTY, RTK_READ_RECORD, RTK_READ_CORRUPT } rtk_read_result;

// Host. Copies out the next record. `cursor` is the host's own count of bytes read, from 0.
// Only the framing is checked: the type, and that the size suits it.
rtk_read_result rtk_stream_read(rtk_stream *stream, uint64_t *cursor, rtk_record *out);

#endif
