// children.c: a run and its children share one page, in which each child reports its fate.
#include "subject/model/children.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

#include "common/frameworks.h"
#include "subject/base/memory.h"
#include "subject/base/system.h"
#include "subject/model/frameworks.h"
#include "subject/model/outsiders.h"
#include "subject/model/signals.h"
#include "subject/run/process.h"
#include "subject/run/run.h"

enum { PATIENCE_MS = 2000 };

typedef struct family {
    _Atomic int undecided; // Children that have yet to exec or exit.
    _Atomic bool ran_unchecked;
    int process; // The run's.
} family;

static family *shared;
static bool is_decided; // In a child: of this one.
static bool is_watching;

// Of the calling thread's latest fork.
static _Thread_local struct {
    bool is_watched;
    rtk_thread *self;
} forking __attribute__((tls_model("initial-exec")));

static void decide(void) {
    if (!is_decided) shared->undecided--;
    is_decided = true;
}

static void start_family(void) {
    if (shared) return;
    shared = rtk_memory_for_children(sizeof *shared);
    shared->process = (int)RTK_SYSCALL(SYS_getpid);
}

static void expect_child(void) {
    start_family();
    shared->undecided++;
}

// Our fork handlers lie inside the program's own, so those can wait for a lock under control. They
// lie outside those that libraries registered before control began.
static void before_fork(void) {
    forking.is_watched = rtk_self || rtk_process.parent;
    if (!forking.is_watched) return;
    expect_child();
    rtk_outsiders_expect_child();
    forking.self = rtk_leave_control();
    rtk_process.under_way = false;
}

static void in_parent(void) {
    if (!forking.is_watched) return;
    rtk_process.under_way = true;
    rtk_self = forking.self;
}

// From here on, the hook at each call or write of the program's sets `outsider_ran`.
static void in_child(void) {
    if (!forking.is_watched) return;
    rtk_process.parent = shared->process;
    rtk_process.under_way = true;
    rtk_process.outsider_ran = is_decided = false;
    rtk_signals_leave_to_kernel();
}

void rtk_children_note_caller(uintptr_t pc) {
    if (rtk_self && rtk_framework_starts_death_test(pc)) rtk_run_give_up(RTK_REASON_DEATH_TEST);
}

void rtk_children_watch(void) {
    is_watching = pthread_atfork(before_fork, in_parent, in_child) == 0;
    rtk_outsiders_watch();
}

pid_t rtk_children_fork(pid_t (*real_fork)(void), bool runs_handlers) {
    bool runs_ours = runs_handlers && is_watching;
    if (!runs_ours) before_fork();
    pid_t child = real_fork();
    if (!runs_ours) (child ? in_parent : in_child)();
    if (!forking.is_watched) return child;
    if (child == 0)
        rtk_process.outsider_ran = false; // The program's fork handlers aren't its work.
    if (child < 0) shared->undecided--;
    // A child that forks again and exits has only made way for its own child.
    if (child > 0 && rtk_process.parent) decide();
    return child;
}

static bool is_this_program(const char *path) {
    if (!strchr(path, '/') && strcmp(path, program_invocation_short_name) == 0) return true;
    struct stat named, own;
    rtk_thread *self = rtk_leave_control();
    int error = errno;
    bool is_same = stat(path, &named) == 0 && stat("/proc/self/exe", &own) == 0 &&
                   named.st_dev == own.st_dev && named.st_ino == own.st_ino;
    errno = error;
    rtk_self = self;
    return is_same;
}

void rtk_children_note_spawn(const char *path) {
    if (rtk_self) rtk_outsiders_expect_child();
    if (!(rtk_self || rtk_process.parent) || !is_this_program(path)) return;
    start_family();
    shared->ran_unchecked = true;
}

void rtk_child_note_exec(const char *path) {
    if (!rtk_process.parent) return;
    if (path) rtk_children_note_spawn(path);
    decide();
}

void rtk_child_note_exit(void) {
    if (!rtk_process.parent) return;
    if (!is_decided && rtk_process.outsider_ran) shared->ran_unchecked = true;
    decide();
}

void rtk_child_note_unchecked(void) {
    if (rtk_process.parent) shared->ran_unchecked = true;
}

void rtk_children_require_checked(void) {
    if (!shared || rtk_run.has_finding) return;
    // A search that has met a limit is inconclusive already, and needn't wait in every run.
    int patience_ms = rtk_run.search->limited_runs ? 0 : PATIENCE_MS;
    while (shared->undecided > 0 && !shared->ran_unchecked && patience_ms-- > 0)
        RTK_SYSCALL(SYS_nanosleep, &(struct timespec){.tv_nsec = 1000000});
    if (shared->undecided > 0 || shared->ran_unchecked)
        rtk_run_meet_limit(0, "the program forked a child that ran on in its code, where retake "
                              "checks nothing; run that code with no fork");
}
