// diff_test.c: how a difference is put into words and lines.
#include <criterion/criterion.h>
#include <string.h>

#include "common/base/alloc.h"
#include "host/golden/diff.h"
#include "host/golden/diff_align.h"
#include "support.h"

static rtk_text out;

// Takes both traces.
static const char *diff_of(rtk_trace *before, rtk_trace *after, bool colour) {
    out.size = 0;
    rtk_text_puts(&out, "");
    rtk_diff_format(before, after, &(rtk_diff_style){"old", "new", colour}, &out);
    rtk_trace_free(before);
    rtk_trace_free(after);
    return out.bytes;
}

static void expect_diff(const char *before, const char *after, const char *expected) {
    const char *text = diff_of(trace_of(before), trace_of(after), false);
    cr_expect(strcmp(text, expected) == 0, "got:\n%s", text);
}

#define OK "verdict ok\n"

Test(diff, the_first_departure_is_put_into_words) {
    static const char *const cases[][3] = {
        {"frame 2\nmain    remove victim\nmain  skip victim\n" OK,
         "frame 2\nmain    remove victim\nmain  update victim\n" OK,
         "frame 2: 'victim' is now updated after its removal"},
        {"main  free a\n" OK, "main  free a\nmain  draw a\nverdict use-after-free\n",
         "frame 0: 'a' is now drawn after it was freed; the verdict is now use-after-free, not ok"},
        {"main  dispose a\n" OK, "main  dispose a\nmain  draw a\n" OK,
         "frame 0: 'a' is now drawn after its disposal"},
        {"main  remove a\nmain  add a\nmain  skip a\n" OK,
         "main  remove a\nmain  add a\nmain  update a\n" OK,
         "frame 0: 'a' is now updated, not skipped"},
        {"main  draw a\n" OK, "main  draw a\nmain  draw a\n" OK,
         "frame 0: 'a' is now drawn once more"},
        {"main  draw a\nmain  draw b\n" OK, "main  draw b\n" OK, "frame 0: 'a' is no longer drawn"},
        {"main  draw a\nmain  draw b\n" OK, "main  draw b\nmain  draw a\n" OK,
         "frame 0: 'b' is now drawn before 'a' is drawn"},
        {"main  draw a\n" OK, "main  mark here\n" OK,
         "frame 0: 'mark here' is now logged, where 'a' was drawn"},
        {"main  load a\n" OK, "loader  load a\n" OK,
         "frame 0: 'a' is now loaded on thread 'loader', not 'main'"},
        {"main  add a strong\n" OK, "main  add a\n" OK,
         "frame 0: 'a' is now added without 'strong'"},
        {"main  free a\n" OK, "main    free a\n" OK,
         "frame 0: 'a' is now freed at call depth 1, not 0"},
        {"frame 1\nmain  load a\n" OK, "frame 3\nmain  load a\n" OK,
         "frame 1: 'a' is now loaded later, in frame 3"},
        {"frame 3\nmain  load a\n" OK, "frame 1\nmain  load a\n" OK,
         "frame 1: 'a' is now loaded in this frame, not in frame 3"},
        {"frame 4\nmain  draw a\n" OK, OK, "frame 4: the run now ends before 'a' is drawn"},
        {OK, "main  new \"\\x1b\"\n" OK, "frame 0: '\\x1b' is now made, where the run used to end"},
        {OK, "verdict leak\n", "the events are the same, but the verdict is now leak, not ok"},
    };
    for (size_t i = 0; i < RTK_COUNT(cases); i++) {
        rtk_trace *before = trace_of(cases[i][0]), *after = trace_of(cases[i][1]);
        cr_expect_not(rtk_trace_equal(before, after));
        out.size = 0;
        rtk_diff_summary(before, after, &out);
        cr_expect(strcmp(out.bytes, cases[i][2]) == 0, "got: %s", out.bytes);
        rtk_trace_free(before);
        rtk_trace_free(after);
    }
}

Test(diff, goldens_that_fold_differently_are_the_same) {
    expect_diff("main  draw a#{i}  (i = 1 to 2)\n" OK, "main  draw a\nmain  draw a#2\n" OK, "");
}

Test(diff, one_new_event_marks_no_later_one) {
    expect_diff("frames 1 to 9 {\nmain  draw a#{i}  (i = 1 to 20)\n}\n" OK,
                "frame 1\nmain  draw a#{i}  (i = 1 to 2)\nmain    mark x\n"
                "main  draw a#{i}  (i = 3 to 20)\n"
                "frames 2 to 9 {\nmain  draw a#{i}  (i = 1 to 20)\n}\nverdict leak\n",
                "--- old\n+++ new\n  frame 1\n  main  draw a\n  main  draw a#2\n+ main    mark x\n"
                "  main  draw a#3\n  main  draw a#4\n  ...\n- verdict ok\n+ verdict leak\n"
                "0 events gone and 1 new event, in 1 frame\n");
}

Test(diff, the_same_change_to_every_particle_in_every_frame_is_shown_once) {
    expect_diff("frames 1 to 5 {\nmain  update a#{i}  (i = 1 to 100000)\n}\n" OK,
                "frames 1 to 5 {\nrepeat i = 1 to 100000 {\nmain  update a#{i}\nmain    mark x\n"
                "}\n}\n" OK,
                "--- old\n+++ new\n  frames 1 to 5 {\n    repeat i = 1 to 100000 {\n"
                "      main  update a#{i}\n+     main    mark x\n    }\n  }\n"
                "0 events gone and 500,000 new events, in 5 frames\n");
}

Test(diff, changes_far_apart_among_equal_events_stay_small) {
    const char *text = diff_of(trace_of("main  mark x  (300000 times)\n" OK),
                               trace_of("repeat 300 times {\nmain  mark y\n"
                                        "main  mark x  (1000 times)\n}\n" OK),
                               false);
    cr_expect(strstr(text, "0 events gone and 300 new events"), "got:\n%s", text);
}

static rtk_trace *noise(uint64_t seed, const char *event, uint32_t frames) {
    rtk_random random = {seed};
    rtk_trace *trace = rtk_trace_create();
    for (uint32_t i = 0; i < 3000; i++)
        add_numbered(trace, i * frames / 3000, 0, event, "a",
                     (long)rtk_random_below(&random, 9999));
    return trace;
}

Test(diff, a_long_diff_is_cut_short_but_shows_both_sides_and_the_totals) {
    for (uint32_t frames = 1; frames <= 1000; frames *= 1000) {
        const char *text = diff_of(noise(1, "update", frames), noise(2, "draw", frames), false);
        cr_expect_leq(count_lines(text), 104);
        cr_expect(strstr(text, "\n- main  update") && strstr(text, "\n+ main  draw"));
        cr_expect(strstr(text, "more lines") && strstr(text, "3,000 events gone and 3,000 new"));
    }
}

Test(diff, colour_goes_only_on_changed_lines) {
    const char *text =
        diff_of(trace_of("main  a\nmain  b\n" OK), trace_of("main  a\nmain  c\n" OK), true);
    cr_expect(strstr(text, "\n  main  a\n\033[31m- main  b\033[0m\n\033[32m+ main  c\033[0m\n"));
}

Test(diff, any_two_traces_have_a_diff_exactly_if_they_differ) {
    rtk_random random = {3};
    for (int i = 0; i < 500; i++) {
        rtk_random twin = random;
        rtk_trace *before = random_trace(&random), *after = random_trace(i % 4 ? &random : &twin);
        bool same = rtk_trace_equal(before, after);
        out.size = 0;
        if (!same) rtk_diff_summary(before, after, &out);
        cr_assert(same || (out.size && !strchr(out.bytes, '\n')));
        cr_assert_eq(same, !diff_of(before, after, false)[0]);
    }
}

enum { LONGEST = 600 };

static size_t longest_common(rtk_diff_side a, rtk_diff_side b) {
    size_t row[LONGEST + 1] = {0};
    for (size_t x = 0; x < a.count; x++) {
        for (size_t y = 0, corner = 0; y < b.count; y++) {
            size_t above = row[y + 1], best = above > row[y] ? above : row[y];
            row[y + 1] = a.keys[x] == b.keys[y] ? corner + 1 : best;
            corner = above;
        }
    }
    return row[b.count];
}

Test(diff, what_is_kept_is_common_to_both_sides_and_for_short_ones_the_most_possible) {
    rtk_random random = {4};
    for (int i = 0; i < 1000; i++) {
        bool brief = i % 2, kept[2][LONGEST] = {{false}};
        uint64_t keys[2][LONGEST], common[2][LONGEST], kinds = 2u << rtk_random_below(&random, 10);
        size_t counts[2] = {0, 0};
        rtk_diff_side sides[2];
        for (size_t s = 0; s < 2; s++) {
            sides[s] =
                (rtk_diff_side){keys[s], kept[s], rtk_random_below(&random, brief ? 64 : LONGEST)};
            for (size_t k = 0; k < LONGEST; k++) keys[s][k] = rtk_random_below(&random, kinds);
        }
        rtk_diff_align(sides[0], sides[1]);
        for (size_t s = 0; s < 2; s++)
            for (size_t k = 0; k < LONGEST; k++)
                if (kept[s][k]) common[s][counts[s]++] = keys[s][k];
        cr_assert_eq(counts[0], counts[1]);
        cr_assert_eq(memcmp(common[0], common[1], counts[0] * sizeof(uint64_t)), 0);
        if (brief) cr_assert_eq(counts[0], longest_common(sides[0], sides[1]));
    }
}
