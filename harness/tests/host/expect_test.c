// expect_test.c: which findings satisfy an `expect`, and which contradict it.
#include <criterion/criterion.h>

#include "host/check/expect.h"

static rtk_news add(rtk_tally *tally, rtk_verdict kind, const char *object) {
    rtk_finding finding = {.kind = kind, .object = object};
    rtk_run_result run = {.verdict = kind, .findings = {&finding, 1, 1}};
    rtk_news news = rtk_tally_news(tally, &run);
    rtk_tally_add(tally, &run);
    return news;
}

Test(expect, a_named_object_must_be_the_one_at_fault) {
    rtk_expectation expected[] = {{RTK_USE_AFTER_FREE, "victim"}, {RTK_LEAK, NULL}};
    rtk_config config = {.expected = expected, .expected_count = 2};
    rtk_tally tally = rtk_tally_begin(&config);
    cr_expect_eq(add(&tally, RTK_LEAK, "anything"), RTK_NEWS_EXPECTED);
    cr_expect_eq(add(&tally, RTK_USE_AFTER_FREE, "other"), RTK_NEWS_NONE);
    cr_expect_eq(add(&tally, RTK_USE_AFTER_FREE, NULL), RTK_NEWS_NONE);
    cr_expect_not(rtk_tally_all_met(&tally));
    cr_expect_eq(add(&tally, RTK_USE_AFTER_FREE, "victim"), RTK_NEWS_EXPECTED);
    cr_expect(rtk_tally_all_met(&tally));
    rtk_tally_free(&tally);
}

Test(expect, a_data_race_is_allowed_only_beside_an_expected_fault) {
    rtk_config fault = {.expected = &(rtk_expectation){RTK_CRASH, NULL}, .expected_count = 1};
    cr_expect_not(rtk_is_unexpected(&fault, RTK_DATA_RACE));
    cr_expect(rtk_is_unexpected(&fault, RTK_LEAK));
    cr_expect(rtk_is_unexpected(&(rtk_config){0}, RTK_DATA_RACE));
}

Test(expect, each_unexpected_kind_is_news_once) {
    rtk_config config = {0};
    rtk_tally tally = rtk_tally_begin(&config);
    cr_expect_eq(add(&tally, RTK_LEAK, "a"), RTK_NEWS_UNEXPECTED);
    cr_expect_eq(add(&tally, RTK_LEAK, "b"), RTK_NEWS_NONE);
    cr_expect_eq(add(&tally, RTK_DEADLOCK, NULL), RTK_NEWS_UNEXPECTED);
    rtk_tally_free(&tally);
}

Test(expect, a_run_that_was_killed_does_not_meet_expect_inconclusive) {
    rtk_config config = {.expected = &(rtk_expectation){RTK_INCONCLUSIVE, NULL},
                         .expected_count = 1};
    rtk_run_result run = {.verdict = RTK_INCONCLUSIVE};
    cr_expect_not(rtk_is_expected_doubt(&config, &run));
    run.stopped_itself = true;
    cr_expect(rtk_is_expected_doubt(&config, &run));
    cr_expect(rtk_is_unexpected(&config, RTK_DATA_RACE));
}
