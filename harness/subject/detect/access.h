// access.h: shows each read, write and free to the detectors.
#ifndef RTK_DETECT_ACCESS_H
#define RTK_DETECT_ACCESS_H

#include "subject/detect/bounds.h"
#include "subject/detect/races.h"
#include "subject/detect/stores.h"

typedef enum rtk_access {
    RTK_READ = 0,
    RTK_WRITE = RTK_CELL_WRITE,
    RTK_ATOMIC_READ = RTK_CELL_ATOMIC,
    RTK_ATOMIC_WRITE = RTK_CELL_ATOMIC | RTK_CELL_WRITE,
} rtk_access;

void rtk_access_range(rtk_thread *thread, uintptr_t address, size_t size, rtk_access access,
                      uintptr_t pc);
void rtk_access_atomically(rtk_thread *thread, uintptr_t address, size_t size, rtk_access access,
                           uintptr_t pc);
// Forgets the accesses that a live block has had, having first judged its free against them if
// asked.
void rtk_access_free(rtk_thread *thread, const rtk_heap_block *block, bool judged, uintptr_t pc);

// For a plain access to near memory that the summary doesn't cover. Each kind and size has a
// function of its own, so that both are constants there.
// clang-format off
#define RTK_ACCESS_SHAPES(X) \
    X(read, RTK_READ, 1) X(read, RTK_READ, 2) X(read, RTK_READ, 4) X(read, RTK_READ, 8) \
    X(write, RTK_WRITE, 1) X(write, RTK_WRITE, 2) X(write, RTK_WRITE, 4) X(write, RTK_WRITE, 8)
// clang-format on
#define RTK_DECLARE(verb, kind, bytes) \
    void rtk_access_##verb##bytes(rtk_thread *thread, uintptr_t address, uintptr_t pc);
RTK_ACCESS_SHAPES(RTK_DECLARE)
#undef RTK_DECLARE

// RTK_SUMMARY_TEST for a read and a write, of 1, 2, 4 and 8 bytes, at each offset in a granule.
extern const uint64_t rtk_summary_tests[2][4][RTK_GRANULE] __attribute__((visibility("hidden")));

// The hook's check. If the summary covers the access, the thread has made it before in this epoch,
// and there is no race to find. Nor is there a use after free, since a free empties the shadow.
static inline __attribute__((always_inline)) void rtk_access_check(rtk_thread *thread,
                                                                   uintptr_t address, size_t size,
                                                                   rtk_access access,
                                                                   uintptr_t pc) {
    if (access & RTK_CELL_ATOMIC) return rtk_access_atomically(thread, address, size, access, pc);
    if (RTK_UNLIKELY(address >= RTK_SHADOW || size > RTK_GRANULE || size & (size - 1)))
        return rtk_access_range(thread, address, size, access, pc);
    uint64_t test =
        rtk_summary_tests[access == RTK_WRITE][__builtin_ctzl(size)][address % RTK_GRANULE];
    if (RTK_LIKELY(!((rtk_cells_summary(*rtk_near_granule(address)) ^ thread->stamp) & test))) {
        if (size == RTK_GRANULE && access == RTK_WRITE) rtk_stores_again(thread, address, pc);
        return;
    }
#define RTK_CALL_IF(verb, kind, bytes) \
    if (access == (kind) && size == (bytes)) return rtk_access_##verb##bytes(thread, address, pc);
    RTK_ACCESS_SHAPES(RTK_CALL_IF)
#undef RTK_CALL_IF
}

#endif
