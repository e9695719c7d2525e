// intern.c: an array of strings, and an rtk_index over it.
#include "common/base/intern.h"

#include <string.h>

#include "common/base/hash.h"

static uint32_t find(const rtk_intern *table, uint64_t hash, const char *bytes, size_t size) {
    const rtk_index *index = &table->index;
    for (uint32_t i = rtk_index_first(index, hash); i != RTK_NO_ITEM;
         i = rtk_index_next(index, i)) {
        const char *string = table->strings.items[i];
        if (strncmp(string, bytes, size) == 0 && string[size] == '\0') return i;
    }
    return RTK_NOT_INTERNED;
}

uint32_t rtk_intern_add(rtk_intern *table, rtk_arena *arena, const char *bytes, size_t size) {
    uint64_t hash = rtk_hash_bytes(bytes, size);
    uint32_t number = find(table, hash, bytes, size);
    if (number != RTK_NOT_INTERNED) return number;
    RTK_PUSH(&table->strings, rtk_arena_copy(arena, bytes, size));
    rtk_index_add(&table->index, hash);
    return (uint32_t)table->strings.count - 1;
}

uint32_t rtk_intern_find(const rtk_intern *table, const char *bytes, size_t size) {
    return find(table, rtk_hash_bytes(bytes, size), bytes, size);
}

void rtk_intern_free(rtk_intern *table) {
    free(table->strings.items);
    rtk_index_free(&table->index);
    *table = (rtk_intern){0};
}
