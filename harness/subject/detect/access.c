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

// Whether an access that the race check finds nothing in has no other effect.
static inline bool is_ordinary(const rtk_thread *thread) {
    return !(thread->observing | thread->ignores_accesses | thread->in_allocator |
             rtk_effects.depends_on_accesses);
}

INLINED const rtk_memo_entry *recall(const rtk_thread *thread, rtk_cell_list from,
                                     rtk_shadow_cell access, uintptr_t pc) {
    rtk_memo_key key = rtk_memo_key_of(thread, from, access, pc);
    const rtk_memo_entry *entry = rtk_memo_entry_for(key);
    return RTK_LIKELY(rtk_memo_is_for(entry, key)) ? entry : NULL;
}

static inline void take(const rtk_memo_entry *entry, rtk_granule *granule, rtk_shadow_cell access) {
    *granule = entry->to;
    rtk_memo_state.credit++;
    if (access & RTK_WRITE) rtk_effects.changes += entry->changes;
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
            rtk_cells_are_private(*granule) ? NULL : recall(thread, *granule, access, pc);
        if (known && is_ordinary(thread)) return take(known, granule, access);
        return share(thread, granule, address, access, pc);
    }
    rtk_shadow_cell stored = with_site(access, rtk_site_of(thread, pc));
    if (rtk_cells_are_private(*granule))
        rtk_races_in_place(thread, *granule, address, stored, access & RTK_ATOMIC_WRITE, pc);
    else
        rtk_races_access(thread, granule, address, stored, false, pc);
}

// The way that serves for any access within one granule that the summary doesn't cover.
static __attribute__((noinline)) void judge(rtk_thread *thread, uintptr_t address,
                                            rtk_shadow_cell access, uintptr_t pc, bool is_bulk) {
    rtk_granule *granule = rtk_granule_of(address);
    if (rtk_races_is_atomic_repeat(*granule, access)) return;
    if (RTK_UNLIKELY(rtk_is_suspect(address, access))) rtk_suspects_note(thread, pc);
    bool is_visit = rtk_is_on_other_stack(thread, address), writes = access & RTK_WRITE;
    if (RTK_UNLIKELY(is_visit))
        rtk_locals_check_thread(&(rtk_bad_access){thread, address, writes, pc});
    remember(thread, granule, address, access, pc, is_bulk);
    if (RTK_UNLIKELY(is_visit)) rtk_returns_check(thread, address, writes, pc);
}

// The shortcuts below are for plain accesses to near memory. Each has a copy for reads and one for
// writes, and passes what it can't do to `judge`, by a tail call that spares it a frame.

INLINED void visit_private(rtk_thread *thread, uintptr_t address, rtk_shadow_cell access,
                           uintptr_t pc, rtk_cell_list list, rtk_access kind) {
    uint32_t site = rtk_site_if_known(thread, pc);
    if (RTK_UNLIKELY(!site || rtk_memo_shares())) return judge(thread, address, access, pc, false);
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

// Whether only the race check has anything to say of the access, if its memory is alive.
INLINED bool needs_no_more(const rtk_thread *thread, uintptr_t address, rtk_shadow_cell access) {
    if (RTK_UNLIKELY(!is_ordinary(thread))) return false;
    if (RTK_LIKELY(address < RTK_STACKS)) return !rtk_is_suspect(address, access);
    return !rtk_is_on_other_stack(thread, address) && !rtk_is_suspect(address, access);
}

INLINED void visit(rtk_thread *thread, uintptr_t address, rtk_shadow_cell bytes, rtk_access kind,
                   uintptr_t pc) {
    rtk_shadow_cell access = (bytes & RTK_CELL_BYTES) | kind | thread->stamp;
    rtk_granule *granule = rtk_near_granule(address);
    rtk_cell_list list = *granule;
    if (RTK_LIKELY(list && needs_no_more(thread, address, (bytes & RTK_CELL_BYTES) | kind))) {
        if (rtk_cells_are_private(list))
            return (kind == RTK_WRITE ? write_private : read_private)(thread, address, access, pc,
                                                                      list);
        const rtk_memo_entry *known = recall(thread, list, access, pc);
        if (RTK_LIKELY(known)) return take(known, granule, kind);
    }
    judge(thread, address, access, pc, false);
}

INLINED void visit_bytes(rtk_thread *thread, uintptr_t address, unsigned shape, rtk_access kind,
                         uintptr_t pc) {
    rtk_shadow_cell bytes = shape << address % RTK_GRANULE;
    if (RTK_UNLIKELY(bytes > RTK_CELL_BYTES))
        rtk_access_range(thread, address, __builtin_ctz(shape + 1), kind, pc);
    else
        visit(thread, address, bytes, kind, pc);
}

void rtk_access_read(rtk_thread *thread, uintptr_t address, unsigned shape, uintptr_t pc) {
    visit_bytes(thread, address, shape, RTK_READ, pc);
}

void rtk_access_write(rtk_thread *thread, uintptr_t address, unsigned shape, uintptr_t pc) {
    visit_bytes(thread, address, shape, RTK_WRITE, pc);
}

void rtk_access_atomically(rtk_thread *thread, uintptr_t address, size_t size, rtk_access access,
                           uintptr_t pc) {
    // The compiler checks only the plain accesses for a mark.
    if (RTK_UNLIKELY(address % RTK_GRANULE + size > RTK_GRANULE || rtk_is_marked(address)))
        rtk_access_range(thread, address, size, access, pc);
    else
        judge(thread, address, RTK_BYTES_FROM(address, size) | access | thread->stamp, pc, false);
}

static inline bool is_summed_up(const rtk_thread *thread, rtk_cell_list list,
                                rtk_shadow_cell access) {
    return !(access & RTK_CELL_ATOMIC) &&
           !((rtk_cells_summary(list) ^ thread->stamp) &
             RTK_SUMMARY_TEST(access & RTK_CELL_BYTES, access & RTK_WRITE));
}

static inline bool line_is_all(uintptr_t line, rtk_cell_list list) {
    const rtk_granule *granules = rtk_near_granule(line);
    uint64_t differences;
    memcpy(&differences, rtk_mark_at(line), sizeof differences); // Any mark will do.
    rtk_cell_list others = 0;
    for (int i = 0; i < GRANULES_IN_LINE; i++) others |= granules[i] ^ list;
    return !(differences | others);
}

static inline bool admit_line(uintptr_t line) {
    for (int at = 0; at < LINE; at += RTK_HEAP_UNIT)
        if (!rtk_shadow_admit(line + at)) return false;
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
    const rtk_memo_entry *known = recall(thread, from, access, pc);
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
            judge(thread, address, cell, pc, is_bulk);
        } else if (access == RTK_WRITE) {
            visit(thread, address, cell, RTK_WRITE, pc);
        } else {
            visit(thread, address, cell, RTK_READ, pc);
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
        if (*rtk_unit_state_of(at) != RTK_UNIT_TOUCHED) continue;
        rtk_run_pulse(at);
        for (uintptr_t part = at; part < at + RTK_HEAP_UNIT; part += RTK_GRANULE) {
            rtk_granule *granule = rtk_near_granule(part);
            if (judged && *granule != clean &&
                rtk_races_free(thread, *granule, part, RTK_CELL_BYTES, pc))
                clean = *granule;
            *granule = 0;
        }
    }
}
