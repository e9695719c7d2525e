// run.h: one run, apart from its events: what ran, under which settings, and how it turned out.
#ifndef RTK_MODEL_RUN_H
#define RTK_MODEL_RUN_H

#include "common/base/alloc.h"
#include "common/base/arena.h"
#include "common/base/text.h"
#include "common/base/verdict.h"
#include "common/scenario/scenario.h"
#include "common/stream/records.h"
#include "common/stream/variation.h"
#include "host/model/play.h"
#include "host/model/scene.h"
#include "host/model/settings.h"

typedef RTK_ARRAY(const char *) rtk_strings;
typedef RTK_ARRAY(uint64_t) rtk_keys;
typedef RTK_ARRAY(rtk_choice) rtk_choices;

typedef struct rtk_bytes {
    const char *bytes;
    size_t size;
} rtk_bytes;

// What is run: a scenario or a program. Everything is borrowed.
typedef struct rtk_target {
    const char *path;     // As the user gave it; only for messages.
    const char *scenario; // Its clean text. NULL for a program.
    rtk_selection selection;
    const char *binary; // The program or the user's player, absolute. NULL for the built-in player.
    const char *folder; // Where a program runs, absolute.
    rtk_strings arguments; // After the program's own name.
    rtk_strings variables; // The part of its environment that is recorded, each NAME=VALUE.
    rtk_bytes input;       // What each run of a program reads on its standard input.
} rtk_target;

typedef struct rtk_ledger rtk_ledger;

#define RTK_SETTING_FIELD(NAME, field, ...) uint64_t field;

// A run's parameters. With the target and the choices, they decide everything that the run does.
typedef struct rtk_plan {
    const char *strategy;           // What made the choices. Borrowed.
    RTK_SETTINGS(RTK_SETTING_FIELD) // seed, slack_ns, frames and the other rows of settings.h
    uint32_t ignored;               // RTK_VERDICT_BIT of each kind of finding to pass over.
    rtk_strings suppressions;       // Rules, as in host/known/rule.h. Borrowed.
    rtk_keys muted;                 // Of the findings that those have matched; and marks. Borrowed.
    rtk_ledger *ledger;             // The command's, if it has read rules from files. Borrowed.
    bool writes_suppressions;       // Through the ledger.
    rtk_strings frame_at, traced;   // The patterns of --frame-at and --trace. Borrowed.
    const rtk_play *tape;           // Whose inputs the run gets. Borrowed; may be NULL.
    uint64_t last_step;             // The run ends there. 0: no limit.
    // A search makes the choices of `prefix`, if any, until `from_frame` begins. Borrowed.
    const rtk_choices *prefix;
    uint32_t from_frame;
    uint32_t causes; // RTK_CAUSE_BIT of each that a search varies, for a desync. Never recorded.
    bool seeks_only_desync;
} rtk_plan;

static inline bool rtk_plan_has_rules(const rtk_plan *plan) {
    return plan->suppressions.count || plan->writes_suppressions;
}

// How many distinct findings its rules have matched.
size_t rtk_plan_suppressed(const rtk_plan *plan);

// A place in compiled code. Zero: not known.
typedef struct rtk_code_place {
    const char *function, *file;
    uint32_t line;
} rtk_code_place;

// Whose code it is. The system's includes standard headers, and libraries with no source lines.
typedef enum rtk_owner {
    RTK_OWNER_SYSTEM,
    RTK_OWNER_USER,
    RTK_OWNER_RETAKE,
    RTK_OWNER_COUNT
} rtk_owner;

extern const char *const rtk_owner_names[RTK_OWNER_COUNT];

// One frame of a stack. A subject gives the first two fields, and rtk_resolve_sites the rest.
typedef struct rtk_caller {
    const char *module;
    uint64_t offset; // A return address, as the module's file numbers it.
    rtk_code_place place;
    rtk_owner owner;
    bool inlined; // Into the next one, which has the same address.
} rtk_caller;

typedef struct rtk_site {
    const char *role;
    const char *thread;    // Empty for a reference that no thread was seen to take.
    const char *note;      // May be NULL.
    uint32_t frame;        // May be RTK_FRAME_UNKNOWN.
    uint32_t line;         // In the scenario, or 0.
    rtk_code_place native; // Of the caller that stands for the site: the user's innermost.
    rtk_caller *callers;   // Innermost first.
    size_t caller_count;
    uint64_t first_cell, last_cell; // Where in the run it may lie (turns.h). 0: not known.
    const char *sent_note;          // With its mentions (scene.h), if it had any. Never recorded.
} rtk_site;

// What one of a finding's threads runs, and where it came from.
typedef struct rtk_origin {
    const char *thread;
    const char *function; // May be NULL.
    rtk_site started;     // In the thread that started it.
    // What the subject sent, for host/names/ to find `function` from. Never recorded.
    uint64_t start;
    rtk_site outermost;
} rtk_origin;

typedef struct rtk_finding {
    rtk_verdict kind;
    uint64_t key;
    const char *object; // May be NULL.
    const char *message;
    uint32_t frame, preemptions;
    rtk_site *sites;
    size_t site_count;
    rtk_origin *origins; // Of its sites' threads, but for main. A scenario's have none.
    size_t origin_count;
    // For host/names/, and never recorded. Both may be NULL.
    const char *sent_message; // With its mentions.
    const rtk_scene *scene;
} rtk_finding;

typedef RTK_ARRAY(rtk_finding) rtk_findings;

enum { RTK_HASH_TEXT = 17 };

// A file of the user's code that took part in a run.
typedef struct rtk_build {
    const char *path, *hash;
} rtk_build;

// Zero is empty.
typedef struct rtk_run_result {
    int64_t id;           // In its recording, or 0.
    int64_t reference_id; // For a desync, the id of the other run, or 0. Never recorded.
    rtk_target target;
    rtk_plan plan;
    uint64_t schedule, budget; // Its number in a search, and that search's most runs; or 0.
    rtk_verdict verdict;
    const char *reason;  // Why it ended early or is inconclusive, or NULL.
    bool stopped_itself; // The subject gave that reason: a limit, or a schedule it can't follow.
    bool is_light;       // A light build made it. Never recorded.
    bool met_limit;      // It ended at a limit that another schedule might not meet.
    // In a search's first run that met a limit: the numbers of the later ones that only met one.
    rtk_keys also_limited;
    uint64_t steps, event_count;
    char trace_hash[RTK_HASH_TEXT];
    rtk_findings findings; // The one that gave the verdict is first.
    rtk_findings why;      // Paragraphs about an object, if they were asked for. Never recorded.
    rtk_findings stacks;   // If it met a limit: one, with a site for each thread. Never recorded.
    rtk_findings wakes;    // Under suppressions: the waits that woke spuriously. Never recorded.
    RTK_ARRAY(rtk_site) stops; // Where turns end, with the reason as the role.
    rtk_choices choices;
    rtk_play play;               // Under a plan's tape it has no inputs of its own.
    RTK_ARRAY(rtk_build) builds; // The target's binary is first.
    rtk_strings modules; // If it has a finding: each loaded file of code, in order. Never recorded.
    rtk_text output;     // What the subject printed.
    rtk_arena arena;
} rtk_run_result;

typedef RTK_ARRAY(rtk_run_result) rtk_runs;

// A copy that lives as long as the run. NULL for NULL.
const char *rtk_run_keep(rtk_run_result *run, const char *text);
// Makes the run inconclusive. It loses its findings, which nothing has confirmed.
void rtk_run_make_inconclusive(rtk_run_result *run, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
bool rtk_keys_have(const rtk_keys *keys, uint64_t key);
// Whether its kind is ignored, or its key muted.
bool rtk_plan_passes_over(const rtk_plan *plan, const rtk_finding *finding);
// Whether it is where the decisive switch came, and so no part of the fault itself.
bool rtk_site_is_switch(const rtk_site *site);
// If the site tells of a rare outcome, such as a stale load, what that is called. It is "" for an
// outcome's second site, and NULL for any other site.
const char *rtk_site_rare_outcome(const rtk_site *site);
// Whether it is either of those, which tell how the schedule came to the fault.
bool rtk_site_is_of_schedule(const rtk_site *site);
// Whether it is only advice, in its note.
bool rtk_site_is_hint(const rtk_site *site);
// Whether it has a part in the fault. To have made the memory or started the thread is none, unless
// the fault is that the object is kept too long.
bool rtk_site_is_at_fault(const rtk_finding *finding, const rtk_site *site);
// What the run varied, in a search for a desync.
rtk_cause rtk_run_cause(const rtk_run_result *run);
// Matches on kind and key.
bool rtk_run_has_finding(const rtk_run_result *run, const rtk_finding *finding);
// The first finding of `seen` that `again` lacks, or NULL.
const rtk_finding *rtk_first_lost(const rtk_run_result *seen, const rtk_run_result *again);
// NULL if none met a limit.
rtk_run_result *rtk_first_limited(const rtk_runs *runs);
// How many of a search's runs met one.
size_t rtk_count_limited(const rtk_runs *runs);
void rtk_run_free(rtk_run_result *run);
void rtk_runs_free(rtk_runs *runs);

#endif
