// mimalloc.c: stands in for mimalloc's own interface. A heap is only a name for a set of blocks.
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "subject/abi/allocators/functions.h"
#include "subject/abi/shim.h"
#include "subject/base/map.h"
#include "subject/model/heap.h"
#include "subject/model/outside_heap.h"

// The thread's default heap, or 0 for its backing heap, whose handle is this variable's address.
static _Thread_local uintptr_t chosen_heap __attribute__((tls_model("initial-exec")));

static struct {
    // By a block's address: its heap, unless that is a backing heap. An entry is out of date once
    // the block's `in_group` is off.
    rtk_map heaps;
} blocks;

static uintptr_t backing_heap(const rtk_unpacked *it) {
    (void)it;
    return (uintptr_t)&chosen_heap;
}

static uintptr_t default_heap(const rtk_unpacked *it) {
    return chosen_heap ? chosen_heap : backing_heap(it);
}

static uintptr_t set_default_heap(const rtk_unpacked *it) {
    uintptr_t old = default_heap(it);
    chosen_heap = it->heap == backing_heap(it) ? 0 : it->heap;
    return old;
}

static uintptr_t new_heap(const rtk_unpacked *it) {
    (void)it;
    return (uintptr_t)rtk_allocate(1, 1, 0);
}

void rtk_mimalloc_note_block(const rtk_unpacked *it, const void *block) {
    uintptr_t heap = it->heap ? it->heap : chosen_heap;
    if (!rtk_self || !rtk_heap_owns(heap) || !rtk_heap_owns((uintptr_t)block)) return;
    *rtk_map_at(&blocks.heaps, (uintptr_t)block) = heap;
    rtk_heap_own_block_before((uintptr_t)block)->in_group = true;
}

static uintptr_t heap_of(const rtk_heap_block *block) {
    return block->in_group ? rtk_map_get(&blocks.heaps, block->address) : 0;
}

static void end_heap(const rtk_unpacked *it, bool frees_blocks) {
    if (!rtk_self || !rtk_heap_owns(it->heap)) return;
    // Another thread may allocate at each free, and move the table.
    for (uint32_t i = 0, count; rtk_heap_blocks(&count), i < count; i++) {
        rtk_heap_block *block = &rtk_heap_blocks(&count)[i];
        if (block->freed || heap_of(block) != it->heap) continue;
        block->in_group = false;
        if (frees_blocks) rtk_free((void *)block->address, it->call.pc);
    }
    if (chosen_heap == it->heap) chosen_heap = 0;
    rtk_free((void *)it->heap, it->call.pc);
}

static uintptr_t delete_heap(const rtk_unpacked *it) {
    end_heap(it, false);
    return 0;
}

static uintptr_t destroy_heap(const rtk_unpacked *it) {
    end_heap(it, true);
    return 0;
}

static uintptr_t is_in_heap(const rtk_unpacked *it) {
    const rtk_heap_block *block =
        rtk_self ? rtk_heap_own_block_before((uintptr_t)it->call.memory) : NULL;
    uintptr_t heap = it->heap ? it->heap : chosen_heap;
    return block && !block->freed && heap_of(block) == (rtk_heap_owns(heap) ? heap : 0);
}

static uintptr_t is_in_any_heap(const rtk_unpacked *it) {
    return rtk_heap_owns((uintptr_t)it->call.memory) || rtk_outside_owns(it->call.memory);
}

static uintptr_t free_if_known(const rtk_unpacked *it) {
    return is_in_any_heap(it) ? rtk_stand_in(it) : 0;
}

static uintptr_t expand(const rtk_unpacked *it) {
    return it->call.size <= rtk_usable_size(it->call.memory) ? (uintptr_t)it->call.memory : 0;
}

static uintptr_t copy_of(const rtk_unpacked *it, const char *text, size_t limit) {
    if (!text) return 0;
    size_t length = strnlen(text, limit);
    rtk_on_call_range(text, length, RTK_READ, it->call.pc);
    rtk_unpacked request = *it;
    request.call.memory = NULL;
    request.call.size = length + 1;
    request.call.zeroes = true;
    char *copy = (char *)rtk_stand_in(&request);
    return copy ? (uintptr_t)memcpy(copy, text, length) : 0;
}

static uintptr_t duplicate(const rtk_unpacked *it) {
    return copy_of(it, it->call.memory, PTRDIFF_MAX);
}

static uintptr_t duplicate_part(const rtk_unpacked *it) {
    return copy_of(it, it->call.memory, it->call.size);
}

static uintptr_t resolve_path(const rtk_unpacked *it) {
    char own[PATH_MAX], *given = (char *)it->call.out;
    const char *path = realpath(it->call.memory, given ? given : own);
    rtk_unpacked request = *it;
    request.call.out = NULL;
    return given ? (uintptr_t)path : copy_of(&request, path, sizeof own);
}

static uintptr_t reallocate_through(const rtk_unpacked *it) {
    rtk_unpacked request = *it;
    request.call.memory = *it->call.out;
    request.call.out = NULL;
    void *block = (void *)rtk_stand_in(&request);
    if (block) *it->call.out = block;
    return block ? 0 : ENOMEM;
}

static uintptr_t refuse(const rtk_unpacked *it) {
    (void)it;
    if (rtk_self)
        rtk_refuse_call("mimalloc to visit blocks, or to copy a wide string or a variable",
                        "retake's heap, which stands in for mimalloc, lacks that");
    return 0;
}

enum {
    PLAIN = RTK_HAS_DEFAULT_HEAP | RTK_KEEPS_EMPTY,
    ZERO = PLAIN | RTK_ZEROES,
    NEW = PLAIN | RTK_ASKS_HANDLER | RTK_THROWS,
};

// Most functions have a twin that takes a heap first.
#define ROW(text, letters, ...) \
    { text, .parameters = letters, __VA_ARGS__ }
#define BOTH(text, letters, ...) \
    ROW(text, letters, __VA_ARGS__), ROW("heap_" text, "h" letters, __VA_ARGS__)
#define IDLE(name) \
    { name, "", .stand_in = rtk_stand_in_idly }

const rtk_allocator_row rtk_mimalloc_rows[] = {
    BOTH("malloc", "s", RTK_HAS_DEFAULT_HEAP),
    BOTH("malloc_small", "s", PLAIN),
    BOTH("mallocn", "ns", PLAIN),
    BOTH("malloc_aligned", "sa", PLAIN),
    BOTH("malloc_aligned_at", "sao", PLAIN),
    BOTH("zalloc", "s", ZERO),
    BOTH("zalloc_small", "s", ZERO),
    BOTH("zalloc_aligned", "sa", ZERO),
    BOTH("zalloc_aligned_at", "sao", ZERO),
    BOTH("calloc", "ns", ZERO),
    BOTH("calloc_aligned", "nsa", ZERO),
    BOTH("calloc_aligned_at", "nsao", ZERO),
    BOTH("realloc", "ps", PLAIN),
    BOTH("reallocn", "pns", PLAIN),
    BOTH("reallocf", "ps", PLAIN | RTK_FREES_ON_FAILURE),
    BOTH("realloc_aligned", "psa", PLAIN),
    BOTH("realloc_aligned_at", "psao", PLAIN),
    BOTH("rezalloc", "ps", ZERO),
    BOTH("rezalloc_aligned", "psa", ZERO),
    BOTH("rezalloc_aligned_at", "psao", ZERO),
    BOTH("recalloc", "pns", ZERO),
    BOTH("recalloc_aligned", "pnsa", ZERO),
    BOTH("recalloc_aligned_at", "pnsao", ZERO),
    BOTH("strdup", "p", PLAIN, .stand_in = duplicate),
    BOTH("strndup", "ps", PLAIN, .stand_in = duplicate_part),
    BOTH("realpath", "pr", PLAIN, .stand_in = resolve_path),
    BOTH("check_owned", "p", .stand_in = is_in_heap),
    BOTH("collect", "", .stand_in = rtk_stand_in_idly),
    {"aligned_recalloc", .parameters = "pnsa", ZERO},
    {"aligned_offset_recalloc", .parameters = "pnsao", ZERO},
    {"reallocarr", "rns", PLAIN, .stand_in = reallocate_through},
    {"mbsdup", "p", PLAIN, .stand_in = duplicate},
    {"expand", "ps", .stand_in = expand},
    {"_expand", "ps", .stand_in = expand},

    {"new", .parameters = "s", NEW},
    {"new_n", .parameters = "ns", NEW},
    {"new_aligned", .parameters = "sa", NEW},
    {"new_nothrow", .parameters = "s", PLAIN | RTK_ASKS_HANDLER},
    {"new_aligned_nothrow", .parameters = "sa", PLAIN | RTK_ASKS_HANDLER},
    {"new_realloc", .parameters = "ps", NEW},
    {"new_reallocn", .parameters = "pns", NEW},
    {"heap_alloc_new", .parameters = "hs", NEW},
    {"heap_alloc_new_n", .parameters = "hns", NEW},

    {"cfree", "p", .action = RTK_FREES, free_if_known},
    {"free_size", "p", .action = RTK_FREES},
    {"free_aligned", "p", .action = RTK_FREES},
    {"free_size_aligned", "p", .action = RTK_FREES},
    {"usable_size", "p", .action = RTK_MEASURES},
    {"good_size", "s", .stand_in = rtk_stand_in_for_good_size},
    {"malloc_good_size", "s", .stand_in = rtk_stand_in_for_good_size},
    {"is_in_heap_region", "p", .stand_in = is_in_any_heap},

    {"heap_new", "", .stand_in = new_heap},
    {"heap_new_ex", "", .stand_in = new_heap},
    {"heap_new_in_arena", "", .stand_in = new_heap},
    {"heap_delete", "h", .stand_in = delete_heap},
    {"heap_destroy", "h", .stand_in = destroy_heap},
    {"heap_get_default", "", .stand_in = default_heap},
    {"heap_get_backing", "", .stand_in = backing_heap},
    {"heap_set_default", "h", .stand_in = set_default_heap},
    {"heap_contains_block", "hp", .stand_in = is_in_heap},
    {"heap_visit_blocks", "", .stand_in = refuse},
    {"wcsdup", "", .stand_in = refuse},
    {"dupenv_s", "", .stand_in = refuse},

    IDLE("thread_init"),
    IDLE("thread_done"),
    IDLE("stats_merge"),
    IDLE("stats_reset"),
    IDLE("stats_print"),
    IDLE("stats_print_out"),
    IDLE("thread_stats_print_out"),
    IDLE("reserve_os_memory"),
    IDLE("reserve_huge_os_pages_at"),
    IDLE("reserve_huge_os_pages_interleave"),
    {0},
};
