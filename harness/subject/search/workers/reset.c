// reset.c: says which memory pages.h tracks, and puts back by hand what it doesn't.
#include "subject/search/workers/reset.h"

#include <link.h>
#include <string.h>

#include "subject/base/assert.h"
#include "subject/base/maps.h"
#include "subject/base/system.h"
#include "subject/detect/ownership/forest.h"
#include "subject/detect/shadow.h"
#include "subject/run/fake_stack.h"
#include "subject/sched/backend.h"
#include "subject/sched/context.h"
#include "subject/search/workers/dispatch.h"
#include "subject/search/workers/pages.h"

enum { STACK_PARTS = 3 };

typedef struct part {
    uintptr_t address;
    size_t size;
    const void *copy;
} part;

// This lies in rtk_memory_kept, since a reset restores the globals.
typedef struct resetter {
    bool trusted, has_all_ranges;
    uint64_t resets;
    uintptr_t floor;
    // The rest is for a run that is under way.
    const rtk_thread *thread;
    uintptr_t own_end; // Of the part of rtk_take's memory that is tracked.
    uint32_t guarded;
    part stack[STACK_PARTS];
} resetter;

static resetter *kept;

bool rtk_reset_is_trusted(void) {
    return kept && kept->trusted;
}

void rtk_reset_distrust(void) {
    if (!rtk_reset_is_trusted()) return;
    kept->trusted = false;
    rtk_dispatch_stop();
    rtk_pages_release();
    rtk_maps_thaw();
}

bool rtk_reset_expect_write(uintptr_t address, size_t size) {
    if (!rtk_reset_is_trusted()) return false;
    rtk_opening opening = rtk_pages_open(address, size);
    if (opening == RTK_TOO_MANY_PAGES) rtk_reset_distrust();
    return opening != RTK_NONE_WAS_PROTECTED;
}

static bool each_written_page(void (*visit)(uintptr_t page)) {
    if (rtk_reset_is_trusted()) rtk_pages_each_open(visit);
    return rtk_reset_is_trusted();
}

static void track(const rtk_mapping *mapping) {
    uintptr_t start = mapping->start;
    if (kept->floor >= start && kept->floor < mapping->end) start = kept->floor & -RTK_PAGE;
    kept->has_all_ranges = rtk_pages_track(start, mapping->end);
}

static part copy_between(uintptr_t start, uintptr_t end) {
    size_t size = end - start;
    return (part){start, size, memcpy(rtk_memory_kept(size), (const void *)start, size)};
}

// The kernel writes to stacks all the time, so they can't be protected.
static void copy_stack(const rtk_thread *thread, uintptr_t stack_pointer) {
    uint32_t calls = thread->call_depth < RTK_CALL_RING ? thread->call_depth + 1 : RTK_CALL_RING;
    kept->stack[0] = copy_between((uintptr_t)thread->calls, (uintptr_t)(thread->calls + calls));
    kept->stack[1] = copy_between(stack_pointer, rtk_fake_stack_low(thread));
    kept->stack[2] =
        copy_between(rtk_fake_stack_lowest_frame(thread), thread->stack_base + RTK_STACK_SPAN);
    kept->guarded = rtk_stack_guarded(thread);
}

static void track_run(const rtk_thread *thread, uintptr_t stack_pointer) {
    kept->thread = thread;
    copy_stack(thread, stack_pointer);
    kept->own_end = (rtk_memory_own_end() + RTK_PAGE - 1) & -RTK_PAGE;
    kept->has_all_ranges &= rtk_pages_track(RTK_HEAP, RTK_HEAP + RTK_HEAP_SIZE) &&
                            rtk_pages_track(RTK_STACKS + RTK_STACKS_SIZE, RTK_KEPT) &&
                            rtk_pages_track(RTK_OWN, kept->own_end);
}

// glibc has these from 2.35, which is also when it began to register the area.
extern const ptrdiff_t __rseq_offset __attribute__((weak));
extern const unsigned __rseq_size __attribute__((weak));

// The kernel itself writes to this thread's area for restartable sequences, at any time, and kills
// the process if that faults.
static void protect_all_but_rseq(void) {
    enum { SMALLEST_AREA = 32 }; // `__rseq_size` may count only the fields that are in use.
    if (!&__rseq_size || !__rseq_size) return rtk_pages_protect(0, 0);
    uintptr_t start = rtk_context_thread_pointer() + (uintptr_t)__rseq_offset;
    size_t size = __rseq_size > SMALLEST_AREA ? __rseq_size : SMALLEST_AREA;
    rtk_pages_protect(start & -RTK_PAGE, (start + size + RTK_PAGE - 1) & -RTK_PAGE);
}

bool rtk_reset_arm(uintptr_t floor, const rtk_thread *thread, uintptr_t stack_pointer) {
    kept = rtk_memory_kept(sizeof *kept);
    kept->floor = floor;
    rtk_pages_prepare();
    rtk_maps_each_private(track);
    if (thread) track_run(thread, stack_pointer);
    if (!kept->has_all_ranges || !rtk_dispatch_start()) return false;
    kept->trusted = true;
    rtk_fibers_on_shortage(rtk_reset_distrust);
    if (thread) {
        // The leak check looks for pointers in each writable mapping.
        rtk_maps_freeze();
        rtk_forest_open(each_written_page);
        rtk_before_discard = rtk_reset_expect_write;
    }
    protect_all_but_rseq();
    return true;
}

// Copies the module's GOT slots into the snapshot. What lazy binding has resolved holds for every
// run, and is slow to resolve again.
static void keep_bindings(const struct link_map *module) {
    enum { RESERVED_SLOTS = 3 };
    uintptr_t table = 0, slots = 0;
    for (const ElfW(Dyn) *entry = module->l_ld; entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == DT_PLTGOT) table = entry->d_un.d_ptr;
        if (entry->d_tag == DT_PLTRELSZ) slots = entry->d_un.d_val / sizeof(ElfW(Rela));
    }
    for (uintptr_t i = 0; table && i < slots; i++)
        rtk_pages_keep_word(table + (RESERVED_SLOTS + i) * sizeof table);
}

static void restore_stack(const resetter *it) {
    rtk_stack_guard_again(it->thread, it->guarded);
    for (const part *at = it->stack; at < it->stack + STACK_PARTS; at++)
        memcpy((void *)at->address, at->copy, at->size);
}

void rtk_reset(void) {
    resetter *it = kept;
    RTK_ASSERT(it && it->trusted);
    it->resets++;
    if ((it->resets & (it->resets - 1)) == 0)
        for (const struct link_map *module = _r_debug.r_map; module; module = module->l_next)
            keep_bindings(module);
    rtk_dispatch_close_all();
    if (!it->thread) {
        rtk_shadow_wipe();
        rtk_heap_wipe();
    }
    uintptr_t own_start = it->thread ? it->own_end : RTK_OWN;
    if (rtk_memory_own_end() > own_start)
        rtk_memory_wipe(own_start, rtk_memory_own_end() - own_start);
    rtk_pages_restore();
    if (it->thread) restore_stack(it);
}
