// terminal.c: colour and progress. Output that goes anywhere but a terminal has neither.
#include "host/cli/terminal.h"

#include <inttypes.h>
#include <stdarg.h>
#include <string.h>
#include <unistd.h>
#include <uv.h>

#include "host/golden/golden.h"

enum { REDRAW_NS = 100 * 1000 * 1000 };

static bool is_terminal(FILE *out) {
    const char *term = getenv("TERM");
    return isatty(fileno(out)) && !(term && strcmp(term, "dumb") == 0);
}

bool rtk_wants_colour(FILE *out) {
    const char *no_colour = getenv("NO_COLOR");
    return is_terminal(out) && !(no_colour && no_colour[0]);
}

void rtk_print_text(FILE *out, const rtk_trace *trace, const rtk_outcome *outcome) {
    rtk_text text = {0};
    if (trace) rtk_golden_format_events(trace, &text);
    if (text.size) rtk_text_puts(&text, "\n");
    rtk_outcome_format(outcome, rtk_wants_colour(out), &text);
    rtk_print(out, &text);
}

void rtk_print_outcome(bool json, const rtk_trace *trace, const rtk_outcome *outcome) {
    if (!json) {
        rtk_print_text(stdout, trace, outcome);
        return;
    }
    rtk_json writer = {.out = stdout};
    rtk_json_begin_object(&writer, NULL);
    rtk_outcome_json(&writer, outcome);
    rtk_json_end_object(&writer);
}

rtk_exit rtk_conclude(bool json, const rtk_trace *trace, rtk_outcome *outcome,
                      const rtk_error *unrecorded) {
    if (unrecorded && !rtk_verdict_is_finding(outcome->verdict)) return RTK_EXIT_ERROR;
    if (unrecorded) outcome->recording = NULL;
    rtk_print_outcome(json, trace, outcome);
    fflush(stdout);
    if (unrecorded) rtk_error_print(unrecorded, stderr);
    return rtk_exit_for(outcome->verdict);
}

rtk_progress_line rtk_progress_begin(void) {
    return (rtk_progress_line){.enabled = is_terminal(stderr), .next_ns = uv_hrtime() + REDRAW_NS};
}

void rtk_progress_show(rtk_progress_line *line, const char *format, ...) {
    if (!line->enabled || uv_hrtime() < line->next_ns) return;
    line->next_ns = uv_hrtime() + REDRAW_NS;
    char text[72]; // A line that wrapped couldn't be rewritten.
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    fprintf(stderr, "\r%-*s", (int)line->width, text);
    if (strlen(text) > line->width) line->width = strlen(text);
}

void rtk_progress_clear(rtk_progress_line *line) {
    if (line->width) fprintf(stderr, "\r%*s\r", (int)line->width, "");
    line->width = 0;
}

static void show_subject(void *context, uint64_t runs, uint64_t steps) {
    rtk_progress_line *line = context;
    if (runs <= 1)
        rtk_progress_show(line, "running: %" PRIu64 " steps", steps);
    else if (!line->budget)
        rtk_progress_show(line, "searching: schedule %" PRIu64, runs);
    else
        rtk_progress_show(line, "searching: schedule %" PRIu64 " of %" PRIu64, runs, line->budget);
}

rtk_progress_sink rtk_progress_of_subject(rtk_progress_line *line) {
    return (rtk_progress_sink){show_subject, line};
}

static void show_shrinking(void *line, uint64_t runs, uint64_t steps) {
    (void)steps;
    rtk_progress_show(line, "shrinking: trial %" PRIu64 " (Ctrl-C keeps the schedule as found)",
                      runs);
}

rtk_progress_sink rtk_progress_of_shrinking(rtk_progress_line *line) {
    return (rtk_progress_sink){show_shrinking, line};
}
