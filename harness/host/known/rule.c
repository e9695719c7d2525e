// rule.c: parses a rule, in retake's syntax or in ThreadSanitizer's.
#include "host/known/rule.h"

#include <string.h>
#include <strings.h>

#include "common/base/suggest.h"
#include "common/base/utf8.h"

#define BLANKS " \t"

typedef struct sanitizer_kind {
    const char *name, *kinds[2];
    rtk_rule_reach reach;
    const char *role, *futility;
} sanitizer_kind;

// ThreadSanitizer counts a use after free as a race with the free.
static const sanitizer_kind sanitizer_kinds[] = {
    {"race", {"data-race", "use-after-free"}, .reach = RTK_REACH_ANY_FRAME},
    {"race_top", {"data-race", "use-after-free"}, .reach = RTK_REACH_TOP_FRAME},
    {"called_from_lib", {"data-race", "use-after-free"}, .reach = RTK_REACH_TOP_MODULE},
    {"mutex", {"lock-misuse", "use-after-dispose"}, .reach = RTK_REACH_ANY_FRAME},
    {"thread", {"leak"}, .role = "started"},
    {"signal", .futility = "retake reports only the harm that a handler does"},
    {"deadlock", .futility = "retake reports only real deadlocks, and no run goes on past one"},
};

typedef struct parser {
    const char *start; // Of the copy that is being cut up.
    rtk_arena *arena;
    rtk_error *error;
} parser;

static rtk_position position_of(const parser *it, const char *at) {
    return (rtk_position){0, rtk_utf8_length(it->start, at) + 1};
}

static char *trim(char *text) {
    text += strspn(text, BLANKS);
    for (size_t size = strlen(text); size > 0 && strchr(BLANKS, text[size - 1]);)
        text[--size] = '\0';
    return text;
}

// The first `sign` that follows a blank and is outside quotes, or NULL. Names hold the same signs
// with no blank before them, as Sprite#3 and operator< do.
static char *find_sign(char *text, char sign, bool needs_blank_after) {
    bool is_quoted = false;
    for (char *at = text; *at; at++) {
        is_quoted ^= *at == '`';
        if (*at != sign || is_quoted || (at > text && !strchr(BLANKS, at[-1]))) continue;
        if (!needs_blank_after || strchr(BLANKS, at[1])) return at;
    }
    return NULL;
}

// As strsep does.
static char *cut_at(char **rest, char sign) {
    char *piece = *rest, *end = find_sign(piece, sign, true);
    *rest = end ? end + 1 : NULL;
    if (end) *end = '\0';
    return trim(piece);
}

char *rtk_rule_trim(char *line) {
    char *comment = find_sign(line, '#', false);
    if (comment) *comment = '\0';
    return trim(line);
}

// The sanitizer matches any part of a name, unless ^ or $ anchors the pattern. Its names of
// functions have parameters, and ours end before them.
static const char *translate(const parser *it, const char *pattern) {
    bool has_start = *pattern == '^';
    pattern += has_start;
    size_t size = strcspn(pattern, "$");
    for (size_t i = 1; i < size; i++) {
        bool is_in_name = strncmp(pattern + i, "(anonymous", strlen("(anonymous")) == 0 ||
                          (i >= strlen("operator") &&
                           strncmp(pattern + i - strlen("operator"), "operator(", 9) == 0);
        if (pattern[i] == '(' && !is_in_name) size = i;
    }
    rtk_text text = {0};
    rtk_text_printf(&text, "%s%.*s%s", has_start ? "" : "*", (int)size, pattern,
                    pattern[size] ? "" : "*");
    const char *kept = rtk_arena_copy(it->arena, text.bytes, text.size);
    rtk_text_free(&text);
    return kept;
}

static const sanitizer_kind *find_sanitizer_kind(const char *name, rtk_rule *out) {
    for (size_t i = 0; i < sizeof sanitizer_kinds / sizeof *sanitizer_kinds; i++) {
        const sanitizer_kind *row = &sanitizer_kinds[i];
        if (strcasecmp(row->name, name) != 0) continue;
        *out = (rtk_rule){.reach = row->reach, .role = row->role, .futility = row->futility};
        rtk_verdict kind;
        for (size_t k = 0; k < 2 && row->kinds[k]; k++)
            if (rtk_verdict_parse(row->kinds[k], &kind)) out->kinds |= RTK_VERDICT_BIT(kind);
        return row;
    }
    return NULL;
}

static bool parse_kind(const parser *it, const char *name, rtk_rule *out) {
    if (strcasecmp(name, RTK_WAKE_KIND) == 0) {
        out->kinds = RTK_VERDICT_BIT(RTK_OK);
        return true;
    }
    rtk_verdict kind;
    if (rtk_verdict_parse(name, &kind) && rtk_verdict_is_finding(kind)) {
        out->kinds = RTK_VERDICT_BIT(kind);
        if (rtk_kind_aftermath(kind) != RTK_ALWAYS_ENDS) return true;
        rtk_fail(it->error, NULL, position_of(it, name), "'%s' can't be suppressed", name);
        return rtk_hint(it->error,
                        "a run can't go on after one, so the rest of it would be untested");
    }
    rtk_suggestion suggestion = {.word = name};
    rtk_suggest(&suggestion, RTK_WAKE_KIND);
    for (rtk_verdict other = RTK_FIRST_FINDING_KIND; other < RTK_VERDICT_COUNT; other++)
        rtk_suggest(&suggestion, rtk_verdict_name(other));
    rtk_fail(it->error, NULL, position_of(it, name), "no kind of finding is named '%s'", name);
    if (suggestion.best) return rtk_hint(it->error, "did you mean '%s'?", suggestion.best);
    return rtk_hint(it->error,
                    "a line is KIND:PATTERN, such as data-race:libaudio.so or leak:Font::*");
}

static bool refuse_gap(const parser *it, const char *at, const char *after) {
    rtk_fail(it->error, NULL, position_of(it, at), "a pattern must follow '%s'", after);
    return rtk_hint(it->error, "name a function, file, library or object; * stands for any text");
}

static bool refuse_length(const parser *it, const char *at, int most, char sign) {
    rtk_fail(it->error, NULL, position_of(it, at), "'%c' joins more than the limit of %d", sign,
             most);
    return rtk_hint(it->error, "leave out the last ones");
}

// Takes the quote off the end of the pattern.
static bool parse_quote(const parser *it, char *pattern, rtk_rule_part *part) {
    char *open = strchr(pattern, '`');
    if (!open) return true;
    char *close = strchr(open + 1, '`');
    if (!close || close[1] || part->count) {
        rtk_fail(it->error, NULL, position_of(it, close && close[1] ? close + 1 : open), "%s",
                 !close     ? "this quote is never closed"
                 : close[1] ? "only ' < ' or ' & ' can follow a quote"
                            : "a caller can't have a quote");
        return rtk_hint(it->error, "a site is written as: tick `frames++;` < update < main");
    }
    *open = *close = '\0';
    part->quote = open + 1;
    return true;
}

static bool parse_part(const parser *it, char *rest, rtk_rule_part *part) {
    while (rest) {
        char *pattern = cut_at(&rest, '<');
        if (!*pattern) return refuse_gap(it, pattern, "<");
        if (part->count == RTK_MOST_PATTERNS)
            return refuse_length(it, pattern, RTK_MOST_PATTERNS, '<');
        if (!parse_quote(it, pattern, part)) return false;
        pattern = trim(pattern);
        part->patterns[part->count++] = *pattern ? pattern : "*";
    }
    return true;
}

bool rtk_rule_parse(const char *text, rtk_arena *arena, rtk_rule *out, rtk_error *error) {
    char *rest = rtk_arena_copy(arena, text, strlen(text));
    const parser it = {rest, arena, error};
    const char *end = rest + strlen(rest), *name = trim(strsep(&rest, ":"));
    *out = (rtk_rule){0};
    const sanitizer_kind *sanitizers = find_sanitizer_kind(name, out);
    if (!sanitizers && !parse_kind(&it, name, out)) return false;
    if (!rest || !*(rest = trim(rest))) {
        char after[64];
        snprintf(after, sizeof after, "%s:", name);
        return refuse_gap(&it, end, after);
    }
    if (sanitizers) {
        out->parts[out->part_count++] = (rtk_rule_part){{translate(&it, rest)}, .count = 1};
        return true;
    }
    while (rest) {
        char *part = cut_at(&rest, '&');
        if (!*part) return refuse_gap(&it, part, "&");
        if (out->part_count == RTK_MOST_PARTS) return refuse_length(&it, part, RTK_MOST_PARTS, '&');
        if (!parse_part(&it, part, &out->parts[out->part_count++])) return false;
    }
    return true;
}
