// legacy.h: the engine that CNA, FNA and MonoGame share, and the rules in which they differ.
//
// Its races and stale pointers are those of the real engines, and are deliberate. Don't fix them.
#ifndef RTK_LEGACY_H
#define RTK_LEGACY_H

#include <uv.h>

#include "../engine.h"
#include "vector.h"

typedef struct rtk_legacy_component {
    rtk_component base;
    int32_t order[RTK_PASSES];
    uint32_t watchers[RTK_PASSES]; // How often a list has subscribed to its changes of order.
    bool active[RTK_PASSES];
    bool loaded;
} rtk_legacy_component;

typedef struct rtk_list {
    rtk_pass pass;
    rtk_vector *sorted;
    rtk_vector *queue;    // Waiting to be sorted in.
    rtk_vector *snapshot; // Of the running pass.
} rtk_list;

// How a list keeps its order. Out of memory, a component stays unlisted.
typedef struct rtk_sorter {
    void (*list)(rtk_list *list, rtk_component *component);
    void (*unlist)(rtk_list *list, rtk_component *component);
    // Called once for each watcher.
    void (*reorder)(rtk_list *list, rtk_component *component);
    // Before each snapshot. May be NULL.
    void (*prepare)(rtk_list *list);
} rtk_sorter;

extern const rtk_sorter rtk_sorter_unique, rtk_sorter_eager, rtk_sorter_late;

typedef struct rtk_rules {
    const rtk_sorter *sorter;
    bool locks_lists;
    bool locks_callbacks;
    bool nulls_removed;   // In the running snapshot.
    bool filters_at_copy; // Enabled and visible are read as a pass starts.
    bool collected;       // The real engine has a garbage collector.
    bool dispose_removes; // From the collection.
    bool dispose_unloads; // So the next initialize loads again.
    bool teardown_copies; // It walks a copy of the collection.
    bool one_owner_slot;  // A refused strong add empties it, even if it was full before.
} rtk_rules;

typedef struct rtk_legacy {
    rtk_engine base;
    rtk_rules rules;
    uv_mutex_t lock;
    rtk_vector *collection;
    rtk_list lists[RTK_PASSES];
    bool started, closed;
} rtk_legacy;

rtk_engine *rtk_legacy_create(rtk_rules rules);

// lists.c. Each takes the lock, if the rules have one.
void rtk_legacy_list(rtk_legacy *legacy, rtk_component *component);
void rtk_legacy_unlist(rtk_legacy *legacy, rtk_component *component);
void rtk_legacy_set_order(rtk_component *component, rtk_pass pass, int32_t order);
void rtk_legacy_run_pass(rtk_engine *engine, rtk_pass pass, const rtk_time *time);
void rtk_legacy_deliver(rtk_engine *engine, const rtk_input *input);

static inline rtk_legacy_component *rtk_legacy_state(const rtk_component *component) {
    return (rtk_legacy_component *)component;
}

static inline int32_t rtk_list_order(const rtk_list *list, const rtk_component *component) {
    return rtk_legacy_state(component)->order[list->pass];
}

static inline uint32_t *rtk_list_watchers(const rtk_list *list, rtk_component *component) {
    return &rtk_legacy_state(component)->watchers[list->pass];
}

// Where a component goes: behind those of equal order, looking from index `from`.
static inline size_t rtk_list_place(const rtk_list *list, const rtk_component *component,
                                    size_t from) {
    const rtk_vector *sorted = list->sorted;
    int32_t order = rtk_list_order(list, component);
    while (from < sorted->count && rtk_list_order(list, sorted->items[from].component) <= order)
        from++;
    return from;
}

#endif
