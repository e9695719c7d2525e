// stuck.c: says who waits for what when some threads, or all, can never go on.
#include "subject/sched/stuck.h"

#include "common/base/hash.h"
#include "subject/base/assert.h"
#include "subject/base/format.h"
#include "subject/base/map.h"
#include "subject/base/memory.h"
#include "subject/run/elapsed.h"
#include "subject/run/finding.h"
#include "subject/run/objects.h"
#include "subject/run/scene.h"
#include "subject/run/site.h"
#include "subject/run/user_fibers.h"
#include "subject/sched/interrupts.h"
#include "subject/sched/limit.h"
#include "subject/sched/queues.h"
#include "subject/sched/threads.h"

enum { MOST_TOLD = 4 };

typedef struct group {
    const rtk_thread *threads[RTK_MAX_SITES];
    size_t count;
    // The sites at which its threads wait, including threads that don't fit in `threads`.
    rtk_map places;
    uint64_t key;
} group;

// Tells apart the library calls that one function makes. A thread that waits in a library has its
// `pc` there, whichever call led to it. On x86-64 the return address just below the function's
// frame says which call it was.
static uint64_t call_in_progress(const rtk_thread *thread) {
#if defined(__x86_64__)
    enum { LARGEST_FUNCTION = 1 << 20 };
    const rtk_call *call = rtk_call_at(thread, thread->call_depth);
    if (thread->call_depth == thread->call_floor) return 0;
    if (call->stack_pointer - thread->locals_low >= thread->locals_size) return 0;
    uintptr_t offset = ((const uintptr_t *)call->stack_pointer)[-1] - call->entry;
    return offset < LARGEST_FUNCTION ? offset : 0;
#else
    (void)thread;
    return 0;
#endif
}

// The key is a sum over distinct places, so it depends neither on which thread came last nor on how
// many wait at one place.
static void include(group *stuck, const rtk_thread *thread) {
    RTK_ASSERT(thread);
    uint64_t place = rtk_hash_mix(thread->line);
    if (rtk_run.accesses_are_steps)
        place = rtk_hash_pair(place + call_in_progress(thread),
                              rtk_place_in_code(thread, thread->sched.wait.pc));
    if ((*rtk_map_at(&stuck->places, place | 1))++ == 0) stuck->key += rtk_hash_mix(place);
    if (stuck->count < RTK_MAX_SITES) stuck->threads[stuck->count++] = thread;
}

static const rtk_thread *holder_of(const rtk_thread *waiter) {
    const rtk_wait *wait = &waiter->sched.wait;
    if (waiter->state != RTK_THREAD_WAITING || wait->deadline_ns != RTK_NEVER) return NULL;
    const rtk_thread *holder =
        wait->holder && *wait->holder ? rtk_thread_with_id(*wait->holder - 1) : NULL;
    // A lock may have gone with one of the thread's fibers, which another thread can resume.
    return holder && holder->fiber.has_switched && holder != wait->key ? NULL : holder;
}

static rtk_name awaited_name(const rtk_thread *thread) {
    const rtk_wait *wait = &thread->sched.wait;
    return wait->name ? wait->name : rtk_object_get(rtk_object_around((uintptr_t)wait->key))->name;
}

// Only a finding's text may mention an address for the host to name.
static void describe(const rtk_thread *thread, bool is_for_finding, char *out, size_t size) {
    if (thread->state == RTK_THREAD_SPINNING) {
        rtk_format(out, size, "repeats a loop that changes nothing");
        return;
    }
    char name[RTK_MAX_NAME + 4] = "", holder[RTK_MAX_NAME + 16] = "";
    if (awaited_name(thread))
        rtk_format(name, sizeof name, " '%s'", rtk_name_text(awaited_name(thread)));
    else if (is_for_finding && thread->sched.wait.key)
        rtk_scene_mention(RTK_MENTION_NAME, (uintptr_t)thread->sched.wait.key, "", name,
                          sizeof name);
    const rtk_thread *other = holder_of(thread);
    if (other && other != thread->sched.wait.key)
        rtk_format(holder, sizeof holder, ", which %s holds", rtk_name_text(other->name));
    rtk_format(out, size, "waits for %s%s%s", thread->sched.wait.what, name, holder);
}

// What the threads wait for may be held, or have yet to be done, by a fiber that none of them runs.
static void add_parked(const rtk_user_fiber *fiber, void *finding) {
    if (!fiber->runner && !fiber->owner && fiber->call_depth > 1)
        rtk_finding_add_site(finding, "parked", &fiber->parking.at, NULL);
}

// Returns if the kind is ignored.
static void report(rtk_verdict kind, const group *stuck) {
    // The object mustn't depend on which thread came last.
    const rtk_thread *named = NULL;
    for (size_t i = 0; i < stuck->count; i++) {
        const rtk_thread *thread = stuck->threads[i];
        if (awaited_name(thread) && (!named || thread->id < named->id)) named = thread;
    }
    rtk_name object = named ? awaited_name(named) : 0;
    if (kind == RTK_LIVELOCK) object = stuck->threads[0]->name;
    rtk_finding_record *finding = rtk_finding_open(kind, object, stuck->key);
    if (!finding) return;

    for (size_t i = 0; i < stuck->count; i++) {
        const rtk_thread *thread = stuck->threads[i];
        char state[RTK_MAX_MESSAGE];
        describe(thread, true, state, sizeof state);
        if (i < MOST_TOLD)
            rtk_finding_say(finding, "%s%s %s", i ? "; " : "", rtk_name_text(thread->name), state);
        rtk_moment moment = rtk_moment_of(thread, thread->sched.wait.pc);
        rtk_finding_add_site(finding, thread->state == RTK_THREAD_SPINNING ? "spins" : "waits",
                             &moment, NULL);
    }
    rtk_user_fibers_each(add_parked, finding);
    if (stuck->count > MOST_TOLD) rtk_finding_say(finding, "; and more threads wait");
    if (kind == RTK_LIVELOCK)
        rtk_finding_say(finding, "; no thread is left to end the endless loop");
    rtk_finding_raise(finding);
}

void rtk_stuck_check_cycle(const rtk_thread *waiter) {
    // The chain of holders may run into another cycle, whose deadlock is ignored, so the walk has a
    // bound.
    const rtk_thread *at = holder_of(waiter);
    for (int hops = 0; at && at != waiter && hops < RTK_MAX_LIVE_THREADS; hops++)
        at = holder_of(at);
    if (at != waiter) return;

    group cycle = {0};
    do {
        include(&cycle, at);
        at = holder_of(at);
    } while (at != waiter);
    report(RTK_DEADLOCK, &cycle);
}

void rtk_stuck_report(void) {
    group stuck = {0};
    RTK_EACH (thread, RTK_THREAD_SPINNING) include(&stuck, thread);
    rtk_verdict kind = stuck.count ? RTK_LIVELOCK : RTK_DEADLOCK;
    // A pool's idle workers wait too, but are no part of the deadlock.
    RTK_EACH (thread, RTK_THREAD_WAITING)
        if (thread->line || thread->call_depth || thread->id == 0) include(&stuck, thread);
    report(kind, &stuck);
    rtk_run_end_at_ignored(kind, 0);
}

static void add_stack(rtk_finding_record *stacks, const char *role, const rtk_thread *thread,
                      uintptr_t pc) {
    char state[RTK_MAX_NAME];
    bool waits = thread->state == RTK_THREAD_WAITING && !rtk_thread_sleeps(thread);
    if (waits) describe(thread, false, state, sizeof state);
    rtk_moment moment = rtk_moment_of(thread, pc);
    rtk_finding_add_site(stacks, role, &moment, waits ? state : NULL);
}

void rtk_stuck_show_threads(uintptr_t pc) {
    rtk_finding_record *stacks = rtk_take(sizeof *stacks);
    if (rtk_self && rtk_self->state == RTK_THREAD_RUNNING) add_stack(stacks, "runs", rtk_self, pc);
    RTK_EACH (thread, RTK_THREAD_READY)
        add_stack(stacks, "ready", thread, thread->sched.stopped_at);
    RTK_EACH (thread, RTK_THREAD_SPINNING)
        add_stack(stacks, "spins", thread, thread->sched.wait.pc);
    RTK_EACH (thread, RTK_THREAD_WAITING)
        add_stack(stacks, rtk_thread_sleeps(thread) ? "sleeps" : "waits", thread,
                  thread->sched.wait.pc);
    rtk_finding_transmit(RTK_RECORD_STACKS, stacks);
}

void rtk_stuck_at_limit(const rtk_thread *running, uintptr_t pc) {
    char aside[RTK_MAX_MESSAGE] = "", state[RTK_MAX_MESSAGE];
    RTK_EACH (thread, RTK_THREAD_WAITING) {
        uint64_t waited_ns = rtk_elapsed.now_ns - thread->sched.ready_since_ns;
        bool is_own = thread->line || thread->call_depth;
        if (*aside || !is_own || rtk_thread_sleeps(thread) || waited_ns <= rtk_elapsed.now_ns / 2)
            continue;
        describe(thread, false, state, sizeof state);
        rtk_format(aside, sizeof aside,
                   ". For the last %lu s of virtual time, '%s' %s, so it may be stuck",
                   waited_ns / 1000000000, rtk_name_text(thread->name), state);
    }
    if (!*aside && rtk_interrupts.idle_expiries > 1)
        rtk_format(aside, sizeof aside,
                   ". A timer has kept the run going: it expired %lu times while every thread "
                   "waited, so the program may be stuck",
                   rtk_interrupts.idle_expiries);
    else if (!*aside && rtk_interrupts.expiries > 1)
        rtk_format(aside, sizeof aside, ". A timer has expired %lu times, and may keep it going",
                   rtk_interrupts.expiries);
    rtk_run_meet_limit(
        pc,
        "'%s' was still going at the limit of %lu steps; if it isn't in an endless loop, "
        "--max-steps raises the limit%s",
        rtk_name_text(running->name), rtk_limit_in_force(), aside);
}
