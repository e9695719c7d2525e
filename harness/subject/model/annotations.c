// annotations.c: an annotation's key is its address with a high bit set. That keeps it apart from
// the key of an atomic at the same address, which a relaxed store would clear.
#include "subject/model/annotations.h"

#include "subject/detect/happens_before.h"

static const void *key_of(const void *address) {
    return (const void *)((uintptr_t)address | (uintptr_t)1 << 63);
}

// Readers don't order each other, so they release this second key, which only writers acquire.
static const void *readers_key_of(const void *lock) {
    return key_of((const void *)((uintptr_t)lock | (uintptr_t)1 << 61));
}

void rtk_annotate_acquire(rtk_thread *self, const void *key) {
    rtk_order_acquire(self, key_of(key));
}

void rtk_annotate_release(rtk_thread *self, const void *key) {
    rtk_order_release(self, key_of(key));
}

void rtk_annotate_locked(rtk_thread *self, const void *lock, bool is_reader) {
    rtk_order_acquire(self, key_of(lock));
    if (!is_reader) rtk_order_acquire(self, readers_key_of(lock));
}

void rtk_annotate_unlocking(rtk_thread *self, const void *lock, bool is_reader) {
    rtk_order_release(self, is_reader ? readers_key_of(lock) : key_of(lock));
}

void rtk_annotate_ignore(rtk_thread *self, int change) {
    self->model.ignores += change;
    self->ignores_accesses = self->model.ignores > 0;
}
