// shadow.c: finds, extends and clears the shadow.
#include "subject/detect/shadow.h"

#include <string.h>
#include <sys/mman.h>

#include "subject/base/assert.h"
#include "subject/base/map.h"
#include "subject/base/marks.h"

enum { PAGE = 4096, GRANULES_IN_PAGE = PAGE / RTK_GRANULE, RECENT_PAGES = 64 };

enum {
    SHADOWED_BY_A_PAGE = RTK_SHADOWED_BY_A_PAGE,
    CHUNK = 64 * SHADOWED_BY_A_PAGE,
    COST_OF_A_PAGE = PAGE + SHADOWED_BY_A_PAGE, // The memory itself is in use too.
    MOST_CLEARED_BY_HAND = 16,
};

static struct {
    struct {
        uintptr_t key;
        rtk_granule *granules;
    } recent[RECENT_PAGES];
    rtk_map pages;
    uintptr_t *far_pages; // The address of each of `pages`.
    uint32_t far_capacity;
    // Outside the heap: for each chunk of memory, a bit for each page of its shadow that is in use.
    rtk_map used;
    uintptr_t last_used;
} shadow;

rtk_shadow_journal rtk_journal;

static uintptr_t page_key(uintptr_t address) {
    return address / PAGE + 1;
}

rtk_granule *rtk_far_granule(uintptr_t address) {
    uintptr_t key = page_key(address);
    __typeof__(*shadow.recent) *recent = &shadow.recent[key % RECENT_PAGES];
    if (RTK_UNLIKELY(recent->key != key)) {
        uint64_t *granules = rtk_map_at(&shadow.pages, key);
        if (!*granules) {
            *granules = (uintptr_t)rtk_take(GRANULES_IN_PAGE * sizeof(rtk_granule));
            RTK_RESERVE(shadow.far_pages, shadow.far_capacity, shadow.pages.count - 1);
            shadow.far_pages[shadow.pages.count - 1] = address / PAGE * PAGE;
        }
        recent->key = key;
        recent->granules = (rtk_granule *)*granules;
    }
    return recent->granules + address % PAGE / RTK_GRANULE;
}

void rtk_shadow_charge(uintptr_t address) {
    uintptr_t page = address / SHADOWED_BY_A_PAGE;
    if (page == shadow.last_used || address >= RTK_SHADOW) return;
    shadow.last_used = page;
    uint64_t *used = rtk_map_at(&shadow.used, address / CHUNK + 1), bit = (uint64_t)1 << page % 64;
    if (*used & bit) return;
    *used |= bit;
    rtk_memory_charge(COST_OF_A_PAGE);
}

bool rtk_shadow_may_be_used(uintptr_t address) {
    if (rtk_heap_owns(address)) return *rtk_unit_state_of(address) == RTK_UNIT_TOUCHED;
    if (address >= RTK_SHADOW) return rtk_map_get(&shadow.pages, page_key(address)) != 0;
    uintptr_t page = address / SHADOWED_BY_A_PAGE;
    return page == shadow.last_used ||
           rtk_map_get(&shadow.used, address / CHUNK + 1) >> page % 64 & 1;
}

rtk_shadow_cell *rtk_granule_extend(rtk_granule *last) {
    RTK_ASSERT(last->cells[RTK_CELLS - 1] & RTK_CELL_BYTES);
    rtk_granule *more = rtk_take(sizeof *more);
    more->cells[0] = last->cells[RTK_CELLS - 1];
    last->cells[RTK_CELLS - 1] = (uintptr_t)more << 8;
    return &more->cells[1];
}

void rtk_granule_clear(rtk_granule *granule) {
    for (rtk_granule *more = rtk_granule_next(granule), *next; more; more = next) {
        next = rtk_granule_next(more);
        rtk_give(more, sizeof *more);
    }
    *granule = (rtk_granule){0};
}

void rtk_shadow_keep_journal(void) {
    rtk_journal.capacity = 1 << 20;
    rtk_journal.granules = rtk_memory_kept(rtk_journal.capacity * sizeof(void *));
}

void rtk_shadow_wipe(void) {
    RTK_ASSERT(rtk_journal.granules);
    if (rtk_journal.count > rtk_journal.capacity) {
        rtk_memory_wipe(RTK_SHADOW, RTK_SHADOW_SIZE);
        return;
    }
    for (size_t i = 0; i < rtk_journal.count; i++) *rtk_journal.granules[i] = (rtk_granule){0};
}

// `pages` has a bit for each page of the chunk's shadow that is to be emptied.
static void clear_in_chunk(uintptr_t chunk, uint64_t pages) {
    uint64_t used = rtk_map_get(&shadow.used, chunk / CHUNK + 1) & pages;
    if (!used) return;
    *rtk_map_at(&shadow.used, chunk / CHUNK + 1) &= ~used;
    int count = __builtin_popcountl(used);
    rtk_memory_charge(-count * (int64_t)COST_OF_A_PAGE);
    char *first = (char *)rtk_near_granule(chunk);
    if (pages == UINT64_MAX && count > MOST_CLEARED_BY_HAND)
        RTK_SYSCALL(SYS_madvise, first, 64 * PAGE, MADV_DONTNEED);
    else
        for (; used; used &= used - 1) memset(first + __builtin_ctzl(used) * PAGE, 0, PAGE);
}

// A bit for each page of the chunk's shadow that stands for memory between `start` and `end`.
static uint64_t pages_between(uintptr_t chunk, uintptr_t start, uintptr_t end) {
    uint64_t pages = UINT64_MAX;
    if (start > chunk) pages <<= (start - chunk) / SHADOWED_BY_A_PAGE;
    if (end < chunk + CHUNK) pages &= UINT64_MAX >> (chunk + CHUNK - end) / SHADOWED_BY_A_PAGE;
    return pages;
}

static void visit_all(rtk_granule *granules, uintptr_t start, size_t size,
                      rtk_granule_visitor *visit, void *context) {
    for (size_t i = 0; granules && i < size / RTK_GRANULE; i++)
        visit(&granules[i], start + i * RTK_GRANULE, context);
    rtk_run_pulse(start);
}

// A reservation may have millions of pages, of which a few are in use.
static void visit_far(uintptr_t start, uintptr_t end, rtk_granule_visitor *visit, void *context) {
    size_t spanned = (end - start) / PAGE, known = shadow.pages.count;
    for (size_t i = 0; i < spanned && i < known; i++) {
        uintptr_t page = spanned <= known ? start + i * PAGE : shadow.far_pages[i];
        if (page < start || page >= end) continue;
        visit_all((rtk_granule *)rtk_map_get(&shadow.pages, page_key(page)), page, PAGE, visit,
                  context);
    }
}

void rtk_shadow_each(uintptr_t address, size_t size, rtk_granule_visitor *visit, void *context) {
    uintptr_t end = address + size;
    if (end > RTK_SHADOW) return visit_far(address, end, visit, context);
    for (uintptr_t chunk = address / CHUNK * CHUNK; chunk < end; chunk += CHUNK) {
        uint64_t used = rtk_map_get(&shadow.used, chunk / CHUNK + 1);
        for (used &= pages_between(chunk, address, end); used; used &= used - 1) {
            uintptr_t start = chunk + __builtin_ctzl(used) * (uintptr_t)SHADOWED_BY_A_PAGE;
            visit_all(rtk_near_granule(start), start, SHADOWED_BY_A_PAGE, visit, context);
        }
    }
}

static void clear_visited(rtk_granule *granule, uintptr_t address, void *context) {
    (void)address, (void)context;
    rtk_granule_clear(granule);
}

void rtk_shadow_clear(uintptr_t address, size_t size) {
    rtk_marks_drop_poison(address, size);
    uintptr_t end = address + size;
    if (end > RTK_SHADOW) return visit_far(address, end, clear_visited, NULL);
    shadow.last_used = 0;
    for (uintptr_t chunk = address / CHUNK * CHUNK; chunk < end; chunk += CHUNK)
        clear_in_chunk(chunk, pages_between(chunk, address, end));
}
