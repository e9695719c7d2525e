// map.c: open addressing, never more than half full.
#include "subject/base/map.h"

#include "subject/base/memory.h"

typedef struct rtk_map_entry {
    uint64_t key, value;
} entry;

static entry *find(const rtk_map *map, uint64_t key) {
    for (uint64_t i = (key * 0x9e3779b97f4a7c15u) >> 32;; i++) {
        entry *at = &map->entries[i & (map->capacity - 1)];
        if (at->key == key || !at->key) return at;
    }
}

static void grow(rtk_map *map) {
    rtk_map old = *map;
    uint32_t capacity = old.capacity ? old.capacity * 2 : 32;
    map->entries = rtk_take(capacity * sizeof(entry));
    map->capacity = capacity;
    for (uint32_t i = 0; i < old.capacity; i++)
        if (old.entries[i].key) *find(map, old.entries[i].key) = old.entries[i];
    rtk_give(old.entries, old.capacity * sizeof(entry));
}

uint64_t rtk_map_get(const rtk_map *map, uint64_t key) {
    return map->count ? find(map, key)->value : 0;
}

uint64_t *rtk_map_at(rtk_map *map, uint64_t key) {
    if (map->count * 2 >= map->capacity) grow(map);
    entry *at = find(map, key);
    map->count += !at->key;
    at->key = key;
    return &at->value;
}

bool rtk_map_next(const rtk_map *map, uint32_t *at, uint64_t *key, uint64_t *value) {
    while (*at < map->capacity && !map->entries[*at].key) ++*at;
    if (*at == map->capacity) return false;
    *key = map->entries[*at].key;
    *value = map->entries[(*at)++].value;
    return true;
}

void rtk_map_clear(rtk_map *map) {
    rtk_give(map->entries, map->capacity * sizeof(entry));
    *map = (rtk_map){0};
}
