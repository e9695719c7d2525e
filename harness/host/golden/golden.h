// golden.h: a trace as text for a reviewer, with repeats folded. Reading it back loses nothing.
#ifndef RTK_GOLDEN_GOLDEN_H
#define RTK_GOLDEN_GOLDEN_H

#include "common/base/error.h"
#include "common/base/text.h"
#include "host/golden/trace.h"

enum {
    RTK_GOLDEN_FORMAT = 1,
    RTK_GOLDEN_MAX_BYTES = 1 << 30,
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
    RTK_GOLDEN_MAX_LINES = 2000, // A fuzzer would spend all its time on a few long repeats.
#else
    RTK_GOLDEN_MAX_LINES = 50000000, // Events and frames, once unfolded.
#endif
};

// The second line of a program's golden. A comment, so that every reader of format 1 passes over
// it.
#define RTK_GOLDEN_PROGRAM_MARK "# The golden of a program"

// Appends the whole file: header, events and verdict.
void rtk_golden_format(const rtk_trace *trace, rtk_text *out);
// Appends only the events, folded in the same way.
void rtk_golden_format_events(const rtk_trace *trace, rtk_text *out);

// The caller owns the result. NULL on an error. `newer`, unless NULL, is set if the cause is that a
// later version wrote the file, which must then not be replaced.
rtk_trace *rtk_golden_load(const char *path, bool *newer, rtk_error *error);
// The same for clean UTF-8 that ends in a zero byte. `path` is only for errors.
rtk_trace *rtk_golden_parse(const char *path, const char *text, bool *newer, rtk_error *error);
// Writes the file whole or not at all, and makes its folders.
bool rtk_golden_save(const char *path, const rtk_trace *trace, rtk_error *error);
// The same, with the mark.
bool rtk_golden_save_for_program(const char *path, const rtk_trace *trace, rtk_error *error);

#endif
