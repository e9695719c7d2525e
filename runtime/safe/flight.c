// flight.c: running calls into components, and the removals that wait for them to return.
//
// Several threads may remove one component at once. The first to finish waiting calls the `removed`
// hook, and the others wait for that call too. So a component may remove and free itself while
// another thread is waiting to remove it.
#include "../calls.h"
#include "fence.h"
#include "safe.h"

static bool concerns(const rtk_removal *removal, const rtk_component *component, uint64_t serial,
                     uint64_t ticket) {
    if (ticket >= removal->horizon) return false;
    if (!removal->component) return true;
    return removal->component == component && (!removal->serial || removal->serial == serial);
}

static bool concerns_stay(const rtk_removal *removal, const rtk_stay *stay) {
    return concerns(removal, stay->component, stay->serial, stay->ticket);
}

static bool behind_call(const rtk_removal *removal, const rtk_hook_call *call) {
    return concerns_stay(removal, &call->stay) && !rtk_same_thread(call->thread, removal->thread);
}

static bool beside_pass(const rtk_safe *safe, const rtk_removal *removal) {
    return safe->walking && !rtk_same_thread(removal->thread, safe->game_thread);
}

static bool behind_cursor(rtk_safe *safe, const rtk_removal *removal) {
    size_t cursor = atomic_load_explicit(&safe->cursor, memory_order_acquire);
    if (cursor == 0) return false;
    const rtk_tenant *tenant = &safe->walking->tenants[cursor - 1];
    return concerns(removal, tenant->component, tenant->serial, tenant->key.ticket);
}

static bool behind_pass(rtk_safe *safe, const rtk_removal *removal) {
    if (!beside_pass(safe, removal)) return false;
    rtk_fence_heavy(safe->asymmetric);
    if (!behind_cursor(safe, removal)) return false;
    // The pass may leave the slot before it sees `watched`, and so never wake us. Read the cursor
    // again.
    atomic_store_explicit(&safe->watched, true, memory_order_relaxed);
    rtk_fence_heavy(safe->asymmetric);
    return behind_cursor(safe, removal);
}

static rtk_removal *waiting_removal(rtk_safe *safe, uv_thread_t thread) {
    for (rtk_ring *link = safe->removals.next; link != &safe->removals; link = link->next) {
        rtk_removal *removal = RTK_CONTAINER(link, rtk_removal, link);
        if (removal->waiting && rtk_same_thread(removal->thread, thread)) return removal;
    }
    return NULL;
}

// Whether `thread` is `target`, or can't go on until `target` does.
static bool depends_on(rtk_safe *safe, uv_thread_t thread, uv_thread_t target) {
    if (rtk_same_thread(thread, target)) return true;
    rtk_removal *removal = waiting_removal(safe, thread);
    if (!removal || removal->visiting) return false;
    removal->visiting = true;
    bool found = beside_pass(safe, removal) && behind_cursor(safe, removal) &&
                 depends_on(safe, safe->game_thread, target);
    for (rtk_ring *link = safe->calls.next; !found && link != &safe->calls; link = link->next) {
        const rtk_hook_call *call = RTK_CONTAINER(link, rtk_hook_call, link);
        found = behind_call(removal, call) && depends_on(safe, call->thread, target);
    }
    removal->visiting = false;
    return found;
}

static bool must_wait(rtk_safe *safe, const rtk_removal *removal) {
    for (rtk_ring *link = safe->calls.next; link != &safe->calls; link = link->next) {
        const rtk_hook_call *call = RTK_CONTAINER(link, rtk_hook_call, link);
        if (!behind_call(removal, call)) continue;
        // Two `removed` hooks that remove each other's components would deadlock, so don't wait for
        // a hook whose thread is waiting for this one. Only the game thread makes other kinds of
        // call, so every cycle of waits includes a `removed` hook.
        if (!call->is_removed_hook || !depends_on(safe, call->thread, removal->thread)) return true;
    }
    return behind_pass(safe, removal);
}

static void wake_removals(rtk_safe *safe) {
    for (rtk_ring *link = safe->removals.next; link != &safe->removals; link = link->next) {
        if (!RTK_CONTAINER(link, rtk_removal, link)->waiting) continue;
        uv_cond_broadcast(&safe->call_ended);
        return;
    }
}

static void wait_for_calls(rtk_safe *safe, rtk_removal *removal) {
    while (must_wait(safe, removal)) {
        // This wait may complete a cycle of waits. Wake the other removals, to check for one.
        if (!removal->waiting) wake_removals(safe);
        removal->waiting = true;
        uv_cond_wait(&safe->call_ended, &safe->lock);
    }
    removal->waiting = false;
}

void rtk_safe_begin_call(rtk_safe *safe, rtk_hook_call *call, rtk_stay stay) {
    call->stay = stay;
    call->thread = uv_thread_self();
    call->is_removed_hook = false;
    rtk_ring_append(&safe->calls, &call->link);
}

void rtk_safe_end_call(rtk_safe *safe, rtk_hook_call *call) {
    rtk_ring_unlink(&call->link);
    wake_removals(safe);
}

static rtk_removal *find_unannounced(rtk_safe *safe, const rtk_removal *removal) {
    for (rtk_ring *link = safe->removals.next; link != &safe->removals; link = link->next) {
        rtk_removal *other = RTK_CONTAINER(link, rtk_removal, link);
        if (other->unannounced && concerns_stay(removal, &other->stay)) return other;
    }
    return NULL;
}

static void announce(rtk_safe *safe, rtk_removal *removal) {
    removal->unannounced = false;
    rtk_hook_call call;
    rtk_safe_begin_call(safe, &call, removal->stay);
    call.is_removed_hook = true;
    bool known = removal->known;
    // The thread that will release the collection's reference may skip its wait for this hook, to
    // avoid a deadlock. So hold another reference until the hook returns.
    rtk_strong *owner = removal->owner ? rtk_strong_retain(removal->owner) : NULL;
    uv_mutex_unlock(&safe->lock);
    rtk_probe_event("remove", call.stay.component, NULL);
    if (known) rtk_call_removed(&safe->base, call.stay.component);
    rtk_strong_release(owner);
    uv_mutex_lock(&safe->lock);
    rtk_safe_end_call(safe, &call);
}

// The thread that calls the `removed` hook gets true from rtk_game_remove, and may free the
// component. A removal that will already return true takes no second credit, and nor does a wait
// for all components, which returns nothing.
static void take_credit(rtk_removal *removal, rtk_removal *from) {
    if (removal->credited || !removal->component) return;
    removal->credited = true;
    from->credited = false;
}

void rtk_safe_settle(rtk_safe *safe, rtk_removal *removal) {
    removal->horizon = safe->tickets;
    removal->thread = uv_thread_self();
    rtk_ring_append(&safe->removals, &removal->link);
    removal->credited = removal->unannounced;
    for (;;) {
        wait_for_calls(safe, removal);
        rtk_removal *next = find_unannounced(safe, removal);
        if (!next) break;
        take_credit(removal, next);
        announce(safe, next);
        // A removal of one component is now done. A wait for all components goes round again, since
        // other threads may have started `removed` hooks meanwhile.
        if (removal->component && !find_unannounced(safe, removal)) break;
    }
    rtk_ring_unlink(&removal->link);
}
