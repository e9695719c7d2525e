// children.c: a run and its children share one page, in which each child reports its fate.
#include "subject/model/children.h"

#include <time.h>

#include "subject/core/memory.h"
#include "subject/core/run.h"
#include "subject/core/system.h"

enum { PATIENCE_MS = 2000 };

typedef struct family {
    _Atomic int undecided; // Children that have yet to exec or exit.
    _Atomic bool ran_unchecked;
    int process; // The run's.
} family;

static family *shared;
static bool is_decided; // In a child: of this one.

static void decide(void) {
    if (!is_decided) shared->undecided--;
    is_decided = true;
}

static void expect_child(void) {
    if (!shared) {
        shared = rtk_memory_shared(sizeof *shared);
        shared->process = (int)RTK_SYSCALL(SYS_getpid);
    }
    shared->undecided++;
}

// From here on, the hook at each call of the program's sets `outsider_ran`.
static void become_child(void) {
    rtk_leave_control();
    rtk_run.parent_process = shared->process;
    rtk_run.under_way = true;
    rtk_run.outsider_ran = is_decided = false;
}

pid_t rtk_children_fork(pid_t (*real_fork)(void)) {
    if (!rtk_self && !rtk_run.parent_process) return real_fork();
    expect_child();
    rtk_thread *self = rtk_leave_control();
    rtk_run.under_way = false; // The program's fork handlers run now.
    pid_t child = real_fork();
    if (child == 0) {
        become_child();
        return 0;
    }
    if (child < 0) shared->undecided--;
    // A child that forks again and exits has only made way for its own child.
    if (child > 0 && rtk_run.parent_process) decide();
    rtk_run.under_way = true;
    rtk_self = self;
    return child;
}

static void before_libcs_fork(void) {
    if (rtk_self) expect_child();
}

static void in_libcs_child(void) {
    if (rtk_self) become_child();
}

void rtk_children_watch(void) {
    pthread_atfork(before_libcs_fork, NULL, in_libcs_child);
}

void rtk_child_note_exec(void) {
    if (rtk_run.parent_process) decide();
}

void rtk_child_note_exit(void) {
    if (!rtk_run.parent_process) return;
    if (!is_decided && rtk_run.outsider_ran) shared->ran_unchecked = true;
    decide();
}

void rtk_child_note_unchecked(void) {
    if (rtk_run.parent_process) shared->ran_unchecked = true;
}

void rtk_children_require_checked(void) {
    if (!shared || rtk_run.has_finding) return;
    // A search that has met a limit is inconclusive already, and needn't wait in every run.
    int patience_ms = rtk_run.ledger->limited_runs ? 0 : PATIENCE_MS;
    while (shared->undecided > 0 && !shared->ran_unchecked && patience_ms-- > 0)
        RTK_SYSCALL(SYS_nanosleep, &(struct timespec){.tv_nsec = 1000000});
    if (shared->undecided > 0 || shared->ran_unchecked)
        rtk_run_meet_limit(0, "the program forked a child that ran on in its code, where retake "
                              "checks nothing; run that code with no fork");
}
