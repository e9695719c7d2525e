// places.c: loads and stores. A variable is atomic, a field or a list is plain memory, and a local
// belongs to one thread.
#include "player/player.h"

rtk_place rtk_place_open(const rtk_expr *expr, rtk_value *slots) {
    if (expr->type == RTK_EXPR_VARIABLE)
        return (rtk_place){&rtk_player.variables[expr->index], expr, RTK_NONE};
    if (expr->type == RTK_EXPR_LOCAL) return (rtk_place){&slots[expr->index], expr, RTK_NONE};
    rtk_value owner = rtk_eval(expr->a, slots);
    if (rtk_borrow(owner).type == RTK_VALUE_NONE)
        rtk_crash("the field '%s' of none was used", expr->name);
    return (rtk_place){&rtk_as_actor(owner, "a field")->fields[expr->index], expr, owner};
}

void rtk_place_close(rtk_place place) {
    rtk_release(place.owner);
}

rtk_value rtk_place_load(rtk_place place) {
    if (place.expr->type == RTK_EXPR_FIELD) rtk_script_read(place.cell);
    if (place.expr->type == RTK_EXPR_VARIABLE) {
        rtk_script_sync();
        if (!rtk_is_number(*place.cell)) rtk_script_acquire(place.cell);
    }
    if (place.cell->type == RTK_VALUE_LIST)
        rtk_crash("'%s' is a list, which only `len`, `for`, `append`, `erase` and `prune` can read",
                  place.expr->name);
    return rtk_borrow(*place.cell);
}

rtk_value rtk_place_store(rtk_place place, rtk_value value) {
    bool is_variable = place.expr->type == RTK_EXPR_VARIABLE;
    if (is_variable) rtk_script_sync();
    rtk_value old = *place.cell;
    rtk_script_looked();
    if (place.expr->type == RTK_EXPR_FIELD || (is_variable && old.type == RTK_VALUE_LIST))
        rtk_script_write(place.cell);
    // Releasing the old reference reads it, so this store acquires as a load does.
    if (is_variable && old.type == RTK_VALUE_STRONG) rtk_script_acquire(place.cell);
    if (is_variable && !rtk_is_number(value)) rtk_script_publish(place.cell);
    *place.cell = rtk_census_keep(value, place.expr->place, place.expr->at.line);
    place.cell->bound = true;

    // A `let` fills a fresh slot in each turn of a loop. That is no progress, and counting it as a
    // change would hide a livelock.
    bool is_fresh = place.expr->type == RTK_EXPR_LOCAL && !old.bound;
    if (!is_fresh && (old.type != value.type || old.number != value.number)) rtk_script_changed();
    rtk_value stored = rtk_borrow(value);
    rtk_release(old);
    return stored;
}

rtk_value_list *rtk_place_list(rtk_place place, bool changing) {
    rtk_script_looked();
    if (place.expr->type != RTK_EXPR_LOCAL)
        (changing ? rtk_script_write : rtk_script_read)(place.cell);
    if (place.cell->type == RTK_VALUE_LIST) return place.cell->list;
    if (place.cell->type != RTK_VALUE_NONE)
        rtk_crash("'%s' holds one value, and is not a list", place.expr->name);
    if (!changing) return NULL;
    place.cell->list = rtk_alloc(sizeof(rtk_value_list));
    place.cell->type = RTK_VALUE_LIST;
    return place.cell->list;
}
