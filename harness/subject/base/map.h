// map.h: a hash table from a non-zero word to a word, in the harness's own memory.
#ifndef RTK_BASE_MAP_H
#define RTK_BASE_MAP_H

#include <stdbool.h>
#include <stdint.h>

// Zero is empty.
typedef struct rtk_map {
    struct rtk_map_entry *entries;
    uint32_t count, capacity;
} rtk_map;

// 0 for a key that was never set.
uint64_t rtk_map_get(const rtk_map *map, uint64_t key);
// Where the key's value is kept. Valid until the next call of this function on the map.
uint64_t *rtk_map_at(rtk_map *map, uint64_t key) __attribute__((returns_nonnull));
// Goes through the entries in no useful order. `*at` starts at 0. False when none is left.
bool rtk_map_next(const rtk_map *map, uint32_t *at, uint64_t *key, uint64_t *value);
// Empties the map, and gives back its memory.
void rtk_map_clear(rtk_map *map);

#endif
