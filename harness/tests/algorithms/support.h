// support.h: just enough of a run for the subject's algorithms, with no host and no interceptor.
// Criterion gives each test a process of its own, so each starts with fresh globals.
#ifndef RTK_TESTS_ALGORITHMS_SUPPORT_H
#define RTK_TESTS_ALGORITHMS_SUPPORT_H

#include <criterion/criterion.h>

#include "subject/run/run.h"

// The run's request, which a test may change. Data races are ignored, so they only set `raced`.
extern rtk_request request;

// A suite's `.init`.
void begin_run(void);
// A running thread with a vector clock. `parent` is NULL for the first.
rtk_thread *start_thread(rtk_thread *parent);

#endif
