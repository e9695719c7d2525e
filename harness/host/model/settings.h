// settings.h: the one table of a run's numeric settings. A row makes a field of rtk_plan, an option
// of `run`, `explore`, `check` and `bisect`, the copy into the subject's request, and a place in
// recordings. `record` takes only the settings that it lists.
//
// To add a setting, add a row with RTK_STORED_IN_LISTS, and a field of the same name to rtk_request
// in common/stream/stream.h, which is where the subject reads it.
#ifndef RTK_MODEL_SETTINGS_H
#define RTK_MODEL_SETTINGS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "common/stream/stream.h"

// How an option spells the value: 12, 250ms, 512M or one of a list of words.
typedef enum rtk_unit { RTK_UNIT_COUNT, RTK_UNIT_DURATION, RTK_UNIT_SIZE, RTK_UNIT_WORD } rtk_unit;

// As --memory-model spells each rtk_memory_model. Ends with NULL.
extern const char *const rtk_memory_model_names[];
// The same, for a setting that is 1 when something is off.
extern const char *const rtk_on_or_off[];

// Where a recording keeps the value, under the field's name.
typedef enum rtk_storage {
    RTK_STORED_IN_LISTS,  // A row of `setup_lists`, left out for the default. Needs no new format.
    RTK_STORED_IN_SETUPS, // A column of `setups`.
    RTK_STORED_IN_RUNS,   // A column of `runs`, which is written and read with the run's summary.
} rtk_storage;

typedef struct rtk_setting {
    const char *name; // Of the field, in rtk_plan, in rtk_request and in recordings.
    size_t offset;    // In rtk_plan.
    const char *option, *help;
    const char *listed_before; // The option that follows it in --help. NULL: --json.
    rtk_unit unit;
    const char *const *words; // For RTK_UNIT_WORD. The value is an index.
    uint64_t fallback;        // The default. 0, where that is below `least`, stands for "no limit".
    uint64_t least, most;     // What the option accepts. A `most` of 0: no limit.
    rtk_storage storage;
    bool is_inherited; // Under --from, the recorded run's value is the default.
} rtk_setting;

// ROW(NAME, field, the members of its rtk_setting from `option` on)
// clang-format off
#define RTK_SETTINGS(ROW)                                                                          \
    ROW(SEED, seed, "--seed", "decides the schedules and the scenario's random numbers",           \
        .listed_before = "--runs", .fallback = 1, .storage = RTK_STORED_IN_RUNS)                   \
    ROW(SLACK, slack_ns, "--slack", "how far a sleeper may get ahead of others (default: 100ms)",  \
        .listed_before = "--real-files", .unit = RTK_UNIT_DURATION,                                \
        .fallback = RTK_DEFAULT_SLACK_NS, .most = INT64_MAX, .storage = RTK_STORED_IN_SETUPS)      \
    ROW(CORES, cores, "--cores", "the processor count that a program sees (default: 4)",           \
        .listed_before = "--real-files", .fallback = RTK_DEFAULT_CORES, .least = 1,                \
        .most = RTK_MOST_CORES, .storage = RTK_STORED_IN_LISTS, .is_inherited = true)              \
    ROW(MEMORY_MODEL, memory_model, "--memory-model",                                              \
        "what a search lets an atomic load return: c11 (default) or sc",                           \
        .listed_before = "--real-files", .unit = RTK_UNIT_WORD, .words = rtk_memory_model_names,   \
        .most = RTK_MEMORY_SC, .storage = RTK_STORED_IN_LISTS, .is_inherited = true)               \
    ROW(NO_SPURIOUS_WAKES, no_spurious_wakes, "--spurious-wakes",                                  \
        "whether a search may end a wait with no signal: on (default) or off",                     \
        .listed_before = "--real-files", .unit = RTK_UNIT_WORD, .words = rtk_on_or_off, .most = 1, \
        .storage = RTK_STORED_IN_LISTS, .is_inherited = true)                                      \
    ROW(FRAMES, frames, "--frames", "end a run after N frames, with no leak check",                \
        .listed_before = "--ignore", .least = 1, .storage = RTK_STORED_IN_SETUPS,                  \
        .is_inherited = true)                                                                      \
    ROW(MAX_STEPS, max_steps, "--max-steps", "the most steps in a run (default: 100000000)",       \
        .fallback = RTK_DEFAULT_MAX_STEPS, .least = 1, .most = INT64_MAX,                          \
        .storage = RTK_STORED_IN_SETUPS, .is_inherited = true)                                     \
    ROW(MAX_EVENTS, max_events, "--max-events", "the most events in a run (default: 10000000)",    \
        .fallback = RTK_DEFAULT_MAX_EVENTS, .least = 1, .most = INT64_MAX,                         \
        .storage = RTK_STORED_IN_SETUPS, .is_inherited = true)                                     \
    ROW(MAX_MEMORY, max_memory, "--max-memory", "the most memory for a run (default: 4G)",         \
        .unit = RTK_UNIT_SIZE, .fallback = RTK_DEFAULT_MAX_MEMORY, .least = 1 << 20,               \
        .most = RTK_LARGEST_MAX_MEMORY, .storage = RTK_STORED_IN_SETUPS, .is_inherited = true)
// clang-format on

#define RTK_SETTING_ENUMERATOR(NAME, ...) RTK_SETTING_##NAME,
enum { RTK_SETTINGS(RTK_SETTING_ENUMERATOR) RTK_SETTING_COUNT };

#define RTK_SETTING_BIT(NAME) (UINT64_C(1) << RTK_SETTING_##NAME)

extern const rtk_setting rtk_run_settings[RTK_SETTING_COUNT];

struct rtk_plan;
uint64_t rtk_setting_get(const rtk_setting *setting, const struct rtk_plan *plan);
void rtk_setting_set(const rtk_setting *setting, struct rtk_plan *plan, uint64_t value);
void rtk_settings_set_defaults(struct rtk_plan *plan);
void rtk_settings_to_request(const struct rtk_plan *plan, rtk_request *request);

#endif
