// heap_test.c: the program's heap: its size classes, quarantine, lookups and poison.
#include "subject/run/heap.h"

#include <string.h>

#include "common/base/random.h"
#include "support.h"

TestSuite(heap, .init = begin_run);

static uintptr_t allocate(size_t size) {
    return rtk_heap_allocate(size, 1)->address;
}

static void release(uintptr_t address) {
    rtk_heap_release(rtk_heap_block_before(address));
}

Test(heap, a_size_class_has_room_for_its_size_and_wastes_at_most_a_quarter) {
    for (size_t size = 1; size < 1 << 22; size += 1 + size / 64) {
        uintptr_t first = allocate(size);
        size_t room = allocate(1) - RTK_HEAP_UNIT - first; // A unit at least lies between blocks.
        size_t most = size + size / 4 + RTK_HEAP_UNIT;
        size_t red_zone = most / 8 < 2048 ? most / 8 : 2048;
        if (room < size || room >= most + red_zone) cr_assert_fail("%zu bytes got %zu", size, room);
    }
}

Test(heap, live_blocks_are_aligned_and_never_overlap_as_memory_is_reused) {
    enum { LIVE = 64 };
    rtk_heap_block live[LIVE] = {0};
    rtk_random random = {1};
    rtk_heap_reuse_at_once();
    int reused = 0;
    for (int round = 0; round < 5000; round++) {
        rtk_heap_block *it = &live[rtk_random_below(&random, LIVE)];
        if (it->address) release(it->address);
        size_t alignment = (size_t)1 << rtk_random_below(&random, 8);
        *it = *rtk_heap_allocate(1 + rtk_random_below(&random, 600), alignment);
        reused += it->reused;
        if (it->address % alignment || it->address % RTK_HEAP_UNIT)
            cr_assert_fail("round %d: misaligned", round);
        for (const rtk_heap_block *other = live; other < live + LIVE; other++)
            if (other != it && other->address < it->address + it->size + RTK_HEAP_UNIT &&
                it->address < other->address + other->size + RTK_HEAP_UNIT)
                cr_assert_fail("round %d: no gap between two blocks", round);
    }
    cr_expect_gt(reused, 1000);
}

Test(heap, a_freed_block_is_reused_only_after_64_mb_of_later_frees) {
    uintptr_t first = allocate(100);
    release(first);
    for (int megabytes = 0; megabytes < 64; megabytes++) release(allocate(1 << 20));
    cr_expect_neq(allocate(100), first);
    cr_expect_eq(*rtk_unit_state_of(first), RTK_UNIT_FREED);
    release(allocate(1));
    cr_expect_eq(allocate(100), first);
    cr_expect_eq(*rtk_unit_state_of(first), RTK_UNIT_UNTOUCHED);
}

Test(heap, a_scenario_never_reuses_an_address) {
    rtk_run.scripted = true;
    rtk_heap_reuse_at_once();
    uintptr_t first = allocate(100);
    release(first);
    cr_expect_neq(allocate(100), first);
}

Test(heap, a_pointer_into_a_live_block_or_just_past_it_leads_to_the_block) {
    uintptr_t first = allocate(40), second = allocate(40);
    ((uint32_t *)second)[-1] = 0; // The program may overwrite the hint of a block's index.
    cr_expect_eq(rtk_heap_block_starting_at(second)->address, second);
    cr_expect_eq(rtk_heap_block_pointed_at(first + 40)->address, first);
    cr_expect_eq(rtk_heap_block_pointed_at(first | (uintptr_t)7 << 48)->address, first);
    cr_expect_null(rtk_heap_block_starting_at(first + 8));
    cr_expect_null(rtk_heap_block_pointed_at(first + 41));
    cr_expect_null(rtk_heap_block_pointed_at(first - 1));
    release(first);
    cr_expect_null(rtk_heap_block_pointed_at(first));
}

Test(heap, poison_names_its_block_even_with_an_offset_and_can_be_undone) {
    static const char text[16] = "fifteen letters";
    allocate(1);
    rtk_heap_block *block = rtk_heap_allocate(sizeof text, 1);
    memcpy((void *)block->address, text, sizeof text);
    rtk_heap_poison(block, true);
    rtk_heap_release(block);
    uint64_t word = ((const uint64_t *)block->address)[1];
    cr_expect_eq(rtk_heap_poisoner(word + 4096), block);
    cr_expect_eq(rtk_heap_poisoner(word - 4096), block);
    cr_expect_null(rtk_heap_poisoner(block->address));
    rtk_heap_unpoison(block);
    cr_expect_arr_eq((const void *)block->address, text, sizeof text);
}
