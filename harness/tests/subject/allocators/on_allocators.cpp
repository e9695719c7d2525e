// on_allocators.cpp: direct calls of mimalloc, jemalloc and tbbmalloc.
#include <jemalloc/jemalloc.h>
#include <mimalloc.h>
#include <tbb/scalable_allocator.h>

#include <cstdint>
#include <new>
#include <thread>
#include <vector>

#include "../programs/cases.h"

static bool is_aligned(const void *block, size_t alignment) {
    return block && reinterpret_cast<uintptr_t>(block) % alignment == 0;
}

CASE(mimalloc_use_after_the_block_is_reused, "use-after-free") {
    auto *old = static_cast<int *>(mi_malloc(16));
    mi_free(old);
    void *other = mi_malloc(16);
    *old = 1; // here
    mi_free(other);
}

CASE(mimalloc_use_after_its_heap_is_destroyed, "use-after-free") {
    mi_heap_t *level = mi_heap_new();
    mi_heap_t *before = mi_heap_set_default(level);
    auto *item = static_cast<volatile int *>(mi_zalloc(16));
    mi_heap_set_default(before);
    mi_heap_destroy(level);
    *item = 1; // here
}

CASE(mimalloc_keeps_its_behaviour, "ok") {
    auto *bytes = static_cast<char *>(mi_zalloc_aligned(100, 256));
    assert(is_aligned(bytes, 256) && mi_usable_size(bytes) >= mi_good_size(100) && !bytes[99]);
    bytes[0] = 1;
    bytes = static_cast<char *>(mi_rezalloc_aligned(bytes, 5000, 256));
    assert(is_aligned(bytes, 256) && bytes[0] == 1 && !bytes[4999] && mi_is_in_heap_region(bytes));
    free(bytes);

    mi_heap_t *kept = mi_heap_new(), *dropped = mi_heap_new();
    char *name = mi_heap_strdup(kept, "orc");
    assert(mi_heap_calloc(dropped, 3, 8) && !mi_heap_contains_block(dropped, name));
    mi_heap_destroy(dropped);
    mi_heap_delete(kept);
    assert(strcmp(name, "orc") == 0 && !mi_calloc(SIZE_MAX, 2));
    mi_free(name);
    mi_collect(true);
}

CASE(jemalloc_block_freed_twice, "double-free") {
    void *block = mallocx(24, 0);
    sdallocx(block, 24, 0);
    dallocx(block, 0); // here
}

CASE(jemalloc_is_told_the_wrong_size, "bad-free: as one of 8") {
    sdallocx(mallocx(240, 0), 8, 0); // here
}

CASE(mimalloc_pairs_new_with_free, "ok") {
    int *volatile number = new int;
    mi_free(number);
    number = static_cast<int *>(mi_new(4));
    delete number;
}

CASE(jemalloc_keeps_its_behaviour, "ok") {
    int flags = MALLOCX_ALIGN(128) | MALLOCX_ZERO;
    auto *bytes = static_cast<char *>(mallocx(40, flags));
    assert(is_aligned(bytes, 128) && sallocx(bytes, 0) == nallocx(40, flags) && !bytes[39]);
    bytes = static_cast<char *>(rallocx(bytes, 900, flags));
    size_t allocated = 0, size = sizeof allocated;
    assert(mallctl("stats.allocated", &allocated, &size, nullptr, 0) == 0 && allocated >= 900);
    assert(is_aligned(bytes, 128) && !bytes[899]);
    dallocx(bytes, 0);
}

CASE(jemalloc_arena_is_reset, "inconclusive: arena.1.reset") {
    mallctl("arena.1.reset", nullptr, nullptr, nullptr, 0);
}

CASE(tbbmalloc_leak, "leak") {
    std::thread([] { scalable_aligned_malloc(32, 64); }).join(); // here
}

CASE(tbbmalloc_reuse_is_no_race, "ok") {
    std::vector<int, tbb::scalable_allocator<int>> handed(8);
    std::thread other([moved = std::move(handed)]() mutable { moved.resize(100); });
    for (int i = 0; i < 4; i++) std::vector<int, tbb::scalable_allocator<int>>(8).push_back(i);
    other.join();
}

CASE(allocator_library_fails_as_the_standard_says, "ok") {
    static int calls;
    std::set_new_handler([] {
        if (++calls == 2) std::set_new_handler(nullptr);
    });
    try {
        char *volatile huge = new char[size_t{1} << 60];
        delete[] huge;
        abort();
    } catch (const std::bad_alloc &) {
        assert(calls == 2);
    }
}
