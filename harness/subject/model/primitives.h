// primitives.h: where the model keeps its state for each lock and barrier.
//
// glibc moves the fields of these objects from one release to the next, so nothing here knows their
// layout. The model keeps its own state in a table by address. Whether a lock is free is left to
// libc's calls that never wait, such as pthread_mutex_trylock. That way a lock still works when
// it is used outside control, or assigned a static initializer, neither of which the model sees.
#ifndef RTK_MODEL_PRIMITIVES_H
#define RTK_MODEL_PRIMITIVES_H

#include <stdbool.h>
#include <stddef.h>

#include "subject/base/map.h"
#include "subject/base/memory.h"

// A zeroed table is empty. Each kind of primitive has its own table.
typedef struct rtk_primitives {
    rtk_map by_address;
    // The last lookup. Its address is inverted, or the leak check would take it for a pointer.
    uintptr_t latest_key;
    void *latest;
} rtk_primitives;

// The object's state, of `size` bytes, which is zero at first and lasts for the run.
static inline void *rtk_primitive_state(rtk_primitives *table, const void *object, size_t size) {
    if (table->latest_key == ~(uintptr_t)object) return table->latest;
    uint64_t *state = rtk_map_at(&table->by_address, (uintptr_t)object);
    if (!*state) *state = (uintptr_t)rtk_take(size);
    table->latest_key = ~(uintptr_t)object;
    return table->latest = (void *)*state;
}

// Whether the object was made with an attribute, wherever libc keeps that. `with` and `without` are
// two objects that libc has just made, and that differ in that attribute alone.
static inline bool rtk_primitive_has(const void *object, const void *with, const void *without,
                                     size_t size) {
    const unsigned char *its = object, *set = with, *unset = without;
    for (size_t i = 0; i < size; i++)
        if ((its[i] ^ set[i]) & (set[i] ^ unset[i])) return false;
    return true;
}

#endif
