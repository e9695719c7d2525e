// placement.c: each region is handed out from its bottom up, and starts again only when it is used
// up. So an address is reused as late as can be, and a stale pointer faults until then.
//
// No region is reserved. The kernel fills the address space from the top, far above them all, and
// it can then answer for unmapped pages as it does in any program.
#include "subject/model/mappings/placement.h"

#include <errno.h>
#include <sys/mman.h>

#include "subject/base/memory.h"
#include "subject/base/system.h"
#include "subject/model/mappings/ranges.h"

// The largest size of a page. At least this much stays unmapped after each mapping, as a guard.
enum { SPACING = 1 << 16, HUGE_PAGE = 2 << 20, MOST_COLLISIONS = 16 };

typedef struct region {
    uintptr_t start, end, next;
} region;

// Accesses are checked fastest in `near`. So a reservation that would fill it goes in `wide`.
static region near = {RTK_MAPPINGS, RTK_MAPPINGS + RTK_MAPPINGS_SIZE, RTK_MAPPINGS};
static region wide = {RTK_WIDE_MAPPINGS, RTK_WIDE_MAPPINGS_END, RTK_WIDE_MAPPINGS};

static region *first_choice(const rtk_map_request *request) {
#ifdef MAP_32BIT
    static region low = {RTK_GB(5) / 4, RTK_GB(2), RTK_GB(5) / 4}; // Clear of libc's heap.
    if (request->flags & MAP_32BIT) return &low;
#endif
    return request->size > RTK_MAPPINGS_SIZE / 2 ? &wide : &near;
}

// The lowest place from `at` on that has room, or 0.
static uintptr_t find_gap(const region *in, uintptr_t at, size_t size) {
    // Linux aligns large mappings for huge pages, and allocators look for that.
    size_t alignment = size % HUGE_PAGE ? SPACING : HUGE_PAGE;
    for (;;) {
        at = (at + alignment - 1) & -alignment;
        if (at >= in->end || size >= in->end - at) return 0;
        const rtk_range *other = rtk_ranges_from(at - SPACING);
        while (other && other->start < at + size + SPACING && !other->is_mapped)
            other = rtk_ranges_from(other->end);
        if (!other || other->start >= at + size + SPACING) return at;
        at = other->end + SPACING;
    }
}

static void *map_at(void *address, const rtk_map_request *request, int more_flags) {
    return RTK_REAL(mmap)(address, request->size, request->protection, request->flags | more_flags,
                          request->file, request->offset);
}

static void *map_in(region *in, const rtk_map_request *request) {
    for (int i = 0; i < MOST_COLLISIONS; i++) {
        uintptr_t at = find_gap(in, in->next, request->size);
        if (!at) at = find_gap(in, in->start, request->size);
        if (!at) break;
        void *mapped = map_at((void *)at, request, MAP_FIXED_NOREPLACE);
        if (mapped == MAP_FAILED && errno != EEXIST) break;
        // EEXIST: something that was mapped outside control lies there.
        in->next = at + request->size + (mapped == MAP_FAILED ? (size_t)HUGE_PAGE << i : SPACING);
        if (mapped != MAP_FAILED) return mapped;
    }
    return MAP_FAILED;
}

void *rtk_place_mapping(void *hint, const rtk_map_request *request) {
    int error = errno;
    void *mapped = MAP_FAILED;
    // A stack that grows down needs the room that the kernel leaves below it.
    if (!(request->flags & MAP_GROWSDOWN)) {
        region *first = first_choice(request);
        if ((uintptr_t)hint >= SPACING) mapped = map_at(hint, request, MAP_FIXED_NOREPLACE);
        if (mapped == MAP_FAILED) mapped = map_in(first, request);
        if (mapped == MAP_FAILED && first == &near) mapped = map_in(&wide, request);
    }
    errno = error;
    // The kernel may know of a place, and otherwise has the right error.
    return mapped == MAP_FAILED ? map_at(hint, request, 0) : mapped;
}
