// vector.h: a growable array that is as unsafe to share as std::vector or List<T>.
#ifndef RTK_LEGACY_VECTOR_H
#define RTK_LEGACY_VECTOR_H

#include "retake/game.h"

typedef struct rtk_item {
    rtk_component *component;
    union {
        rtk_strong *owner;           // In the collection.
        size_t number;               // In MonoGame's queue.
        const rtk_component *copied; // In a snapshot: names the entry once it is nulled.
    };
} rtk_item;

typedef struct rtk_vector_desc {
    const char *name;
    bool collected; // As under a garbage collector, an outgrown buffer stays valid.
    bool guarded;   // A lock covers each change, so it has no named points.
} rtk_vector_desc;

typedef struct rtk_vector {
    rtk_item *items;
    size_t count, capacity;
    rtk_vector_desc desc;
    struct rtk_buffer *buffers; // If collected: all that it has ever had.
} rtk_vector;

#define RTK_NOT_FOUND SIZE_MAX

// The caller owns the result. NULL when out of memory.
rtk_vector *rtk_vector_create(rtk_vector_desc desc);
// Accepts NULL.
void rtk_vector_destroy(rtk_vector *vector);
// Makes room, and forgets the items. False when out of memory.
bool rtk_vector_reset(rtk_vector *vector, size_t capacity);
// Compares pointers only.
size_t rtk_vector_find(const rtk_vector *vector, const rtk_component *component);
// An index past the end appends. False when out of memory.
bool rtk_vector_insert(rtk_vector *vector, size_t index, rtk_item item);
rtk_item rtk_vector_erase(rtk_vector *vector, size_t index);
// Erases the component's first item. False if it has none.
bool rtk_vector_remove(rtk_vector *vector, const rtk_component *component);

#endif
