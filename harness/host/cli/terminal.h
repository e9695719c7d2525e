// terminal.h: what the commands print, and what they add only for a terminal.
#ifndef RTK_CLI_TERMINAL_H
#define RTK_CLI_TERMINAL_H

#include "host/base/words.h"
#include "host/cli/command.h"
#include "host/golden/trace.h"
#include "host/report/outcome.h"
#include "host/supervise/process.h"

bool rtk_wants_colour(FILE *out);
// Prints the folded trace, which may be NULL, and then the outcome.
void rtk_print_text(FILE *out, const rtk_trace *trace, const rtk_outcome *outcome);
// To standard output. JSON leaves out the trace.
void rtk_print_outcome(bool json, const rtk_trace *trace, const rtk_outcome *outcome);
// Prints how a command turned out, and returns its exit status. `unrecorded` is NULL, or says why
// the run couldn't be recorded: that is the command's error, unless there is a finding to print.
rtk_exit rtk_conclude(bool json, const rtk_trace *trace, rtk_outcome *outcome,
                      const rtk_error *unrecorded);

// A line on standard error that is rewritten in place, if that is a terminal.
typedef struct rtk_progress_line {
    bool enabled;
    uint64_t next_ns;
    size_t width;    // Of what is showing.
    uint64_t budget; // A search's most runs, or 0.
} rtk_progress_line;

rtk_progress_line rtk_progress_begin(void);
// Does nothing if the line was begun or shown only a moment ago.
void rtk_progress_show(rtk_progress_line *line, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
void rtk_progress_clear(rtk_progress_line *line);
// Shows a subject's steps, and a search's schedules.
rtk_progress_sink rtk_progress_of_subject(rtk_progress_line *line);
rtk_progress_sink rtk_progress_of_shrinking(rtk_progress_line *line);

#endif
