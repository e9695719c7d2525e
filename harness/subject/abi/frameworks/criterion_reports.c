// criterion_reports.c: stands in for the calls by which a Criterion test would reach its runner.
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/hash.h"
#include "common/frameworks.h"
#include "subject/abi/frameworks/criterion.h"
#include "subject/abi/shim.h"
#include "subject/run/finding.h"
#include "subject/run/site.h"

int cr_vasprintf(char **text, const char *format, va_list arguments);
void cr_asprintf_free(char *text);

// Declares `text`, which Criterion formats and must free. A variadic call can't be passed on.
#define FORMAT_TEXT(format)                                                \
    char *text = NULL;                                                     \
    va_list arguments;                                                     \
    va_start(arguments, format);                                           \
    if (RTK_REAL(cr_vasprintf)(&text, format, arguments) < 0) text = NULL; \
    va_end(arguments)

static const char *test_name(void) {
    return rtk_criterion.test ? rtk_criterion.test : "main";
}

// Returns only if the finding is ignored. `file` may be NULL.
static void fail(uintptr_t pc, const char *file, unsigned line, const char *why) {
    if (!rtk_self) rtk_run_give_up("the test %s failed outside control", test_name());
    rtk_moment now = rtk_moment_of(rtk_self, pc);
    uint64_t key = rtk_hash_pair(rtk_site_key(now.site), line);
    rtk_finding_record *finding = rtk_finding_open(RTK_ASSERTION, now.callee, key);
    if (!finding) return;
    rtk_finding_say(finding, "the test %s failed", test_name());
    // The site may be off, where the optimiser has merged the ends of two assertions.
    if (file) rtk_finding_say(finding, " at %s:%u", file, line);
    if (why && *why) rtk_finding_say(finding, ": %s", why);
    if (rtk_criterion.tests_started > 1)
        rtk_finding_say(finding, " (earlier tests ran in its process; --filter runs it alone)");
    rtk_finding_add_site(finding, "fault", &now, NULL);
    rtk_finding_raise(finding);
}

void criterion_send_assert(rtk_cr_assertion *assertion) {
    if (!rtk_criterion.taken_over) return RTK_REAL(criterion_send_assert)(assertion);
    if (!assertion->passed) fail(RTK_CALLER, assertion->file, assertion->line, assertion->message);
}

static const char *describe(const rtk_cr_condition *condition) {
    if (condition->message && *condition->message) return condition->message;
    if (condition->source) return condition->source;
    for (unsigned i = 0; i < condition->child_count; i++) {
        const char *text = describe(&condition->children[i]);
        if (text) return text;
    }
    return NULL;
}

// Called only for a failure.
void cri_assert_node_send(const char *file, size_t line, rtk_cr_condition *tree) {
    if (!rtk_criterion.taken_over) return RTK_REAL(cri_assert_node_send)(file, line, tree);
    fail(RTK_CALLER, file, (unsigned)line, describe(tree));
}

void criterion_abort_test(void) {
    if (rtk_criterion.taken_over) rtk_criterion_abandon();
    RTK_REAL(criterion_abort_test)();
}

// For an exception that left a C++ test.
void criterion_test_die(const char *format, ...) {
    FORMAT_TEXT(format);
    if (rtk_criterion.taken_over)
        fail(RTK_CALLER, NULL, 0, text);
    else
        RTK_REAL(criterion_test_die)("%s", text ? text : format);
    RTK_REAL(cr_asprintf_free)(text);
}

void criterion_skip_test(const char *format, ...) {
    FORMAT_TEXT(format);
    const char *why = text ? text : format;
    if (rtk_criterion.taken_over)
        rtk_run_give_up(RTK_REASON_THE_TEST "%s" RTK_REASON_WAS_SKIPPED "%s%s", test_name(),
                        *why ? ": " : "", why);
    RTK_REAL(criterion_skip_test)(*why ? "%s" : "", why);
}

void cr_log(int severity, const char *format, ...) {
    FORMAT_TEXT(format);
    const char *line = text ? text : format;
    if (!rtk_criterion.taken_over) {
        RTK_REAL(cr_log)(severity, "%s", line);
    } else {
        RTK_SYSCALL(SYS_write, 2, line, strlen(line));
        RTK_SYSCALL(SYS_write, 2, "\n", 1);
    }
    RTK_REAL(cr_asprintf_free)(text);
}

void cr_theory_main(void *data_points, size_t count, void (*body)(void)) {
    if (!rtk_criterion.taken_over) return RTK_REAL(cr_theory_main)(data_points, count, body);
    rtk_run_give_up("%s is a theory, which retake can't run; leave it out with --filter",
                    test_name());
}

// Parameters are made in memory that each test's process inherits. With one process, the
// program's heap serves.

void *cr_malloc(size_t size) {
    return rtk_criterion.taken_over ? malloc(size) : RTK_REAL(cr_malloc)(size);
}

void *cr_calloc(size_t count, size_t size) {
    return rtk_criterion.taken_over ? calloc(count, size) : RTK_REAL(cr_calloc)(count, size);
}

void *cr_realloc(void *block, size_t size) {
    return rtk_criterion.taken_over ? realloc(block, size) : RTK_REAL(cr_realloc)(block, size);
}

void cr_free(void *block) {
    (rtk_criterion.taken_over ? free : RTK_REAL(cr_free))(block);
}
