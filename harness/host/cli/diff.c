// diff.c: `retake diff`: compares two traces, each from a recording or a golden.
#include "host/golden/diff.h"
#include "host/base/words.h"
#include "host/cli/command.h"
#include "host/cli/terminal.h"
#include "host/golden/golden.h"
#include "host/golden/pictures.h"
#include "host/report/collect.h"

static rtk_trace *load(const char *path, rtk_error *error) {
    if (!rtk_looks_like_recording(path)) return rtk_golden_load(path, NULL, error);
    rtk_run_result run;
    rtk_trace *trace = rtk_collect_recorded(path, 0, &run, error);
    trace = rtk_trace_add_pictures(trace, &run.play);
    rtk_run_free(&run);
    return trace;
}

// An older golden or recording has no pictures, and that is no difference.
static void match_pictures(rtk_trace **trace, const rtk_trace *other) {
    if (!rtk_trace_has_pictures(*trace) || rtk_trace_has_pictures(other)) return;
    rtk_trace *plain = rtk_trace_without_pictures(*trace);
    rtk_trace_free(*trace);
    *trace = plain;
}

static rtk_exit compare(const rtk_options *options, const rtk_trace *a, const rtk_trace *b) {
    bool same = rtk_trace_equal(a, b);
    rtk_text summary = {0}, lines = {0};
    if (same) {
        rtk_text_puts(&summary, "the same: ");
        rtk_put_count(&summary, rtk_trace_count(a), "event");
        rtk_text_printf(&summary, ", verdict %s", rtk_verdict_name(rtk_trace_verdict(a)));
    } else {
        rtk_diff_style style = {options->spec.operands.items[0], options->spec.operands.items[1],
                                !options->json && rtk_wants_colour(stdout)};
        rtk_diff_summary(a, b, &summary);
        rtk_diff_format_counting_pictures(a, b, &style, &lines);
    }
    if (options->json) {
        rtk_json json = {.out = stdout};
        rtk_json_begin_object(&json, NULL);
        rtk_json_bool(&json, "same", same);
        rtk_json_string(&json, "summary", summary.bytes);
        rtk_json_string(&json, "diff", lines.bytes);
        rtk_json_end_object(&json);
    } else {
        printf("%s\n%s", rtk_text_string(&summary), rtk_text_string(&lines));
    }
    rtk_text_free(&summary);
    rtk_text_free(&lines);
    return same ? RTK_EXIT_OK : RTK_EXIT_FOUND;
}

static rtk_exit diff(const rtk_options *options, rtk_error *error) {
    rtk_trace *a = load(options->spec.operands.items[0], error);
    rtk_trace *b = a ? load(options->spec.operands.items[1], error) : NULL;
    if (b) match_pictures(&b, a);
    rtk_exit status = b ? compare(options, a, b) : RTK_EXIT_ERROR;
    rtk_trace_free(a);
    rtk_trace_free(b);
    return status;
}

const rtk_command rtk_command_diff = {
    .name = "diff",
    .operands = "A B",
    .summary = "compare two recordings or goldens",
    .description = "Compares the events and the verdicts of A and B. Each is a golden, or a\n"
                   "recording, which stands for its newest run.\n",
    .examples = "  retake diff .retake/loader.racy.db .retake/loader.fixed.db\n"
                "  retake diff goldens/loader.fixed.golden .retake/loader.fixed.db\n",
    .least_operands = 2,
    .most_operands = 2,
    .run = diff,
};
