// portable.c: says which runs have a portable schedule, and which points count toward a position.
#include "subject/search/strategies/portable.h"

#include "subject/model/weak/seq_cst.h"

const rtk_choice *rtk_portable_given(size_t *count) {
    rtk_span span = rtk_run.request->choices;
    *count = span.size / sizeof(rtk_choice);
    return (const rtk_choice *)((const char *)rtk_run.stream + span.offset);
}

const rtk_strategy *rtk_portable_strategy(void) {
    if (!rtk_run.is_play || rtk_run.request->mode != RTK_MODE_ONCE) return NULL;
    size_t count;
    const rtk_choice *given = rtk_portable_given(&count);
    if (rtk_choices_are_portable(given, count)) return &rtk_strategy_portable_follow;
    return rtk_light.is_light ? &rtk_strategy_portable_lead : NULL;
}

rtk_weight rtk_portable_weigh(const rtk_point *point) {
    bool is_first_look = rtk_light.is_first_look;
    rtk_light.is_first_look = false;
    if (is_first_look) return RTK_UNCOUNTED;
    if (point->kind >= RTK_POINT_TURN_END) return RTK_BEAT;
    if (point->kind == RTK_POINT_ACCESS) return RTK_UNCOUNTED;
    // Some calls with no object, such as mmap, are points only in code that has hooks.
    if (point->effect == RTK_EFFECT_UNKNOWN)
        return point->kind == RTK_POINT_SYNC ? RTK_BEAT : RTK_UNCOUNTED;
    // gcc's light build has no hook at a fence.
    if (point->address == (uintptr_t)&rtk_fences_key) return RTK_UNCOUNTED;
    bool is_load = point->kind == RTK_POINT_SYNC && point->effect == RTK_EFFECT_READ;
    return is_load && point->address && rtk_is_guard((const void *)point->address) ? RTK_UNCOUNTED
                                                                                   : RTK_SYNC;
}
