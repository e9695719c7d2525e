// racy.c: two sets of hashes, which outlive each run. A collision only adds a place to switch at.
#include "subject/detect/racy.h"

#include "subject/detect/shadow.h"

rtk_racy_use rtk_racy;

// A race on a large array would fill the set, and then every access would seem racy.
enum { MOST_SAMPLED_ADDRESSES = 4096 };

// A later run can learn what doesn't fit.
enum { MOST_DEFERRED = 64 };

typedef struct deferred {
    uint32_t count, hashes[MOST_DEFERRED];
} deferred;

static deferred deferred_sites, deferred_addresses;

static bool has(const uint64_t *set, uint32_t hash) {
    return set[hash / 64] >> hash % 64 & 1;
}

static void add(uint64_t *set, uint32_t *count, uint32_t hash) {
    *count += !has(set, hash);
    set[hash / 64] |= (uint64_t)1 << hash % 64;
}

static void add_or_defer(uint64_t *set, uint32_t *count, deferred *later, uint32_t hash) {
    if (!rtk_racy.defers) return add(set, count, hash);
    if (has(set, hash) || later->count == MOST_DEFERRED) return;
    for (uint32_t i = 0; i < later->count; i++)
        if (later->hashes[i] == hash) return;
    later->hashes[later->count++] = hash;
}

// A library's data moves with ASLR, and keeps only its place in a page.
static uint32_t hash_of(uintptr_t address) {
    uint64_t granule = (address < RTK_SHADOW ? address : address % 4096) / RTK_GRANULE;
    return (uint32_t)(granule * 0x9e3779b97f4a7c15u >> (64 - RTK_SITE_BITS));
}

void rtk_racy_add_site(uint32_t site) {
    rtk_racy_places *racy = &rtk_run.search->racy;
    add_or_defer(racy->sites, &racy->site_count, &deferred_sites, site);
}

void rtk_racy_add_address(uintptr_t address) {
    rtk_racy_places *racy = &rtk_run.search->racy;
    // An exhaustive search must keep every address, or it would miss schedules.
    if (rtk_racy.is_exhaustive || racy->address_count < MOST_SAMPLED_ADDRESSES)
        add_or_defer(racy->addresses, &racy->address_count, &deferred_addresses, hash_of(address));
}

uint32_t rtk_racy_deferred_count(void) {
    return deferred_sites.count;
}

void rtk_racy_learn_deferred(void) {
    rtk_racy_places *racy = &rtk_run.search->racy;
    for (uint32_t i = 0; i < deferred_sites.count; i++)
        add(racy->sites, &racy->site_count, deferred_sites.hashes[i]);
    for (uint32_t i = 0; i < deferred_addresses.count; i++)
        add(racy->addresses, &racy->address_count, deferred_addresses.hashes[i]);
}

bool rtk_racy_has_site(uint32_t site) {
    return has(rtk_run.search->racy.sites, site);
}

bool rtk_racy_has_address(uintptr_t address) {
    return has(rtk_run.search->racy.addresses, hash_of(address));
}
