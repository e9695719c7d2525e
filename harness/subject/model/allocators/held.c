// held.c: a queue of calls.
#include "subject/model/allocators/held.h"

#include "subject/sched/scheduler.h"

// An arena may be small, and a trial in which it runs out shows nothing more.
enum { MOST_BLOCKS = 256, MOST_BYTES = 128 << 10 };

bool rtk_held_is_wanted(rtk_thread *self) {
    // A trial that starts later knows more of the allocator's functions, and has more of a small
    // arena left.
    static uint64_t frees;
    frees++;
    bool asks = frees <= 2 || frees == 8 || frees == 64 || frees == 512;
    if (asks && !rtk_run.is_trial && !rtk_run.scripted && !rtk_run.has_finding &&
        !(rtk_run.request->ignored & RTK_VERDICT_BIT(RTK_USE_AFTER_FREE)))
        rtk_run.is_trial = rtk_chance(self, RTK_RARE_FREES_HELD);
    return rtk_run.is_trial;
}

void rtk_held_add(rtk_held_frees *list, const rtk_allocator_function *function,
                  const uintptr_t *words, size_t size) {
    rtk_held_free *fresh = rtk_take(sizeof *fresh);
    *fresh = (rtk_held_free){function, {words[0], words[1], words[2]}, .size = size};
    *(list->first ? &list->last->next : &list->first) = fresh;
    list->last = fresh;
    list->count++;
    list->bytes += size;
}

bool rtk_held_take(rtk_held_frees *list, rtk_held_free *out) {
    if (!list->first) return false;
    *out = *list->first;
    rtk_give(list->first, sizeof *out);
    list->first = out->next;
    list->count--;
    list->bytes -= out->size;
    return true;
}

bool rtk_held_is_full(const rtk_held_frees *list) {
    return list->count > MOST_BLOCKS || (list->count > 1 && list->bytes > MOST_BYTES);
}
