// base_test.c: the harness's own memory, the map, the set of addresses and the formatter.
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "common/base/random.h"
#include "subject/base/address_set.h"
#include "subject/base/format.h"
#include "subject/base/memory.h"
#include "support.h"

TestSuite(base, .init = begin_run);

Test(base, memory_that_is_given_back_is_taken_again_as_zeros) {
    static const char zeros[100];
    char *first = memset(rtk_take(sizeof zeros), 0xff, sizeof zeros);
    rtk_give(first, sizeof zeros);
    cr_assert_eq(rtk_take(sizeof zeros), first);
    cr_expect_arr_eq(first, zeros, sizeof zeros);
}

Test(base, a_grown_array_keeps_its_items_and_its_new_items_are_zero) {
    uint32_t *items = NULL, capacity = 0;
    for (uint32_t i = 0; i < 300; i++) {
        RTK_RESERVE(items, capacity, i);
        cr_assert_eq(items[i], 0);
        items[i] = i + 1;
    }
    for (uint32_t i = 0; i < 300; i++) cr_assert_eq(items[i], i + 1);
}

Test(base, a_map_agrees_with_an_array_as_it_grows) {
    enum { KEYS = 3000, STRIDE = 4096 }; // Pages' addresses, which share their low bits.
    static uint64_t expected[KEYS];
    rtk_map map = {0};
    rtk_random random = {1};
    cr_expect_eq(rtk_map_get(&map, STRIDE), 0);
    uint32_t count = 0;
    for (int i = 0; i < KEYS; i++) {
        uint64_t index = rtk_random_below(&random, KEYS);
        count += !expected[index]++;
        ++*rtk_map_at(&map, (index + 1) * STRIDE);
    }
    cr_expect_eq(map.count, count);
    for (uint64_t i = 0; i < KEYS; i++)
        if (rtk_map_get(&map, (i + 1) * STRIDE) != expected[i]) cr_assert_fail("key %lu", i);
}

Test(base, a_set_of_addresses_finds_the_neighbours_that_a_scan_would) {
    enum { ADDRESSES = 200 };
    uintptr_t sorted[ADDRESSES], address = 0;
    bool is_member[ADDRESSES] = {0};
    rtk_random random = {2};
    for (int i = 0; i < ADDRESSES; i++) // Gaps of every order, so that each level is used.
        sorted[i] = address += 1 + (rtk_random_next(&random) >> (24 + i % 40));
    rtk_address_set set = {0};
    for (int round = 0; round < 5000; round++) {
        uint64_t changed = rtk_random_below(&random, ADDRESSES);
        is_member[changed] = !is_member[changed];
        (is_member[changed] ? rtk_address_set_add : rtk_address_set_remove)(&set, sorted[changed]);
        uintptr_t asked = sorted[rtk_random_below(&random, ADDRESSES)], before = 0, after = 0;
        for (int i = 0; i < ADDRESSES; i++) {
            if (is_member[i] && sorted[i] < asked) before = sorted[i];
            if (is_member[i] && sorted[i] > asked && !after) after = sorted[i];
        }
        if (rtk_address_set_before(&set, asked) != before ||
            rtk_address_set_after(&set, asked) != after)
            cr_assert_fail("round %d", round);
    }
}

#define EXPECT_AS_LIBC(...)                         \
    do {                                            \
        char ours[128], libcs[128];                 \
        rtk_format(ours, sizeof ours, __VA_ARGS__); \
        snprintf(libcs, sizeof libcs, __VA_ARGS__); \
        cr_expect_str_eq(ours, libcs);              \
    } while (0)

Test(base, the_formatter_prints_as_libc_does) {
    EXPECT_AS_LIBC("%d %d %d %d", 0, -1, INT_MIN, INT_MAX);
    EXPECT_AS_LIBC("%ld %ld", LONG_MIN, LONG_MAX);
    EXPECT_AS_LIBC("%u %lu %zu", UINT_MAX, ULONG_MAX, SIZE_MAX);
    EXPECT_AS_LIBC("%x %x %lx", 0u, 0xbeefu, ULONG_MAX);
    EXPECT_AS_LIBC("'%s%s' 100%%", "", "name");
}

Test(base, the_formatter_cuts_between_characters_and_stays_in_its_buffer) {
    // Characters of 1, 2, 3 and 4 bytes, by the room for them.
    static const char *const expected[] = {"",    "a",   "a",   "aé",  "aé",  "aé",
                                           "aé€", "aé€", "aé€", "aé€", "aé€🐸"};
    for (size_t room = 0; room < sizeof expected / sizeof *expected; room++) {
        char text[16];
        memset(text, '#', sizeof text);
        rtk_format(text, room + 1, "a%s", "é€🐸");
        cr_expect_str_eq(text, expected[room]);
        cr_expect_eq(text[room + 1], '#');
    }
}
