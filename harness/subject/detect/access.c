// access.c: splits an access into granules, and checks on the way that its memory is alive.
#include "subject/detect/access.h"

#include <string.h>

#include "subject/detect/bounds_locals.h"
#include "subject/detect/lifetimes.h"
#include "subject/detect/memo.h"
#include "subject/detect/own_blocks.h"
#include "subject/detect/returns.h"
#include "subject/detect/suspects.h"
#include "subject/run/effects.h"
#include "subject/run/user_fibers.h"

enum {
    LARGEST_LISTED_FREE = 1024,
    LARGEST_NOTED_STORE = 256, // A struct that is assigned, and not a buffer that is filled.
    SMALLEST_BULK = 512,
    LINE = 64,
    GRANULES_IN_LINE = LINE / RTK_GRANULE,
};

#define TEST(offset, size, writes) RTK_SUMMARY_TEST(RTK_BYTES_FROM(offset, size), writes)
#define AT_OFFSETS(size, writes)                                                 \
    {                                                                            \
        TEST(0, size, writes), TEST(1, size, writes), TEST(2, size, writes),     \
            TEST(3, size, writes), TEST(4, size, writes), TEST(5, size, writes), \
            TEST(6, size, writes), TEST(7, size, writes)                         \
    }
#define OF_SIZES(writes) \
    { AT_OFFSETS(1, writes), AT_OFFSETS(2, writes), AT_OFFSETS(4, writes), AT_OFFSETS(8, writes) }

_Alignas(64) const uint64_t rtk_summary_tests[2][4][RTK_GRANULE] = {OF_SIZES(0), OF_SIZES(1)};

#define INLINED static inline __attribute__((always_inline))

// Whether an access in which the race check finds nothing has no other effect.
static inline bool is_ordinary(const rtk_thread *thread) {
    return !(thread->observing | thread->ignores_accesses | thread->in_allocator |
             rtk_effects.depends_on_accesses);
}

static inline rtk_shadow_cell with_site(rtk_shadow_cell access, uint32_t site) {
    return access | (rtk_shadow_cell)site << RTK_CELL_SITE_SHIFT;
}

static void share(rtk_thread *thread, rtk_granule *granule, uintptr_t address,
                  rtk_shadow_cell access, uintptr_t pc) {
    rtk_cell_list from = *granule, end = rtk_cells.end;
    uint64_t changes = rtk_effects.changes;
    // A site that the cache of sites doesn't have may not follow from its place alone.
    bool repeats =
        rtk_site_if_known(thread, pc) && !rtk_cells_are_private(from) && is_ordinary(thread);
    repeats &= rtk_races_access(thread, granule, address,
                                with_site(access, rtk_site_of(thread, pc)), true, pc);
    if (rtk_cells.end != end) rtk_memo_pay_for_list();
    if (!repeats) return;
    rtk_memo_key key = rtk_memo_key_of(thread, from, access, pc);
    *rtk_memo_entry_for(key) =
        (rtk_memo_entry){key, *granule, (uint32_t)(rtk_effects.changes - changes)};
}

// `is_bulk` says that many more granules will have the same access.
INLINED void remember(rtk_thread *thread, rtk_granule *granule, uintptr_t address,
                      rtk_shadow_cell access, uintptr_t pc, bool is_bulk) {
    if (!*granule) {
        rtk_notice_stack(thread);
        if (!rtk_shadow_admit(address))
            return rtk_lifetimes_bad_access(thread, address, access & RTK_WRITE, pc);
    }
    if (RTK_UNLIKELY(rtk_has_inner_blocks | thread->in_allocator) &&
        !rtk_blocks_admit(thread, address, access, pc))
        return;
    if (RTK_UNLIKELY(thread->ignores_accesses)) return;
    if (RTK_UNLIKELY(rtk_effects.depends_on_accesses) && !(access & RTK_CELL_ATOMIC))
        rtk_effects.depend_on_bytes(address, access & RTK_CELL_BYTES,
                                    access & RTK_WRITE ? RTK_EFFECT_WRITE : RTK_EFFECT_READ);

    rtk_shadow_make_room();
    if (is_bulk || rtk_memo_shares()) {
        const rtk_memo_entry *known =
            rtk_cells_are_private(*granule) ? NULL : rtk_memo_recall(thread, *granule, access, pc);
        if (known && is_ordinary(thread)) return rtk_memo_apply(known, granule, access);
        return share(thread, granule, address, access, pc);
    }
    rtk_shadow_cell stored = with_site(access, rtk_site_of(thread, pc));
    if (rtk_cells_are_private(*granule))
        rtk_races_in_place(thread, *granule, address, stored, access & RTK_ATOMIC_WRITE, pc);
    else
        rtk_races_access(thread, granule, address, stored, false, pc);
}

// The way that serves for any access within one granule that the summary doesn't cover.
INLINED void judge_any(rtk_thread *thread, uintptr_t address, rtk_shadow_cell access, uintptr_t pc,
                       bool is_bulk) {
    rtk_granule *granule = rtk_granule_of(address);
    if (rtk_races_is_atomic_repeat(*granule, access)) return;
    if (RTK_UNLIKELY(rtk_is_suspect(address, access))) rtk_suspects_note(thread, pc);
    bool is_visit = rtk_is_on_other_stack(thread, address), writes = access & RTK_WRITE;
    if (RTK_UNLIKELY(is_visit))
        rtk_locals_check_thread(&(rtk_bad_access){thread, address, writes, pc});
    remember(thread, granule, address, access, pc, is_bulk);
    if (RTK_UNLIKELY(is_visit)) rtk_returns_check(thread, address, writes, pc);
}

static __attribute__((noinline)) void judge(rtk_thread *thread, uintptr_t address,
                                            rtk_shadow_cell access, uintptr_t pc) {
    judge_any(thread, address, access, pc, false);
}

static void judge_in_bulk(rtk_thread *thread, uintptr_t address, rtk_shadow_cell access,
                          uintptr_t pc) {
    judge_any(thread, address, access, pc, true);
}

// The rest are shortcuts for a plain access to a near granule that has a cell. Each passes on what
// it can't do by a tail call, which spares it a frame.

INLINED void visit_private(rtk_thread *thread, uintptr_t address, rtk_shadow_cell access,
                           uintptr_t pc, rtk_cell_list list, rtk_access kind) {
    uint32_t site = rtk_site_if_known(thread, pc);
    if (RTK_UNLIKELY(!site || rtk_memo_shares())) return judge(thread, address, access, pc);
    rtk_races_in_place(thread, list, address, with_site(access, site), kind, pc);
}

static __attribute__((noinline)) void read_private(rtk_thread *thread, uintptr_t address,
                                                   rtk_shadow_cell access, uintptr_t pc,
                                                   rtk_cell_list list) {
    visit_private(thread, address, access, pc, list, RTK_READ);
}

static __attribute__((noinline)) void write_private(rtk_thread *thread, uintptr_t address,
                                                    rtk_shadow_cell access, uintptr_t pc,
                                                    rtk_cell_list list) {
    visit_private(thread, address, access, pc, list, RTK_WRITE);
}

// For an access of which only the race check has anything to say.
INLINED void visit_list(rtk_thread *thread, uintptr_t address, rtk_shadow_cell access,
                        rtk_access kind, uintptr_t pc) {
    rtk_granule *granule = rtk_near_granule(address);
    if (rtk_cells_are_private(*granule))
        return (kind == RTK_WRITE ? write_private : read_private)(thread, address, access, pc,
                                                                  *granule);
    const rtk_memo_entry *known = rtk_memo_recall(thread, *granule, access, pc);
    if (RTK_LIKELY(known))
        rtk_memo_apply(known, granule, kind);
    else
        judge(thread, address, access, pc);
}

static __attribute__((noinline)) void visit_stack(rtk_thread *thread, uintptr_t address,
                                                  rtk_shadow_cell access, uintptr_t pc) {
    if (rtk_is_on_other_stack(thread, address) || rtk_is_suspect(address, access))
        judge(thread, address, access, pc);
    else if (access & RTK_WRITE)
        visit_list(thread, address, access, RTK_WRITE, pc);
    else
        visit_list(thread, address, access, RTK_READ, pc);
}

// For a plain access to some bytes of a near granule, which the summary doesn't cover.
INLINED void visit(rtk_thread *thread, uintptr_t address, rtk_shadow_cell bytes, rtk_access kind,
                   uintptr_t pc) {
    rtk_shadow_cell access = bytes | kind | thread->stamp;
    if (RTK_UNLIKELY(!*rtk_near_granule(address) || !is_ordinary(thread)))
        return judge(thread, address, access, pc);
    if (RTK_UNLIKELY(address >= RTK_STACKS)) return visit_stack(thread, address, access, pc);
    if (kind == RTK_READ && RTK_LIKELY(address >= RTK_HEAP) &&
        RTK_UNLIKELY(rtk_is_suspect_in_heap(address)))
        return judge(thread, address, access, pc);
    visit_list(thread, address, access, kind, pc);
}

#define DEFINE(verb, kind, size)                                                        \
    void rtk_access_##verb##size(rtk_thread *thread, uintptr_t address, uintptr_t pc) { \
        if (RTK_UNLIKELY(address % RTK_GRANULE + (size) > RTK_GRANULE))                 \
            rtk_access_range(thread, address, size, kind, pc);                          \
        else                                                                            \
            visit(thread, address, RTK_BYTES_FROM(address, size), kind, pc);            \
    }
RTK_ACCESS_SHAPES(DEFINE)

void rtk_access_atomically(rtk_thread *thread, uintptr_t address, size_t size, rtk_access access,
                           uintptr_t pc) {
    // The compiler checks only the plain accesses for a mark.
    if (RTK_UNLIKELY(address % RTK_GRANULE + size > RTK_GRANULE || rtk_is_marked(address)))
        rtk_access_range(thread, address, size, access, pc);
    else
        judge(thread, address, RTK_BYTES_FROM(address, size) | access | thread->stamp, pc);
}

static inline bool is_summed_up(const rtk_thread *thread, rtk_cell_list list,
                                rtk_shadow_cell access) {
    return !(access & RTK_CELL_ATOMIC) &&
           !((rtk_cells_summary(list) ^ thread->stamp) &
             RTK_SUMMARY_TEST(access & RTK_CELL_BYTES, access & RTK_WRITE));
}

static inline bool line_has_only(uintptr_t line, rtk_cell_list list) {
    uint64_t pairs[GRANULES_IN_LINE / 2], pair = (uint64_t)list << 32 | list;
    memcpy(pairs, rtk_near_granule(line), sizeof pairs);
    return !((pairs[0] ^ pair) | (pairs[1] ^ pair) | (pairs[2] ^ pair) | (pairs[3] ^ pair));
}

// Whether each granule of the line has the list, and no mark.
static inline bool line_is_all(uintptr_t line, rtk_cell_list list) {
    uint64_t marks;
    memcpy(&marks, rtk_mark_at(line), sizeof marks);
    return !marks && line_has_only(line, list);
}

static inline bool units_are(uintptr_t line, rtk_unit_state state) {
    uint32_t states;
    memcpy(&states, rtk_unit_state_of(line), sizeof states);
    return states == state * 0x01010101u;
}

static inline bool admit_line(uintptr_t line) {
    if (rtk_heap_owns(line)) {
        if (!units_are(line, RTK_UNIT_UNTOUCHED)) return false;
        memset(rtk_unit_state_of(line), RTK_UNIT_TOUCHED, LINE / RTK_HEAP_UNIT);
    }
    if (!rtk_chunk_is_used(line)) rtk_shadow_use_chunk(line);
    return true;
}

static inline bool line_has_suspect(uintptr_t line, rtk_shadow_cell access) {
    bool found = false;
    for (int at = 0; at < LINE; at += RTK_GRANULE) found |= rtk_is_suspect(line + at, access);
    return found;
}

// Makes the access to whole lines from `start`, for as long as all their granules share one list
// whose outcome is known. Returns where it has stopped.
static __attribute__((noinline)) uintptr_t sweep(rtk_thread *thread, uintptr_t start, uintptr_t end,
                                                 rtk_shadow_cell access, uintptr_t pc) {
    // Past its own 16 MB, an address may be of another kind, such as another thread's stack.
    uintptr_t line = start, limit = (start | (RTK_STACK_SPAN - 1)) + 1;
    if (end > limit) end = limit;
    rtk_cell_list from = *rtk_near_granule(start);
    if (!line_is_all(start, from) || access & RTK_CELL_ATOMIC) return start;
    if (is_summed_up(thread, from, access)) {
        for (; line + LINE <= end && line_is_all(line, from); line += LINE) rtk_run_pulse(line);
        return line;
    }
    if (!from) rtk_notice_stack(thread);
    const rtk_memo_entry *known = rtk_memo_recall(thread, from, access, pc);
    if (!known || !is_ordinary(thread) || rtk_is_on_other_stack(thread, start)) return start;
    rtk_memo_entry entry = *known;
    bool may_be_suspect = !(access & RTK_WRITE);
    for (; line + LINE <= end && line_is_all(line, from); line += LINE) {
        if (!from && !admit_line(line)) break;
        if (may_be_suspect && line_has_suspect(line, access)) {
            rtk_suspects_note(thread, pc);
            may_be_suspect = false;
        }
        rtk_granule *granules = rtk_near_granule(line);
        for (int i = 0; i < GRANULES_IN_LINE; i++) granules[i] = entry.to;
        rtk_run_pulse(line);
    }
    rtk_memo_state.credit += (int64_t)(line - start) / LINE;
    rtk_effects.changes += (line - start) / RTK_GRANULE * entry.changes;
    return line;
}

void rtk_access_range(rtk_thread *thread, uintptr_t address, size_t size, rtk_access access,
                      uintptr_t pc) {
    bool is_noted = access == RTK_WRITE && size <= LARGEST_NOTED_STORE,
         is_bulk = size >= SMALLEST_BULK;
    while (size) {
        size_t room = RTK_GRANULE - address % RTK_GRANULE, part = size < room ? size : room;
        rtk_bounds_check_small(thread, address, part, access & RTK_WRITE, pc);
        rtk_shadow_cell cell = RTK_BYTES_FROM(address, part) | access | thread->stamp;
        if (is_summed_up(thread, *rtk_granule_of(address), cell)) {
            if (is_noted && part == RTK_GRANULE) rtk_stores_again(thread, address, pc);
        } else if (address >= RTK_SHADOW || access & RTK_CELL_ATOMIC ||
                   (is_bulk && !*rtk_near_granule(address))) {
            (is_bulk ? judge_in_bulk : judge)(thread, address, cell, pc);
        } else if (access == RTK_WRITE) {
            visit(thread, address, cell & RTK_CELL_BYTES, RTK_WRITE, pc);
        } else {
            visit(thread, address, cell & RTK_CELL_BYTES, RTK_READ, pc);
        }
        address += part;
        size -= part;
        if (size >= LINE && address % LINE == 0 && address < RTK_SHADOW && !is_noted) {
            uintptr_t end = address + (size < RTK_SHADOW ? size : RTK_SHADOW);
            part =
                sweep(thread, address, end, RTK_CELL_BYTES | access | thread->stamp, pc) - address;
            address += part;
            size -= part;
        }
        rtk_run_pulse(address);
    }
}

// Empties the line, unless it has some list other than `clean`, which is known not to race.
static inline bool free_line(uintptr_t line, rtk_cell_list clean) {
    if (units_are(line, RTK_UNIT_UNTOUCHED)) return true;
    if (!line_has_only(line, clean)) return false;
    memset(rtk_near_granule(line), 0, GRANULES_IN_LINE * sizeof(rtk_granule));
    return true;
}

void rtk_access_free(rtk_thread *thread, const rtk_heap_block *block, bool judged, uintptr_t pc) {
    // For DPOR a free is a write to the whole block, including the parts that no thread has
    // accessed yet.
    for (size_t at = 0; rtk_effects.depends_on_accesses && at < block->size; at += RTK_GRANULE) {
        rtk_depend(block->address + at,
                   at < LARGEST_LISTED_FREE ? RTK_EFFECT_WRITE : RTK_EFFECT_UNKNOWN);
        if (at == LARGEST_LISTED_FREE) break;
    }
    rtk_cell_list clean = 0;
    uintptr_t end = block->address + block->size;
    for (uintptr_t at = block->address; at < end; at += RTK_HEAP_UNIT) {
        for (; at % LINE == 0 && at + LINE < end && free_line(at, clean); at += LINE)
            rtk_run_pulse(at);
        if (*rtk_unit_state_of(at) != RTK_UNIT_TOUCHED) continue;
        rtk_run_pulse(at);
        for (uintptr_t part = at; part < at + RTK_HEAP_UNIT; part += RTK_GRANULE) {
            rtk_granule *granule = rtk_near_granule(part);
            if (*granule && *granule != clean &&
                (!judged || rtk_races_free(thread, *granule, part, RTK_CELL_BYTES, pc)))
                clean = *granule;
            *granule = 0;
        }
    }
}
