// service.h: one subject serving one request. Only for the supervisor's own files.
#ifndef RTK_SUPERVISE_SERVICE_H
#define RTK_SUPERVISE_SERVICE_H

#include "host/supervise/intake.h"
#include "host/supervise/supervise.h"

// How a subject's process went, with its last progress. The caller frees `end.stall`.
typedef struct rtk_service {
    rtk_process_end end;
    uint32_t attached, line, finished, coverage, backend;
    uint64_t runs, steps;
    // Why it can't have passed, or NULL: tests that didn't run, or input that it didn't get.
    const char *skipped;
    bool lacked_input; // It read a standard input that was withheld.
    rtk_bytes input;   // Its standard input, if it read that.
    bool has_summary;  // A test framework has said what it ran.
    bool is_light;
} rtk_service;

// For one run.
rtk_request rtk_request_for(rtk_mode mode, const rtk_subject *subject, const char *strategy);
// Serves the intake's request. `choices` and `last_run` may be NULL.
rtk_service rtk_serve_request(const rtk_subject *subject, const rtk_choices *choices,
                              const _Atomic uint64_t *last_run, rtk_intake *intake,
                              rtk_text *output);
bool rtk_stream_was_whole(const rtk_service *served);
// Says why the subject didn't see its request through. `open` is the run that it was in.
void rtk_explain_service(const rtk_subject *subject, const rtk_service *served, const char *fault,
                         const rtk_run_result *open, rtk_text *out);

#endif
