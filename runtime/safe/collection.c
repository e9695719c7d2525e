// collection.c: the default profile's adds, startup and teardown.
//
// An entry may be freed whenever the lock is let go. So after game code it is looked up again, and
// a component that has left is not touched.
#include <stdlib.h>

#include "../calls.h"
#include "fence.h"
#include "safe.h"

// NULL if the component has been removed since, even if it was then added again.
static rtk_entry *find_stay(const rtk_safe *safe, const rtk_stay *stay) {
    rtk_entry *entry = rtk_safe_find(safe, stay->component);
    return entry && entry->stay.ticket == stay->ticket && entry->node.marked[RTK_LIVE] ? entry
                                                                                       : NULL;
}

typedef struct visit {
    rtk_safe *safe;
    const rtk_stay *stay;
} visit;

static bool should_load(rtk_component *component, void *context) {
    const visit *at = context;
    uv_mutex_lock(&at->safe->lock);
    bool stays = find_stay(at->safe, at->stay) != NULL;
    uv_mutex_unlock(&at->safe->lock);
    return stays && rtk_safe_claim_load(component);
}

static void initialize(rtk_safe *safe, const rtk_hook_call *call) {
    visit at = {safe, &call->stay};
    rtk_call_initialize(call->stay.component, should_load, &at);
}

static void list(rtk_safe *safe, rtk_entry *entry) {
    uint64_t ticket = safe->tickets++;
    for (rtk_pass pass = 0; pass < RTK_PASSES; pass++)
        rtk_lineup_put(&safe->lineups[pass], &entry->spots[pass], entry->stay.component, ticket);
}

// The game thread's half of an add. Starts without the lock, and ends `call` with it.
static void welcome(rtk_safe *safe, rtk_hook_call *call) {
    if (safe->started) initialize(safe, call);
    uv_mutex_lock(&safe->lock);
    rtk_entry *entry = find_stay(safe, &call->stay);
    if (entry && safe->started) list(safe, entry);
    if (entry && safe->base.hooks.added) {
        uv_mutex_unlock(&safe->lock);
        rtk_call_added(&safe->base, call->stay.component);
        uv_mutex_lock(&safe->lock);
    }
    rtk_safe_end_call(safe, call);
}

static bool holds_already(rtk_safe *safe, const rtk_component *component) {
    rtk_entry *entry = rtk_safe_find(safe, component);
    if (!entry) return false;
    if (entry->node.marked[RTK_LIVE] || entry->stay.serial == rtk_safe_state(component)->serial)
        return true;
    // The entry is stale: a hook of a running clear freed its component, and `component` is a new
    // one at the same address.
    rtk_table_remove(&safe->table, &entry->cell);
    return false;
}

// Why an insert must be rejected, or NULL.
static const char *refuse(rtk_safe *safe, size_t index, const rtk_component *component) {
    if (component->engine != &safe->base) return "foreign";
    // Teardown disposes whatever is added meanwhile, so a busy loader could hold it up for ever.
    bool closed = safe->closed || (safe->closing && !rtk_safe_on_game_thread(safe));
    bool held = holds_already(safe, component);
    return rtk_refusal(closed, held, index, rtk_rope_count(&safe->rope, RTK_HELD));
}

static void take_in(rtk_safe *safe, size_t index, rtk_entry *entry, rtk_component *component,
                    rtk_strong *owner) {
    const rtk_safe_component *state = rtk_safe_state(component);
    bool on_game_thread = rtk_safe_on_game_thread(safe);
    entry->stay = (rtk_stay){component, state->serial, safe->tickets++};
    entry->owner = owner ? rtk_strong_retain(owner) : NULL;
    entry->cell.key = component;
    entry->node.marked[RTK_LIVE] = true;
    entry->node.marked[RTK_WALKED] = on_game_thread;
    entry->node.marked[RTK_UNDISPOSED] = !state->torn_down;
    rtk_rope_insert(&safe->rope, index, &entry->node);
    rtk_table_add(&safe->table, &entry->cell);
    if (!on_game_thread) {
        rtk_ring_append(&safe->arrivals, &entry->arriving);
        rtk_log_add(component, owner); // Under the lock, or a frame could log its initialize first.
        return;
    }
    rtk_hook_call call;
    rtk_safe_begin_call(safe, &call, entry->stay);
    uv_mutex_unlock(&safe->lock);
    rtk_log_add(component, owner);
    welcome(safe, &call);
}

static bool insert(rtk_engine *engine, size_t index, rtk_component *component, rtk_strong *owner) {
    rtk_safe *safe = (rtk_safe *)engine;
    rtk_entry *entry = calloc(1, sizeof *entry);
    if (!entry) return false;
    uv_mutex_lock(&safe->lock);
    const char *refusal = refuse(safe, index, component);
    if (!refusal) take_in(safe, index, entry, component, owner);
    uv_mutex_unlock(&safe->lock);
    if (!refusal) return true;
    free(entry);
    rtk_probe_event("reject", component, refusal);
    return false;
}

static void admit(rtk_engine *engine) {
    rtk_safe *safe = (rtk_safe *)engine;
    uv_mutex_lock(&safe->lock);
    // Components that are added from now on wait for the next frame, or a busy loader could hold up
    // this one for ever.
    uint64_t horizon = safe->tickets;
    while (safe->arrivals.next != &safe->arrivals) {
        rtk_entry *entry = RTK_CONTAINER(safe->arrivals.next, rtk_entry, arriving);
        if (entry->stay.ticket >= horizon) break;
        rtk_ring_unlink(&entry->arriving);
        rtk_hook_call call;
        rtk_safe_begin_call(safe, &call, entry->stay);
        uv_mutex_unlock(&safe->lock);
        welcome(safe, &call);
    }
    uv_mutex_unlock(&safe->lock);
}

static bool contains(rtk_engine *engine, const rtk_component *component) {
    rtk_safe *safe = (rtk_safe *)engine;
    uv_mutex_lock(&safe->lock);
    bool held = rtk_safe_find(safe, component) != NULL;
    uv_mutex_unlock(&safe->lock);
    return held;
}

static size_t components(rtk_engine *engine, rtk_component **out, size_t capacity) {
    rtk_safe *safe = (rtk_safe *)engine;
    uv_mutex_lock(&safe->lock);
    rtk_node *node = rtk_rope_at(&safe->rope, RTK_HELD, 0);
    for (size_t i = 0; node && i < capacity; i++, node = rtk_rope_next(node))
        out[i] = RTK_CONTAINER(node, rtk_entry, node)->stay.component;
    size_t count = rtk_rope_count(&safe->rope, RTK_HELD);
    uv_mutex_unlock(&safe->lock);
    return count;
}

static void initialize_all(rtk_engine *engine) {
    rtk_safe *safe = (rtk_safe *)engine;
    uv_mutex_lock(&safe->lock);
    for (rtk_entry *entry; (entry = rtk_safe_at(safe, RTK_WALKED, safe->startup_index));) {
        safe->startup_index++;
        if (!entry->node.marked[RTK_LIVE]) continue;
        rtk_hook_call call;
        rtk_safe_begin_call(safe, &call, entry->stay);
        uv_mutex_unlock(&safe->lock);
        initialize(safe, &call);
        uv_mutex_lock(&safe->lock);
        rtk_safe_end_call(safe, &call);
    }
    uv_mutex_unlock(&safe->lock);
}

static void list_all(rtk_engine *engine) {
    rtk_safe *safe = (rtk_safe *)engine;
    uv_mutex_lock(&safe->lock);
    for (rtk_node *node = rtk_rope_at(&safe->rope, RTK_HELD, 0); node; node = rtk_rope_next(node))
        if (node->marked[RTK_WALKED] && node->marked[RTK_LIVE])
            list(safe, RTK_CONTAINER(node, rtk_entry, node));
    safe->started = true;
    uv_mutex_unlock(&safe->lock);
}

static void dispose_remaining(rtk_safe *safe) {
    for (rtk_entry *entry; (entry = rtk_safe_at(safe, RTK_UNDISPOSED, 0));) {
        rtk_rope_unmark(&entry->node, RTK_UNDISPOSED);
        rtk_safe_state(entry->stay.component)->torn_down = true;
        rtk_hook_call call;
        rtk_safe_begin_call(safe, &call, entry->stay);
        uv_mutex_unlock(&safe->lock);
        rtk_safe_dispose(call.stay.component);
        uv_mutex_lock(&safe->lock);
        rtk_safe_end_call(safe, &call);
    }
}

static void dispose_all(rtk_engine *engine) {
    rtk_safe *safe = (rtk_safe *)engine;
    uv_mutex_lock(&safe->lock);
    safe->closing = true;
    dispose_remaining(safe);
    uv_mutex_unlock(&safe->lock);
}

static void close_collection(rtk_engine *engine) {
    rtk_safe *safe = (rtk_safe *)engine;
    uv_mutex_lock(&safe->lock);
    safe->closed = true;
    dispose_remaining(safe); // Those added while the game's dispose hook ran.
    rtk_safe_empty_and_unlock(safe);
}

static void destroy(rtk_engine *engine) {
    rtk_safe *safe = (rtk_safe *)engine;
    for (rtk_pass pass = 0; pass < RTK_PASSES; pass++) rtk_lineup_free(&safe->lineups[pass]);
    rtk_table_free(&safe->table);
    uv_cond_destroy(&safe->call_ended);
    uv_mutex_destroy(&safe->lock);
    free(safe);
}

static const rtk_engine_ops ops = {
    .component_size = sizeof(rtk_safe_component),
    .construct = rtk_safe_construct,
    .dispose = rtk_safe_dispose,
    .order = rtk_safe_order,
    .active = rtk_safe_active,
    .set_order = rtk_safe_set_order,
    .set_active = rtk_safe_set_active,
    .insert = insert,
    .remove = rtk_safe_remove,
    .clear = rtk_safe_clear,
    .contains = contains,
    .components = components,
    .initialize_all = initialize_all,
    .list_all = list_all,
    .admit = admit,
    .run_pass = rtk_safe_run_pass,
    .deliver = rtk_safe_deliver,
    .dispose_all = dispose_all,
    .close = close_collection,
    .destroy = destroy,
};

static rtk_engine *create(const rtk_game_desc *desc) {
    (void)desc;
    rtk_safe *safe = calloc(1, sizeof *safe);
    if (!safe) return NULL;
    if (!rtk_table_init(&safe->table)) goto no_table;
    if (uv_mutex_init(&safe->lock) != 0) goto no_lock;
    if (uv_cond_init(&safe->call_ended) != 0) goto no_cond;
    rtk_probe_label(safe, "collection");
    safe->base.ops = &ops;
    safe->game_thread = uv_thread_self();
    safe->asymmetric = rtk_fence_init();
    rtk_ring_init(&safe->arrivals);
    rtk_ring_init(&safe->calls);
    rtk_ring_init(&safe->removals);
    for (rtk_pass pass = 0; pass < RTK_PASSES; pass++) rtk_lineup_init(&safe->lineups[pass], pass);
    return &safe->base;
no_cond:
    uv_mutex_destroy(&safe->lock);
no_lock:
    rtk_table_free(&safe->table);
no_table:
    free(safe);
    return NULL;
}

const rtk_profile_def rtk_profile_retake = {.create = create};
