// life.h: what a recording alone knows of one object. It has threads and frames, but no lines.
#ifndef RTK_REPORT_LIFE_H
#define RTK_REPORT_LIFE_H

#include "host/store/recording.h"

typedef struct rtk_life {
    bool known;            // The run made, added, removed or freed it, or has a finding about it.
    const char *kind;      // NULL if no probe announced it.
    rtk_finding paragraph; // In the form of a run's `why`.
    char hint[2 * RTK_MAX_NAME]; // What to try instead, if it isn't known.
} rtk_life;

// The result lives as long as the run.
bool rtk_life_read(rtk_recording *recording, rtk_run_result *run, const char *name, rtk_life *out,
                   rtk_error *error);

#endif
