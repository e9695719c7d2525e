// wakes.c: gives a wait its key, and sends it in the form of a finding with one site.
#include "subject/run/wakes.h"

#include "common/base/hash.h"
#include "subject/base/map.h"
#include "subject/base/memory.h"
#include "subject/run/finding.h"
#include "subject/run/known.h"
#include "subject/run/site.h"

static struct {
    rtk_map keys;
    uint32_t count;
} sent;

// std::condition_variable waits inside its library, so `pc` alone would be the same for two waits
// in one function.
static uint64_t key_of(const rtk_thread *self, uintptr_t pc) {
    uint64_t call = rtk_stable_pc(rtk_site_library_call(self, pc));
    uint64_t place = rtk_hash_pair(rtk_place_in_code(self, pc), call << 32 | self->line);
    return rtk_finding_key(RTK_OK, 0, place);
}

bool rtk_wake_admit(const rtk_thread *self, uintptr_t pc) {
    if (!rtk_run.request->has_rules) return true;
    uint64_t key = key_of(self, pc);
    if (rtk_known_lists(key)) return false;
    if (!rtk_run.detailed || sent.count == RTK_MAX_WAKES || (*rtk_map_at(&sent.keys, key))++)
        return true;
    sent.count++;
    rtk_finding_record *record = rtk_take(sizeof *record);
    record->key = key;
    rtk_moment now = rtk_moment_of(self, pc);
    rtk_finding_add_site(record, "waits", &now, NULL);
    rtk_finding_transmit(RTK_RECORD_WAKE, record);
    rtk_give(record, sizeof *record);
    return true;
}
