// suppressions.c: reads the rules, and matches a finding against them.
#include "host/engine/suppressions.h"

#include <string.h>

#include "common/base/source.h"
#include "common/base/suggest.h"
#include "common/base/utf8.h"

enum { MAX_BYTES = 1 << 20 };

typedef struct line {
    const char *path, *start;
    uint32_t number;
} line;

static rtk_position position_of(const line *it, const char *at) {
    return (rtk_position){it->number, rtk_utf8_length(it->start, at) + 1};
}

static char *trim(char *text) {
    text += strspn(text, " \t");
    for (size_t size = strlen(text); size > 0 && strchr(" \t", text[size - 1]);)
        text[--size] = '\0';
    return text;
}

static bool read_kind(const line *it, const char *name, rtk_verdict *kind, rtk_error *error) {
    if (rtk_verdict_parse(name, kind) && rtk_verdict_is_finding(*kind)) {
        if (rtk_kind_aftermath(*kind) != RTK_ALWAYS_ENDS) return true;
        rtk_fail(error, it->path, position_of(it, name), "'%s' can't be suppressed", name);
        return rtk_hint(error, "a run can't go on after one, so the rest of it would be untested");
    }
    rtk_suggestion suggestion = {.word = name};
    for (rtk_verdict other = RTK_FIRST_FINDING_KIND; other < RTK_VERDICT_COUNT; other++)
        rtk_suggest(&suggestion, rtk_verdict_name(other));
    if (strcmp(name, "race") == 0) suggestion.best = "data-race"; // As ThreadSanitizer has it.
    rtk_fail(error, it->path, position_of(it, name), "no kind of finding is named '%s'", name);
    if (suggestion.best) return rtk_hint(error, "did you mean '%s'?", suggestion.best);
    return rtk_hint(error, "a line is KIND:PATTERN, such as data-race:libaudio.so or leak:Font::*");
}

// A `#` within a word is none: objects have names such as Sprite#3.
static void cut_comment(char *text) {
    for (char *at = text; (at = strchr(at, '#')) != NULL; at++) {
        if (at > text && !strchr(" \t", at[-1])) continue;
        *at = '\0';
        return;
    }
}

static bool read_line(const line *it, char *text, rtk_text *rule, rtk_error *error) {
    cut_comment(text);
    text = trim(text);
    if (!text[0]) return true;
    const char *end = text + strlen(text), *name = trim(strsep(&text, ":"));
    rtk_verdict kind = RTK_OK;
    if (!read_kind(it, name, &kind, error)) return false;
    const char *pattern = text ? trim(text) : "";
    if (!pattern[0]) {
        rtk_fail(error, it->path, position_of(it, end), "a pattern must follow '%s:'", name);
        return rtk_hint(error, "name a function, file, library or object; * stands for any text");
    }
    rtk_text_printf(rule, "%s:%s", rtk_verdict_name(kind), pattern);
    return true;
}

bool rtk_suppressions_read(const char *path, rtk_arena *arena, rtk_strings *out, rtk_error *error) {
    rtk_text file = {0};
    bool ok = rtk_source_read(path, MAX_BYTES, &file, error);
    line it = {.path = path};
    for (char *rest = file.bytes, *text; ok && (text = strsep(&rest, "\n")) != NULL;) {
        rtk_text rule = {0};
        it.start = text;
        it.number++;
        ok = read_line(&it, text, &rule, error);
        if (rule.size) RTK_PUSH(out, rtk_arena_copy(arena, rule.bytes, rule.size));
        rtk_text_free(&rule);
    }
    rtk_text_free(&file);
    return ok;
}

// Not fnmatch, for which the brackets in `operator[]` are special.
static bool matches(const char *pattern, const char *text) {
    const char *star = NULL, *retry = NULL;
    while (text && *text) {
        if (*pattern == '*') {
            star = ++pattern;
            retry = text;
        } else if (*pattern == '?' || *pattern == *text) {
            pattern++, text++;
        } else if (star) {
            pattern = star;
            text = ++retry;
        } else {
            return false;
        }
    }
    return text && !pattern[strspn(pattern, "*")];
}

// The whole path, or what follows any of its slashes.
static bool matches_path(const char *pattern, const char *path) {
    for (const char *at = path; at && *at; at++)
        if ((at == path || at[-1] == '/') && matches(pattern, at)) return true;
    return false;
}

static bool matches_site(const char *pattern, const rtk_site *site, size_t depth) {
    for (size_t i = 0; i < site->caller_count && depth > 0; i++) {
        const rtk_caller *it = &site->callers[i];
        depth -= !it->inlined;
        if (it->owner == RTK_OWNER_RETAKE) continue;
        if (matches(pattern, it->place.function) || matches_path(pattern, it->place.file) ||
            matches_path(pattern, it->module))
            return true;
    }
    return false;
}

// To have made the memory or started the thread is no part in a fault, unless that is a leak.
static bool is_at_fault(const rtk_finding *finding, const rtk_site *site) {
    if (rtk_site_is_of_schedule(site)) return false;
    return finding->kind == RTK_LEAK ||
           (strcmp(site->role, "made") != 0 && strcmp(site->role, "started") != 0);
}

const char *rtk_suppression_for(const rtk_strings *rules, const rtk_finding *finding,
                                size_t depth) {
    const char *kind = rtk_verdict_name(finding->kind);
    for (size_t i = 0; i < rules->count; i++) {
        const char *rule = rules->items[i];
        if (strncmp(rule, kind, strlen(kind)) != 0 || rule[strlen(kind)] != ':') continue;
        const char *pattern = rule + strlen(kind) + 1;
        if (matches(pattern, finding->object)) return rule;
        for (const rtk_site *site = finding->sites; site < finding->sites + finding->site_count;
             site++)
            if (is_at_fault(finding, site) && matches_site(pattern, site, depth)) return rule;
    }
    return NULL;
}
