// mappings.c: the kernel makes each call. The model then brings the ranges and the shadow up to
// date.
#include "subject/model/mappings.h"

#include <errno.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#include "subject/detect/lifetimes.h"
#include "subject/detect/own_blocks.h"
#include "subject/detect/races.h"
#include "subject/model/mappings/ranges.h"
#include "subject/model/shared_files.h"
#include "subject/model/user_fibers/stacks.h"
#include "subject/run/callers.h"
#include "subject/sched/scheduler.h"

static size_t in_whole_pages(size_t size) {
    size_t page = getauxval(AT_PAGESZ);
    return (size + page - 1) & -page;
}

// Only a call by instrumented code is a step. A library may hold a lock that retake can't see.
static void step(rtk_thread *self, uintptr_t pc) {
    if (rtk_is_instrumented(self, pc)) rtk_step_call(self, pc);
    rtk_effects.changes++;
}

// A program may map over a part of its own block or stack, as for a guard page.
static bool is_lent_by_retake(uintptr_t start, size_t size) {
    if (start - RTK_STACKS < RTK_STACKS_SIZE) return size <= RTK_STACK_SPAN;
    const rtk_heap_block *block = rtk_heap_owns(start) ? rtk_heap_own_block_before(start) : NULL;
    return block && start + size <= in_whole_pages(block->address + block->size);
}

static void require_not_retakes(const char *call, const void *address, size_t size) {
    uintptr_t start = (uintptr_t)address;
    if (start != in_whole_pages(start)) return; // The kernel will refuse it.
    if (start < RTK_RESERVED_END && start + size > RTK_HEAP && !is_lent_by_retake(start, size))
        rtk_run_give_up("the program calls %s at 0x%lx, but retake itself uses the addresses from "
                        "0x%lx to 0x%lx",
                        call, start, RTK_HEAP, RTK_RESERVED_END);
}

// A block keeps its history until it is freed.
static void forget_accesses(uintptr_t start, size_t size) {
    if (rtk_heap_owns(start)) return;
    rtk_blocks_forget(RTK_LAYER_MALLOC, start, size);
    rtk_shadow_clear(start, size);
}

static void note_mapped(rtk_thread *self, const void *address, size_t size, bool has_own_pages,
                        uintptr_t pc) {
    uintptr_t start = (uintptr_t)address;
    forget_accesses(start, size);
    rtk_ranges_put((rtk_range){start, start + size, .is_mapped = true,
                               .has_own_pages = has_own_pages, .made_at = rtk_moment_of(self, pc)});
}

typedef struct unmapping {
    rtk_thread *thread;
    uintptr_t pc;
} unmapping;

static void judge_as_free(rtk_granule *granule, uintptr_t address, void *context) {
    const unmapping *call = context;
    rtk_races_free(call->thread, *granule, address, RTK_CELL_BYTES, call->pc);
}

static void note_unmapped(rtk_thread *self, uintptr_t start, size_t size, uintptr_t pc) {
    rtk_stacks_note_free(self, start, size, pc);
    if (!self->model.ignores && rtk_is_instrumented(self, pc))
        rtk_shadow_each(start, size, judge_as_free, &(unmapping){self, pc});
    forget_accesses(start, size);
    uintptr_t end = start + size;
    for (const rtk_range *at; start < end && (at = rtk_ranges_from(start)) && at->start < end;) {
        rtk_range gone = *at;
        if (gone.start < start) gone.start = start;
        if (gone.end > end) gone.end = end;
        start = gone.end;
        if (!gone.is_mapped) continue;
        gone.is_mapped = false;
        gone.unmapped_at = rtk_moment_of(self, pc);
        rtk_ranges_put(gone);
    }
}

void *rtk_mappings_map(rtk_thread *self, void *address, rtk_map_request request, uintptr_t pc) {
    bool is_fixed = request.flags & (MAP_FIXED | MAP_FIXED_NOREPLACE);
    bool is_anonymous = request.flags & MAP_ANONYMOUS;
    bool is_private = (request.flags & MAP_TYPE) == MAP_PRIVATE;
    if (is_fixed || address) step(self, pc);
    if (!is_anonymous) rtk_shared_files_use(self, request.file, RTK_READS_CONTENTS, pc);
    if (in_whole_pages(request.size)) request.size = in_whole_pages(request.size);
    if (is_fixed) require_not_retakes("mmap", address, request.size);
    void *mapped = is_fixed ? RTK_REAL(mmap)(address, request.size, request.protection,
                                             request.flags, request.file, request.offset)
                            : rtk_place_mapping(address, &request);
    if (mapped != MAP_FAILED)
        note_mapped(self, mapped, request.size, is_anonymous && is_private, pc);
    return mapped;
}

int rtk_mappings_unmap(rtk_thread *self, void *address, size_t size, uintptr_t pc) {
    step(self, pc);
    require_not_retakes("munmap", address, size);
    if (RTK_REAL(munmap)(address, size) != 0) return -1;
    note_unmapped(self, (uintptr_t)address, in_whole_pages(size), pc);
    return 0;
}

// Like `realloc` under control, a mapping that may move as it grows always does. That shows up
// stale pointers, and the kernel's own choice would depend on ASLR.
static void *move_anywhere(void *address, size_t size, size_t new_size, int flags) {
    rtk_map_request room = {in_whole_pages(new_size), PROT_NONE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, .file = -1};
    void *place = rtk_place_mapping(NULL, &room);
    if (place == MAP_FAILED) return RTK_REAL(mremap)(address, size, new_size, flags, NULL);
    void *moved = RTK_REAL(mremap)(address, size, new_size, flags | MREMAP_FIXED, place);
    if (moved == MAP_FAILED) RTK_SYSCALL(SYS_munmap, place, room.size);
    return moved;
}

void *rtk_mappings_remap(rtk_thread *self, void *address, size_t size, size_t new_size, int flags,
                         void *new_address, uintptr_t pc) {
    step(self, pc);
    require_not_retakes("mremap", address, size);
    if (flags & MREMAP_FIXED) require_not_retakes("mremap", new_address, new_size);
    size_t old = in_whole_pages(size), new = in_whole_pages(new_size);
    bool may_choose = (flags & (MREMAP_MAYMOVE | MREMAP_FIXED)) == MREMAP_MAYMOVE;
    char *result = may_choose && (new > old || flags &MREMAP_DONTUNMAP)
                       ? move_anywhere(address, size, new_size, flags)
                       : RTK_REAL(mremap)(address, size, new_size, flags, new_address);
    if (result == MAP_FAILED) return result;

    uintptr_t start = (uintptr_t)address;
    const rtk_range *known = rtk_ranges_from(start);
    bool has_own_pages = known && known->start <= start && known->has_own_pages;
    size_t kept = result != address ? 0 : old < new ? old : new;
    if (old > kept) note_unmapped(self, start + kept, old - kept, pc);
    if (old && flags & MREMAP_DONTUNMAP) note_mapped(self, address, old, has_own_pages, pc);
    if (new > kept) note_mapped(self, result + kept, new - kept, has_own_pages, pc);
    return result;
}

int rtk_mappings_advise(rtk_thread *self, void *address, size_t size, int advice, uintptr_t pc) {
    bool discards = advice == MADV_DONTNEED || advice == MADV_FREE || advice == MADV_REMOVE;
    if (discards) step(self, pc);
    if (RTK_REAL(madvise)(address, size, advice) != 0) return -1;
    uintptr_t start = (uintptr_t)address, end = start + in_whole_pages(size);
    for (const rtk_range *at; discards && start < end && (at = rtk_ranges_from(start));
         start = at->end) {
        uintptr_t from = at->start > start ? at->start : start, to = at->end < end ? at->end : end;
        // Pages that a file or another mapping backs come back as they were.
        if (from < to && (at->has_own_pages || advice == MADV_REMOVE))
            forget_accesses(from, to - from);
    }
    return 0;
}

int rtk_mappings_protect(rtk_thread *self, void *address, size_t size, int protection,
                         uintptr_t pc) {
    // A handler of a fault runs on the stack for signals, which fibers share.
    if (!self->model.handled) step(self, pc);
    return RTK_REAL(mprotect)(address, size, protection);
}

void rtk_mappings_blame(rtk_thread *self, uintptr_t address, uintptr_t pc) {
    const rtk_range *range = rtk_ranges_from(address);
    if (!range || range->start > address || range->is_mapped) return;
    rtk_lifetimes_tell(self, pc,
                       (rtk_lifetime_report){
                           RTK_USE_AFTER_FREE, .unnamed = "a mapping",
                           .happened = "used after it was unmapped", .made_at = &range->made_at,
                           .ended_at = &range->unmapped_at, .ended_role = "freed", .role = "use"});
}
