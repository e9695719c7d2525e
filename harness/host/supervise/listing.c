// listing.c: a listing is read from all of the run's output, not only the end that is kept.
#include "host/supervise/listing.h"

#include <string.h>

#include "common/strategies.h"
#include "host/base/words.h"
#include "host/binary/build.h"
#include "host/supervise/environment.h"
#include "host/supervise/interrupt.h"

// Runs the program with these arguments, and with the variable unless that is NULL. The caller
// frees the output, which is returned, and `run`.
static char *ask(const rtk_subject *subject, rtk_strings arguments, const char *variable,
                 rtk_run_result *run) {
    rtk_subject asked = {
        .executable = subject->executable,
        .target = subject->target,
        .plan = {.strategy = RTK_STRATEGY_CANONICAL},
        .real_files = subject->real_files,
        .has_own_input = subject->has_own_input,
        .is_one_test = true,
        .timeout_ns = subject->timeout_ns,
        .patient = subject->patient,
    };
    // Limits that are meant for one test may be too low here. The processor count and the seed may
    // decide which tests there are.
    rtk_settings_set_defaults(&asked.plan);
    rtk_plan *plan = &asked.plan;
    plan->cores = subject->plan.cores;
    plan->seed = subject->plan.seed;
    if (subject->plan.max_steps > plan->max_steps) plan->max_steps = subject->plan.max_steps;
    if (subject->plan.max_memory > plan->max_memory) plan->max_memory = subject->plan.max_memory;
    // A fault in the program's start-up is for each test to report.
    plan->ignored = ~(RTK_VERDICT_BIT(RTK_CRASH) | RTK_VERDICT_BIT(RTK_ASSERTION) |
                      RTK_VERDICT_BIT(RTK_DEADLOCK) | RTK_VERDICT_BIT(RTK_LIVELOCK));
    rtk_strings variables = {0};
    for (size_t i = 0; i < subject->target.variables.count; i++)
        RTK_PUSH(&variables, subject->target.variables.items[i]);
    if (variable) rtk_environment_set(&variables, variable);
    asked.target.arguments = arguments;
    asked.target.variables = variables;

    char *output = NULL;
    size_t size = 0;
    if ((asked.echo = open_memstream(&output, &size)) == NULL) abort();
    rtk_supervise_once(&asked, &(rtk_once_task){0}, run);
    fclose(asked.echo);
    free(variables.items);
    for (size_t i = 0; i < size; i++)
        if (!output[i]) output[i] = ' ';
    return output;
}

static void explain(const rtk_subject *subject, const rtk_framework *framework, const char *cause,
                    rtk_error *error) {
    rtk_text text = {0};
    rtk_put_printable(&text, cause ? cause : "it printed no list");
    rtk_fail(error, subject->target.path, RTK_NOWHERE, "can't list this program's tests: %s",
             text.bytes);
    rtk_text_free(&text);
    rtk_hint(error, "its `main` must hand its arguments to %s; `retake run` shows what it does",
             framework->name);
}

static bool list(const rtk_subject *subject, const rtk_framework *framework, unsigned kinds,
                 rtk_listing *out, rtk_error *error) {
    rtk_strings words = {0};
    rtk_framework_pick_words(framework, &subject->target.arguments, kinds, &words);
    for (const char *const *word = framework->list_words; *word; word++) RTK_PUSH(&words, *word);
    rtk_run_result run;
    char *output = ask(subject, words, framework->list_variable, &run);
    rtk_listing_free(out);
    // A run that ends badly after its list has still given one, and Catch2's version 2 exits with
    // the number of tests. But a list may be cut short by a limit, or be missing for a reason.
    bool ok = !rtk_interrupted && framework->parse(output, &subject->target, out) &&
              (out->tests.count ? !run.met_limit : run.verdict == RTK_OK);
    if (!ok)
        explain(subject, framework, run.findings.count ? run.findings.items[0].message : run.reason,
                error);
    rtk_run_free(&run);
    free(output);
    free(words.items);
    return ok;
}

bool rtk_list_all_tests(const rtk_subject *subject, const rtk_framework *framework,
                        rtk_listing *out, rtk_error *error) {
    return list(subject, framework, RTK_WORD_OTHER, out, error);
}

// What a script's program prints for --help. NULL for a binary, which can be told by its contents.
static char *help_of(const rtk_subject *subject) {
    if (rtk_build_kind_of(subject->executable) != RTK_BUILD_UNKNOWN) return NULL;
    rtk_strings words = {0};
    for (size_t i = 0; i < subject->target.arguments.count; i++)
        RTK_PUSH(&words, subject->target.arguments.items[i]);
    RTK_PUSH(&words, "--help");
    rtk_run_result run;
    char *help = ask(subject, words, NULL, &run);
    rtk_run_free(&run);
    free(words.items);
    return help;
}

const rtk_framework *rtk_list_tests(const rtk_subject *subject, rtk_listing *out,
                                    rtk_error *error) {
    rtk_fail(error, subject->target.path, RTK_NOWHERE,
             "this is no GoogleTest, Catch2, doctest or Criterion program");
    rtk_hint(error, "`retake explore` searches any program as a whole");
    char *help = help_of(subject);
    const rtk_framework *const *at = rtk_frameworks;
    for (; *at; at++) {
        bool is_in = help ? strstr(help, (*at)->in_help) != NULL
                          : rtk_framework_is_in(*at, subject->executable);
        if (is_in && list(subject, *at, RTK_WORD_OTHER | RTK_WORD_FILTER, out, error)) break;
    }
    free(help);
    return *at;
}

// Only an option shows that the words are meant for the framework. A game may have doctest built
// in, and arguments of its own.
static bool has_option_of(const rtk_framework *framework, const rtk_strings *arguments) {
    rtk_strings words = {0};
    rtk_framework_pick_words(framework, arguments, RTK_WORD_FILTER | RTK_WORD_REPORT, &words);
    bool has_option = false;
    for (size_t i = 0; i < words.count; i++) has_option |= words.items[i][0] == '-';
    free(words.items);
    return has_option;
}

static const char *judge(const rtk_listing *listing, bool hides_skips) {
    size_t off = 0;
    for (size_t i = 0; i < listing->tests.count; i++) off += listing->tests.items[i].is_off;
    if (off == listing->tests.count)
        return "the program ran no test; is the filter right, or is each one skipped?";
    return off && hides_skips ? RTK_REASON_DOCTEST_SKIPPED : NULL;
}

const char *rtk_find_silent_skip(const rtk_subject *subject) {
    const rtk_strings *arguments = &subject->target.arguments;
    if (subject->is_one_test || subject->debugger || subject->plan.tape) return NULL;
    for (const rtk_framework *const *at = rtk_frameworks; *at; at++) {
        // The subject itself knows what Criterion runs.
        if ((*at)->list_variable || !has_option_of(*at, arguments) ||
            !rtk_framework_is_in(*at, subject->executable))
            continue;
        rtk_listing listing = {0};
        rtk_error unused;
        bool is_listed = list(subject, *at, RTK_WORD_OTHER | RTK_WORD_FILTER, &listing, &unused);
        const char *reason =
            judge(&listing, *at == &rtk_framework_doctest &&
                                !rtk_framework_has_word(*at, arguments, RTK_WORD_FILTER));
        rtk_listing_free(&listing);
        if (is_listed) return reason;
    }
    return NULL;
}
