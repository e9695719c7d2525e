// snapshot.c: judges whether a set-up can be shared, and suspends and resumes its thread.
#include "subject/search/workers/snapshot.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "subject/base/maps.h"
#include "subject/base/memory.h"
#include "subject/base/system.h"
#include "subject/detect/shadow.h"
#include "subject/model/shared_files.h"
#include "subject/model/signals.h"
#include "subject/run/elapsed.h"
#include "subject/run/fake_stack.h"
#include "subject/run/run.h"
#include "subject/sched/backend.h"
#include "subject/search/strategies/setups.h"
#include "subject/search/workers/branch.h"
#include "subject/search/workers/reset.h"

enum { COST_OF_A_KEEPER_NS = 3000000 };

// In shared memory.
typedef struct ledger {
    uint64_t spent_ns;   // On set-ups, since the last keeper was made.
    uint64_t failed_key; // The last keeper's, unless it took its snapshot.
    bool is_refused;
    bool are_steps_counted; // The set-up's, toward the run that is resumed next.
} ledger;

static ledger *shared;

static struct {
    uint64_t key, wanted_key;
    size_t shared_bytes; // Of the mappings, before the set-up.
    const rtk_thread *thread;
    uintptr_t context;
    uint64_t kernel_mask;
} snapshot;

void rtk_snapshot_open(void) {
    shared = rtk_memory_shared(sizeof *shared);
}

bool rtk_snapshot_is_due(uint64_t key) {
    return key && !shared->is_refused && key != shared->failed_key &&
           rtk_run.search->backend != RTK_BACKEND_THREADS &&
           shared->spent_ns + rtk_setups_time_ns() >= COST_OF_A_KEEPER_NS;
}

void rtk_snapshot_note_setup(void) {
    shared->spent_ns += rtk_setups_time_ns();
}

void rtk_snapshot_begin(uint64_t key) {
    shared->spent_ns = 0;
    shared->failed_key = snapshot.wanted_key = key;
    snapshot.shared_bytes = rtk_maps_shared_bytes();
}

static bool has_one_real_thread(void) {
    enum { LINKS_WITH_ONE_THREAD = 3 };
    struct stat tasks = {0};
    RTK_SYSCALL(SYS_newfstatat, AT_FDCWD, "/proc/self/task", &tasks);
    return tasks.st_nlink == LINKS_WITH_ONE_THREAD;
}

static bool has_child(void) {
    siginfo_t unused;
    return RTK_SYSCALL(SYS_waitid, P_ALL, 0, &unused, WEXITED | WNOHANG | WNOWAIT | __WALL) !=
           -ECHILD;
}

static bool has_pending_signal(void) {
    uint64_t pending = 0;
    RTK_SYSCALL(SYS_rt_sigpending, &pending, sizeof pending);
    return pending != 0;
}

static bool can_be_shared(const rtk_thread *self) {
    // Not on a stack for signals or a fiber's, where a reset would have to know of two stacks.
    return rtk_is_on_real_stack(self, rtk_stack_in_use()) && has_one_real_thread() &&
           !has_child() && !has_pending_signal() && !rtk_file_locks_were_taken() &&
           rtk_maps_shared_bytes() == snapshot.shared_bytes;
}

bool rtk_snapshot_take(rtk_thread *self) {
    shared->is_refused = !can_be_shared(self) || !rtk_branch_prepare(RTK_BASELINE_BRANCH);
    if (shared->is_refused) return false;
    shared->failed_key = 0;
    shared->are_steps_counted = true;
    snapshot.key = snapshot.wanted_key;
    snapshot.thread = self;
    rtk_signals_keep_actions();
    rtk_shadow_settle();
    // The program's handlers are in place, and a signal to the keeper isn't meant for any run.
    uint64_t every_signal = UINT64_MAX;
    RTK_SYSCALL(SYS_rt_sigprocmask, SIG_SETMASK, &every_signal, &snapshot.kernel_mask,
                sizeof every_signal);
    rtk_fibers_suspend(&snapshot.context);
    return true;
}

uint64_t rtk_snapshot_key(void) {
    return snapshot.key;
}

void rtk_snapshot_enter_worker(void) {
    if (snapshot.key) rtk_block_in_kernel(snapshot.kernel_mask);
}

bool rtk_snapshot_arm_reset(uintptr_t floor) {
    return rtk_reset_arm(floor, snapshot.thread, snapshot.context);
}

void rtk_snapshot_resume(void) {
    // The steps that a search reports mustn't depend on where its runs start.
    _Atomic uint64_t *shown = &rtk_run.stream->progress.steps;
    if (!shared->are_steps_counted)
        atomic_store_explicit(shown, *shown + rtk_elapsed.steps, memory_order_relaxed);
    shared->are_steps_counted = false;
    rtk_run.stream->progress.step_counter = (uintptr_t)&snapshot.thread->steps;
    // A run that ends unblocks every signal.
    if (snapshot.thread->signal_mask) rtk_block_in_kernel(snapshot.thread->signal_mask);
    rtk_fibers_resume(snapshot.thread, snapshot.context);
}
