// index.c: each bucket is a chain from its newest item to its oldest.
#include "common/base/index.h"

static uint32_t *bucket_of(const rtk_index *index, uint32_t hash) {
    return &index->buckets[hash & (index->bucket_count - 1)];
}

static void chain(rtk_index *index, uint32_t item) {
    rtk_index_entry *entry = &index->entries.items[item];
    uint32_t *bucket = bucket_of(index, entry->hash);
    entry->older = *bucket;
    *bucket = item;
}

static void grow(rtk_index *index) {
    index->bucket_count = index->bucket_count ? index->bucket_count * 2 : 32;
    index->buckets = rtk_realloc(index->buckets, index->bucket_count * sizeof *index->buckets);
    for (size_t i = 0; i < index->bucket_count; i++) index->buckets[i] = RTK_NO_ITEM;
    for (uint32_t item = 0; item < index->entries.count; item++) chain(index, item);
}

void rtk_index_add(rtk_index *index, uint64_t hash) {
    if (index->entries.count == index->bucket_count) grow(index);
    RTK_PUSH(&index->entries, (rtk_index_entry){.hash = (uint32_t)hash});
    chain(index, (uint32_t)index->entries.count - 1);
}

static uint32_t match_from(const rtk_index *index, uint32_t item, uint32_t hash) {
    while (item != RTK_NO_ITEM && index->entries.items[item].hash != hash)
        item = index->entries.items[item].older;
    return item;
}

uint32_t rtk_index_first(const rtk_index *index, uint64_t hash) {
    if (!index->bucket_count) return RTK_NO_ITEM;
    return match_from(index, *bucket_of(index, (uint32_t)hash), (uint32_t)hash);
}

uint32_t rtk_index_next(const rtk_index *index, uint32_t item) {
    const rtk_index_entry *entry = &index->entries.items[item];
    return match_from(index, entry->older, entry->hash);
}

void rtk_index_truncate(rtk_index *index, size_t count) {
    while (index->entries.count > count) {
        const rtk_index_entry *newest = &index->entries.items[--index->entries.count];
        *bucket_of(index, newest->hash) = newest->older;
    }
}

void rtk_index_free(rtk_index *index) {
    free(index->entries.items);
    free(index->buckets);
    *index = (rtk_index){0};
}
