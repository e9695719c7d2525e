// suspects.c: keeps a run's new places apart until it has ended, since a run that is begun again on
// another back end must find them new again.
#include "subject/detect/suspects.h"

#include "common/base/hash.h"
#include "subject/base/map.h"
#include "subject/run/finding.h"

static struct {
    rtk_suspects *known;
    rtk_map is_listed;
    uint32_t *places;
    uint32_t count, capacity;
} own;

void rtk_suspects_begin(rtk_suspects *known) {
    own.known = known;
}

// A trial of the shrinker is taken to have the finding if it has a suspect read at the same site.
// The host has the simplest such schedule examined before it believes that.
static void raise_if_sought(const rtk_thread *thread, uintptr_t pc) {
    uint32_t site = rtk_site_hash(thread, pc);
    if (rtk_finding_key(RTK_UNINITIALIZED_READ, 0, site) != rtk_run.request->sought) return;
    rtk_finding_record *finding = rtk_finding_open(RTK_UNINITIALIZED_READ, 0, site);
    if (finding) rtk_finding_raise(finding);
}

void rtk_suspects_note(const rtk_thread *thread, uintptr_t pc) {
    if (rtk_run.request->mode == RTK_MODE_SHRINK) raise_if_sought(thread, pc);
    if (!own.known) return;
    uint32_t place = rtk_hash_mix(rtk_stable_pc(pc)) % RTK_SUSPECT_PLACES;
    if (own.known->places[place / 64] >> place % 64 & 1) return;
    if ((*rtk_map_at(&own.is_listed, place + 1))++) return;
    RTK_RESERVE(own.places, own.capacity, own.count);
    own.places[own.count++] = place;
}

bool rtk_suspects_has_new(void) {
    return own.count > 0;
}

void rtk_suspects_learn(void) {
    for (uint32_t i = 0; i < own.count; i++)
        own.known->places[own.places[i] / 64] |= (uint64_t)1 << own.places[i] % 64;
}
