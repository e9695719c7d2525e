// ownership.c: the probes and the player's calls that say who holds what, and what should stay
// steady.
#define RETAKE 1
#include <retake/probe.h>
#include <string.h>

#include "common/script.h"
#include "subject/abi/shim.h"
#include "subject/detect/ownership/graph.h"
#include "subject/detect/ownership/growth.h"
#include "subject/detect/ownership/holds.h"
#include "subject/detect/ownership/why.h"
#include "subject/run/objects.h"
#include "subject/sched/threads.h"

void rtk_probe_steady_begin(void) {
    if (rtk_self) rtk_growth_begin(rtk_self);
}

void rtk_probe_steady_round(void) {
    if (!rtk_self) return;
    rtk_depend(0, RTK_EFFECT_UNKNOWN); // It sees what every thread has made.
    rtk_growth_round(rtk_self);
}

void rtk_probe_steady_end(void) {
    rtk_thread *self = rtk_self;
    if (!self) return;
    // Its registers and stack are roots.
    __builtin_unwind_init();
    self->stack_pointer = rtk_stack_in_use();
    rtk_growth_end(self, rtk_growth_is_seen(self) ? rtk_threads_list() : NULL, RTK_CALLER);
}

void rtk_probe_hold(const void *holder, const void *object) {
    if (!rtk_self || !holder || !object) return;
    rtk_hold_take(rtk_self, (uintptr_t)holder, (uintptr_t)object, RTK_CALLER);
    rtk_why_note(rtk_self, rtk_object_around((uintptr_t)object), "held", NULL, RTK_CALLER);
}

void rtk_probe_drop(const void *holder) {
    uintptr_t object = rtk_self && holder ? rtk_hold_drop((uintptr_t)holder) : 0;
    if (object) rtk_why_note(rtk_self, rtk_object_around(object), "dropped", NULL, RTK_CALLER);
}

#ifndef RTK_IDLE_HOOKS

void rtk_script_set_census(void (*census)(void)) {
    rtk_graph_set_census(census);
}

void rtk_script_edge(const void *owner, const char *place, const void *target, bool is_strong,
                     uint32_t line) {
    rtk_graph_add_edge(owner, place, target, is_strong, line);
}

void rtk_script_list(const void *owner, const char *place, size_t count, uint32_t line) {
    rtk_graph_add_list(owner, place, count, line);
}

// Only a detailed run tells of these. The latest reference that is still out may be a leak's cause.
void rtk_script_held(const void *address, const char *place) {
    if (!rtk_run.detailed) return;
    uint32_t index = rtk_object_at(address);
    rtk_moment now = rtk_moment_of(rtk_self, 0);
    rtk_why_note(rtk_self, index, "held", place, 0);
    rtk_object_get(index)->held_at = now;
    rtk_object_get(index)->held_in = place;
}

void rtk_script_dropped(const void *address, const char *place) {
    if (!rtk_run.detailed) return;
    uint32_t index = rtk_object_at(address);
    rtk_why_note(rtk_self, index, "dropped", place, 0);
    rtk_object *object = rtk_object_get(index);
    if (object->held_in == place ||
        (place && object->held_in && strcmp(place, object->held_in) == 0))
        object->held_at.thread = 0;
}

#endif
