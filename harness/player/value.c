// value.c: compares, copies and checks values.
#include <string.h>

#include "player/player.h"

bool rtk_same(rtk_value a, rtk_value b) {
    a = rtk_borrow(a);
    b = rtk_borrow(b);
    return rtk_is_number(a) == rtk_is_number(b) && a.number == b.number;
}

rtk_value rtk_copy(rtk_value value) {
    value.place = 0;
    if (value.type == RTK_VALUE_STRONG) value.actor->holders++;
    if (value.type != RTK_VALUE_LIST) return value;
    const rtk_value_list *from = value.list;
    value.list = rtk_alloc(sizeof *value.list);
    for (size_t i = 0; i < from->count; i++)
        rtk_list_append(value.list, rtk_copy(from->items[from->first + i]));
    return value;
}

static noreturn void refuse(rtk_value value, const char *use, const char *wanted) {
    if (value.type == RTK_VALUE_RAW)
        rtk_crash("%s needs %s, but got the object '%s'", use, wanted,
                  rtk_script_object_name(value.actor));
    if (value.type == RTK_VALUE_INTEGER)
        rtk_crash("%s needs %s, but got the number %lld", use, wanted, (long long)value.number);
    rtk_crash("%s needs %s, but got %s", use, wanted,
              value.type == RTK_VALUE_THREAD ? "a thread" : "none");
}

int64_t rtk_as_number(rtk_value value, const char *use) {
    value = rtk_borrow(value);
    if (!rtk_is_number(value)) refuse(value, use, "a number");
    return value.number;
}

rtk_actor *rtk_as_actor(rtk_value value, const char *use) {
    value = rtk_borrow(value);
    if (value.type != RTK_VALUE_RAW) refuse(value, use, "an object");
    return value.actor;
}

// As in C, 0 is a null pointer too.
rtk_actor *rtk_as_actor_or_none(rtk_value value, const char *use) {
    return rtk_borrow(value).number == 0 ? NULL : rtk_as_actor(value, use);
}

struct rtk_strand *rtk_as_strand(rtk_value value, const char *use) {
    value = rtk_borrow(value);
    if (value.type != RTK_VALUE_THREAD) refuse(value, use, "a thread");
    return value.strand;
}

void rtk_list_append(rtk_value_list *list, rtk_value value) {
    // Reuse the room before `first`, or a list that is used as a queue would grow without end.
    if (list->first > list->count && list->first + list->count == list->capacity) {
        memmove(list->items, list->items + list->first, list->count * sizeof value);
        list->first = 0;
    }
    list->items =
        rtk_array_grow(list->items, list->first + list->count, &list->capacity, sizeof value);
    list->items[list->first + list->count++] = value;
}

rtk_value rtk_list_take(rtk_value_list *list, size_t index) {
    rtk_value *items = list->items + list->first, taken = items[index];
    list->count--;
    if (index < list->count / 2) {
        memmove(items + 1, items, index * sizeof taken);
        list->first++;
    } else {
        memmove(items + index, items + index + 1, (list->count - index) * sizeof taken);
    }
    return taken;
}
