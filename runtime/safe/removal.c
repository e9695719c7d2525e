// removal.c: remove and clear. Each first stops new calls, then waits out the running ones, then
// raises `removed`, and releases the collection's reference last.
#include <stdlib.h>

#include "safe.h"

// Stops new calls to the component, and returns the removal for rtk_safe_settle. If a clear has
// already reached the entry, the removal has nothing to announce.
static rtk_removal stop(rtk_safe *safe, rtk_entry *entry) {
    rtk_removal removal = {
        .component = entry->stay.component,
        .serial = entry->stay.serial,
        .unannounced = entry->node.marked[RTK_LIVE],
        .known = !rtk_ring_linked(&entry->arriving),
        .stay = entry->stay,
        .owner = entry->owner,
    };
    rtk_ring_unlink(&entry->arriving);
    for (rtk_pass pass = 0; pass < RTK_PASSES; pass++)
        rtk_lineup_drop(&safe->lineups[pass], &entry->spots[pass]);
    return removal;
}

static void take_out(rtk_safe *safe, rtk_entry *entry) {
    // The game thread's removals shift the startup walk, as in CNA. Other threads' must not.
    if (!safe->started && entry->node.marked[RTK_WALKED] && !rtk_safe_on_game_thread(safe) &&
        rtk_rope_rank(&entry->node, RTK_WALKED) < safe->startup_index)
        safe->startup_index--;
    rtk_rope_remove(&safe->rope, &entry->node);
    rtk_table_remove(&safe->table, &entry->cell);
}

static void release(rtk_entry *entry) {
    rtk_strong *owner = entry->owner;
    free(entry);
    rtk_strong_release(owner);
}

bool rtk_safe_remove(rtk_engine *engine, rtk_component *component) {
    rtk_safe *safe = (rtk_safe *)engine;
    uv_mutex_lock(&safe->lock);
    rtk_entry *entry = rtk_safe_find(safe, component);
    // With no entry, still wait: another thread may have just removed the component, and a call on
    // it may be running.
    rtk_removal removal = {.component = component};
    if (entry) {
        removal = stop(safe, entry);
        take_out(safe, entry);
    }
    rtk_safe_settle(safe, &removal);
    uv_mutex_unlock(&safe->lock);
    if (entry) release(entry);
    return removal.credited;
}

void rtk_safe_empty_and_unlock(rtk_safe *safe) {
    rtk_ring emptied;
    rtk_ring_init(&emptied);
    for (rtk_entry *entry; (entry = rtk_safe_at(safe, RTK_HELD, 0));) {
        stop(safe, entry);
        take_out(safe, entry);
        rtk_ring_append(&emptied, &entry->arriving);
    }
    // Other threads may be part of the way through removing some of the components.
    rtk_removal all = {0};
    rtk_safe_settle(safe, &all);
    uv_mutex_unlock(&safe->lock);
    for (rtk_ring *link = emptied.next, *next; link != &emptied; link = next) {
        next = link->next;
        release(RTK_CONTAINER(link, rtk_entry, arriving));
    }
}

void rtk_safe_clear(rtk_engine *engine) {
    rtk_safe *safe = (rtk_safe *)engine;
    uv_mutex_lock(&safe->lock);
    // As in CNA, every component stays in the collection until the last `removed` hook returns.
    for (rtk_entry *entry; (entry = rtk_safe_at(safe, RTK_LIVE, 0));) {
        rtk_removal removal = stop(safe, entry);
        rtk_rope_unmark(&entry->node, RTK_LIVE);
        rtk_rope_unmark(&entry->node, RTK_UNDISPOSED);
        rtk_safe_settle(safe, &removal);
    }
    rtk_safe_empty_and_unlock(safe);
}
