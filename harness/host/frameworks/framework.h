// framework.h: what the host knows of each test framework: how to tell its programs, how to have
// one list its tests, and how to have it run just one. Each is one file, and none starts a process.
#ifndef RTK_FRAMEWORKS_FRAMEWORK_H
#define RTK_FRAMEWORKS_FRAMEWORK_H

#include "host/model/run.h"

typedef struct rtk_listed_test {
    const char *name;  // As its framework knows it. Others may have the same.
    const char *group; // doctest's suite, or Catch2's tags. Never NULL.
    const char *file;  // May be NULL.
    uint32_t line;
    const char *why_skipped; // Why it isn't to be searched, or NULL.
    bool is_off;             // Its framework wouldn't run it either.
} rtk_listed_test;

// Zero is empty.
typedef struct rtk_listing {
    RTK_ARRAY(rtk_listed_test) tests;
    rtk_arena arena;
} rtk_listing;

// What a word of the user's command line does. An option's value has the option's kind.
typedef enum rtk_word_kind {
    RTK_WORD_OTHER = 1,
    RTK_WORD_FILTER = 2, // It chooses tests.
    RTK_WORD_REPORT = 4, // It changes how, or where, the results are told.
} rtk_word_kind;

typedef struct rtk_framework {
    const char *name;
    // Signs of its programs, of which any may be NULL: some text in their constants, the start of a
    // library's name, and the start of a symbol that they import.
    const char *text, *library, *symbol;
    const char *in_help; // What they print for --help.

    // Fills in a kind for each word.
    void (*sort_words)(const rtk_strings *words, rtk_word_kind *kinds);
    const char *const *list_words; // Ends with NULL.
    const char *list_variable;     // NAME=VALUE, or NULL.
    // False if the output is no listing of this framework's.
    bool (*parse)(const char *output, const rtk_target *target, rtk_listing *out);
    // Appends the words that choose `test`. `all` was listed with no filter.
    void (*choose)(const rtk_listed_test *test, const rtk_listing *all, rtk_arena *arena,
                   rtk_strings *words);
    const char *before_skip_message; // In a skipped test's output. May be NULL.
} rtk_framework;

extern const rtk_framework rtk_framework_googletest, rtk_framework_catch3, rtk_framework_catch2,
    rtk_framework_doctest, rtk_framework_criterion;

// Ends with NULL. GoogleTest is last, since the others' programs may link it for its mocks.
extern const rtk_framework *const rtk_frameworks[];

// Whether the file has one of the framework's signs.
bool rtk_framework_is_in(const rtk_framework *framework, const char *program);
// Appends those of the words whose kind is among `kinds`. The strings are borrowed.
void rtk_framework_pick_words(const rtk_framework *framework, const rtk_strings *words,
                              unsigned kinds, rtk_strings *out);
bool rtk_framework_has_word(const rtk_framework *framework, const rtk_strings *words,
                            unsigned kinds);
// Whether two entries, of two listings of one program, are the same test.
bool rtk_is_same_test(const rtk_listed_test *a, const rtk_listed_test *b);
void rtk_listing_free(rtk_listing *listing);

#endif
