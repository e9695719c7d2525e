// googletest.c: its listing has a line for each suite, and an indented one for each test:
//
//   Loader.
//     Cancels
//   Sizes/Pool.  # TypeParam = int
//     Grows/0  # GetParam() = 16
#include <string.h>

#include "common/frameworks.h"
#include "host/frameworks/framework.h"
#include "host/frameworks/reading.h"

// Returns the flag's value, "" if it has none, or NULL for another word.
static const char *value_of(const char *word, const char *flag) {
    const char *rest = rtk_after(word + strspn(word, "-"), flag);
    return rest && (!*rest || *rest == '=') ? rest + (*rest == '=') : NULL;
}

static void sort_words(const rtk_strings *words, rtk_word_kind *kinds) {
    for (size_t i = 0; i < words->count; i++)
        kinds[i] = value_of(words->items[i], "gtest_filter")   ? RTK_WORD_FILTER
                   : value_of(words->items[i], "gtest_output") ? RTK_WORD_REPORT
                                                               : RTK_WORD_OTHER;
}

static bool runs_disabled(const rtk_target *target) {
    bool runs = false;
    for (size_t i = 0; i < target->variables.count; i++) {
        const char *value = value_of(target->variables.items[i], "GTEST_ALSO_RUN_DISABLED_TESTS");
        if (value) runs = strcmp(value, "0") != 0;
    }
    for (size_t i = 0; i < target->arguments.count; i++) {
        const char *value = value_of(target->arguments.items[i], "gtest_also_run_disabled_tests");
        if (value) runs = !*value || !strchr("0fF", *value);
    }
    return runs;
}

// The size of a line without its comment.
static size_t name_size(const char *line) {
    size_t size = strcspn(line, "\n");
    const char *comment = memmem(line, size, "  # ", 4);
    return comment ? (size_t)(comment - line) : size;
}

static rtk_listed_test test_named(const char *name, size_t suite_size, bool runs_all) {
    rtk_listed_test test = {.name = name, .group = ""};
    bool is_disabled = rtk_after(name, "DISABLED_") || strstr(name, "/DISABLED_") ||
                       rtk_after(name + suite_size, "DISABLED_");
    test.is_off = is_disabled && !runs_all;
    if (test.is_off)
        test.why_skipped = "it is disabled";
    else if (memmem(name, suite_size, "DeathTest.", 10) ||
             memmem(name, suite_size, "DeathTest/", 10))
        test.why_skipped = RTK_REASON_DEATH_TEST;
    return test;
}

static bool parse(const char *output, const rtk_target *target, rtk_listing *out) {
    if (strstr(output, "[==========]")) return false; // It has run its tests instead.
    bool runs_all = runs_disabled(target);
    const char *suite = NULL;
    size_t suite_size = 0;
    for (const char *line = output; *line; line = rtk_next_line(line)) {
        const char *own = rtk_after(line, "  ");
        if (own && suite && name_size(own) && *own != ' ') {
            rtk_text name = {0};
            rtk_text_add(&name, suite, suite_size);
            rtk_text_add(&name, own, name_size(own));
            RTK_PUSH(&out->tests,
                     test_named(rtk_keep_text(&name, &out->arena), suite_size, runs_all));
            continue;
        }
        // A sentence of the program's own also ends with a full stop, but has a space in it. So
        // may a typed suite's name, which then has a comment.
        suite_size = name_size(line);
        bool is_suite = suite_size > 1 && line[suite_size - 1] == '.' &&
                        (line[suite_size] == ' ' || !memchr(line, ' ', suite_size));
        suite = is_suite ? line : NULL;
    }
    return true;
}

static void choose(const rtk_listed_test *test, const rtk_listing *all, rtk_arena *arena,
                   rtk_strings *words) {
    (void)all;
    rtk_text word = {0};
    rtk_text_puts(&word, "--gtest_filter=");
    // A filter has no way to quote these, which a test that is registered at run time may have.
    for (const char *at = test->name; *at; at++)
        rtk_text_add(&word, strchr("-:*", *at) ? "?" : at, 1);
    RTK_PUSH(words, rtk_keep_text(&word, arena));
}

const rtk_framework rtk_framework_googletest = {
    .name = "GoogleTest",
    .text = "tests written using Google Test",
    .library = "libgtest",
    .symbol = "_ZN7testing",
    .in_help = "--gtest_list_tests",
    .sort_words = sort_words,
    .list_words = (const char *const[]){"--gtest_list_tests", NULL},
    .parse = parse,
    .choose = choose,
    .before_skip_message = ": Skipped\n",
};
