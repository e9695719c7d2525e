// lists.c: the statements on lists. Each finishes with the list before a release can run a hook.
#include "player/player.h"

void rtk_do_append(const rtk_stmt *stmt, rtk_value *slots) {
    rtk_value value = rtk_eval(stmt->b, slots);
    rtk_place place = rtk_place_open(stmt->a, slots);
    rtk_value_list *list = rtk_place_list(place, true);
    *place.cell = rtk_census_keep(*place.cell, stmt->a->place, stmt->at.line);
    rtk_list_append(list, rtk_census_keep(value, stmt->a->place, stmt->at.line));
    rtk_script_changed();
    rtk_place_close(place);
}

void rtk_do_erase(const rtk_stmt *stmt, rtk_value *slots) {
    rtk_value value = rtk_eval(stmt->b, slots), erased = RTK_NONE;
    rtk_place place = rtk_place_open(stmt->a, slots);
    rtk_value_list *list = rtk_place_list(place, true);
    for (size_t i = 0; i < list->count; i++) {
        // An object may take its own weak entry out from its `free` hook.
        rtk_value item = list->items[list->first + i];
        bool is_its_entry =
            item.type == RTK_VALUE_WEAK && !rtk_is_number(value) && item.actor == value.actor;
        if (!is_its_entry && !rtk_same(item, value)) continue;
        erased = rtk_list_take(list, i);
        rtk_script_changed();
        break;
    }
    rtk_release(erased);
    rtk_place_close(place);
    rtk_release(value);
}

void rtk_do_prune(const rtk_stmt *stmt, rtk_value *slots) {
    rtk_place place = rtk_place_open(stmt->a, slots);
    rtk_value_list *list = rtk_place_list(place, true);
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        rtk_value item = list->items[list->first + i];
        if (item.type != RTK_VALUE_WEAK || !item.actor->dying)
            list->items[list->first + kept++] = item;
    }
    if (kept != list->count) rtk_script_changed();
    list->count = kept;
    rtk_place_close(place);
}

// The copy owns nothing. A weak entry stays weak until its turn.
static rtk_value_list *copy_of(const rtk_expr *expr, rtk_value *slots) {
    if (expr->type == RTK_EXPR_COMPONENTS) return rtk_collection_list();
    rtk_place place = rtk_place_open(expr, slots);
    const rtk_value_list *list = rtk_place_list(place, false);
    rtk_value_list *copy = rtk_alloc(sizeof *copy);
    for (size_t i = 0; list && i < list->count; i++) {
        rtk_value item = list->items[list->first + i];
        rtk_list_append(copy, item.type == RTK_VALUE_WEAK ? item : rtk_borrow(item));
    }
    rtk_place_close(place);
    return copy;
}

void rtk_do_for(const rtk_stmt *stmt, rtk_value *slots) {
    rtk_value_list *copy = copy_of(stmt->a, slots);
    for (size_t i = 0; i < copy->count; i++) {
        rtk_script_statement(stmt->at.line);
        rtk_script_looked();
        slots[stmt->body->first_slot] = rtk_borrow(copy->items[i]);
        slots[stmt->body->first_slot].bound = true;
        rtk_run_block(stmt->body, slots);
    }
    free(copy->items);
    free(copy);
}

int64_t rtk_length_of(const rtk_expr *expr, rtk_value *slots) {
    if (expr->type == RTK_EXPR_COMPONENTS) return (int64_t)rtk_collection_count();
    rtk_place place = rtk_place_open(expr, slots);
    const rtk_value_list *list = rtk_place_list(place, false);
    size_t count = list ? list->count : 0;
    rtk_place_close(place);
    return (int64_t)count;
}
