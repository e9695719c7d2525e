// hand_over.c: moves calls between a thread and its fibers, and judges each hand-over for a race.
#include "subject/model/user_fibers/hand_over.h"

#include "subject/detect/happens_before.h"
#include "subject/detect/pools.h"
#include "subject/model/user_fibers/stacks.h"
#include "subject/run/callers.h"
#include "subject/run/effects.h"
#include "subject/run/finding.h"
#include "subject/run/site.h"

// boost::fibers::context::active. Only its address is used.
extern const char _ZN5boost6fibers7context6activeEv[] __attribute__((weak));

// Boost.Fiber hands its fibers over inside its library, with atomics that we may not see.
static rtk_switch_kind kind_of_switch(const rtk_thread *self) {
    rtk_switch_kind kind = self->fiber.next_switch;
    return kind == RTK_SWITCH_SEEN && _ZN5boost6fibers7context6activeEv ? RTK_SWITCH_HIDDEN : kind;
}

// Where the thread's innermost function called the switch. On x86-64 the return address lies just
// below its frame.
static uintptr_t call_of_switch(const rtk_thread *self, const rtk_user_fiber *fiber) {
    const rtk_call *call = rtk_call_at(self, self->call_depth);
    if (!call->entry || !self->call_depth) return 0;
#if defined(__x86_64__)
    uintptr_t slot = call->stack_pointer - sizeof slot;
    if (!fiber->is_gone && slot >= fiber->low && slot < fiber->high &&
        rtk_callers_same_function(*(const uintptr_t *)slot, call->entry))
        return *(const uintptr_t *)slot;
#endif
    return rtk_callers_same_function(fiber->pc, call->entry) ? fiber->pc : call->entry;
}

static rtk_parking parking_of(const rtk_thread *self, const rtk_user_fiber *fiber) {
    return (rtk_parking){
        .at = rtk_run.detailed ? rtk_moment_at(self, call_of_switch(self, fiber))
                               : (rtk_moment){.thread = self->name},
        .slot = rtk_order_slot(self),
        .epoch = rtk_order_epoch(self),
        .place = self->call_depth ? rtk_stable_pc(rtk_call_at(self, self->call_depth)->entry) : 0,
        .kind = kind_of_switch(self),
    };
}

// `taker` has the fiber next, in the way that `role` names.
static void report(const rtk_user_fiber *fiber, const rtk_parking *taker, const char *role) {
    const rtk_thread *runner = fiber->runner;
    uint64_t key = (uint64_t)taker->place << 32 | (runner ? 1 : fiber->parking.place);
    rtk_finding_record *finding = rtk_finding_open(RTK_DATA_RACE, 0, key);
    // Two threads on one stack wreck each other's frames, and ours.
    if (!finding && runner) rtk_run_end_at_ignored(RTK_DATA_RACE, 0);
    if (!finding) return;
    char what[RTK_MAX_NAME + 16];
    rtk_user_fiber_describe(fiber, what, sizeof what);
    const char *name = rtk_name_text(taker->at.thread);
    if (runner) {
        rtk_finding_say(finding, "%s %s %s while %s was running it", name, role, what,
                        rtk_name_text(runner->name));
        rtk_moment moment = rtk_moment_at(runner, runner->sched.stopped_at);
        rtk_finding_add_site(finding, "runs", &moment, NULL);
    } else {
        rtk_finding_say(finding,
                        "%s switched out of %s and %s %s it, with nothing to order the two",
                        rtk_name_text(fiber->parking.at.thread), what, name, role);
        rtk_finding_add_site(finding, "parked", &fiber->parking.at, NULL);
    }
    rtk_finding_add_site(finding, role, &taker->at, NULL);
    if (runner) rtk_finding_raise(finding);
    rtk_finding_send(finding);
}

static void judge(rtk_thread *self, const rtk_user_fiber *fiber, const rtk_parking *taker,
                  const char *role) {
    const rtk_parking *parking = &fiber->parking;
    bool is_seen = parking->kind == RTK_SWITCH_SEEN && taker->kind == RTK_SWITCH_SEEN;
    rtk_depend(fiber->high - 1, RTK_EFFECT_WRITE);
    // A thread may end on a fiber, and so never be seen to leave it.
    bool is_running =
        fiber->runner && fiber->runner->life.alive && fiber->runner->fiber.current == fiber;
    if (is_running || (!fiber->runner && parking->at.thread && is_seen && !self->ignores_accesses &&
                       !rtk_order_knows(self, parking->slot, parking->epoch)))
        report(fiber, taker, role);
}

static void park(rtk_thread *self, rtk_user_fiber *fiber) {
    uint32_t depth = self->call_depth < RTK_CALL_RING ? self->call_depth : RTK_CALL_RING - 1;
    RTK_RESERVE(fiber->calls, fiber->call_capacity, depth);
    for (uint32_t i = 1; i <= depth; i++) fiber->calls[i] = self->calls[i];
    // The program is about to release, or will before another thread sees its locals.
    fiber->call_depth = depth;
    fiber->shared_depth = depth;
    fiber->call_floor = self->call_floor;
    fiber->runner = NULL;
    rtk_depend(fiber->high - 1, RTK_EFFECT_WRITE);
    if (fiber->parking.kind != RTK_SWITCH_UNORDERED) rtk_order_release(self, fiber);
}

static void take_up(rtk_thread *self, rtk_user_fiber *fiber) {
    for (uint32_t i = 1; i <= fiber->call_depth; i++) self->calls[i] = fiber->calls[i];
    self->call_depth = self->fiber.checked_depth = fiber->call_depth;
    self->shared_depth = fiber->shared_depth | RTK_EXIT_TRAP;
    self->call_floor = fiber->call_floor;
    self->fiber.current = fiber;
    fiber->runner = self;
    if (self->fiber.next_name && !fiber->owner) fiber->name = self->fiber.next_name;
    self->fiber.next_name = 0;
}

void rtk_hand_over(rtk_thread *self, rtk_user_fiber *next) {
    rtk_user_fiber *last = self->fiber.current;
    rtk_parking parking = last->parking = parking_of(self, last);
    judge(self, next, &parking, "resumed");
    bool ignores_order = self->ignores_order; // A fiber never races with itself.
    self->ignores_order = false;
    park(self, last);
    take_up(self, next);
    self->sched.keeps_turn += next->keeps_turn - last->keeps_turn;
    // Where the hand-over was hidden, this keeps the fiber from racing with itself.
    if (parking.kind != RTK_SWITCH_UNORDERED) rtk_order_acquire(self, next);
    self->ignores_order = ignores_order;
    self->fiber.next_switch = RTK_SWITCH_SEEN;
    self->fiber.has_switched = true;
    self->fiber.last_low = last->owner ? 0 : last->floor ? last->floor : last->low;
    self->fiber.last_high = last->high;
    // A parked fiber's registers are no part of its thread's fingerprint, and may hold a count.
    rtk_effects.changes++;
    rtk_stacks_left(last);
}

void rtk_hand_over_to_stack_below(rtk_thread *self, uintptr_t address) {
    rtk_notice_stack(self);
    const rtk_user_fiber *outer = rtk_user_fiber_at(address);
    if (outer) rtk_order_release(self, outer); // Its stack's bounds may take in the address.
    if (!outer) outer = &rtk_user_fibers;
    uint32_t index = rtk_user_fibers_index(outer, address);
    if (index) rtk_order_release(self, outer->inner[index - 1]);
}

void rtk_hand_over_keep_turn(rtk_thread *self, bool keeps) {
    rtk_notice_stack(self);
    rtk_user_fiber *fiber = self->fiber.current;
    if (!fiber || !(keeps || fiber->keeps_turn)) return;
    if (keeps) fiber->kept_points = 0;
    fiber->keeps_turn += keeps ? 1 : -1;
    self->sched.keeps_turn += keeps ? 1 : -1;
}

// A switch that orders nothing would leave the last fiber's locals to race with the next one's.
static void clear_if_unordered(const rtk_user_fiber *fiber) {
    if (fiber->parking.kind == RTK_SWITCH_UNORDERED)
        rtk_pools_forget(fiber->low, fiber->high - fiber->low);
}

void rtk_hand_over_afresh(rtk_thread *self) {
    clear_if_unordered(self->fiber.current);
}

void rtk_hand_over_memory(rtk_thread *self, rtk_user_fiber *fiber, const char *role, uintptr_t pc) {
    rtk_parking taker = {.at = rtk_moment_of(self, pc),
                         .place = rtk_stable_pc(pc),
                         .kind =
                             rtk_is_instrumented(self, pc) ? RTK_SWITCH_SEEN : RTK_SWITCH_HIDDEN};
    judge(self, fiber, &taker, role);
    if (fiber->parking.kind == RTK_SWITCH_HIDDEN || taker.kind == RTK_SWITCH_HIDDEN)
        rtk_order_acquire(self, fiber);
    clear_if_unordered(fiber);
}
