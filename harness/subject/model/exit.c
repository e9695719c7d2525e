// exit.c: judges the exit status, and looks for leaks once every destructor has run.
#include "subject/model/exit.h"

#include <stdio.h>

#include "subject/detect/own_blocks.h"
#include "subject/detect/ownership/leaks.h"
#include "subject/detect/ownership/reach.h"
#include "subject/detect/ownership/stale.h"
#include "subject/detect/unset/watch.h"
#include "subject/model/annotations.h"
#include "subject/model/children.h"
#include "subject/model/crashes.h"
#include "subject/model/signals.h"
#include "subject/model/streams.h"
#include "subject/run/finding.h"
#include "subject/run/light.h"
#include "subject/run/process.h"
#include "subject/run/site.h"
#include "subject/run/spare_stack.h"
#include "subject/run/user_fibers.h"
#include "subject/sched/scheduler.h"
#include "subject/sched/threads.h"

void rtk_exit_now(int status) {
    enum { SKIPPED = 77 };
    rtk_crashes_report_handled();
    rtk_blocks_settle();
    status &= 0xff;
    rtk_crashes_report_handed_over(status != 0);
    if (rtk_run.is_watched) rtk_watch_note_exit(rtk_self, status);
    if (status == SKIPPED)
        rtk_run_give_up("the program skipped its test: it exited with status 77");
    if (status) rtk_signals_blame_deadlock(rtk_self);
    rtk_finding_record *finding = status ? rtk_finding_open(RTK_ASSERTION, 0, status) : NULL;
    if (!finding) {
        rtk_children_require_checked();
        rtk_scheduler_end();
    }
    rtk_finding_say(finding, "the program exited with status %d", status);
    if (!rtk_process.main_has_ended) rtk_light_recall_calls(rtk_self, 0);
    rtk_moment now = rtk_moment_of(rtk_self, 0);
    if (rtk_self->call_depth) rtk_finding_add_site(finding, "fault", &now, NULL);
    rtk_finding_raise(finding);
}

static void report_leaks(void *unused) {
    (void)unused;
    // sigaltstack would give a thread its stack for signals back.
    for (const rtk_thread *const *at = rtk_threads_list(); *at; at++)
        if ((*at)->life.alive && (*at)->model.signals.other_stack)
            rtk_reach_add_root((uintptr_t)(*at)->model.signals.other_stack);
    if (rtk_leaks_report_blocks(rtk_threads_list())) rtk_run_end(RTK_ENDED_BY_FINDING, RTK_LEAK);
}

static void check_leaks(rtk_thread *self, bool main_returned) {
    if (rtk_run.scripted || rtk_run.request->ignored & RTK_VERDICT_BIT(RTK_LEAK)) return;
    // The thread's registers and stack are roots, but not the stack of a `main` that has returned.
    __builtin_unwind_init();
    self->stack_pointer = self->id == 0 && main_returned ? self->stack_top : rtk_stack_in_use();
    rtk_notice_stack(self);
    rtk_call_with_room(report_leaks, NULL);
}

void rtk_exit_after_handlers(rtk_thread *self, int status, bool main_returned) {
    rtk_crashes_report_handled();
    rtk_streams_flush_custom(self, 0);
    rtk_blocks_settle();
    if (main_returned && status == 0) rtk_annotate_end_thread(self);
    // Until the process is really gone, other threads may run, and use what has been destroyed.
    if (rtk_threads_live() > 1) rtk_yield(self, 0);
    if ((status & 0xff) == 0) check_leaks(self, main_returned);
    rtk_leave_control();
    fflush_unlocked(NULL);
    rtk_self = self;
    rtk_exit_now(status);
}

void rtk_exit_begin(void) {
    if (rtk_self) rtk_stale_begin_exit(rtk_self);
    rtk_child_note_exit();
}
