// golden.c: any bytes are either an error, or a trace that survives folding and can be diffed.
#include "host/golden/golden.h"
#include "fuzz.h"
#include "host/golden/diff.h"

static void round_trip(const rtk_trace *trace) {
    rtk_text text = {0};
    rtk_error error = {0};
    rtk_golden_format(trace, &text);
    rtk_trace *again = rtk_golden_load(as_file((uint8_t *)text.bytes, text.size), NULL, &error);
    if (!again) rtk_error_print(&error, stderr);
    REQUIRE(again && rtk_trace_equal(trace, again));
    rtk_trace_free(again);
    rtk_text_free(&text);
}

static void diff(const rtk_trace *before, const rtk_trace *after) {
    rtk_text text = {0};
    REQUIRE(!rtk_trace_equal(before, after));
    rtk_diff_summary(before, after, &text);
    REQUIRE(text.size > 0);
    rtk_diff_format(before, after, &(rtk_diff_style){"old", "new", false}, &text);
    rtk_text_free(&text);
}

static void diff_with_a_part(const rtk_trace *trace, size_t stride) {
    rtk_trace *part = rtk_trace_create();
    for (size_t i = 0; i < rtk_trace_count(trace); i++) {
        rtk_trace_event event = rtk_trace_at(trace, i);
        if ((i + 1) % stride) rtk_trace_add(part, &event);
    }
    diff(trace, part);
    diff(part, trace);
    rtk_trace_free(part);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    rtk_error error = {0};
    rtk_trace *trace = rtk_golden_load(as_file(data, size), NULL, &error);
    if (!trace) {
        REQUIRE(error.cause[0] && error.at.line <= size + 1);
        return 0;
    }
    round_trip(trace);
    if (rtk_trace_count(trace)) diff_with_a_part(trace, 1 + size % rtk_trace_count(trace));
    rtk_trace_free(trace);
    return 0;
}
