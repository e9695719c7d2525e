// holds.c: one record for each holder, and one more for each reference that a holder overwrote.
#include "subject/detect/ownership/holds.h"

#include "subject/base/map.h"
#include "subject/run/finding.h"
#include "subject/run/site.h"

typedef struct record {
    rtk_hold hold;
    rtk_moment overwritten;
    struct record *next;
} record;

static struct {
    rtk_map by_holder, held_blocks;
    record *all;
} holds;

void rtk_hold_take(const rtk_thread *thread, uintptr_t holder, uintptr_t object, uintptr_t pc) {
    rtk_moment now = rtk_moment_of(thread, pc);
    record *it = (record *)rtk_map_get(&holds.by_holder, holder);
    if (it && it->hold.object) it->overwritten = now;
    if (!it || it->hold.object) {
        it = rtk_take(sizeof *it);
        it->next = holds.all;
        holds.all = it;
        *rtk_map_at(&holds.by_holder, holder) = (uintptr_t)it;
    }
    it->hold = (rtk_hold){object, now};
    const rtk_heap_block *block = rtk_heap_block_before(object);
    if (block) *rtk_map_at(&holds.held_blocks, block->address) = true;
}

uintptr_t rtk_hold_drop(uintptr_t holder) {
    record *it = (record *)rtk_map_get(&holds.by_holder, holder);
    uintptr_t object = it ? it->hold.object : 0;
    if (it) it->hold.object = 0;
    return object;
}

const rtk_hold *rtk_hold_at(uintptr_t holder) {
    const record *it = (const record *)rtk_map_get(&holds.by_holder, holder);
    return it && it->hold.object ? &it->hold : NULL;
}

bool rtk_holds_any(const rtk_heap_block *block) {
    return rtk_map_get(&holds.held_blocks, block->address);
}

void rtk_holds_add_sites(rtk_finding_record *finding, const rtk_heap_block *block) {
    for (const record *it = holds.all; it && rtk_run.detailed; it = it->next) {
        if (it->hold.object - block->address >= block->size) continue;
        rtk_finding_add_site(finding, "held", &it->hold.taken,
                             "a reference that was never dropped");
        rtk_finding_add_site(finding, "lost", &it->overwritten, "its holder took another");
    }
}
