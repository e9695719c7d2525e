// catch2.c: Catch2's versions 2 and 3, which choose tests in the same way, and list them in two.
#include <string.h>

#include "host/frameworks/framework.h"
#include "host/frameworks/reading.h"

static rtk_word_kind kind_of_option(const char *name, size_t size) {
    static const char *const filters[] = {"-f", "--input-file", "--shard-count", "--shard-index",
                                          NULL};
    static const char *const reports[] = {"-r", "--reporter",  "-o",      "--out",
                                          "-v", "--verbosity", "--order", NULL};
    return rtk_is_among(name, size, filters)   ? RTK_WORD_FILTER
           : rtk_is_among(name, size, reports) ? RTK_WORD_REPORT
                                               : RTK_WORD_OTHER;
}

// An option that the program has added is taken to have a value.
static bool takes_value(const char *option) {
    static const char *const flags[] = {"--success",
                                        "--break",
                                        "--nothrow",
                                        "--invisibles",
                                        "--abort",
                                        "--filenames-as-tags",
                                        "--skip-benchmarks",
                                        "--allow-running-no-tests",
                                        "--benchmark-no-analysis",
                                        NULL};
    size_t size = strlen(option);
    return option[1] == '-' ? !rtk_is_among(option, size, flags)
                            : !strchr("sbeia#", option[size - 1]);
}

// Any word that is no option, nor an option's value, is a test spec.
static void sort_words(const rtk_strings *words, rtk_word_kind *kinds) {
    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->items[i];
        size_t size = strcspn(word, "=:");
        rtk_word_kind kind = word[0] == '-' ? kind_of_option(word, size) : RTK_WORD_FILTER;
        kinds[i] = kind;
        if (word[0] == '-' && !word[size] && takes_value(word) && i + 1 < words->count &&
            words->items[i + 1][0] != '-')
            kinds[++i] = kind;
    }
}

static bool parse_xml(const char *output, const rtk_target *target, rtk_listing *out) {
    (void)target;
    const char *at = strstr(output, "<MatchingTests");
    if (!at) return false;
    rtk_arena *arena = &out->arena;
    for (const char *end; (end = strstr(at, "</TestCase>")) != NULL; at = end + 1) {
        const char *line = rtk_xml_between(at, end, "<Line>", "</Line>", arena);
        RTK_PUSH(&out->tests, (rtk_listed_test){
                                  .name = rtk_xml_between(at, end, "<Name>", "</Name>", arena),
                                  .group = rtk_xml_between(at, end, "<Tags>", "</Tags>", arena),
                                  .file = rtk_xml_between(at, end, "<File>", "</File>", arena),
                                  .line = (uint32_t)strtoul(line, NULL, 10),
                              });
    }
    return true;
}

// Each line is `NAME<tab>@FILE:LINE`, with quotes round a name that starts with `#`.
static bool parse_lines(const char *output, const rtk_target *target, rtk_listing *out) {
    (void)target;
    for (const char *at = output; *at; at = rtk_next_line(at)) {
        const char *end = strchrnul(at, '\n'), *tab = memmem(at, (size_t)(end - at), "\t@", 2);
        const char *colon = tab ? memrchr(tab, ':', (size_t)(end - tab)) : NULL;
        if (!colon) continue;
        size_t quotes = rtk_after(at, "\"#") && tab[-1] == '"';
        RTK_PUSH(
            &out->tests,
            (rtk_listed_test){
                .name = rtk_arena_copy(&out->arena, at + quotes, (size_t)(tab - at) - 2 * quotes),
                .group = "",
                .file = rtk_arena_copy(&out->arena, tab + 2, (size_t)(colon - tab - 2)),
                .line = (uint32_t)strtoul(colon + 1, NULL, 10),
            });
    }
    // With no test it prints nothing. Any of these shows that it didn't get or take the words.
    return out->tests.count || !(strstr(output, "=====") || strstr(output, "Error(s) in input"));
}

// Catch2 ignores case, and takes a `*` at either end of a name for any text, even if it is quoted.
static bool matches(const char *pattern, const char *name) {
    bool is_open_before = *pattern == '*';
    pattern += is_open_before;
    size_t size = strlen(pattern), name_size = strlen(name);
    bool is_open_after = size && pattern[size - 1] == '*';
    size -= is_open_after;
    for (size_t start = 0; start + size <= name_size && (start == 0 || is_open_before); start++)
        if ((is_open_after || start + size == name_size) &&
            strncasecmp(name + start, pattern, size) == 0)
            return true;
    return false;
}

static void put_name(const char *name, rtk_text *out) {
    // A leading space is trimmed only after the search for `exclude:`.
    rtk_text_puts(out, rtk_after(name, "exclude:") ? "\" " : "\"");
    for (; *name; name++) rtk_text_printf(out, "%s%c", strchr("\\\",", *name) ? "\\" : "", *name);
    rtk_text_puts(out, "\"");
}

// Appends `~[tag]` for each of `tags` that isn't among `own`.
static void exclude_tags(const char *tags, const char *own, rtk_text *out) {
    for (const char *end; (end = strchr(tags, ']')) != NULL; tags = end + 1) {
        char *tag = strndup(tags, (size_t)(end + 1 - tags));
        if (tag && !strcasestr(own, tag)) rtk_text_printf(out, "~%s", tag);
        free(tag);
    }
}

static void choose(const rtk_listed_test *test, const rtk_listing *all, rtk_arena *arena,
                   rtk_strings *words) {
    rtk_text spec = {0};
    put_name(test->name, &spec);
    for (size_t i = 0; i < all->tests.count; i++) {
        const rtk_listed_test *other = &all->tests.items[i];
        if (!matches(test->name, other->name) || rtk_is_same_test(test, other)) continue;
        if (matches(other->name, test->name)) {
            rtk_text_puts(&spec, test->group);
            exclude_tags(other->group, test->group, &spec);
        } else {
            rtk_text_puts(&spec, "~");
            put_name(other->name, &spec);
        }
    }
    // To shuffle the tests would make the steps differ from run to run.
    RTK_PUSH(words, "--order=decl");
    RTK_PUSH(words, rtk_keep_text(&spec, arena));
}

#define EITHER_VERSION                                                                          \
    .name = "Catch2", .text = "list all/matching test cases", .library = "libCatch2",           \
    .symbol = "_ZN5Catch", .in_help = "list all/matching test cases", .sort_words = sort_words, \
    .choose = choose

const rtk_framework rtk_framework_catch3 = {
    EITHER_VERSION,
    .list_words = (const char *const[]){"--list-tests", "--reporter=xml", "--order=decl", NULL},
    .parse = parse_xml,
    .before_skip_message = "explicitly with message:\n",
};

const rtk_framework rtk_framework_catch2 = {
    EITHER_VERSION,
    .list_words = (const char *const[]){"--list-test-names-only", "--verbosity=high", NULL},
    .parse = parse_lines,
};
