// sharing.c: a call is a point while another thread is alive, since nothing says whether that
// thread will use the same file later.
//
// A thread that reads a file by the byte would then spend a run's whole budget on points. So once
// it has made a long streak of reads and writes, with no release of its own and no conflict between
// any two threads, its calls are quiet: all but a few count only as plain accesses do. If a quiet
// call turns out to race with another thread's, an exhaustive search starts again and stops at
// each.
#include "subject/model/files/sharing.h"

#include <errno.h>
#include <sys/wait.h>

#include "subject/base/memory.h"
#include "subject/detect/happens_before.h"
#include "subject/detect/racy.h"
#include "subject/detect/shadow.h"
#include "subject/run/light.h"
#include "subject/sched/scheduler.h"
#include "subject/sched/threads.h"

enum { LONG_STREAK = 256, CALLS_FOR_A_POINT = 1024, RECENT_LOOKS = 4, LOOKS_IN_A_WAIT = 64 };

typedef struct habits {
    uint64_t made;             // Its count of new keys.
    uint64_t streak;           // Its count of calls.
    uint64_t stamp, conflicts; // As of its last call.
    bool is_quiet;             // Its present call is.
    uintptr_t looked_at[RECENT_LOOKS];
    uint32_t looks, repeated_looks;
    uint64_t stops;  // Its count of waits, at its last look.
    bool is_waiting; // So its next call yields.
} habits;

typedef struct rtk_quiet_stamps {
    uint32_t capacity;
    struct {
        uint64_t any, exclusive;
    } * of;
} quiet_stamps;

static struct {
    habits *threads; // By id.
    uint32_t capacity;
    uint64_t conflicts;
    bool has_changed; // A file or a name, while there was another thread.
} sharing;

static habits *habits_of(const rtk_thread *thread) {
    RTK_RESERVE(sharing.threads, sharing.capacity, thread->id);
    return &sharing.threads[thread->id];
}

uintptr_t rtk_shared_new_key(const rtk_thread *self) {
    return rtk_shared_key(~(uint64_t)self->id, ++habits_of(self)->made);
}

bool rtk_shared_contents_matter(bool changes) {
    sharing.has_changed |= changes && rtk_threads_live() > 1;
    return sharing.has_changed || rtk_effects.depend;
}

// The search already starts again for each address at which it finds a race.
void rtk_shared_contest(uintptr_t key) {
    if (rtk_racy.is_exhaustive) rtk_racy_add_address(key * RTK_GRANULE % RTK_SHADOW);
}

bool rtk_shared_is_contested(uintptr_t key) {
    return rtk_racy.is_exhaustive && rtk_racy_has_address(key * RTK_GRANULE % RTK_SHADOW);
}

void rtk_shared_step(rtk_thread *self, uintptr_t subject, bool changes, bool may_be_quiet,
                     uintptr_t pc) {
    habits *own = habits_of(self);
    bool is_alone = rtk_threads_live() == 1, is_waiting = own->is_waiting;
    own->is_waiting = false;
    // A light build doesn't see every release, so its streaks would differ from a checked build's.
    if (!may_be_quiet || rtk_light.is_portable || is_waiting || own->stamp != self->stamp ||
        own->conflicts != sharing.conflicts)
        own->streak = 0;
    own->conflicts = sharing.conflicts;
    bool is_quiet = !is_alone && ++own->streak > LONG_STREAK && own->streak % CALLS_FOR_A_POINT;
    if (is_alone || is_quiet) {
        rtk_step_access(self, self->stack_base, pc);
        if (is_quiet && rtk_shared_is_contested(RTK_CONTEST_QUIET_CALLS))
            rtk_stop_at_unlock(self, pc);
    } else if (is_waiting) {
        rtk_yield(self, pc);
    } else {
        // The touches note the dependences. A step of RTK_EFFECT_TRY notes none.
        rtk_step_on(self, RTK_POINT_CALL, (const void *)subject,
                    changes ? RTK_EFFECT_TRY : RTK_EFFECT_READ, pc);
    }
    own = habits_of(self); // Another thread may have moved the table.
    own->is_quiet = is_quiet;
    own->stamp = self->stamp;
    // With no other thread, only another process could end a loop, and retake can't rule that out.
    rtk_effects.changes += is_alone;
}

static bool is_concurrent(const rtk_thread *self, uint64_t stamp) {
    return stamp && !rtk_order_knows(self, rtk_cell_slot(stamp), rtk_cell_epoch(stamp));
}

static void watch_quiet_calls(const rtk_thread *self, rtk_shared *it, bool is_exclusive) {
    for (uint32_t i = 0; it->quiet && i < it->quiet->capacity; i++)
        if (is_concurrent(self, is_exclusive ? it->quiet->of[i].any : it->quiet->of[i].exclusive))
            rtk_shared_contest(RTK_CONTEST_QUIET_CALLS);
    if (!habits_of(self)->is_quiet) return;
    if (!it->quiet) it->quiet = rtk_take(sizeof *it->quiet);
    RTK_RESERVE(it->quiet->of, it->quiet->capacity, self->id);
    it->quiet->of[self->id].any = self->stamp;
    if (is_exclusive) it->quiet->of[self->id].exclusive = self->stamp;
}

void rtk_shared_touch(rtk_thread *self, rtk_shared *it, unsigned how) {
    bool is_exclusive = how & RTK_EXCLUSIVE, is_again = it->user == self->id + 1;
    habits *own = habits_of(self);
    sharing.conflicts += !is_again && it->user && (is_exclusive || it->was_exclusive);
    if (rtk_racy.is_exhaustive) {
        // A streak is one transition, which need name a key only once.
        bool is_noted = own->is_quiet && is_again && it->was_exclusive >= is_exclusive &&
                        it->noted_at == self->sched.counted_steps;
        if (!is_noted || rtk_shared_is_contested(RTK_CONTEST_QUIET_CALLS))
            rtk_depend(it->key, is_exclusive ? RTK_EFFECT_WRITE : RTK_EFFECT_READ);
        it->noted_at = self->sched.counted_steps;
        watch_quiet_calls(self, it, is_exclusive);
    }
    it->user = self->id + 1;
    it->was_exclusive = is_exclusive;
    if (how & RTK_LEARNS) rtk_order_acquire(self, (const void *)it->key);
    if (!(how & RTK_TELLS) || rtk_threads_live() == 1) return;
    // An epoch for each byte would use up the epochs, and send each access down the slow path.
    if (own->is_quiet)
        rtk_order_release_in_epoch(self, (const void *)it->key);
    else
        rtk_order_release(self, (const void *)it->key);
    own->stamp = self->stamp;
}

static bool has_child(void) {
    siginfo_t info;
    return RTK_SYSCALL(SYS_waitid, P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) != -ECHILD;
}

void rtk_shared_note_look(rtk_thread *self, uintptr_t subject) {
    habits *own = habits_of(self);
    bool is_repeated = false;
    for (int i = 0; i < RECENT_LOOKS; i++) is_repeated |= own->looked_at[i] == subject;
    if (!is_repeated) own->looked_at[own->looks++ % RECENT_LOOKS] = subject;
    // A loop that sleeps lets the others run by itself.
    bool is_busy = is_repeated && own->stops == self->sched.stops;
    own->repeated_looks = is_busy ? own->repeated_looks + 1 : 0;
    own->stops = self->sched.stops;
    own->is_waiting = own->repeated_looks >= LOOKS_IN_A_WAIT;
    // A child process may be what it waits for, and then the loop is no livelock.
    if (own->is_waiting && has_child()) rtk_effects.changes++;
}
