// criterion.h: the part of Criterion 2.4's binary interface that retake reads, so that the subject
// builds without its headers. A structure that retake never makes may lack its last fields.
#ifndef RTK_ABI_FRAMEWORKS_CRITERION_H
#define RTK_ABI_FRAMEWORKS_CRITERION_H

#include <stdbool.h>
#include <stddef.h>
#include <stdnoreturn.h>

typedef struct rtk_cr_parameters {
    size_t item_size;
    char *items;
    size_t count;
    void (*clean_up)(struct rtk_cr_parameters *);
} rtk_cr_parameters;

// Of a test or a suite.
typedef struct rtk_cr_details {
    int sentinel, compiler, language, kind;
    rtk_cr_parameters (*make_parameters)(void);
    const char *identifier; // suite/test
    const char *file;
    unsigned line;
    void (*init)(void), (*fini)(void);
    int signal, exit_code;
    bool disabled;
} rtk_cr_details;

typedef struct rtk_cr_test {
    const char *name, *suite_name;
    void (*run)(void); // Calls the three criterion_internal_test_* functions.
    const rtk_cr_details *details;
} rtk_cr_test;

// Its item follows it in memory.
typedef struct rtk_cr_node {
    const struct rtk_cr_node *next;
} rtk_cr_node;

typedef struct rtk_cr_list {
    const rtk_cr_node *first;
} rtk_cr_list;

typedef struct rtk_cr_suite {
    const char *name;
    const rtk_cr_details *details; // May be NULL, and so may `tests`.
    const rtk_cr_list *tests;
} rtk_cr_suite;

typedef struct rtk_cr_set {
    const rtk_cr_list *suites;
} rtk_cr_set;

typedef struct rtk_cr_options {
    int verbosity;
    void *logger;
    bool switches[4];
    const char *filter;
} rtk_cr_options;

// From the macros of criterion.h.
typedef struct rtk_cr_assertion {
    const char *message;
    bool passed;
    unsigned line;
    const char *file;
} rtk_cr_assertion;

// From those of new/assert.h: a tree of conditions.
typedef struct rtk_cr_condition {
    const char *source, *message;
    struct {
        const char *name;
        void *value;
        int type;
    } operands[4];
    unsigned passed : 1, owns_source : 1, child_count : 30;
    unsigned child_capacity;
    const struct rtk_cr_condition *children;
} rtk_cr_condition;

typedef struct rtk_criterion_state {
    bool taken_over;  // The program links Criterion, and runs under control.
    const char *test; // The identifier of the latest test to start, or NULL.
    unsigned tests_started;
} rtk_criterion_state;

extern rtk_criterion_state rtk_criterion;

// Leaves the fixture or the test's body, after a failure that the user chose to ignore.
noreturn void rtk_criterion_abandon(void);

#endif
