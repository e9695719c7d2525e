// annotations.c: an annotation's key is its address with a high bit set. That keeps it apart from
// the key of an atomic at the same address, which a relaxed store would clear.
#include "subject/model/annotations.h"

#include "subject/detect/happens_before.h"
#include "subject/detect/labels.h"
#include "subject/detect/locks.h"
#include "subject/model/annotated_locks.h"
#include "subject/model/mutex.h"
#include "subject/model/weak/memory.h"

static const void *key_of(const void *address) {
    return (const void *)((uintptr_t)address | (uintptr_t)1 << 63);
}

void rtk_annotate_acquire(rtk_thread *self, const void *key, bool meets_others) {
    rtk_order_acquire(self, key_of(key));
    if (meets_others && key) rtk_order_acquire(self, key);
}

void rtk_annotate_release(rtk_thread *self, const void *key, bool meets_others) {
    if (meets_others && key && !self->ignores_order) rtk_order_release_in_epoch(self, key);
    rtk_order_release(self, key_of(key));
}

void rtk_annotate_forget(const void *key) {
    rtk_order_forget(key_of(key));
}

void rtk_annotate_set_ignores(rtk_thread *self, rtk_ignores ignores) {
    const uint32_t *depths = ignores.depths;
    self->model.ignoring = ignores;
    self->model.ignores = depths[RTK_IGNORED_ACCESSES] || depths[RTK_IGNORED_LOCK_CODE];
    self->ignores_accesses = self->model.ignores;
    self->ignores_order = depths[RTK_IGNORED_ORDER] || depths[RTK_IGNORED_LOCK_CODE];
}

void rtk_annotate_ignore(rtk_thread *self, rtk_ignored what, int change, uintptr_t pc) {
    rtk_ignores ignores = self->model.ignoring;
    if (change < 0 && !ignores.depths[what]) return;
    if (change > 0 && !self->model.ignores && !self->ignores_order)
        ignores.begun_at = rtk_moment_of(self, pc);
    ignores.depths[what] += change;
    rtk_annotate_set_ignores(self, ignores);
    if (what != RTK_IGNORED_ORDER || change > 0) return;
    // What was ignored still took place. It may have told others of a newer local, and it has made
    // stores visible.
    rtk_order_note_racy_write(rtk_order_slot(self), rtk_order_epoch(self));
    rtk_order_tick(self);
    rtk_weak_flush();
}

void rtk_annotate_end_thread(rtk_thread *self) {
    if (!self->model.ignores && !self->ignores_order) return;
    rtk_locks_report_unended(self, &self->model.ignoring.begun_at);
    rtk_annotate_set_ignores(self, (rtk_ignores){0});
}

void rtk_annotate_benign_race(const void *address, size_t size) {
    rtk_labels_add_benign((uintptr_t)address, size);
}

void rtk_annotate_kind(const void *object, const char *kind) {
    if (kind) rtk_labels_set_kind((uintptr_t)object, rtk_name_of(kind));
}

void rtk_annotate_no_locks_held(const rtk_thread *self, uintptr_t pc) {
    rtk_mutex_require_none(self, pc);
    rtk_holds_require_none(self, pc);
    rtk_annotated_locks_require_none(self, pc);
}
