// variation.h: what a run varies in a search for a desync, and how its recording holds that.
#ifndef RTK_STREAM_VARIATION_H
#define RTK_STREAM_VARIATION_H

#include "common/stream/records.h"

// Recordings store these numbers.
typedef enum rtk_cause {
    RTK_CAUSE_NONE, // The reference, with which the other runs are compared.
    RTK_CAUSE_SCHEDULE,
    RTK_CAUSE_ADDRESS,
    RTK_CAUSE_CLOCK,
    RTK_CAUSE_UNINITIALIZED,
    RTK_CAUSE_COUNT,
} rtk_cause;

#define RTK_CAUSE_BIT(cause) ((uint32_t)1 << (cause))
#define RTK_ALL_CAUSES (RTK_CAUSE_BIT(RTK_CAUSE_COUNT) - RTK_CAUSE_BIT(RTK_CAUSE_SCHEDULE))

static inline const char *rtk_cause_name(rtk_cause cause) {
    static const char *const names[] = {"none", "schedule", "address", "clock", "uninitialized"};
    return names[cause];
}

// The role of the site at which a desync's two runs part.
#define RTK_ROLE_PARTS "parts"

// The accesses that lead from the cause to the state (subject/detect/desync/flow.h).
typedef enum rtk_flow_part {
    RTK_FLOW_BEFORE, // The same thread's access just before the origin.
    RTK_FLOW_ORIGIN,
    RTK_FLOW_TAKEN,  // Another thread reads what the origin wrote.
    RTK_FLOW_HANDED, // The latest write that another thread read.
    RTK_FLOW_STORED, // The latest write of all.
    RTK_FLOW_PARTS,
} rtk_flow_part;

enum { RTK_QUOTED_LINE = 96 };

// A run's choices start with this struct, as choices of the kind RTK_CHOICE_VARIED. Each has the
// index of one 64-bit word as its `step`. Words that are 0 are left out, but for the first. So
// fields may only be added at the end.
typedef struct rtk_variation {
    uint64_t cause;
    uint64_t draws;      // Decides the program's random numbers. It is the same in all the runs.
    uint64_t is_watched; // Frames get a fill too (subject/detect/unset/watch.h).

    // The reference has none of the rest.
    uint64_t way, seed; // Which kind of change, and its details.
    // A run numbers its heap blocks and threads, or its reads of the clock, or its fresh bytes.
    // Only those from `from` up to `to` are varied.
    uint64_t from, to;

    // The story of a desync, in the run that raises the finding. `state` counts from 1, and is 0 in
    // any other run.
    uint64_t channel, state, fingerprint;
    uint64_t culprit;                 // The number of the varied thing that decides, plus one.
    uint64_t ticks[RTK_FLOW_PARTS];   // 0: there is no such access.
    char other_line[RTK_QUOTED_LINE]; // What the reference prints there.
} rtk_variation;

enum {
    RTK_VARIATION_WORDS = sizeof(rtk_variation) / sizeof(uint64_t),
    RTK_REFERENCE_WORDS = offsetof(rtk_variation, way) / sizeof(uint64_t),
};

static inline rtk_cause rtk_choices_cause(const rtk_choice *choices, size_t count) {
    bool has_cause = count && choices->kind == RTK_CHOICE_VARIED && choices->step == 0 &&
                     choices->value < RTK_CAUSE_COUNT;
    return has_cause ? (rtk_cause)choices->value : RTK_CAUSE_NONE;
}

#endif
