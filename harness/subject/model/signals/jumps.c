// jumps.c: what a longjmp does to the thread's mask, and to the handlers that it leaves.
#include "subject/base/map.h"
#include "subject/base/memory.h"
#include "subject/model/signals.h"

// libc keeps the mask too, but where only the kernel gets it back.
typedef struct place {
    const struct rtk_handler_frame *handler;
    uint64_t mask;
    bool has_mask;
} place;

static rtk_map places; // By jmp_buf.

void rtk_signals_note_place(const rtk_thread *self, const void *buffer, bool with_mask) {
    const struct rtk_handler_frame *handler = self->model.signals.handler;
    if (!with_mask && !handler && !rtk_map_get(&places, (uintptr_t)buffer)) return;
    uint64_t *known = rtk_map_at(&places, (uintptr_t)buffer);
    if (!*known) *known = (uintptr_t)rtk_take(sizeof(place));
    *(place *)*known = (place){handler, self->signal_mask, with_mask};
}

void rtk_signals_note_jump(rtk_thread *self, const void *buffer) {
    const place *target = (const place *)rtk_map_get(&places, (uintptr_t)buffer);
    self->model.signals.handler = target ? target->handler : NULL;
    if (target && target->has_mask) rtk_signals_replace_mask(self, target->mask);
}
