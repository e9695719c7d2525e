// skips.c: looks for the lines that each framework's console reporter prints at its briefest.
#include "host/supervise/skips.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "host/binary/build.h"
#include "host/frameworks/framework.h"

// Catch2 exits with a status of its own for the first two. But it may also exit with the number of
// failed assertions, so once a test has failed the reason is the third, which explains no status.
static const char catch_ran_none[] = "Catch2 found no test to run; is the filter right?";
static const char catch_skipped[] =
    "Catch2 skipped a test; a filter such as '~NAME' can leave it out";
static const char catch_also_failed[] = "Catch2 skipped a test or found none, and another failed";

static const char googletest_skipped[] =
    "GoogleTest skipped a test; --gtest_filter can leave it out";

static bool starts(const char *line, const char *prefix) {
    return strncmp(line, prefix, strlen(prefix)) == 0;
}

// In a summary such as `test cases: 3 | 2 passed | 1 skipped`, the number that has this label.
static unsigned long count_of(const char *summary, const char *label) {
    for (const char *at = summary; (at = strchr(at, '|')) != NULL;) {
        char *end;
        unsigned long count = strtoul(++at, &end, 10);
        if (!starts(end, label)) continue;
        const char *rest = end + strlen(label);
        rest += strspn(rest, " ");
        if (!*rest || *rest == '|') return count;
    }
    return 0;
}

static const char *judge_googletest(const char *line) {
    // A skip in a global environment is counted as a pass, and leaves only `FILE:LINE: Skipped`.
    const char *skipped = strstr(line, ": Skipped");
    bool at_place = skipped && skipped > line && isdigit((unsigned char)skipped[-1]) &&
                    strcmp(skipped, ": Skipped") == 0;
    if (at_place || strstr(line, "[  SKIPPED ] ")) return googletest_skipped;
    if (strstr(line, "[==========] 0 tests from "))
        return "GoogleTest ran no test; is --gtest_filter right?";
    return NULL;
}

// A script may give the program arguments of its own.
static bool may_be_filtered(const rtk_target *target) {
    if (!target || !target->binary) return true;
    return rtk_framework_has_word(&rtk_framework_doctest, &target->arguments, RTK_WORD_FILTER) ||
           !rtk_build_is_instrumented(target->binary);
}

// doctest also counts as skipped the tests that a filter leaves out, which the user has asked for.
static const char *judge_doctest(const char *line, const rtk_target *target) {
    static const char summary[] = "[doctest] test cases:";
    static const char xml_summary[] = "  <OverallResultsTestCases successes=\"";
    bool is_xml = starts(line, xml_summary);
    if (!is_xml && !starts(line, summary)) return NULL;
    bool ran_none = is_xml ? starts(line + strlen(xml_summary), "0\" failures=\"0\"")
                           : strtoul(line + strlen(summary), NULL, 10) == 0;
    if (ran_none) return "doctest ran no test; is the filter right, or is each one skipped?";
    bool skipped = is_xml ? strstr(line, " skipped=\"") && !strstr(line, " skipped=\"0\"")
                          : count_of(line, " skipped") > 0;
    if (skipped && !may_be_filtered(target)) return RTK_REASON_DOCTEST_SKIPPED;
    return NULL;
}

static const char *judge_catch(const char *line, bool *has_failure) {
    if (strcmp(line, "No tests ran") == 0 || strcmp(line, "No tests ran.") == 0 ||
        starts(line, "No test cases matched '"))
        return catch_ran_none;
    if (!starts(line, "test cases: ")) return NULL;
    *has_failure |= count_of(line, " failed") > 0;
    return count_of(line, " skipped") ? catch_skipped : NULL;
}

static void note_summary(rtk_skip_scan *scan) {
    const char *line = scan->line;
    bool is_doctests = starts(line, "[doctest] test cases:"),
         is_catchs = starts(line, "test cases: ");
    bool is_googletests = starts(line, "[  PASSED  ] ");
    scan->has_summary |=
        is_doctests || is_catchs || is_googletests || starts(line, "All tests passed");
    scan->has_failure |=
        starts(line, "[  FAILED  ] ") || (is_doctests && count_of(line, " failed"));
    if (is_doctests || is_catchs) scan->passed_none = count_of(line, " passed") == 0;
    if (is_googletests) scan->passed_none = starts(line, "[  PASSED  ] 0 ");
    scan->passed_none |= starts(line, "No tests ran");
}

bool rtk_skip_scan_ran_nothing(const rtk_skip_scan *scan) {
    return scan->reason && scan->passed_none && !scan->has_failure;
}

bool rtk_reason_is_skip(const char *reason) {
    return strcmp(reason, googletest_skipped) == 0 || strcmp(reason, catch_skipped) == 0;
}

static void judge(rtk_skip_scan *scan) {
    note_summary(scan);
    const char *catch_reason = judge_catch(scan->line, &scan->has_failure);
    if (!scan->reason) scan->reason = catch_reason;
    if (!scan->reason) scan->reason = judge_googletest(scan->line);
    if (!scan->reason) scan->reason = judge_doctest(scan->line, scan->target);
    if (scan->has_failure && (scan->reason == catch_ran_none || scan->reason == catch_skipped))
        scan->reason = catch_also_failed;
}

void rtk_skip_scan_add(rtk_skip_scan *scan, const char *bytes, size_t size) {
    for (const char *at = bytes; at < bytes + size; at++) {
        if (*at == '\n') {
            scan->line[scan->size] = '\0';
            judge(scan);
            scan->size = 0;
            scan->in_colour = false;
        } else if (*at == '\033' || scan->in_colour) {
            scan->in_colour = !isalpha((unsigned char)*at);
        } else if (*at && scan->size + 1 < sizeof scan->line) {
            scan->line[scan->size++] = *at;
        }
    }
}

bool rtk_skip_explains(const char *reason, const rtk_run_result *run) {
    enum { NO_TESTS_RAN = 2, UNMATCHED_FILTER = 3, ALL_SKIPPED = 4 };
    static const char exited[] = "the program exited with status ";
    if (run->findings.count != 1 || !starts(run->findings.items[0].message, exited)) return false;
    long status = strtol(run->findings.items[0].message + strlen(exited), NULL, 10);
    if (reason == catch_ran_none) return status == NO_TESTS_RAN || status == UNMATCHED_FILTER;
    return reason == catch_skipped && status == ALL_SKIPPED;
}
