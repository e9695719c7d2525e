// portable.c: keeps each thread's position.
#include "subject/sched/portable.h"

#include "subject/base/assert.h"
#include "subject/base/map.h"
#include "subject/sched/queues.h"

static struct {
    rtk_position *positions; // By the thread's id.
    uint32_t capacity;
    uint32_t granted, grantee; // How many free atomics were last granted, and to which thread.
    rtk_thread *forced;
    rtk_map bytes_seen;
} portable;

void (*rtk_portable_before_call)(rtk_thread *self, uintptr_t pc);

// A count stops at its largest value, so that it never seems to go back.
static uint32_t plus(uint32_t count, uint32_t more) {
    return count < UINT32_MAX - more ? count + more : UINT32_MAX;
}

rtk_position *rtk_position_of(const rtk_thread *self) {
    uint32_t used = portable.granted - rtk_light.free_atomics;
    if (used) {
        rtk_position *its = &portable.positions[portable.grantee];
        *its = (rtk_position){its->beats, plus(its->syncs, used), 0};
        portable.granted = rtk_light.free_atomics;
    }
    RTK_RESERVE(portable.positions, portable.capacity, self->id);
    return &portable.positions[self->id];
}

void rtk_position_advance(const rtk_thread *self, rtk_weight weight) {
    rtk_position *position = rtk_position_of(self);
    if (weight == RTK_BEAT) *position = (rtk_position){.beats = plus(position->beats, 1)};
    if (weight == RTK_SYNC)
        *position = (rtk_position){position->beats, plus(position->syncs, 1), 0};
}

void rtk_portable_grant(const rtk_thread *next, uint32_t atomics) {
    rtk_position_of(next);
    portable.grantee = next->id;
    portable.granted = rtk_light.free_atomics = rtk_light.is_light ? atomics : 0;
}

rtk_thread *rtk_portable_usual(const rtk_decision *decision) {
    if (decision->point.kind == RTK_POINT_STOP) return decision->canonical;
    rtk_thread *ready = rtk_queue_first(RTK_THREAD_READY);
    return ready && decision->point.kind >= RTK_POINT_TURN_END ? ready : decision->self;
}

void rtk_portable_switch(rtk_thread *self, rtk_thread *next, uintptr_t pc) {
    RTK_ASSERT(self->state == RTK_THREAD_RUNNING && !self->sched.keeps_turn && !portable.forced);
    portable.forced = next;
    self->sched.spin_check.steps_left = 0;
    rtk_step(self, (rtk_point){.kind = RTK_POINT_CALL, .effect = RTK_EFFECT_NONE, .pc = pc});
}

rtk_thread *rtk_portable_forced(void) {
    rtk_thread *next = portable.forced;
    portable.forced = NULL;
    return next;
}

void rtk_portable_count_call(rtk_thread *self, uintptr_t pc) {
    if (self->sched.keeps_turn || self->observing) return;
    if (rtk_portable_before_call) rtk_portable_before_call(self, pc);
    rtk_position *position = rtk_position_of(self);
    position->calls = plus(position->calls, 1);
}

void rtk_portable_round_up(const rtk_thread *self) {
    enum { MANY_BEATS = 1 << 24 };
    rtk_position *position = rtk_position_of(self);
    *position = (rtk_position){.beats = position->beats | (MANY_BEATS - 1)};
}

bool rtk_portable_first_look(rtk_thread *self, const volatile void *byte, uintptr_t pc) {
    // The heap and the stacks lie between those two, and builds reuse their addresses differently.
    uintptr_t address = (uintptr_t)byte;
    if ((address >= RTK_RESERVED && address < RTK_RESERVED_END) || self->sched.keeps_turn ||
        !address || rtk_map_get(&portable.bytes_seen, address))
        return false;
    rtk_portable_count_call(self, pc);
    *rtk_map_at(&portable.bytes_seen, address) = true;
    return true;
}
