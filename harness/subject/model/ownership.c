// ownership.c: serves the ownership probes, and the scenario player's calls of the same kind
// (common/script.h).
#include "subject/model/ownership.h"

#include <string.h>

#include "common/script.h"
#include "subject/base/system.h"
#include "subject/detect/ownership/graph.h"
#include "subject/detect/ownership/growth.h"
#include "subject/detect/ownership/holds.h"
#include "subject/detect/ownership/why.h"
#include "subject/run/effects.h"
#include "subject/run/objects.h"
#include "subject/run/site.h"
#include "subject/sched/threads.h"

void rtk_ownership_steady_begin(rtk_thread *self) {
    rtk_growth_begin(self);
}

void rtk_ownership_steady_round(rtk_thread *self) {
    rtk_depend(0, RTK_EFFECT_UNKNOWN); // A round counts what every thread has allocated.
    rtk_growth_round(self);
}

void rtk_ownership_steady_end(rtk_thread *self, uintptr_t pc) {
    // The thread's registers and stack are roots.
    __builtin_unwind_init();
    self->stack_pointer = rtk_stack_in_use();
    rtk_growth_end(self, rtk_growth_is_seen(self) ? rtk_threads_list() : NULL, pc);
}

void rtk_ownership_hold(rtk_thread *self, const void *holder, const void *object, uintptr_t pc) {
    rtk_hold_take(self, (uintptr_t)holder, (uintptr_t)object, pc);
    rtk_why_note(self, rtk_object_around((uintptr_t)object), "held", NULL, pc);
}

void rtk_ownership_drop(rtk_thread *self, const void *holder, uintptr_t pc) {
    uintptr_t object = rtk_hold_drop((uintptr_t)holder);
    if (object) rtk_why_note(self, rtk_object_around(object), "dropped", NULL, pc);
}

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

// An object remembers its latest reference that hasn't been dropped, as the likely cause of a leak.
// Only a detailed run reports that.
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
