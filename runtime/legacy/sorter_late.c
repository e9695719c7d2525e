// sorter_late.c: MonoGame's list, where changes wait in a queue until the next pass.
//
// Components of equal order are sorted by the length that the queue had when each joined it. A
// removal doesn't renumber the rest, so a later component can get a lower number, and come first.
#include "legacy.h"

static void enqueue(rtk_list *list, rtk_component *component) {
    rtk_item item = {.component = component, .number = list->queue->count};
    rtk_vector_insert(list->queue, RTK_AT_END, item);
}

static void take_out(rtk_list *list, rtk_component *component) {
    uint32_t *watchers = rtk_list_watchers(list, component);
    if (rtk_vector_remove(list->sorted, component) && *watchers > 0) --*watchers;
}

static void unlist(rtk_list *list, rtk_component *component) {
    if (!rtk_vector_remove(list->queue, component)) take_out(list, component);
}

static void reorder(rtk_list *list, rtk_component *component) {
    take_out(list, component);
    enqueue(list, component);
}

static bool precedes(const rtk_list *list, rtk_item a, rtk_item b) {
    int32_t first = rtk_list_order(list, a.component), second = rtk_list_order(list, b.component);
    return first != second ? first < second : a.number < b.number;
}

static void sort_queue(rtk_list *list) {
    rtk_item *items = list->queue->items;
    for (size_t i = 1, count = list->queue->count; i < count; i++) {
        rtk_item item = items[i];
        size_t j = i;
        for (; j > 0 && precedes(list, item, items[j - 1]); j--) items[j] = items[j - 1];
        items[j] = item;
    }
}

static void prepare(rtk_list *list) {
    if (list->queue->count == 0) return;
    sort_queue(list);
    size_t index = 0;
    for (size_t i = 0, count = list->queue->count; i < count && i < list->queue->count; i++) {
        rtk_component *component = list->queue->items[i].component;
        index = rtk_list_place(list, component, index);
        ++*rtk_list_watchers(list, component);
        rtk_vector_insert(list->sorted, index, (rtk_item){.component = component});
    }
    // Whatever another thread has queued meanwhile is lost, as in MonoGame.
    list->queue->count = 0;
}

const rtk_sorter rtk_sorter_late = {
    .list = enqueue, .unlist = unlist, .reorder = reorder, .prepare = prepare};
