// races.c: two accesses race if they overlap, at least one writes, at least one is not atomic, and
// neither happens before the other. A cell is dropped only when a later access would race with
// everything that it would, so no race of the schedule is missed.
#include "subject/detect/races.h"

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

static bool conflict(rtk_shadow_cell a, rtk_shadow_cell b) {
    return ((a | b) & RTK_CELL_WRITE) && !(a & b & RTK_CELL_ATOMIC);
}

static bool supersedes(rtk_shadow_cell later, rtk_shadow_cell earlier) {
    return !(earlier & ~later & RTK_CELL_WRITE) && !(later & ~earlier & RTK_CELL_ATOMIC);
}

static bool happened_before(rtk_shadow_cell cell, const rtk_thread *thread) {
    return rtk_order_knows(thread, rtk_cell_slot(cell), rtk_cell_epoch(cell));
}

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

// Reports each race of the access, and any poison that it touches. False if the access is a fault
// that the user has asked to pass over.
static __attribute__((noinline)) bool judge_odd(rtk_thread *thread, rtk_cell_list list,
                                                uintptr_t address, rtk_shadow_cell access,
                                                uintptr_t pc) {
    bool is_admitted = true;
    for (const rtk_shadow_cell *cell = rtk_cells_in(list); *cell; cell++) {
        if (!(*cell & access & RTK_CELL_BYTES)) continue;
        if (rtk_cell_is_poison(*cell))
            is_admitted &= rtk_pools_admit(thread, address, access & RTK_CELL_WRITE, pc);
        else if (((*cell ^ access) & RTK_CELL_SLOT) && conflict(*cell, access) &&
                 !happened_before(*cell, thread))
            report(thread, address, *cell, access, verb_of(access), pc);
    }
    return is_admitted;
}

// Returns the earlier cell without the bytes that the access supersedes, or 0 if it has none left.
// Sets `is_odd` at a race or at poison.
static inline rtk_shadow_cell meet(const rtk_thread *thread, rtk_shadow_cell earlier,
                                   rtk_shadow_cell access, bool *is_odd) {
    if (!(earlier & access & RTK_CELL_BYTES)) return earlier;
    if (((earlier ^ access) & RTK_CELL_SLOT) || rtk_cell_is_poison(earlier)) {
        // A write to what another thread has accessed may end that thread's spin, so it counts as a
        // change even on the writer's own stack.
        rtk_effects.changes +=
            (access & (RTK_CELL_WRITE | RTK_CELL_ATOMIC)) == RTK_CELL_WRITE && !thread->observing;
        if (rtk_cell_is_poison(earlier) || !happened_before(earlier, thread)) {
            *is_odd |= rtk_cell_is_poison(earlier) || conflict(earlier, access);
            return earlier;
        }
    }
    if (!supersedes(access, earlier)) return earlier;
    earlier &= ~(access & RTK_CELL_BYTES);
    return earlier & RTK_CELL_BYTES ? earlier : 0;
}

static inline rtk_cell_list finish(rtk_shadow_cell *end, uint64_t summary, bool shares) {
    return shares ? rtk_cells_share(end, summary) : rtk_cells_add(end, summary);
}

bool rtk_races_access(rtk_thread *thread, rtk_granule *granule, uintptr_t address,
                      rtk_shadow_cell access, uint32_t site, bool shares, uintptr_t pc) {
    rtk_shadow_cell stored = access | (rtk_shadow_cell)site << RTK_CELL_SITE_SHIFT;
    rtk_shadow_cell *end = rtk_cells_draft();
    uint64_t summary = rtk_summary_for(access & RTK_CELL_STAMP);
    bool is_odd = false;
    for (const rtk_shadow_cell *cell = rtk_cells_in(*granule); *cell; cell++) {
        rtk_shadow_cell rest = meet(thread, *cell, access, &is_odd);
        if (!rest) continue;
        if ((rest ^ stored) <= RTK_CELL_BYTES) {
            stored |= rest; // A loop over bytes widens one cell, and doesn't make eight.
        } else {
            *end++ = rest;
            summary = rtk_summary_with(summary, rest);
        }
    }
    *end++ = stored;
    rtk_cell_list list = finish(end, rtk_summary_with(summary, stored), shares);
    if (RTK_LIKELY(!is_odd) || judge_odd(thread, *granule, address, access, pc)) *granule = list;
    return !is_odd;
}

void rtk_races_summarize(rtk_granule *granule, uint64_t stamp, bool shares) {
    rtk_shadow_cell *end = rtk_cells_draft();
    uint64_t summary = rtk_summary_for(stamp);
    for (const rtk_shadow_cell *cell = rtk_cells_in(*granule); *cell; cell++)
        summary = rtk_summary_with(summary, *end++ = *cell);
    *granule = finish(end, summary, shares);
}

bool rtk_races_free(rtk_thread *thread, rtk_cell_list list, uintptr_t address,
                    rtk_shadow_cell bytes, uintptr_t pc) {
    bool is_clean = true;
    for (const rtk_shadow_cell *cell = rtk_cells_in(list); *cell; cell++) {
        if (!(*cell & bytes) || happened_before(*cell, thread)) continue;
        report(thread, address, *cell, bytes, (verb){"free", "freed", false}, pc);
        is_clean = false;
    }
    return is_clean;
}
