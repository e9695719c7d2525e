// finding.h: how a detector reports.
#ifndef RTK_RUN_FINDING_H
#define RTK_RUN_FINDING_H

#include "subject/run/run.h"

// The switch that makes the difference, which each finding names as its last site.
typedef struct rtk_decisive_switch {
    rtk_moment from; // Where a thread stopped for it.
    rtk_name to;
    bool is_next; // It is the switch being made.
} rtk_decisive_switch;

extern rtk_decisive_switch rtk_decisive;

// `key` tells this finding from others of its kind and object, and must be the same in every run.
// NULL if the kind is ignored, or if this run has reported the same already.
rtk_finding_record *rtk_finding_open(rtk_verdict kind, rtk_name object, uint64_t key);
// The key by which the host would know that finding.
uint64_t rtk_finding_key(rtk_verdict kind, rtk_name object, uint64_t key);
// Appends to the message.
void rtk_finding_say(rtk_finding_record *finding, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
// `note` replaces the moment's own, unless it is NULL. Sites past the limit are left out.
void rtk_finding_add_site(rtk_finding_record *finding, const char *role, const rtk_moment *moment,
                          const char *note);
// For a scenario's line, or 0, where thread and frame aren't known.
void rtk_finding_add_line(rtk_finding_record *finding, const char *role, uint32_t line,
                          const char *note);
// For a record that has the form of a finding, and may be none.
void rtk_finding_transmit(rtk_record_type type, const rtk_finding_record *finding);
// Reports it and lets the run go on.
void rtk_finding_send(rtk_finding_record *finding);
// Reports it and ends the run. But in a live run a suppression may turn out to name it, and then
// this returns, and the caller goes on as if rtk_finding_open had given NULL.
void rtk_finding_raise_unless_known(rtk_finding_record *finding);
// The same, for a finding that no run can go on past.
noreturn void rtk_finding_raise(rtk_finding_record *finding);

#endif
