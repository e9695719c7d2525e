// races.c: two accesses race if they overlap, at least one writes, at least one is not atomic, and
// neither happens before the other. A cell is dropped only when a later access would race with
// everything that it would, so no race of the schedule is missed.
#include "subject/detect/races.h"

#include <string.h>

#include "subject/detect/allocator_state.h"
#include "subject/detect/exempt.h"
#include "subject/detect/happens_before.h"
#include "subject/detect/labels.h"
#include "subject/detect/poison.h"
#include "subject/detect/pools.h"
#include "subject/detect/racy.h"
#include "subject/run/effects.h"
#include "subject/run/finding.h"
#include "subject/run/objects.h"
#include "subject/run/scene.h"

typedef struct verb {
    const char *role, *past;
    bool writes;
} verb;

static verb verb_of(rtk_shadow_cell cell) {
    return cell & RTK_CELL_WRITE ? (verb){"write", "wrote", true} : (verb){"read", "read", false};
}

__attribute__((cold)) static void report(rtk_thread *thread, uintptr_t address,
                                         rtk_shadow_cell earlier, rtk_shadow_cell bytes, verb now,
                                         uintptr_t pc) {
    // The allocator's locks do order what it has written itself.
    if (rtk_allocator_has_state_at(address) && rtk_poison_near(address) &&
        rtk_order_knows_through_allocator(thread, rtk_cell_slot(earlier), rtk_cell_epoch(earlier)))
        return;
    if (rtk_race_is_exempt(address)) return;
    thread->detect.raced = true;
    if (earlier & RTK_CELL_WRITE)
        rtk_order_note_racy_write(rtk_cell_slot(earlier), rtk_cell_epoch(earlier));
    if (now.writes)
        rtk_order_note_racy_write(thread->detect.slot, thread->clock.epochs[thread->detect.slot]);
    // Within one epoch, the shadow would take the thread's next access here for a repeat of this
    // one. A suppressed race would then hide a new one a few lines on.
    if (rtk_run.request->has_rules &&
        thread->clock.epochs[thread->detect.slot] < RTK_CELL_MAX_EPOCH / 2)
        rtk_order_tick(thread);
    // Either order of the same two places is the same race.
    uint64_t a = rtk_site_key(rtk_cell_site(earlier)), b = rtk_site_hash(thread, pc);
    if (rtk_racy.learning) {
        rtk_racy_add_site((uint32_t)a);
        rtk_racy_add_site((uint32_t)b);
        rtk_racy_add_address(address);
    }
    // The first byte that the two accesses share.
    uintptr_t shared = address - address % RTK_GRANULE + __builtin_ctzll(earlier & bytes);
    if (rtk_labels_is_benign(shared)) return;
    rtk_name object = rtk_object_get(rtk_object_around(address))->name;
    rtk_finding_record *finding =
        rtk_finding_open(RTK_DATA_RACE, object, a < b ? a << 32 | b : b << 32 | a);
    if (!finding) return;

    rtk_moment second = rtk_moment_of(thread, pc);
    rtk_moment first = {
        .thread = rtk_order_thread_name(rtk_cell_slot(earlier), rtk_cell_epoch(earlier)),
        .frame = RTK_FRAME_UNKNOWN,
        .site = rtk_cell_site(earlier),
        .when = rtk_cell_epoch(earlier),
    };
    char what[RTK_MAX_NAME + 32], one[RTK_MAX_NAME + 8], other[RTK_MAX_NAME + 8];
    rtk_object_describe_part(address, shared, what, sizeof what);
    rtk_scene_mention(RTK_MENTION_THREAD, 0, rtk_name_text(first.thread), one, sizeof one);
    rtk_scene_mention(RTK_MENTION_THREAD, 0, rtk_name_text(second.thread), other, sizeof other);
    rtk_finding_say(finding, "%s %s %s and %s %s it, with nothing to order the two", one,
                    verb_of(earlier).past, what, other, now.past);
    if (rtk_labels_kind(address))
        rtk_finding_say(finding, "; its type is %s", rtk_name_text(rtk_labels_kind(address)));
    rtk_finding_add_site(finding, verb_of(earlier).role, &first, NULL);
    rtk_finding_add_site(finding, now.role, &second, NULL);
    rtk_finding_send(finding);
}

static __attribute__((noinline)) void report_each(rtk_thread *thread, rtk_cell_list list,
                                                  uintptr_t address, rtk_shadow_cell access,
                                                  uintptr_t pc) {
    for (const rtk_shadow_cell *cell = rtk_cells_in(list); *cell; cell++)
        if ((*cell & access & RTK_CELL_BYTES) && rtk_cells_conflict(*cell, access) &&
            !rtk_cell_happened_before(*cell, thread))
            report(thread, address, *cell, access, verb_of(access), pc);
}

// Poison stays whatever the access, and stays the list's first cell.
static __attribute__((noinline)) bool access_near_poison(rtk_thread *thread, rtk_granule *granule,
                                                         uintptr_t address, rtk_shadow_cell stored,
                                                         uintptr_t pc) {
    const rtk_shadow_cell *cells = rtk_cells_in(*granule);
    rtk_shadow_cell kind = stored & (RTK_CELL_WRITE | RTK_CELL_ATOMIC), *draft = rtk_cells_draft();
    bool touches = *cells & stored, races = false;
    rtk_effects.changes += touches && kind == RTK_CELL_WRITE && !thread->observing;
    if (touches && !rtk_pools_admit(thread, address, stored & RTK_CELL_WRITE, pc)) return false;
    *draft = *cells;
    rtk_shadow_cell *end = rtk_races_meet(thread, cells + 1, draft + 1, stored, kind, &races);
    if (!rtk_races_widen(draft, end, stored)) *end++ = stored;
    *granule = rtk_cells_share(end, rtk_summary_after(rtk_cells_summary(*granule), stored));
    if (races) report_each(thread, *granule, address, stored, pc);
    return !touches && !races;
}

bool rtk_races_access(rtk_thread *thread, rtk_granule *granule, uintptr_t address,
                      rtk_shadow_cell stored, bool shares, uintptr_t pc) {
    const rtk_shadow_cell *cells = rtk_cells_in(*granule);
    if (RTK_UNLIKELY(*cells && rtk_cell_is_poison(*cells)))
        return access_near_poison(thread, granule, address, stored, pc);
    rtk_shadow_cell kind = stored & (RTK_CELL_WRITE | RTK_CELL_ATOMIC), *draft = rtk_cells_draft();
    bool races = false;
    rtk_shadow_cell *end = rtk_races_meet(thread, cells, draft, stored, kind, &races);
    if (!rtk_races_widen(draft, end, stored)) *end++ = stored;
    uint64_t summary = rtk_summary_after(rtk_cells_summary(*granule), stored);
    *granule = shares ? rtk_cells_share(end, summary) : rtk_cells_make_private(end, summary);
    if (RTK_UNLIKELY(races)) report_each(thread, *granule, address, stored, pc);
    return !races;
}

void rtk_races_finish_in_place(rtk_thread *thread, uintptr_t address, rtk_shadow_cell stored,
                               uintptr_t pc, size_t count, bool races) {
    rtk_granule *granule = rtk_granule_of(address);
    rtk_shadow_cell *draft = rtk_cells_draft(), *end = draft + count;
    memcpy(draft, rtk_cells_in(*granule), count * sizeof *draft);
    if (!rtk_races_widen(draft, end, stored)) *end++ = stored;
    *granule = rtk_cells_make_private(end, rtk_cells_summary(*granule));
    if (races) report_each(thread, *granule, address, stored, pc);
    rtk_shadow_make_room();
}

bool rtk_races_free(rtk_thread *thread, rtk_cell_list list, uintptr_t address,
                    rtk_shadow_cell bytes, uintptr_t pc) {
    bool is_clean = true;
    for (const rtk_shadow_cell *cell = rtk_cells_in(list); *cell; cell++) {
        if (!(*cell & bytes) || rtk_cell_happened_before(*cell, thread)) continue;
        report(thread, address, *cell, bytes, (verb){"free", "freed", false}, pc);
        is_clean = false;
    }
    return is_clean;
}
