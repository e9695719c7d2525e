// store_test.c: a run comes back from its recording as it went in, at the extremes of each field.
#include <criterion/criterion.h>
#include <unistd.h>

#include "host/store/batch.h"
#include "host/store/recorder.h"
#include "host/store/recording.h"

#define HOSTILE "'; DROP TABLE events;-- é\"\\"

static char path[] = "/tmp/retake-store-XXXXXX";
static rtk_error error;

static void set_up(void) {
    int file = mkstemp(path);
    cr_assert_geq(file, 0);
    close(file);
}

static void tear_down(void) {
    unlink(path);
}

TestSuite(store, .init = set_up, .fini = tear_down);

static rtk_run_result plain_run(void) {
    return (rtk_run_result){
        .target = {.path = "a.scn", .scenario = "main { }"},
        .plan = {.strategy = "mix", .max_steps = 1, .max_events = 1, .max_memory = 1, .cores = 4},
        .trace_hash = "0123456789abcdef",
    };
}

static void record(rtk_run_result *run, uint32_t event_count) {
    rtk_recorder *recorder = rtk_recorder_open(path, NULL, &error);
    cr_assert_not_null(recorder, "%s", error.cause);
    rtk_recorder_name(recorder, HOSTILE);
    for (uint32_t i = 1; i <= event_count; i++)
        rtk_recorder_event(recorder, &(rtk_event_record){.frame = i, .thread = 1, .event = 1});
    cr_assert(rtk_recorder_finish(recorder, run, &error), "%s", error.cause);
}

static bool count_event(void *count, const rtk_event *event) {
    cr_assert_eq(event->frame, ++*(uint32_t *)count);
    cr_assert_str_eq(event->thread, HOSTILE);
    return true;
}

static uint32_t read_back(int64_t id, rtk_run_result *run) {
    uint32_t count = 0;
    rtk_recording *recording = rtk_recording_open(path, &error);
    bool ok = recording && rtk_recording_run(recording, id, run, &error) &&
              rtk_recording_events(recording, run, (rtk_event_sink){count_event, &count}, &error);
    rtk_recording_close(recording);
    cr_assert(ok, "%s", error.cause);
    return count;
}

Test(store, each_run_keeps_its_own_events_whatever_the_batch_size) {
    const uint32_t counts[] = {0, 1, RTK_BATCH_ROWS - 1, RTK_BATCH_ROWS, 2 * RTK_BATCH_ROWS + 1};
    for (size_t i = 0; i < RTK_COUNT(counts); i++) {
        rtk_run_result run = plain_run();
        record(&run, counts[i]);
        cr_expect_eq(run.id, (int64_t)i + 1);
    }
    for (size_t i = 0; i < RTK_COUNT(counts); i++) {
        rtk_run_result run = {0};
        cr_expect_eq(read_back((int64_t)i + 1, &run), counts[i]);
        rtk_run_free(&run);
    }
}

Test(store, what_a_replay_needs_comes_back) {
    rtk_run_result run = plain_run(), back = {0};
    run.target.selection = (rtk_selection){"v", "cna", (const char *[]){"B=2", "A=1"}, 2};
    run.plan.seed = UINT64_MAX;
    run.plan.ignored = RTK_VERDICT_BIT(RTK_LEAK) | RTK_VERDICT_BIT(RTK_CRASH);
    rtk_choice choice = {UINT32_MAX, RTK_CHOICE_DRAW, UINT64_MAX, UINT64_C(1) << 63};
    run.choices = (rtk_choices){&choice, 1, 1};
    record(&run, 0);

    read_back(0, &back);
    cr_expect_eq(back.plan.seed, UINT64_MAX);
    cr_expect_eq(back.plan.ignored, run.plan.ignored);
    cr_expect_str_eq(back.target.scenario, "main { }");
    cr_expect_str_eq(back.target.selection.engine, "cna");
    cr_assert_eq(back.target.selection.set_count, 2);
    cr_expect_str_eq(back.target.selection.sets[1], "A=1");
    cr_assert_eq(back.choices.count, 1);
    cr_expect_arr_eq(back.choices.items, &choice, sizeof choice);
    rtk_run_free(&back);
}

Test(store, a_finding_comes_back_with_its_sites_and_the_output) {
    rtk_run_result run = plain_run(), back = {0};
    rtk_site site = {.role = "use", .thread = HOSTILE, .frame = RTK_FRAME_UNKNOWN, .line = 3};
    rtk_finding finding = {RTK_LEAK, UINT64_MAX, HOSTILE, "message", 0, 2, &site, .site_count = 1};
    run.findings.items = &finding;
    run.findings.count = 1;
    run.output = (rtk_text){.bytes = "a\0\xff", .size = 3};
    record(&run, 0);

    read_back(0, &back);
    cr_assert(rtk_run_has_finding(&back, &finding));
    const rtk_finding *found = back.findings.items;
    cr_expect_str_eq(found->object, HOSTILE);
    cr_expect_eq(found->frame, 0);
    cr_assert_eq(found->site_count, 1);
    cr_expect_eq(found->sites[0].frame, RTK_FRAME_UNKNOWN);
    cr_expect_eq(found->sites[0].line, 3);
    cr_assert_eq(back.output.size, 3);
    cr_expect_arr_eq(back.output.bytes, "a\0\xff", 3);
    rtk_run_free(&back);
}
