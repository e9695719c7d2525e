// intake_test.c: a subject's records give a verdict, and a corrupt one is refused before any use.
#include <criterion/criterion.h>
#include <string.h>
#include <xxhash.h>

#include "host/supervise/intake.h"

static const rtk_request request = {.mode = RTK_MODE_ONCE, .events = 1, .max_events = 100};
static rtk_intake intake;
static rtk_record record;

static bool take(rtk_record_type type, const void *body, size_t size) {
    record = (rtk_record){.type = type, .size = size};
    memcpy(&record.finding, body, size);
    return rtk_intake_take(&intake, &record);
}

static bool take_event(rtk_event_record event) {
    return take(RTK_RECORD_EVENT, &event, sizeof event);
}

static bool take_finding(uint32_t kind, uint32_t claimed_sites) {
    rtk_finding_record finding = {.kind = kind, .site_count = claimed_sites};
    return take(RTK_RECORD_FINDING, &finding, offsetof(rtk_finding_record, sites));
}

static bool take_end(rtk_ending ending, uint32_t kind) {
    rtk_end_record end = {.ending = ending, .kind = kind, .line = 7, .run = 1, .reason = "why"};
    return take(RTK_RECORD_END, &end, sizeof end);
}

static void set_up(void) {
    intake = (rtk_intake){.request = &request, .path = "a.scn"};
    cr_assert(take(RTK_RECORD_NAME, "main", sizeof "main"));
}

static void tear_down(void) {
    rtk_intake_free(&intake);
}

TestSuite(intake, .init = set_up, .fini = tear_down);

Test(intake, the_finding_that_ended_the_run_gives_the_verdict_and_leads) {
    cr_assert(take_finding(RTK_DATA_RACE, 0) && take_finding(RTK_CRASH, 0));
    cr_assert(take_end(RTK_ENDED_BY_FINDING, RTK_CRASH));
    cr_expect_eq(intake.ended.items[0].verdict, RTK_CRASH);
    cr_expect_eq(intake.ended.items[0].findings.items[0].kind, RTK_CRASH);
    cr_expect_eq(intake.ended.items[0].findings.items[1].kind, RTK_DATA_RACE);
}

Test(intake, a_limit_takes_nothing_from_an_earlier_finding) {
    cr_assert(take_finding(RTK_DATA_RACE, 0) && take_end(RTK_ENDED_BY_LIMIT, 0));
    cr_expect_eq(intake.ended.items[0].verdict, RTK_DATA_RACE);
    cr_expect_str_eq(intake.ended.items[0].reason, "a.scn:7: why");
}

Test(intake, a_run_that_diverged_is_inconclusive_whatever_it_found) {
    cr_assert(take_finding(RTK_DATA_RACE, 0) && take_end(RTK_ENDED_DIVERGED, 0));
    cr_expect_eq(intake.ended.items[0].verdict, RTK_INCONCLUSIVE);
    cr_expect_eq(intake.ended.items[0].findings.count, 0);
}

Test(intake, an_event_needs_known_names_and_frames_in_order) {
    cr_expect(take_event((rtk_event_record){.frame = 2, .thread = 1, .event = 1}));
    cr_expect_not(take_event((rtk_event_record){.frame = 1, .thread = 1, .event = 1}));
    cr_expect_not(take_event((rtk_event_record){.frame = 2, .thread = 0, .event = 1}));
    cr_expect_not(take_event((rtk_event_record){.frame = 2, .thread = 1, .event = 1, .object = 2}));
    cr_expect_eq(intake.open.event_count, 1);
}

Test(intake, a_record_that_claims_more_than_it_holds_is_refused) {
    cr_expect_not(take(RTK_RECORD_NAME, "endless", strlen("endless")));
    cr_expect_not(take_finding(RTK_CRASH, 1));
    cr_expect_not(take_finding(RTK_OK, 0));
    cr_expect_not(take_finding(RTK_VERDICT_COUNT, 0));
    cr_expect_not(take_end(RTK_ENDING_COUNT, 0));
    cr_expect_not(take_end(RTK_ENDED_BY_FINDING, RTK_LEAK));
    cr_expect_eq(intake.ended.count, 0);
}

Test(intake, nothing_may_follow_the_end_of_a_single_run) {
    cr_assert(take_end(RTK_ENDED_NORMALLY, 0));
    cr_expect_not(take_finding(RTK_LEAK, 0));
    cr_expect_eq(intake.ended.items[0].verdict, RTK_OK);
}

// Recordings store the hash, so this is part of their format.
Test(trace_hash, is_xxh3_of_the_fields_as_text_and_ignores_time) {
    static const char fields[] = "120\0001\0main\0update\0victim\0";
    enum { EVENTS = 5000 }; // More than the hash buffers.
    rtk_text all = {0};
    rtk_trace_hash *hash = rtk_trace_hash_begin();
    for (uint64_t i = 0; i < EVENTS; i++) {
        rtk_trace_hash_add(hash, &(rtk_event){i, i, 120, 1, "main", "update", "victim", "", NULL});
        rtk_text_add(&all, fields, sizeof fields);
    }
    char got[RTK_HASH_TEXT];
    rtk_trace_hash_end(hash, got);
    cr_expect_eq(strtoull(got, NULL, 16), XXH3_64bits(all.bytes, all.size));
    rtk_text_free(&all);
}

static size_t pictures_taken;

static bool count_picture(void *context, const rtk_frame *frame, const rtk_image *image) {
    (void)context;
    pictures_taken += frame->frame == 1 && image->pixels[3] == 0x345678;
    return true;
}

static bool take_pixels(uint32_t frame, uint32_t width, uint32_t height, size_t count) {
    rtk_pixels_record part = {frame, width, height, {0, 0x12345678}};
    return take(RTK_RECORD_PIXELS, &part, offsetof(rtk_pixels_record, pixels) + 4 * count);
}

Test(intake, a_picture_is_joined_from_its_parts_unless_they_dont_fit) {
    static const rtk_request framed = {.mode = RTK_MODE_ONCE, .sends_frames = 1};
    rtk_picture_sink sink = {.take = count_picture};
    intake.request = &framed;
    cr_assert(take(RTK_RECORD_FRAME, &(rtk_frame_record){.frame = 1}, sizeof(rtk_frame_record)));
    cr_expect_not(take_pixels(1, 2, 2, 2), "none was asked for");
    intake.pictures = &sink;
    cr_expect_not(take_pixels(2, 2, 2, 2), "its frame hasn't ended");
    cr_expect_not(take_pixels(1, 2, 0, 0) || take_pixels(1, UINT32_MAX, 2, 2));
    cr_assert(take_pixels(1, 2, 2, 2));
    cr_expect_not(take_pixels(1, 2, 2, 3) || take_pixels(1, 4, 4, 2));
    cr_assert(take_pixels(1, 2, 2, 2));
    cr_expect_eq(pictures_taken, 1);
}
