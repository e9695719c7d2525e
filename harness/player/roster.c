// roster.c: the entries, in the collection's order. Nothing here lets another thread run.
#include "player/roster.h"

#include <string.h>

#include "player/player.h"

static rtk_value_list roster;

void rtk_roster_put(size_t index, rtk_value entry) {
    rtk_list_append(&roster, entry);
    entry.actor->listings++;
    rtk_script_changed();
    if (index >= roster.count) return;
    rtk_value *at = roster.items + roster.first + index;
    memmove(at + 1, at, (roster.count - 1 - index) * sizeof entry);
    *at = entry;
}

rtk_value rtk_roster_take(rtk_actor *actor) {
    if (!actor->listings) return RTK_NONE;
    actor->listings--;
    rtk_script_changed();
    size_t index = 0;
    while (roster.items[roster.first + index].actor != actor) index++;
    return rtk_list_take(&roster, index);
}

size_t rtk_roster_count(void) {
    size_t count = 0;
    for (size_t i = 0; i < roster.count; i++)
        count += rtk_roster_holds(roster.items[roster.first + i].actor);
    return count;
}

rtk_value_list *rtk_roster_list(void) {
    rtk_value_list *list = rtk_alloc(sizeof *list);
    for (size_t i = 0; i < roster.count; i++) {
        rtk_actor *actor = roster.items[roster.first + i].actor;
        if (rtk_roster_holds(actor)) rtk_list_append(list, rtk_raw(actor));
    }
    return list;
}
