// criterion.c: the subject stands in for Criterion's runner, and so makes the listing too.
#include <string.h>

#include "common/frameworks.h"
#include "host/frameworks/framework.h"
#include "host/frameworks/reading.h"

static void sort_words(const rtk_strings *words, rtk_word_kind *kinds) {
    static const char *const filters[] = {"--filter", "--pattern", NULL};
    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->items[i];
        size_t size = strcspn(word, "=");
        bool is_filter = rtk_is_among(word, size, filters);
        kinds[i] = is_filter ? RTK_WORD_FILTER : RTK_WORD_OTHER;
        if (is_filter && !word[size] && i + 1 < words->count) kinds[++i] = RTK_WORD_FILTER;
    }
}

static bool parse(const char *output, const rtk_target *target, rtk_listing *out) {
    (void)target;
    const char *line = strstr(output, "\n" RTK_CRITERION_LIST_HEADING "\n");
    for (; line && *line; line = rtk_next_line(line)) {
        const char *fields = rtk_after(line, RTK_CRITERION_LIST_MARK "\t");
        if (!fields) continue;
        char *rest = rtk_arena_copy(&out->arena, fields, strcspn(fields, "\n"));
        const char *state = strsep(&rest, "\t"), *name = strsep(&rest, "\t"),
                   *number = strsep(&rest, "\t");
        if (!rest) return false;
        rtk_listed_test test = {name, "", rest, (uint32_t)strtoul(number, NULL, 10),
                                .is_off = strcmp(state, "disabled") == 0};
        if (test.is_off) test.why_skipped = "it is disabled";
        if (strcmp(state, "dies") == 0)
            test.why_skipped =
                "a death test expects its process to end, by a signal or with a status";
        RTK_PUSH(&out->tests, test);
    }
    return line != NULL;
}

// An identifier has none of a pattern's special characters.
static void choose(const rtk_listed_test *test, const rtk_listing *all, rtk_arena *arena,
                   rtk_strings *words) {
    (void)all;
    rtk_text word = {0};
    rtk_text_printf(&word, "--filter=%s", test->name);
    RTK_PUSH(words, rtk_keep_text(&word, arena));
}

const rtk_framework rtk_framework_criterion = {
    .name = "Criterion",
    .library = "libcriterion",
    .in_help = "Tests compiled with Criterion",
    .sort_words = sort_words,
    .list_words = (const char *const[]){NULL},
    .list_variable = RTK_CRITERION_LIST_VARIABLE "=1",
    .parse = parse,
    .choose = choose,
};
