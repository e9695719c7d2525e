// index.h: the hash table of the host. Not for the subject library.
//
// The caller keeps its items in an array, and the index maps a hash to their positions there:
//
//     for (i = rtk_index_first(index, hash); i != RTK_NO_ITEM; i = rtk_index_next(index, i))
//         if (equal(items[i], wanted)) return items[i];
#ifndef RTK_BASE_INDEX_H
#define RTK_BASE_INDEX_H

#include <stdint.h>

#include "common/base/alloc.h"

#define RTK_NO_ITEM UINT32_MAX

typedef struct rtk_index_entry {
    uint32_t hash;
    uint32_t older; // The item that was added to the same bucket before this one, or RTK_NO_ITEM.
} rtk_index_entry;

// Zero is empty.
typedef struct rtk_index {
    RTK_ARRAY(rtk_index_entry) entries; // One for each item.
    uint32_t *buckets;                  // The newest item in each, or RTK_NO_ITEM.
    size_t bucket_count;                // A power of two, and at least the count of items.
} rtk_index;

// Items count from 0, in the order in which they are added.
void rtk_index_add(rtk_index *index, uint64_t hash);
// The items whose hash has the same low 32 bits, newest first, and then RTK_NO_ITEM.
uint32_t rtk_index_first(const rtk_index *index, uint64_t hash);
uint32_t rtk_index_next(const rtk_index *index, uint32_t item);
// Forgets all but the oldest `count` items.
void rtk_index_truncate(rtk_index *index, size_t count);
void rtk_index_free(rtk_index *index);

#endif
