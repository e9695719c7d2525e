// access.c: splits an access into granules, and checks on the way that its memory is alive.
#include "subject/detect/access.h"

#include "subject/detect/bounds_locals.h"
#include "subject/detect/lifetimes.h"
#include "subject/detect/own_blocks.h"
#include "subject/detect/quick.h"
#include "subject/detect/returns.h"
#include "subject/detect/suspects.h"
#include "subject/run/effects.h"
#include "subject/run/user_fibers.h"

enum {
    LARGEST_LISTED_FREE = 1024,
    LARGEST_NOTED_STORE = 256, // A struct that is assigned, and not a buffer that is filled.
};

// False if the access is a fault that the user has asked to pass over.
static bool admit(rtk_thread *thread, uintptr_t address, rtk_shadow_cell access, uintptr_t pc) {
    rtk_notice_stack(thread);
    if (rtk_shadow_admit(address)) return true;
    rtk_lifetimes_bad_access(thread, address, access & RTK_WRITE, pc);
    return false;
}

static __attribute__((noinline)) void judge(rtk_thread *thread, uintptr_t address,
                                            rtk_shadow_cell access, uintptr_t pc) {
    rtk_granule *granule = rtk_granule_of(address);
    if (!granule->cells[0] && !admit(thread, address, access, pc)) return;
    if (RTK_UNLIKELY(rtk_has_inner_blocks | thread->in_allocator) &&
        !rtk_blocks_admit(thread, address, access, pc))
        return;
    rtk_races_access(thread, granule, address, access, pc);
}

static inline __attribute__((always_inline)) void remember(rtk_thread *thread, uintptr_t address,
                                                           rtk_shadow_cell access, uintptr_t pc) {
    rtk_granule *granule = rtk_near_granule(address);
    uint32_t site = rtk_site_if_known(thread, pc);
    // A granule that has a cell belongs to live memory and is in the reset's journal, so the fast
    // path needs to see to neither.
    bool is_plain =
        address < RTK_SHADOW && granule->cells[0] && site &&
        !(thread->ignores_accesses | thread->in_allocator | rtk_effects.depends_on_accesses);
    rtk_shadow_cell stored = access | (rtk_shadow_cell)site << RTK_CELL_SITE_SHIFT;
    if (!is_plain ||
        !(rtk_races_read_again(granule, stored) || rtk_races_quickly(thread, granule, stored)))
        judge(thread, address, access, pc);
}

static __attribute__((noinline)) void visit_other_stack(rtk_thread *thread, uintptr_t address,
                                                        rtk_shadow_cell access, uintptr_t pc) {
    rtk_locals_check_thread(&(rtk_bad_access){thread, address, access & RTK_WRITE, pc});
    remember(thread, address, access, pc);
    rtk_returns_check(thread, address, access & RTK_WRITE, pc);
}

static inline __attribute__((always_inline)) void visit(rtk_thread *thread, uintptr_t address,
                                                        rtk_shadow_cell access, uintptr_t pc) {
    if (RTK_UNLIKELY(rtk_is_on_other_stack(thread, address)))
        visit_other_stack(thread, address, access, pc);
    else
        remember(thread, address, access, pc);
}

static __attribute__((noinline)) void visit_suspect(rtk_thread *thread, uintptr_t address,
                                                    rtk_shadow_cell access, uintptr_t pc) {
    rtk_suspects_note(thread, pc);
    visit(thread, address, access, pc);
}

void rtk_access_fresh(rtk_thread *thread, uintptr_t address, rtk_shadow_cell access, uintptr_t pc) {
    if (RTK_UNLIKELY(rtk_is_suspect(address, access)))
        visit_suspect(thread, address, access, pc);
    else
        visit(thread, address, access, pc);
}

void rtk_access_range(rtk_thread *thread, uintptr_t address, size_t size, rtk_access access,
                      uintptr_t pc) {
    bool is_noted = access == RTK_WRITE && size <= LARGEST_NOTED_STORE;
    while (size) {
        size_t room = RTK_GRANULE - address % RTK_GRANULE, part = size < room ? size : room;
        rtk_bounds_check_small(thread, address, part, access & RTK_WRITE, pc);
        rtk_shadow_cell cell =
            (((rtk_shadow_cell)1 << part) - 1) << address % RTK_GRANULE | access | thread->stamp;
        if (!rtk_granule_covers(rtk_granule_of(address), cell))
            rtk_access_fresh(thread, address, cell, pc);
        else if (is_noted && part == RTK_GRANULE)
            rtk_stores_again(thread, address, pc);
        address += part;
        size -= part;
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
    for (uintptr_t at = block->address; at < block->address + block->size; at += RTK_HEAP_UNIT) {
        if (*rtk_unit_state_of(at) != RTK_UNIT_TOUCHED) continue;
        rtk_run_pulse(at);
        for (uintptr_t part = at; part < at + RTK_HEAP_UNIT; part += RTK_GRANULE) {
            if (judged) rtk_races_free(thread, rtk_near_granule(part), part, pc);
            rtk_granule_clear(rtk_near_granule(part));
        }
        rtk_memory_charge(-RTK_SHADOW_OF_UNIT);
    }
}
