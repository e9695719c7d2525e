// script.c: serves the scenario player with the same detectors and scheduler as any program has.
#include "common/script.h"

#include "subject/detect/access.h"
#include "subject/detect/happens_before.h"
#include "subject/detect/lifetimes.h"
#include "subject/detect/ownership/leaks.h"
#include "subject/run/effects.h"
#include "subject/run/elapsed.h"
#include "subject/run/finding.h"
#include "subject/run/objects.h"
#include "subject/run/site.h"
#include "subject/sched/scheduler.h"
#include "subject/sched/stacks.h"
#include "subject/sched/threads.h"

enum { MAX_NESTED_HOOKS = 10000, STACK_MARGIN = 1 << 20 };

// An exhaustive search treats all the interpreter's state, and the frame's number, as one variable.
static void depend(rtk_effect effect) {
    rtk_depend((uintptr_t)&rtk_elapsed.frame, effect);
}

void rtk_script_line(uint32_t line) {
    rtk_self->line = line;
}

void rtk_script_statement(uint32_t line) {
    rtk_self->line = line;
    atomic_store_explicit(&rtk_run.stream->progress.line, line, memory_order_relaxed);
    rtk_step(rtk_self, (rtk_point){.kind = RTK_POINT_STATEMENT, .effect = RTK_EFFECT_NONE});
}

uint32_t rtk_script_frame(void) {
    return rtk_elapsed.frame;
}

bool rtk_script_has_last_frame(void) {
    return rtk_run.request->frames != 0;
}

rtk_script_scope rtk_script_enter(void) {
    rtk_thread *self = rtk_self;
    uintptr_t room = (uintptr_t)__builtin_frame_address(0) - self->stack_base - RTK_BELOW_STACK;
    if (self->callback_depth > MAX_NESTED_HOOKS || room < STACK_MARGIN)
        rtk_run_meet_limit(
            0,
            "hooks are nested %u deep, which is the limit; does one of them set itself "
            "off again and again?",
            self->callback_depth - 1);
    rtk_script_scope outer = {self->line, self->call_floor};
    self->call_floor = self->call_depth;
    return outer;
}

void rtk_script_leave(rtk_script_scope outer) {
    rtk_self->line = outer.line;
    rtk_self->call_floor = outer.call_floor;
}

void rtk_script_read(const void *address) {
    rtk_access_check(rtk_self, (uintptr_t)address, sizeof(void *), RTK_READ, 0);
}

void rtk_script_write(const void *address) {
    rtk_access_check(rtk_self, (uintptr_t)address, sizeof(void *), RTK_WRITE, 0);
}

void rtk_script_touch(const void *address) {
    rtk_lifetimes_check_alive(rtk_self, (uintptr_t)address, 0);
}

void rtk_script_sync(void) {
    rtk_step_on(rtk_self, RTK_POINT_SYNC, NULL, RTK_EFFECT_NONE, 0);
}

void rtk_script_acquire(const void *key) {
    depend(RTK_EFFECT_READ);
    rtk_order_acquire(rtk_self, key);
}

void rtk_script_release(const void *key) {
    depend(RTK_EFFECT_WRITE);
    rtk_order_release(rtk_self, key);
}

void rtk_script_publish(const void *key) {
    depend(RTK_EFFECT_WRITE);
    rtk_order_store(rtk_self, key, true);
}

void rtk_script_observe(rtk_script_stance stance) {
    rtk_self->observing = stance != RTK_SCRIPT_ACTING;
    rtk_self->ignores_accesses = stance == RTK_SCRIPT_IGNORING_ACCESSES;
}

void rtk_script_looked(void) {
    depend(RTK_EFFECT_READ);
}

void rtk_script_changed(void) {
    depend(RTK_EFFECT_WRITE);
    rtk_effects.changes++;
}

uint64_t rtk_script_changes(void) {
    return rtk_effects.changes;
}

void rtk_script_turn(uint64_t turns, uint32_t first_frame) {
    enum { STEPS_A_TURN_IS_ALLOWED = 50, MOST_FRAMES = 100000 };
    if (turns > rtk_run.request->max_steps / STEPS_A_TURN_IS_ALLOWED)
        rtk_run_meet_limit(0,
                           "the loop was still going after %lu turns; if it isn't an endless loop, "
                           "--max-steps raises the limit",
                           turns - 1);
    if (rtk_elapsed.frame - first_frame > MOST_FRAMES && !rtk_run.request->frames)
        rtk_run_meet_limit(0,
                           "the loop was still going after %d frames; if it isn't an endless loop, "
                           "--frames raises the limit",
                           MOST_FRAMES);
}

void rtk_script_spin(void) {
    rtk_spin(rtk_self, 0);
}

void rtk_script_wait(const void *key, const char *what) {
    depend(RTK_EFFECT_READ);
    rtk_block_on(rtk_self, (rtk_wait){key, RTK_NEVER, what, .pc = 0});
}

void rtk_script_wake(const void *key) {
    depend(RTK_EFFECT_WRITE);
    rtk_effects.changes++;
    rtk_wake_all(key);
}

uint64_t rtk_script_draw(uint64_t bound) {
    return rtk_draw(rtk_self, bound);
}

bool rtk_script_spawn_fails(void) {
    return rtk_chance(rtk_self, RTK_RARE_FAILED_SPAWN);
}

const char *rtk_script_thread_name(void) {
    return rtk_name_text(rtk_self->name);
}

const char *rtk_script_object_name(const void *object) {
    return rtk_name_text(rtk_object_get(rtk_object_at(object))->name);
}

void rtk_script_report(rtk_verdict kind, const void *address, const char *message) {
    rtk_moment now = rtk_moment_of(rtk_self, 0);
    const rtk_object *object = rtk_object_get(rtk_object_at(address));
    rtk_finding_record *finding =
        rtk_finding_open(kind, address ? object->name : now.callee, rtk_site_key(now.site));
    if (!finding) return;
    rtk_finding_say(finding, "%s", message);
    rtk_finding_add_site(finding, "made", &object->made_at, NULL);
    rtk_finding_add_site(finding, kind == RTK_DOUBLE_FREE ? "free" : "fault", &now, NULL);
    rtk_finding_raise_unless_known(finding);
}

void rtk_script_check_leaks(void) {
    bool leaked = false;
    for (uint32_t id = 1; id < rtk_threads_started(); id++) {
        const rtk_thread *thread = rtk_thread_with_id(id);
        if (thread && thread->life.spawned_by_script) leaked |= rtk_leaks_report_thread(thread);
    }
    // The objects that a leaked thread still holds aren't reported as further leaks.
    if (leaked || rtk_leaks_report_objects()) rtk_run_end(RTK_ENDED_BY_FINDING, RTK_LEAK);
}

void rtk_script_stop(void) {
    rtk_run_end_at_ignored(RTK_CRASH, 0);
}

void rtk_script_give_up(const char *reason) {
    rtk_run_give_up("%s", reason);
}
