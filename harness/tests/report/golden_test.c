// golden_test.c: goldens as files, in the forms that editors, merges and accidents leave.
#include <criterion/criterion.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/alloc.h"
#include "host/golden/diff.h"
#include "support.h"

#define HEAD "retake golden 1\n"

static const char sample[] = HEAD "frames 1 to 3 {\n"
                                  "  main  update a#{i}  (i = 1 to frame+2)\n"
                                  "  main    remove \"b c\"\n"
                                  "  main      free b\n"
                                  "}\n"
                                  "verdict leak\n";

static char folder[] = "/tmp/retake-golden-XXXXXX";
static rtk_error error;

static void enter_folder(void) {
    cr_assert(mkdtemp(folder) && chdir(folder) == 0);
}

static void leave_folder(void) {
    const char *const made[] = {"t.golden", "link", "a/b/t.golden", "a/b", "a", folder};
    for (size_t i = 0; i < RTK_COUNT(made); i++) remove(made[i]);
}

TestSuite(golden, .init = enter_folder, .fini = leave_folder);

static void expect_sample(const char *path) {
    rtk_trace *trace = rtk_golden_load(path, NULL, &error);
    cr_assert_not_null(trace, "%s", error.cause);
    cr_expect_str_eq(golden_of(trace), sample);
    rtk_trace_free(trace);
}

static void write_file(const rtk_text *text) {
    FILE *file = fopen("t.golden", "wb");
    cr_assert(file && fwrite(text->bytes, 1, text->size, file) == text->size && !fclose(file));
}

Test(golden, format_1_stays_readable) {
    rtk_trace *trace =
        rtk_golden_load(RTK_SOURCE_DIR "/harness/tests/report/format-1.golden", NULL, &error);
    cr_assert_not_null(trace, "%s", error.cause);
    rtk_text events = {0};
    for (size_t i = 0; i < rtk_trace_count(trace); i++) {
        rtk_trace_event e = rtk_trace_at(trace, i);
        rtk_text_printf(&events, "%u|%u|%s|%s|%s|%s\n", e.frame, e.depth, e.thread, e.event,
                        e.object, e.detail);
    }
    cr_expect_str_eq(events.bytes, "0|0|main|new|S|Kind\n0|1|main|order|S|-1\n"
                                   "0|0|main|new|S#2|Kind\n0|1|main|order|S#2|1\n"
                                   "0|0|frame|mark||é\"\\\n\n"
                                   "1|0|main|update|S|\n2|0|main|update|S#2|\n2|0|main|update|S|\n"
                                   "4|17|t#2|load|a b1|\n6|18|t#3|load|a b2|\n"
                                   "7|0|main|clear||\n7|0|main|clear||\n");
    cr_expect_eq(rtk_trace_verdict(trace), RTK_USE_AFTER_FREE);
    rtk_text_free(&events);
    rtk_trace_free(trace);
}

Test(golden, an_editors_changes_mean_nothing) {
    static const char *const edits[][2] = {
        {"\n", "\r\n"},     {"\n", " \t\n"}, {"\n", "\n\n# a note\n"},   {"  ", "\t"},
        {"    ", "\t"},     {"\n  ", "\n"},  {"retake", "\ufeffretake"}, {"leak\n", "leak"},
        {"me+2", "me + 2"},
    };
    for (size_t i = 0; i < RTK_COUNT(edits); i++) {
        rtk_text text = {0};
        const char *at = sample;
        for (const char *hit; (hit = strstr(at, edits[i][0])); at = hit + strlen(edits[i][0]))
            rtk_text_printf(&text, "%.*s%s", (int)(hit - at), at, edits[i][1]);
        rtk_text_puts(&text, at);
        write_file(&text);
        expect_sample("t.golden");
        rtk_text_free(&text);
    }
}

Test(golden, utf16_reads_like_utf8) {
    rtk_text text = {0};
    rtk_text_puts(&text, "\xff\xfe");
    for (const char *at = sample; *at; at++) rtk_text_add(&text, (char[]){*at, 0}, 2);
    write_file(&text);
    expect_sample("t.golden");
    rtk_text_free(&text);
}

Test(golden, each_fault_is_named_at_its_line) {
    static const struct {
        const char *text, *cause;
        uint32_t line;
    } cases[] = {
        {"", "empty", 1},
        {"main { run 1 }\n", "not a golden", 1},
        {HEAD "main  update a\n", "cut short", 3},
        {HEAD "verdict fine\n", "expected a verdict", 2},
        {HEAD "verdict ok\nmain  update a\n", "nothing may follow", 3},
        {HEAD "frame 1\n<<<<<<< HEAD\n=======\n>>>>>>> b\nverdict ok\n", "merge conflict", 3},
        {"<<<<<<< HEAD\n" HEAD, "merge conflict", 1},
        {HEAD "frame 2\nframe 1\nverdict ok\n", "after a later one", 3},
        {HEAD "frame 4294967296\nverdict ok\n", "out of range", 2},
        {HEAD "main\nverdict ok\n", "expected an event", 2},
        {HEAD "main  a b c d\nverdict ok\n", "has only", 2},
        {HEAD "main   update a\nverdict ok\n", "two spaces", 2},
        {HEAD "main  mark \"a\nverdict ok\n", "never closed", 2},
        {HEAD "main  mark \"\\x00\"\nverdict ok\n", "must start", 2},
        {HEAD "main  update a#{j}  (i = 1 to 3)\nverdict ok\n", "counter", 2},
        {HEAD "repeat 3 times {\nmain  a\nverdict ok\n", "never closed", 2},
        {HEAD "repeat 3 times {\n}\nverdict ok\n", "is empty", 3},
        {HEAD "}\nverdict ok\n", "closes nothing", 2},
        {HEAD "main  a  (0 times)\nverdict ok\n", "no rounds", 2},
        {HEAD "main  a  (99999999999999999999 times)\nverdict ok\n", "too large", 2},
        {HEAD "main  a  (9000000000000000000 times)\nverdict ok\n", "limit", 2},
        {HEAD "frames 1 to 99999 {\nmain  a  (99999 times)\n}\nverdict ok\n", "limit", 2},
        {HEAD "frames 1 to 99999 {\nmain  a  (frame times)\n}\nverdict ok\n", "limit", 3},
    };
    for (size_t i = 0; i < RTK_COUNT(cases); i++) {
        bool newer = true;
        cr_assert_null(rtk_golden_parse("t", cases[i].text, &newer, &error), "%s", cases[i].text);
        cr_expect(strstr(error.cause, cases[i].cause) && error.at.line == cases[i].line,
                  "%s\ngave %u: %s", cases[i].text, error.at.line, error.cause);
        cr_expect(!newer && error.hint[0]);
    }
}

Test(golden, a_newer_format_is_told_apart_from_damage) {
    bool newer = false;
    cr_expect_null(rtk_golden_parse("t", "retake golden 2 zipped\n=======\n", &newer, &error));
    cr_expect(newer && strstr(error.cause, "newer retake"));
}

Test(golden, saving_makes_folders_and_follows_a_link) {
    rtk_trace *empty = rtk_trace_create(), *trace = trace_of(sample + strlen(HEAD));
    cr_assert(rtk_golden_save("a/b/t.golden", empty, &error));
    cr_assert_eq(symlink("a/b/t.golden", "link"), 0);
    cr_assert(rtk_golden_save("link", trace, &error));
    expect_sample("a/b/t.golden");
    cr_expect(!rtk_golden_save("a", trace, &error) && strstr(error.cause, "not a plain file"));
    rtk_trace_free(empty);
    rtk_trace_free(trace);
}

Test(golden, a_write_that_fails_halfway_leaves_the_old_file_and_nothing_else) {
    rtk_trace *empty = rtk_trace_create(), *trace = trace_of(sample + strlen(HEAD));
    cr_assert(rtk_golden_save("a/t.golden", trace, &error));
    struct rlimit limit;
    cr_assert_eq(getrlimit(RLIMIT_FSIZE, &limit), 0);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){10, limit.rlim_max});
    bool saved = rtk_golden_save("a/t.golden", empty, &error);
    setrlimit(RLIMIT_FSIZE, &limit);
    cr_expect(!saved && strstr(error.cause, "can't write the golden"));
    expect_sample("a/t.golden");
    cr_expect(unlink("a/t.golden") == 0 && rmdir("a") == 0);
    rtk_trace_free(empty);
    rtk_trace_free(trace);
}

Test(golden, a_damaged_golden_is_refused_with_a_place_or_reads_as_some_trace) {
    static const char bytes[] = " \t\n\"\\{}()[]#*+-=019ix";
    rtk_random random = {2};
    size_t refused = 0, tries = 5000;
    for (size_t i = 0; i < tries; i++) {
        char text[sizeof sample];
        memcpy(text, sample, sizeof text);
        for (uint64_t edits = 1 + rtk_random_below(&random, 3); edits; edits--)
            text[rtk_random_below(&random, sizeof text - 1)] =
                bytes[rtk_random_below(&random, sizeof bytes)];
        rtk_trace *trace = rtk_golden_parse("t", text, NULL, &error);
        if (trace)
            folded(trace);
        else
            cr_assert(error.at.line && error.cause[0] && error.hint[0], "%s", text);
        refused += !trace;
        rtk_trace_free(trace);
    }
    cr_expect(refused > 0 && refused < tries);
}
