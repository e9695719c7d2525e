// answer.c: prints the result of a bisection. The trace diff compares the two commits' canonical
// runs if those differ, since that shows the change of code and no change of schedule.
#include "host/bisect/answer.h"

#include "host/base/json.h"
#include "host/base/words.h"
#include "host/golden/diff.h"
#include "host/golden/pictures.h"
#include "host/picture/difference.h"
#include "host/picture/png.h"
#include "host/report/collect.h"

typedef struct side {
    const char *commit, *recording, *schedule;
    int64_t run;
} side;

static rtk_trace *load(const rtk_bisect_goal *goal, const side *it) {
    if (!it->recording) return NULL;
    rtk_run_result run;
    rtk_error unused;
    rtk_trace *trace = rtk_collect_recorded(it->recording, it->run, &run, &unused);
    if (goal->golden && rtk_trace_has_pictures(goal->golden))
        trace = rtk_trace_add_pictures(trace, &run.play);
    rtk_run_free(&run);
    return trace;
}

static bool put_diff(const rtk_bisection *bisection, side good, side bad, bool colour,
                     rtk_text *out) {
    rtk_arena *arena = &bisection->goal->tester->tree->arena;
    side before = bisection->seeks_fix ? bad : good, after = bisection->seeks_fix ? good : bad;
    rtk_trace *a = load(bisection->goal, &before), *b = load(bisection->goal, &after);
    bool differ = a && b && !rtk_trace_equal(a, b);
    if (differ) {
        rtk_diff_style style = {
            rtk_format_in(arena, "%.12s, %s schedule", before.commit, before.schedule),
            rtk_format_in(arena, "%.12s, %s schedule", after.commit, after.schedule), colour};
        rtk_diff_summary(a, b, out);
        rtk_text_puts(out, "\n");
        rtk_diff_format_counting_pictures(a, b, &style, out);
    }
    rtk_trace_free(a);
    rtk_trace_free(b);
    return differ;
}

static void put_difference(const rtk_bisection *bisection, bool colour, rtk_text *out) {
    const rtk_commit_test *good = &bisection->nearest_good, *bad = &bisection->nearest_bad;
    side before = {good->commit, good->canonical, "canonical", 0};
    if (put_diff(bisection, before, (side){bad->commit, bad->canonical, "canonical", 0}, colour,
                 out))
        return;
    if (good->replayed) before = (side){good->commit, good->replayed, "the same", 0};
    side failing = {bad->commit, bad->found.recording, "failing", bad->found.run};
    put_diff(bisection, before, failing, colour, out);
}

static void put_pictures(const rtk_bisection *bisection, rtk_text *out) {
    const char *good = bisection->nearest_good.picture, *bad = bisection->nearest_bad.picture;
    if (!good || !bad) return;
    rtk_image before = rtk_png_load(bisection->seeks_fix ? bad : good);
    rtk_image after = rtk_png_load(bisection->seeks_fix ? good : bad);
    if (before.pixels && after.pixels)
        rtk_difference_show(&before, &after, bisection->goal->picture_frame, ".retake/bisect.png",
                            out);
    rtk_image_free(&before);
    rtk_image_free(&after);
}

static void put_text(const rtk_bisection *bisection, const char *finding, const char *diff,
                     const char *kept, rtk_text *out) {
    rtk_worktree *tree = bisection->goal->tester->tree;
    if (finding) rtk_text_printf(out, "\n%s", finding);
    if (diff) rtk_text_printf(out, "\nthe trace across it: %s", diff);
    if (kept) {
        rtk_text_puts(out, "\nrecording: ");
        rtk_put_printable(out, kept);
        rtk_text_puts(out, "\n");
    }
    if (out->size) rtk_text_puts(out, "\n");
    if (!bisection->reason) {
        const char *commit = rtk_bisection_newer(bisection)->commit;
        rtk_text_printf(out, "%s: %s\n  ", bisection->seeks_fix ? "fixed by" : "first bad commit",
                        commit);
        rtk_put_printable(out, rtk_worktree_title(tree, commit));
        rtk_text_puts(out, "\n");
        return;
    }
    rtk_text_printf(out, "inconclusive: %s\n", bisection->reason);
    for (size_t i = 0; i < bisection->candidates.count; i++) {
        const rtk_commit_test *step =
            rtk_bisection_test_of(bisection, bisection->candidates.items[i]);
        rtk_text_puts(out, "  ");
        rtk_put_printable(out, rtk_worktree_title(tree, bisection->candidates.items[i]));
        rtk_text_printf(out, " (%s)\n", step ? step->why : "not tested");
    }
}

static void put_json(const rtk_bisection *bisection, const char *finding, const char *diff,
                     const char *kept, rtk_text *out) {
    char *bytes = NULL;
    size_t size = 0;
    rtk_json json = {.out = open_memstream(&bytes, &size)};
    if (!json.out) json.out = stdout;
    rtk_json_begin_object(&json, NULL);
    rtk_json_string(&json, "commit",
                    bisection->reason ? NULL : rtk_bisection_newer(bisection)->commit);
    rtk_json_bool(&json, "is_fix", bisection->seeks_fix);
    rtk_json_begin_array(&json, "candidates");
    for (size_t i = 0; i < bisection->candidates.count; i++)
        rtk_json_string(&json, NULL, bisection->candidates.items[i]);
    rtk_json_end_array(&json);
    rtk_json_string(&json, "reason", bisection->reason);
    rtk_json_string(&json, "kind",
                    finding ? rtk_verdict_name(bisection->nearest_bad.found.kind) : NULL);
    rtk_json_string(&json, "finding", finding);
    rtk_json_string(&json, "diff", diff);
    rtk_json_string(&json, "recording", kept);
    rtk_json_begin_array(&json, "steps");
    for (size_t i = 0; i < bisection->steps.count; i++) {
        const rtk_commit_test *step = &bisection->steps.items[i];
        rtk_json_begin_object(&json, NULL);
        rtk_json_string(&json, "commit", step->commit);
        rtk_json_string(&json, "mark", rtk_mark_name(step->mark));
        rtk_json_string(&json, "reason", step->why);
        rtk_json_end_object(&json);
    }
    rtk_json_end_array(&json);
    rtk_json_end_object(&json);
    if (json.out != stdout && fclose(json.out) == 0) rtk_text_add(out, bytes, size);
    free(bytes);
}

void rtk_answer_format(const rtk_bisection *bisection, const char *kept, rtk_text *out) {
    const rtk_tester *tester = bisection->goal->tester;
    bool json = tester->task->json;
    rtk_text finding = {0}, diff = {0};
    if (bisection->candidates.count) {
        if (bisection->nearest_bad.found.report)
            rtk_tester_put_text(tester, bisection->nearest_bad.found.report, &finding);
        put_difference(bisection, !json && tester->task->colour, &diff);
        put_pictures(bisection, &diff);
    }
    (json ? put_json : put_text)(bisection, finding.bytes, diff.bytes, kept, out);
    rtk_text_free(&finding);
    rtk_text_free(&diff);
}
