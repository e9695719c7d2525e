// state.c: a component's orders, switches and content. A setter changes the lists under the same
// lock as the value, so the two always agree.
#include "../calls.h"
#include "safe.h"

enum { UNLOADED, LOADED, DISPOSED };

// A component counts as unloaded once its dispose hook returns, but by then it may be freed. So it
// is marked DISPOSED before the hook, and while the hook runs this record, on the caller's stack,
// says whether it is still loaded.
typedef struct disposal {
    const rtk_component *component;
    bool loaded;
    struct disposal *outer;
} disposal;

static _Thread_local disposal *disposals;

void rtk_safe_construct(rtk_component *component, const rtk_component_desc *desc) {
    rtk_safe *safe = (rtk_safe *)component->engine;
    rtk_safe_component *state = rtk_safe_state(component);
    state->serial = atomic_fetch_add_explicit(&safe->serials, 1, memory_order_relaxed) + 1;
    atomic_store_explicit(&state->order[RTK_UPDATE], desc->order, memory_order_relaxed);
    atomic_store_explicit(&state->order[RTK_DRAW], desc->draw_order, memory_order_relaxed);
    atomic_store_explicit(&state->active[RTK_UPDATE], !desc->disabled, memory_order_relaxed);
    atomic_store_explicit(&state->active[RTK_DRAW], !desc->hidden, memory_order_relaxed);
}

int32_t rtk_safe_order(const rtk_component *component, rtk_pass pass) {
    return atomic_load_explicit(&rtk_safe_state(component)->order[pass], memory_order_relaxed);
}

bool rtk_safe_active(const rtk_component *component, rtk_pass pass) {
    return atomic_load_explicit(&rtk_safe_state(component)->active[pass], memory_order_relaxed);
}

void rtk_safe_set_order(rtk_component *component, rtk_pass pass, int32_t order) {
    rtk_safe *safe = (rtk_safe *)component->engine;
    uv_mutex_lock(&safe->lock);
    bool changed = atomic_exchange_explicit(&rtk_safe_state(component)->order[pass], order,
                                            memory_order_relaxed) != order;
    rtk_entry *entry = changed ? rtk_safe_find(safe, component) : NULL;
    if (entry && rtk_spot_listed(&entry->spots[pass]))
        rtk_lineup_put(&safe->lineups[pass], &entry->spots[pass], component, safe->tickets++);
    uv_mutex_unlock(&safe->lock);
    if (changed) rtk_log_order(component, pass, order);
}

void rtk_safe_set_active(rtk_component *component, rtk_pass pass, bool active) {
    if (rtk_safe_active(component, pass) == active) return;
    rtk_safe *safe = (rtk_safe *)component->engine;
    uv_mutex_lock(&safe->lock);
    atomic_store_explicit(&rtk_safe_state(component)->active[pass], active, memory_order_relaxed);
    rtk_entry *entry = rtk_safe_find(safe, component);
    if (entry) rtk_lineup_switch(&safe->lineups[pass], &entry->spots[pass]);
    uv_mutex_unlock(&safe->lock);
}

static disposal *find_disposal(const rtk_component *component) {
    disposal *found = disposals;
    while (found && found->component != component) found = found->outer;
    return found;
}

static int swap_content(rtk_component *component, unsigned char content) {
    return atomic_exchange_explicit(&rtk_safe_state(component)->content, content,
                                    memory_order_relaxed);
}

void rtk_safe_dispose(rtk_component *component) {
    int before = swap_content(component, DISPOSED);
    disposal *running = before == DISPOSED ? find_disposal(component) : NULL;
    if (running) {
        rtk_call_dispose(component);
        running->loaded = false;
        return;
    }
    disposal own = {component, before == LOADED, disposals};
    disposals = &own;
    rtk_call_dispose(component);
    disposals = own.outer;
}

bool rtk_safe_claim_load(rtk_component *component) {
    int content = atomic_load_explicit(&rtk_safe_state(component)->content, memory_order_relaxed);
    disposal *running = content == DISPOSED ? find_disposal(component) : NULL;
    if (!running) return swap_content(component, LOADED) != LOADED;
    bool first = !running->loaded;
    running->loaded = true;
    return first;
}
