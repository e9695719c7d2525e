// rare_causes.h: the rare outcomes that a run has had, such as a stale load or a spurious wake-up.
//
// A failure that needs one looks impossible to whoever reads the code. So each finding names the
// latest few, as its last sites. Shrinking has by then dropped those that it doesn't need.
#ifndef RTK_RUN_RARE_CAUSES_H
#define RTK_RUN_RARE_CAUSES_H

#include "common/stream/records.h"
#include "subject/run/thread.h"

// The running thread has just had a rare outcome, at `pc`. The roles are in
// common/stream/records.h. Both do nothing unless the run is detailed.
void rtk_rare_cause_note(const rtk_thread *self, uintptr_t pc, const char *role, const char *format,
                         ...) __attribute__((format(printf, 4, 5)));
// Forgets the latest cause if it has this role, for a kind that would crowd out the others. Note
// another at once, to fill its place.
void rtk_rare_cause_drop_latest(const char *role);
// Gives the latest cause a second site.
void rtk_rare_cause_add_site(const char *role, const rtk_moment *moment, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
// A run has many reuses of an address, and only one is named (detect/reuses.h). This replaces it.
void rtk_rare_cause_set_reuse(const rtk_moment *vacated, const rtk_moment *reused,
                              const char *note);

// For finding.c: the sites of the latest causes, in order of time, and then those of the reuse.
typedef struct rtk_rare_site {
    const char *role;
    rtk_moment moment;
    char note[RTK_MAX_NAME];
} rtk_rare_site;

enum { RTK_MOST_RARE_CAUSES = 3, RTK_MOST_RARE_SITES = (RTK_MOST_RARE_CAUSES + 1) * 2 };

uint32_t rtk_rare_causes_list(const rtk_rare_site *out[RTK_MOST_RARE_SITES]);

#endif
