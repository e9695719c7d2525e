// pages.c: a hash table of the pages that have been copied, and a list of those that are open.
#include "subject/search/workers/pages.h"

#include <stdalign.h>
#include <string.h>
#include <sys/mman.h>

#include "common/base/hash.h"
#include "subject/base/memory.h"
#include "subject/base/system.h"

enum {
    MOST_RANGES = 1024,
    // Past these, the copies would take more memory than is fair, and each run is a fork.
    MOST_PAGES = 1 << 19,
    MOST_COPIES = 1 << 17,
    SLOTS = MOST_PAGES * 2,
    NEIGHBOURS = 16, // So many pages in a row have their slots side by side.
    // A fault costs as much as to restore dozens of pages. So a write that goes on from one page to
    // the next opens twice as many each time.
    LONGEST_STRIDE = 64,
    RESTORES_BETWEEN_LOOKS = 16,
    // While only a few pages are open, there is little to gain.
    FEW_PAGES = 64,
    RESTORES_BETWEEN_RARE_LOOKS = 256,
    MOST_PATIENCE = 64,
};

typedef struct range {
    uintptr_t start, end;
} range;

typedef struct page {
    uintptr_t address;
    char *copy; // NULL if the page was all zero, as fresh heap and its shadow are.
    bool is_open;
    uint8_t stride; // How many pages were opened along with it.
    // It is protected again once `patience` looks in a row have found it unchanged. A run may write
    // a page and leave it as it was, so the patience doubles each time that proves too early.
    uint8_t quiet_looks, patience;
} page;

// This lies in rtk_memory_kept, since the globals are among what is restored.
typedef struct tracker {
    uint32_t range_count, page_count, open_count, copy_count;
    uint64_t restores;
    range always_open;
    range ranges[MOST_RANGES];
    page *open[MOST_PAGES];
    page pages[MOST_PAGES];
    uint32_t slots[SLOTS]; // Indices plus one.
    alignas(RTK_PAGE) char zeros[RTK_PAGE];
    char copies[MOST_COPIES][RTK_PAGE];
} tracker;

static tracker *kept;

static bool protect(uintptr_t start, uintptr_t end, int protection) {
    return RTK_SYSCALL(SYS_mprotect, start, end - start, protection) == 0;
}

void rtk_pages_prepare(void) {
    uintptr_t memory = (uintptr_t)rtk_memory_kept(sizeof *kept + RTK_PAGE);
    kept = (tracker *)((memory + RTK_PAGE - 1) & -RTK_PAGE);
}

bool rtk_pages_track(uintptr_t start, uintptr_t end) {
    if (kept->range_count == MOST_RANGES) return false;
    kept->ranges[kept->range_count++] = (range){start, end};
    return true;
}

void rtk_pages_protect(uintptr_t open, uintptr_t shut) {
    kept->always_open = (range){open, shut};
    rtk_pages_open(open, shut - open);
    for (const range *at = kept->ranges; at < kept->ranges + kept->range_count; at++) {
        if (at->start < open) protect(at->start, at->end < open ? at->end : open, PROT_READ);
        if (at->end > shut) protect(at->start > shut ? at->start : shut, at->end, PROT_READ);
    }
}

void rtk_pages_release(void) {
    for (const range *at = kept->ranges; at < kept->ranges + kept->range_count; at++)
        protect(at->start, at->end, PROT_READ | PROT_WRITE);
}

// The page's slot, or the empty one that it would get.
static uint32_t *slot_of(uintptr_t address) {
    uintptr_t number = address / RTK_PAGE;
    for (uint64_t i = rtk_hash_mix(number / NEIGHBOURS) * NEIGHBOURS + number % NEIGHBOURS;;
         i += NEIGHBOURS + 1) {
        uint32_t *slot = &kept->slots[i % SLOTS];
        if (!*slot || kept->pages[*slot - 1].address == address) return slot;
    }
}

static page *page_at(uintptr_t address) {
    uint32_t link = *slot_of(address);
    return link ? &kept->pages[link - 1] : NULL;
}

static bool is_open(uintptr_t address) {
    const page *it = page_at(address);
    return it && it->is_open;
}

static const char *contents_of(const page *it) {
    return it->copy ? it->copy : kept->zeros;
}

static bool is_unchanged(const page *it) {
    return memcmp((const void *)it->address, contents_of(it), RTK_PAGE) == 0;
}

// False if there is no room.
static bool list_as_open(uintptr_t address, uint8_t stride) {
    uint32_t *slot = slot_of(address);
    if (!*slot) {
        if (kept->page_count == MOST_PAGES || kept->copy_count == MOST_COPIES) return false;
        page *fresh = &kept->pages[kept->page_count];
        fresh->address = address;
        if (!is_unchanged(fresh))
            fresh->copy = memcpy(kept->copies[kept->copy_count++], (const void *)address, RTK_PAGE);
        *slot = ++kept->page_count;
    }
    page *it = &kept->pages[*slot - 1];
    it->is_open = true;
    it->stride = stride;
    it->quiet_looks = 0;
    if (it->patience < MOST_PATIENCE) it->patience = it->patience ? it->patience * 2 : 1;
    kept->open[kept->open_count++] = it;
    return true;
}

static uint8_t stride_at(uintptr_t address) {
    const page *before = page_at(address - RTK_PAGE);
    if (!before || !before->is_open || address < RTK_HEAP || address >= RTK_RESERVED_END) return 1;
    return before->stride < LONGEST_STRIDE ? before->stride * 2 : LONGEST_STRIDE;
}

// Opens the pages from `start` to `end`, and perhaps some more up to `limit`.
static rtk_opening open_between(uintptr_t start, uintptr_t end, uintptr_t limit) {
    rtk_opening result = RTK_NONE_WAS_PROTECTED;
    for (uintptr_t at = start; at < end; at += RTK_PAGE) {
        if (is_open(at)) continue;
        uint8_t stride = stride_at(at);
        uintptr_t first = at, last = first + (uintptr_t)stride * RTK_PAGE;
        if (last < end) last = end;
        for (; at < last && at < limit && !is_open(at); at += RTK_PAGE)
            if (!list_as_open(at, stride)) return RTK_TOO_MANY_PAGES;
        // The kernel limits how many pieces a process's mappings may be cut into.
        if (!protect(first, at, PROT_READ | PROT_WRITE)) return RTK_TOO_MANY_PAGES;
        at -= RTK_PAGE;
        result = RTK_OPENED;
    }
    return result;
}

rtk_opening rtk_pages_open(uintptr_t address, size_t size) {
    uintptr_t start = address & -RTK_PAGE,
              end = size < UINTPTR_MAX - address ? address + size : UINTPTR_MAX;
    rtk_opening result = RTK_NONE_WAS_PROTECTED;
    for (const range *at = kept->ranges; size && at < kept->ranges + kept->range_count; at++) {
        if (end <= at->start || start >= at->end) continue;
        rtk_opening part = open_between(start > at->start ? start : at->start,
                                        end < at->end ? end : at->end, at->end);
        if (part > result) result = part;
    }
    return result;
}

void rtk_pages_each_open(void (*visit)(uintptr_t page)) {
    for (uint32_t i = 0; i < kept->open_count; i++) visit(kept->open[i]->address);
}

void rtk_pages_keep_word(uintptr_t address) {
    const page *it = page_at(address & -RTK_PAGE);
    if (it && it->copy)
        memcpy(it->copy + address % RTK_PAGE, (const void *)address, sizeof address);
}

static bool has_gone_quiet(page *it) {
    it->quiet_looks = is_unchanged(it) ? it->quiet_looks + 1 : 0;
    return it->quiet_looks >= it->patience &&
           (it->address < kept->always_open.start || it->address >= kept->always_open.end);
}

// Pages that were opened together lie together in the list, and are protected by one call.
static void protect_quiet_pages(void) {
    uint32_t left = 0;
    for (uint32_t i = 0; i < kept->open_count;) {
        uint32_t first = i;
        uintptr_t start = kept->open[i]->address, end = start;
        for (;
             i < kept->open_count && kept->open[i]->address == end && has_gone_quiet(kept->open[i]);
             i++)
            end += RTK_PAGE;
        bool is_shut = i > first && protect(start, end, PROT_READ);
        if (i == first) i++;
        for (; first < i; first++) {
            kept->open[first]->is_open = !is_shut;
            if (!is_shut) kept->open[left++] = kept->open[first];
        }
    }
    kept->open_count = left;
}

void rtk_pages_restore(void) {
    tracker *it = kept;
    if (++it->restores % RESTORES_BETWEEN_LOOKS == 0 &&
        (it->open_count > FEW_PAGES || it->restores % RESTORES_BETWEEN_RARE_LOOKS == 0))
        protect_quiet_pages();
    // The size is volatile so that this calls libc's functions, which are faster than the
    // compiler's inline loops.
    volatile size_t size = RTK_PAGE;
    for (page *const *at = it->open; at < it->open + it->open_count; at++) {
        if ((*at)->copy)
            memcpy((void *)(*at)->address, (*at)->copy, size);
        else
            memset((void *)(*at)->address, 0, size);
    }
}
