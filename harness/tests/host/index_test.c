// index_test.c: the host's hash table.
#include "common/base/index.h"

#include <criterion/criterion.h>

Test(index, items_with_one_hash_come_newest_first_after_it_has_grown) {
    rtk_index index = {0};
    cr_assert_eq(rtk_index_first(&index, 7), RTK_NO_ITEM);
    for (uint32_t i = 0; i < 1000; i++) rtk_index_add(&index, (uint64_t)(i % 500) * 4096);
    cr_assert_eq(rtk_index_first(&index, 4096), 501);
    cr_assert_eq(rtk_index_next(&index, 501), 1);
    cr_assert_eq(rtk_index_next(&index, 1), RTK_NO_ITEM);
    rtk_index_free(&index);
}

Test(index, truncating_uncovers_the_older_item) {
    rtk_index index = {0};
    for (uint32_t i = 0; i < 100; i++) rtk_index_add(&index, i % 50);
    rtk_index_truncate(&index, 10);
    cr_assert_eq(rtk_index_first(&index, 3), 3);
    cr_assert_eq(rtk_index_first(&index, 30), RTK_NO_ITEM);
    rtk_index_free(&index);
}
