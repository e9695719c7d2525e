// reset.c: all private memory starts write-protected, and a page is copied at its first write. A
// reset restores just those pages, and wipes as much of our own regions as the run has used.
#include "subject/search/workers/reset.h"

#include <link.h>
#include <string.h>
#include <sys/mman.h>

#include "subject/base/assert.h"
#include "subject/base/maps.h"
#include "subject/base/system.h"
#include "subject/detect/shadow.h"
#include "subject/sched/backend.h"
#include "subject/sched/context.h"
#include "subject/search/workers/dispatch.h"

enum { PAGE = 4096, MOST_RANGES = 1024, MOST_PAGES = 4096 };

typedef struct range {
    uintptr_t start, end;
} range;

// This lies in rtk_memory_kept, since a reset restores the globals.
typedef struct tracker {
    bool trusted;
    uint32_t range_count, page_count;
    uint64_t resets;
    uintptr_t floor;
    range ranges[MOST_RANGES];
    uintptr_t pages[MOST_PAGES];
    alignas(PAGE) char copies[MOST_PAGES][PAGE];
} tracker;

static tracker *kept;

static void protect(uintptr_t start, uintptr_t end, int protection) {
    RTK_SYSCALL(SYS_mprotect, start, end - start, protection);
}

bool rtk_reset_is_trusted(void) {
    return kept && kept->trusted;
}

void rtk_reset_distrust(void) {
    if (!rtk_reset_is_trusted()) return;
    kept->trusted = false;
    rtk_dispatch_stop();
    for (const range *at = kept->ranges; at < kept->ranges + kept->range_count; at++)
        protect(at->start, at->end, PROT_READ | PROT_WRITE);
}

static char *copy_of(uintptr_t page) {
    for (uint32_t i = 0; i < kept->page_count; i++)
        if (kept->pages[i] == page) return kept->copies[i];
    return NULL;
}

static bool is_protected(uintptr_t page) {
    for (const range *at = kept->ranges; at < kept->ranges + kept->range_count; at++)
        if (page >= at->start && page < at->end) return !copy_of(page);
    return false;
}

bool rtk_reset_expect_write(uintptr_t address, size_t size) {
    bool found = false;
    for (uintptr_t page = address & -PAGE; rtk_reset_is_trusted() && page < address + size;
         page += PAGE) {
        if (!is_protected(page)) continue;
        found = true;
        // To copy so much for each run is no better than a fork.
        if (kept->page_count == MOST_PAGES) {
            rtk_reset_distrust();
            break;
        }
        memcpy(kept->copies[kept->page_count], (const void *)page, PAGE);
        kept->pages[kept->page_count++] = page;
        protect(page, page + PAGE, PROT_READ | PROT_WRITE);
    }
    return found;
}

static void track(const rtk_mapping *mapping) {
    uintptr_t start = mapping->start;
    if (kept->floor >= start && kept->floor < mapping->end) start = kept->floor & -PAGE;
    if (kept->range_count < MOST_RANGES)
        kept->ranges[kept->range_count++] = (range){start, mapping->end};
}

// glibc has these from 2.35, which is also when it began to register the area.
extern const ptrdiff_t __rseq_offset __attribute__((weak));
extern const unsigned __rseq_size __attribute__((weak));

// The kernel itself writes to this thread's area for restartable sequences, at any time, and kills
// the process if that faults. Empty if there is no such area.
static range pages_of_rseq(void) {
    enum { SMALLEST_AREA = 32 }; // `__rseq_size` may count only the fields that are in use.
    if (!&__rseq_size || !__rseq_size) return (range){0};
    uintptr_t start = rtk_context_thread_pointer() + (uintptr_t)__rseq_offset;
    size_t size = __rseq_size > SMALLEST_AREA ? __rseq_size : SMALLEST_AREA;
    return (range){start & -PAGE, (start + size + PAGE - 1) & -PAGE};
}

bool rtk_reset_arm(uintptr_t floor) {
    kept = (tracker *)(((uintptr_t)rtk_memory_kept(sizeof *kept + PAGE) + PAGE - 1) & -PAGE);
    kept->floor = floor;
    rtk_maps_each_private(track);
    if (!kept->range_count || kept->range_count == MOST_RANGES || !rtk_dispatch_start())
        return false;
    kept->trusted = true;
    rtk_fibers_on_shortage(rtk_reset_distrust);
    range rseq = pages_of_rseq();
    uintptr_t open = rseq.start, shut = rseq.end;
    rtk_reset_expect_write(open, shut - open);
    for (const range *at = kept->ranges; at < kept->ranges + kept->range_count; at++) {
        if (at->start < open) protect(at->start, at->end < open ? at->end : open, PROT_READ);
        if (at->end > shut) protect(at->start > shut ? at->start : shut, at->end, PROT_READ);
    }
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
    for (uintptr_t i = 0; table && i < slots; i++) {
        uintptr_t slot = table + (RESERVED_SLOTS + i) * sizeof slot;
        char *copy = copy_of(slot & -PAGE);
        if (copy) memcpy(copy + slot % PAGE, (const void *)slot, sizeof slot);
    }
}

void rtk_reset(void) {
    tracker *it = kept;
    RTK_ASSERT(it && it->page_count <= MOST_PAGES);
    it->resets++;
    if ((it->resets & (it->resets - 1)) == 0)
        for (const struct link_map *module = _r_debug.r_map; module; module = module->l_next)
            keep_bindings(module);
    rtk_dispatch_close_all();
    rtk_shadow_wipe();
    rtk_heap_wipe();
    rtk_memory_wipe_own();
    // The size is volatile so that this calls libc's memcpy, which is faster than the compiler's
    // inline copy.
    volatile size_t size = PAGE;
    for (uint32_t i = 0; i < it->page_count; i++) memcpy((void *)it->pages[i], it->copies[i], size);
}
