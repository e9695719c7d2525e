// criterion.c: runs a Criterion program's tests under control, in turn and in this process.
//
// Criterion's own runner starts a process for each test and hears from it over a socket. Its code
// still finds the tests and reads the command line.
#include "subject/abi/frameworks/criterion.h"

#include <dlfcn.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "common/frameworks.h"
#include "subject/abi/shim.h"
#include "subject/model/frameworks.h"

// Weak, since most programs don't link Criterion.
__attribute__((weak)) rtk_cr_set *criterion_initialize(void);
__attribute__((weak)) int criterion_handle_args(int argc, char **argv, bool refuse_unknown);
__attribute__((weak)) void criterion_finalize(rtk_cr_set *set);

rtk_criterion_state rtk_criterion;

static struct {
    const rtk_cr_options *options;
    const rtk_cr_suite **suite; // Both are Criterion's own variables, which tests may read.
    const rtk_cr_test **test;
    void *parameter;
    rtk_thread *thread; // Set while `escape` is valid.
    void *escape[5];
} runner;

void rtk_criterion_abandon(void) {
    // Only the thread that runs the test can jump back to the runner. Any other thread can't go on
    // past the failure, so the run ends.
    if (!rtk_self || rtk_self != runner.thread) rtk_run_end_at_ignored(RTK_ASSERTION, 0);
    __builtin_longjmp(runner.escape, 1);
}

static void call(void (*part)(void), void *parameter) {
    if (!part) return;
    runner.thread = rtk_self;
    uint32_t depth = runner.thread->call_depth;
    if (__builtin_setjmp(runner.escape))
        runner.thread->call_depth = depth; // The jump skipped the hooks that count returns.
    else if (parameter)
        ((void (*)(void *))part)(parameter);
    else
        part();
    runner.thread = NULL;
}

void criterion_internal_test_setup(void) {
    if (!rtk_criterion.taken_over) return RTK_REAL(criterion_internal_test_setup)();
    if ((*runner.suite)->details) call((*runner.suite)->details->init, NULL);
    call((*runner.test)->details->init, NULL);
}

void criterion_internal_test_main(void (*body)(void)) {
    if (!rtk_criterion.taken_over) return RTK_REAL(criterion_internal_test_main)(body);
    call(body, runner.parameter);
}

void criterion_internal_test_teardown(void) {
    if (!rtk_criterion.taken_over) return RTK_REAL(criterion_internal_test_teardown)();
    call((*runner.test)->details->fini, NULL);
    if ((*runner.suite)->details) call((*runner.suite)->details->fini, NULL);
}

// A check that the test was compiled with the layout that criterion.h gives.
static bool is_laid_out_as_known(const rtk_cr_test *test) {
    const char *identifier = test->details->identifier;
    size_t size = strlen(test->suite_name);
    return test->details->kind == (test->details->make_parameters != NULL) && identifier &&
           strncmp(identifier, test->suite_name, size) == 0 && identifier[size] == '/' &&
           strcmp(identifier + size + 1, test->name) == 0;
}

static bool is_disabled(const rtk_cr_suite *suite, const rtk_cr_test *test) {
    return test->details->disabled || (suite->details && suite->details->disabled);
}

static bool passes_filter(const rtk_cr_test *test) {
    if (!is_laid_out_as_known(test))
        rtk_run_give_up("the test %s wasn't compiled with Criterion 2.4's headers", test->name);
    if (!runner.options->filter) return true;
    rtk_thread *self = rtk_leave_control();
    bool matches = fnmatch(runner.options->filter, test->details->identifier, FNM_EXTMATCH) == 0;
    rtk_self = self;
    return matches;
}

static void run_once(const rtk_cr_test *test, void *parameter) {
    runner.parameter = parameter;
    rtk_criterion.tests_started++;
    test->run();
}

static void run_test(const rtk_cr_suite *suite, const rtk_cr_test *test) {
    const rtk_cr_details *details = test->details;
    if (details->signal || details->exit_code)
        rtk_run_give_up("the test %s expects its process to end, and under retake all tests share "
                        "one; leave it out with --filter",
                        details->identifier);
    *runner.suite = suite;
    *runner.test = test;
    rtk_criterion.test = details->identifier;
    if (!details->make_parameters) return run_once(test, NULL);

    rtk_cr_parameters parameters = details->make_parameters();
    for (size_t i = 0; i < parameters.count; i++)
        run_once(test, parameters.items + i * parameters.item_size);
    if (parameters.clean_up) parameters.clean_up(&parameters);
}

static void list_test(const rtk_cr_suite *suite, const rtk_cr_test *test) {
    const rtk_cr_details *details = test->details;
    const char *state = is_disabled(suite, test)                ? "disabled"
                        : details->signal || details->exit_code ? "dies"
                                                                : "runs";
    printf(RTK_CRITERION_LIST_MARK "\t%s\t%s\t%u\t%s\n", state, details->identifier, details->line,
           details->file);
}

// A failure ends the run, so to return is to have passed.
int criterion_run_all_tests(rtk_cr_set *set) {
    if (!rtk_criterion.taken_over) return RTK_REAL(criterion_run_all_tests)(set);
    rtk_framework_is_starting = false;
    bool only_lists = getenv(RTK_CRITERION_LIST_VARIABLE) != NULL;
    if (only_lists) printf("\n%s\n", RTK_CRITERION_LIST_HEADING);
    for (const rtk_cr_node *outer = set->suites->first; outer; outer = outer->next) {
        const rtk_cr_suite *suite = (const void *)(outer + 1);
        if (!suite->tests) continue;
        for (const rtk_cr_node *inner = suite->tests->first; inner; inner = inner->next) {
            const rtk_cr_test *test = (const void *)(inner + 1);
            if (!passes_filter(test)) continue;
            if (only_lists)
                list_test(suite, test);
            else if (!is_disabled(suite, test))
                run_test(suite, test);
        }
    }
    if (rtk_criterion.tests_started || only_lists) return true;
    if (runner.options->filter)
        rtk_run_give_up("no enabled Criterion test matches '%s'", runner.options->filter);
    rtk_run_give_up("the program has no enabled Criterion test");
}

// Where the library binds its calls to itself, its own `main` would miss the function above.
static int plain_main(int argc, char **argv, char **environment) {
    (void)environment;
    rtk_cr_set *set = criterion_initialize();
    if (!criterion_handle_args(argc, argv, true))
        rtk_run_give_up("with these arguments Criterion runs no test");
    criterion_run_all_tests(set);
    criterion_finalize(set);
    return 0;
}

// Returns the library's own `main`.
static rtk_main *attach(void) {
    void *entry = dlsym(RTLD_NEXT, "criterion_initialize");
    Dl_info library;
    if (!entry || !dladdr(entry, &library))
        rtk_run_give_up("Criterion is linked statically, and retake needs its shared library");
    runner.options = dlsym(RTLD_DEFAULT, "criterion_options");
    runner.suite = dlsym(RTLD_DEFAULT, "criterion_current_suite");
    runner.test = dlsym(RTLD_DEFAULT, "criterion_current_test");
    // 2.3 has the same file name, but not this function.
    if (!strstr(library.dli_fname, "libcriterion.so.3") ||
        !dlsym(RTLD_NEXT, "cri_assert_node_send") || !runner.options || !runner.suite ||
        !runner.test)
        rtk_run_give_up("%s isn't Criterion 2.4, the version that retake knows", library.dli_fname);
    return (rtk_main *)dlsym(RTLD_NEXT, "main");
}

rtk_main *rtk_criterion_main(rtk_main *own) {
    if (!criterion_initialize) return own;
    rtk_thread *self = rtk_leave_control();
    rtk_main *library_main = attach();
    rtk_self = self;
    rtk_criterion.taken_over = rtk_framework_is_starting = true;
    return own == library_main ? plain_main : own;
}
