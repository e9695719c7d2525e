// pass.c: the walk over a lineup, with no lock and no full fence for each call.
//
// The pass publishes its cursor and then reads the slot; a removal empties the slot and then reads
// the cursor. With a fence between on each side, the pass skips the slot or the removal waits.
#include "../calls.h"
#include "fence.h"
#include "safe.h"

static void wake_watchers(rtk_safe *safe) {
    atomic_store_explicit(&safe->watched, false, memory_order_relaxed);
    uv_cond_broadcast(&safe->call_ended);
}

static void log_call(const rtk_lineup *lineup, size_t index) {
#ifdef RETAKE
    // A call needs only the slot. Under retake, read the component too, so that one that was freed
    // and never removed is reported.
    const rtk_component *component = lineup->tenants[index].component;
    (void)*(void *const volatile *)&component->user;
    rtk_probe_enter(rtk_pass_name(lineup->pass), component);
#else
    (void)lineup, (void)index;
#endif
}

// With an `input`, it delivers that in place of the lineup's own calls.
static inline __attribute__((always_inline)) void walk(rtk_safe *safe, const rtk_lineup *lineup,
                                                       const rtk_time *time, const rtk_input *input,
                                                       bool asymmetric) {
    rtk_slot *slots = lineup->slots;
    for (size_t i = 0, count = lineup->count; i < count; i++) {
        atomic_store_explicit(&safe->cursor, i + 1, memory_order_release);
        rtk_fence_light(asymmetric);
        if (atomic_load_explicit(&safe->watched, memory_order_relaxed)) {
            uv_mutex_lock(&safe->lock);
            wake_watchers(safe);
            uv_mutex_unlock(&safe->lock);
        }
        rtk_pass_hook hook = atomic_load_explicit(&slots[i].hook, memory_order_acquire);
        if (!hook) {
            rtk_probe_event("skip", lineup->tenants[i].component, NULL);
            continue;
        }
        rtk_probe_point("call"); // Where CNA can lose the component, and a removal here must wait.
        if (hook == rtk_slot_inactive) continue;
        if (input) {
            rtk_call_input(lineup->tenants[i].component, input);
            continue;
        }
        log_call(lineup, i);
        hook(slots[i].user, time);
        rtk_probe_leave();
    }
}

static void run(rtk_safe *safe, rtk_pass pass, const rtk_time *time, const rtk_input *input) {
    rtk_lineup *lineup = &safe->lineups[pass];
    uv_mutex_lock(&safe->lock);
    rtk_probe_point("copy");
    rtk_lineup_refresh(lineup);
    atomic_store_explicit(&safe->cursor, 0, memory_order_relaxed);
    safe->walking = lineup;
    uv_mutex_unlock(&safe->lock);
    rtk_probe_note("snapshot", input ? "input" : rtk_pass_name(pass));

    // Each call inlines its own copy of the loop, so that an update or a draw tests neither for
    // input nor for the kind of fence.
    if (input)
        walk(safe, lineup, NULL, input, safe->asymmetric);
    else if (safe->asymmetric)
        walk(safe, lineup, time, NULL, true);
    else
        walk(safe, lineup, time, NULL, false);

    uv_mutex_lock(&safe->lock);
    safe->walking = NULL;
    if (atomic_load_explicit(&safe->watched, memory_order_relaxed)) wake_watchers(safe);
    uv_mutex_unlock(&safe->lock);
}

void rtk_safe_run_pass(rtk_engine *engine, rtk_pass pass, const rtk_time *time) {
    run((rtk_safe *)engine, pass, time, NULL);
}

void rtk_safe_deliver(rtk_engine *engine, const rtk_input *input) {
    run((rtk_safe *)engine, RTK_UPDATE, NULL, input);
}
