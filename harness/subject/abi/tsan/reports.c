// reports.c: what a program may ask about ThreadSanitizer itself and its reports. retake reports
// from the host, after the run, so in this process there is never a report to read or to redirect.
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

int RunningOnValgrind(void) {
    return 0;
}

// By how much to stretch a timeout. Time is virtual, so hooks slow nothing down.
double ValgrindSlowdown(void) {
    return 1;
}

const char *ThreadSanitizerQuery(const char *question) {
    return strcmp(question, "pure_happens_before") == 0 ? "1" : "0";
}

// True only for the first caller, who may then report a crash.
int __sanitizer_acquire_crash_state(void) {
    static bool is_taken;
    return !__atomic_test_and_set(&is_taken, __ATOMIC_RELAXED);
}

void __sanitizer_report_error_summary(const char *summary) {
    fprintf(stderr, "%s\n", summary);
}

const char *__sanitizer_get_report_path(void) {
    return "";
}

void *__tsan_get_current_report(void) {
    return NULL;
}

// Each takes a report and places for its answers, and returns 0 for failure.
#define READS_REPORT(part)               \
    int __tsan_get_report_##part(void) { \
        return 0;                        \
    }

READS_REPORT(data)
READS_REPORT(stack)
READS_REPORT(mop)
READS_REPORT(loc)
READS_REPORT(mutex)
READS_REPORT(thread)
READS_REPORT(unique_tid)
