// seq_cst.c: two counts, and a ring of the latest views.
#include "subject/model/weak/seq_cst.h"

#include "subject/base/memory.h"
#include "subject/detect/happens_before.h"
#include "subject/model/weak/memory.h"
#include "subject/run/effects.h"

enum { KEPT_VIEWS = 256 };

const uint64_t rtk_fences_key;

static struct {
    rtk_vector_clock *views; // By their count of fences, modulo KEPT_VIEWS.
    uint32_t count;
} fences;

static uint32_t position;

uint32_t rtk_seq_cst_position(void) {
    return position;
}

void rtk_seq_cst_store(rtk_thread *self) {
    self->clock.position = ++position;
}

uint32_t rtk_fences_count(void) {
    return fences.count;
}

const rtk_vector_clock *rtk_fences_view(uint32_t count) {
    static const rtk_vector_clock none;
    if (!count) return &none;
    if (fences.count - count >= KEPT_VIEWS) count = fences.count - KEPT_VIEWS + 1;
    return &fences.views[count % KEPT_VIEWS];
}

void rtk_fences_pass(rtk_thread *self) {
    if (!rtk_memory_is_weak()) return;
    rtk_depend((uintptr_t)&rtk_fences_key, RTK_EFFECT_WRITE);
    if (!fences.views) fences.views = rtk_take(KEPT_VIEWS * sizeof *fences.views);
    // Views only grow, so the old one in this place of the ring needn't be emptied.
    rtk_vector_clock *view = &fences.views[(fences.count + 1) % KEPT_VIEWS];
    rtk_clock_join(view, rtk_fences_view(fences.count));
    rtk_clock_join(view, &self->clock);
    self->clock.fences = ++fences.count;
    self->clock.position = ++position;
    rtk_order_tick(self);
}
