// shadow.c: finds and clears the shadow, and tells a collection which lists are alive.
#include "subject/detect/shadow.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "subject/base/map.h"
#include "subject/base/marks.h"
#include "subject/detect/memo.h"

enum { PAGE = 4096, GRANULES_IN_PAGE = PAGE / RTK_GRANULE, RECENT_PAGES = 64 };

enum {
    CHUNK = RTK_SHADOW_CHUNK,
    GROUP = RTK_SHADOW_GROUP,
    GRANULES_IN_CHUNK = CHUNK / RTK_GRANULE,
    SHADOW_OF_CHUNK = GRANULES_IN_CHUNK * sizeof(rtk_granule),
    MOST_CLEARED_BY_HAND = 32,
    LEAST_BETWEEN_COLLECTIONS = 1 << 16, // In words of the arena.
};

// The number of each group that has had a chunk in use.
#define LISTED_GROUPS ((uint32_t *)(RTK_SHADOW + RTK_GB(64) + (16 << 20)))

static struct {
    struct {
        uintptr_t key;
        rtk_granule *granules;
    } recent[RECENT_PAGES];
    rtk_map pages;
    uintptr_t *far_pages; // The address of each of `pages`.
    uint32_t far_capacity;
    uint32_t listed_count;
} shadow;

uint32_t rtk_shadow_collects_at = LEAST_BETWEEN_COLLECTIONS;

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

// Outside the heap, this is also where the memory itself is seen to be in use.
static int64_t cost_of_chunk(uintptr_t address) {
    return SHADOW_OF_CHUNK + (rtk_heap_owns(address) ? 0 : CHUNK);
}

void rtk_shadow_use_chunk(uintptr_t address) {
    rtk_chunk_group *group = rtk_chunk_group_of(address);
    if (!group->is_listed) LISTED_GROUPS[shadow.listed_count++] = (uint32_t)(address / GROUP);
    group->is_listed = true;
    group->used |= (uint64_t)1 << address / CHUNK % 64;
    rtk_memory_charge(cost_of_chunk(address));
}

bool rtk_shadow_may_be_used(uintptr_t address) {
    if (rtk_heap_owns(address)) return *rtk_unit_state_of(address) == RTK_UNIT_TOUCHED;
    if (address >= RTK_SHADOW) return rtk_map_get(&shadow.pages, page_key(address)) != 0;
    return rtk_chunk_is_used(address);
}

// The address of the first of `chunks`, which has a bit for each chunk from `group` on.
static uintptr_t first_of(uintptr_t group, uint64_t chunks) {
    return group + (uintptr_t)__builtin_ctzl(chunks) * CHUNK;
}

static void keep_lists(rtk_granule *granules, size_t count) {
    rtk_cell_list old = 0, kept = 0;
    for (rtk_granule *granule = granules; granule < granules + count; granule++) {
        if (*granule != old) kept = rtk_cells_keep(old = *granule);
        if (kept != old) *granule = kept;
    }
}

// A collection reads each granule and copies each live list, so the next waits in proportion.
static void plan_collection(size_t granules) {
    size_t wait =
        granules / 4 + (rtk_cells.end - rtk_cells.settled) / 2 + LEAST_BETWEEN_COLLECTIONS;
    rtk_shadow_collects_at = wait < UINT32_MAX - rtk_cells.end ? rtk_cells.end + wait : UINT32_MAX;
}

static size_t count_granules(void) {
    size_t chunks = 0;
    for (uint32_t i = 0; i < shadow.listed_count; i++)
        chunks +=
            __builtin_popcountl(rtk_chunk_group_of(LISTED_GROUPS[i] * (uintptr_t)GROUP)->used);
    return chunks * GRANULES_IN_CHUNK + shadow.pages.count * (size_t)GRANULES_IN_PAGE;
}

void rtk_shadow_collect(void) {
    rtk_cells_start_collection();
    for (uint32_t i = 0; i < shadow.listed_count; i++) {
        uintptr_t group = LISTED_GROUPS[i] * (uintptr_t)GROUP;
        for (uint64_t used = rtk_chunk_group_of(group)->used; used; used &= used - 1)
            keep_lists(rtk_near_granule(first_of(group, used)), GRANULES_IN_CHUNK);
        rtk_run_pulse(group);
    }
    for (uint32_t i = 0; i < shadow.pages.count; i++)
        keep_lists(rtk_far_granule(shadow.far_pages[i]), GRANULES_IN_PAGE);
    rtk_cells_end_collection();
    rtk_memo_forget();
    plan_collection(count_granules());
}

void rtk_shadow_settle(void) {
    rtk_cells.settled = rtk_cells.end;
    plan_collection(count_granules());
}

void rtk_granule_forget(rtk_granule *granule, rtk_shadow_cell bytes, rtk_shadow_cell mask,
                        rtk_shadow_cell pattern) {
    if (!*granule) return;
    rtk_shadow_make_room();
    rtk_shadow_cell *end = rtk_cells_draft(), forgotten = 0;
    for (const rtk_shadow_cell *cell = rtk_cells_in(*granule); *cell; cell++) {
        rtk_shadow_cell lost =
            (*cell & mask) == pattern && !(mask && rtk_cell_is_poison(*cell)) ? *cell & bytes : 0;
        forgotten |= lost;
        if (*cell & ~lost & RTK_CELL_BYTES) *end++ = *cell & ~lost;
    }
    if (forgotten)
        *granule = end == rtk_cells_draft() ? 0 : rtk_cells_share(end, RTK_SUMMARY_BLANK);
}

static void clear_by_hand(uintptr_t group, uint64_t chunks) {
    // The size is volatile so that this calls libc's memset, which is faster than the compiler's.
    volatile size_t size = SHADOW_OF_CHUNK;
    for (; chunks; chunks &= chunks - 1) memset(rtk_near_granule(first_of(group, chunks)), 0, size);
}

void rtk_shadow_wipe(void) {
    for (uint32_t i = 0; i < shadow.listed_count; i++) {
        uintptr_t group = LISTED_GROUPS[i] * (uintptr_t)GROUP;
        clear_by_hand(group, rtk_chunk_group_of(group)->used);
        *rtk_chunk_group_of(group) = (rtk_chunk_group){0};
    }
}

static void clear_in_group(uintptr_t group, uint64_t chunks) {
    uint64_t used = rtk_chunk_group_of(group)->used & chunks;
    if (!used) return;
    rtk_chunk_group_of(group)->used &= ~used;
    int count = __builtin_popcountl(used);
    rtk_memory_charge(-count * cost_of_chunk(group));
    // Where a page is larger than a group's shadow, the kernel would clear its neighbours' too.
    if (chunks == UINT64_MAX && count > MOST_CLEARED_BY_HAND && getpagesize() == PAGE)
        RTK_SYSCALL(SYS_madvise, rtk_near_granule(group), 64 * SHADOW_OF_CHUNK, MADV_DONTNEED);
    else
        clear_by_hand(group, used);
}

// A bit for each chunk of the group that lies between `start` and `end`.
static uint64_t chunks_between(uintptr_t group, uintptr_t start, uintptr_t end) {
    uint64_t chunks = UINT64_MAX;
    if (start > group) chunks <<= (start - group) / CHUNK;
    if (end < group + GROUP) chunks &= UINT64_MAX >> (group + GROUP - end) / CHUNK;
    return chunks;
}

static void visit_all(rtk_granule *granules, uintptr_t start, size_t size,
                      rtk_granule_visitor *visit, void *context) {
    for (size_t i = 0; granules && i < size / RTK_GRANULE; i++)
        if (granules[i]) visit(&granules[i], start + i * RTK_GRANULE, context);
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
    for (uintptr_t group = address / GROUP * GROUP; group < end; group += GROUP) {
        uint64_t used = rtk_chunk_group_of(group)->used;
        for (used &= chunks_between(group, address, end); used; used &= used - 1) {
            uintptr_t start = first_of(group, used);
            visit_all(rtk_near_granule(start), start, CHUNK, visit, context);
        }
    }
}

static void clear_visited(rtk_granule *granule, uintptr_t address, void *context) {
    (void)address, (void)context;
    *granule = 0;
}

void rtk_shadow_clear(uintptr_t address, size_t size) {
    rtk_marks_drop_poison(address, size);
    uintptr_t end = address + size;
    if (end > RTK_SHADOW) return visit_far(address, end, clear_visited, NULL);
    for (uintptr_t group = address / GROUP * GROUP; group < end; group += GROUP)
        clear_in_group(group, chunks_between(group, address, end));
}
