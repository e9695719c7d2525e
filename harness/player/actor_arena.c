// actor_arena.c: the objects that end with their frame. No destructor runs for them, so a strong
// reference in one is never released. The arena is the player's, and needs nothing of the adapter.
#include <stdio.h>

#include "player/player.h"

typedef RTK_ARRAY(rtk_actor *) actor_array;

static actor_array residents;

// The first strong reference that ended unreleased, and how many did so from its line.
static struct {
    const rtk_actor *holder;
    rtk_value reference;
    size_t count;
} lost;

void rtk_actor_arena_add(rtk_actor *actor) {
    RTK_PUSH(&residents, actor);
    // An arena that threads share hands out its memory atomically.
    rtk_script_release(&residents);
}

static void abandon(const rtk_actor *holder, rtk_value value) {
    if (value.type != RTK_VALUE_STRONG) return;
    if (!lost.holder) {
        lost.holder = holder;
        lost.reference = value;
    }
    lost.count += value.line == lost.reference.line;
}

static void abandon_field(const rtk_actor *holder, rtk_value *field) {
    rtk_value value = *field;
    *field = RTK_NONE;
    abandon(holder, value);
    if (value.type != RTK_VALUE_LIST) return;
    for (size_t i = 0; i < value.list->count; i++)
        abandon(holder, value.list->items[value.list->first + i]);
    free(value.list->items);
    free(value.list);
}

static void end(rtk_actor *actor) {
    actor->dying = true;
    rtk_script_changed();
    rtk_probe_event("free", actor, "arena");
    for (size_t i = 0; i < rtk_player.scenario->fields.count; i++)
        abandon_field(actor, &actor->fields[i]);
    rtk_actor_finish(actor);
}

void rtk_actor_arena_reset(void) {
    if (!residents.count) return;
    // Ending an object is a step, at which another thread may make more. Those belong to the next
    // frame, so take the list first.
    actor_array ending = residents;
    residents = (actor_array){0};
    rtk_script_acquire(&residents);
    for (size_t i = 0; i < ending.count; i++) end(ending.items[i]);
    free(ending.items);
}

// The census can't show this leak, since the arena object that held the reference is gone. If a
// thread was never joined, that is reported instead.
void rtk_actor_arena_check_leaks(void) {
    if (!lost.holder || rtk_player.unjoined_threads) return;
    char others[64] = "";
    if (lost.count > 1)
        snprintf(others, sizeof others, ", like %zu more from the same line", lost.count - 1);
    rtk_script_line(lost.reference.line);
    rtk_complain(RTK_LEAK, lost.reference.actor,
                 "'%s' was never freed: the arena object '%s' ended without releasing its strong "
                 "reference in '%s'%s",
                 rtk_script_object_name(lost.reference.actor), rtk_script_object_name(lost.holder),
                 rtk_census_place_of(lost.reference), others);
}
