// support.h: builds traces for the tests of goldens and diffs.
#ifndef RTK_TESTS_REPORT_SUPPORT_H
#define RTK_TESTS_REPORT_SUPPORT_H

#include "common/base/random.h"
#include "host/golden/golden.h"

// Parses a golden less its first line.
rtk_trace *trace_of(const char *body);
// Adds an event on `main`, whose object is the `number`th that is called `stem`.
void add_numbered(rtk_trace *trace, uint32_t frame, uint32_t depth, const char *event,
                  const char *stem, long number);
// Nested repeats that count in every way, with odd names, and now and then a flaw.
rtk_trace *random_trace(rtk_random *random);
// Both are valid until the next call of either. The second checks that they read back the same.
const char *golden_of(const rtk_trace *trace);
const char *folded(const rtk_trace *trace);
size_t count_lines(const char *text);

#endif
