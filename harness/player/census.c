// census.c: keeps the live objects and the running blocks in two rings, oldest first, and walks
// them.
#include "player/census.h"

#include "player/player.h"

static rtk_link actors = {&actors, &actors}, blocks = {&blocks, &blocks};
static uint32_t era = 1; // Each `clear` starts one, which spares it a walk over the members.

static void join(rtk_link *ring, rtk_link *link) {
    *link = (rtk_link){.older = ring->older, .newer = ring};
    ring->older->newer = link;
    ring->older = link;
}

static void part(const rtk_link *link) {
    link->older->newer = link->newer;
    link->newer->older = link->older;
}

void rtk_census_enter(rtk_actor *actor) {
    join(&actors, &actor->link);
}

void rtk_census_leave(rtk_actor *actor) {
    part(&actor->link);
}

void rtk_census_open(rtk_locals *locals, const rtk_value *slots, size_t count) {
    *locals = (rtk_locals){.slots = slots, .count = count};
    join(&blocks, &locals->link);
}

void rtk_census_close(rtk_locals *locals) {
    part(&locals->link);
}

const char *rtk_census_place_of(rtk_value value) {
    if (value.place == RTK_PLACE_COMPONENTS) return "components";
    return value.place ? rtk_player.scenario->places.items[value.place - 1] : NULL;
}

rtk_value rtk_census_keep(rtk_value value, uint32_t place, uint32_t line) {
    value.place = place;
    value.line = line;
    if (value.type != RTK_VALUE_STRONG) return value;
    value.actor->owned += place == RTK_PLACE_COMPONENTS;
    rtk_script_held(value.actor, rtk_census_place_of(value));
    return value;
}

void rtk_census_drop(rtk_value value) {
    if (!value.place) return;
    value.actor->owned -= value.place == RTK_PLACE_COMPONENTS;
    rtk_script_dropped(value.actor, rtk_census_place_of(value));
}

static bool is_member(const rtk_actor *actor) {
    return actor->added_era == era;
}

bool rtk_census_add(rtk_actor *actor, uint32_t line) {
    if (is_member(actor)) return false;
    actor->added_line = line;
    actor->added_era = era;
    return true;
}

void rtk_census_remove(rtk_actor *actor) {
    if (!actor->dying) actor->added_era = 0;
}

void rtk_census_clear(void) {
    era++;
}

static void tell_reference(const rtk_actor *owner, rtk_value value) {
    bool is_strong = value.type == RTK_VALUE_STRONG;
    if ((is_strong || value.type == RTK_VALUE_RAW) && !value.actor->dying)
        rtk_script_edge(owner, rtk_census_place_of(value), value.actor, is_strong, value.line);
}

static void tell_place(const rtk_actor *owner, rtk_value value) {
    // A list that only `erase` or `prune` has met is empty, and has no name yet.
    if (!value.place) return;
    tell_reference(owner, value);
    if (value.type != RTK_VALUE_LIST) return;
    const rtk_value_list *list = value.list;
    rtk_script_list(owner, rtk_census_place_of(value), list->count, value.line);
    for (size_t i = 0; i < list->count; i++) tell_reference(owner, list->items[list->first + i]);
}

// A raw local is only a name for an object, and says nothing of who keeps it.
static void tell_locals(const rtk_locals *locals) {
    for (size_t i = 0; i < locals->count; i++)
        if (locals->slots[i].type != RTK_VALUE_RAW) tell_place(NULL, locals->slots[i]);
}

static void tell_actor(const rtk_actor *actor) {
    if (actor->dying) return;
    if (actor->owned || is_member(actor))
        rtk_script_edge(NULL, "components", actor, actor->owned != 0, actor->added_line);
    for (size_t i = 0; i < rtk_player.scenario->fields.count; i++)
        tell_place(actor, actor->fields[i]);
}

void rtk_census_take(void) {
    for (size_t i = 0; i < rtk_player.scenario->variables.count; i++)
        tell_place(NULL, rtk_player.variables[i]);
    for (const rtk_link *link = blocks.newer; link != &blocks; link = link->newer)
        tell_locals((const rtk_locals *)link);
    for (const rtk_link *link = actors.newer; link != &actors; link = link->newer)
        tell_actor((const rtk_actor *)((const char *)link - offsetof(rtk_actor, link)));
}
