// name_patterns.c: only `*` is special in a pattern, since operators are spelt with the other
// signs.
#include "host/binary/name_patterns.h"

#include <ctype.h>
#include <string.h>

static bool starts(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static bool is_operator(const char *name) {
    size_t size = strlen("operator");
    return starts(name, "operator") && !isalnum((unsigned char)name[size]) && name[size] != '_';
}

void rtk_put_plain_name(rtk_text *out, const char *name) {
    static const char anonymous[] = "(anonymous namespace)::";
    rtk_text_puts(out, "");
    int depth = 0;
    for (const char *at = name; *at; at++) {
        if (!depth && (at == name || at[-1] == ':') && is_operator(at))
            return rtk_text_puts(out, at);
        if (starts(at, anonymous))
            at += strlen(anonymous) - 1;
        else if (strchr("<([", *at))
            depth++;
        else if (depth && strchr(">)]", *at))
            depth--;
        else if (!depth)
            rtk_text_add(out, at, 1);
    }
}

const char *rtk_name_without_scopes(const char *plain) {
    for (const char *gap; !is_operator(plain) && (gap = strstr(plain, "::")) != NULL;)
        plain = gap + 2;
    return plain;
}

static void add(rtk_name_patterns *patterns, const char *given, bool is_frame) {
    rtk_name_pattern it = {is_frame ? "--frame-at" : "--trace", given, .is_frame = is_frame};
    it.excludes = !is_frame && given[0] == '!';
    it.is_anchored = starts(given + it.excludes, "::");
    rtk_text plain = {0};
    rtk_put_plain_name(&plain, given + it.excludes + (it.is_anchored ? 2 : 0));
    it.plain = rtk_strdup(rtk_text_string(&plain));
    rtk_text_free(&plain);
    RTK_PUSH(patterns, it);
}

rtk_name_patterns rtk_name_patterns_of(const rtk_plan *plan) {
    rtk_name_patterns patterns = {0};
    for (size_t i = 0; i < plan->frame_at.count; i++) add(&patterns, plan->frame_at.items[i], true);
    for (size_t i = 0; i < plan->traced.count; i++) add(&patterns, plan->traced.items[i], false);
    return patterns;
}

void rtk_name_patterns_free(rtk_name_patterns *patterns) {
    for (size_t i = 0; i < patterns->count; i++) free(patterns->items[i].plain);
    free(patterns->items);
}

static bool matches_whole(const char *pattern, const char *text) {
    const char *after_star = NULL, *retry = NULL;
    while (*text) {
        if (*pattern == '*') {
            after_star = ++pattern;
            retry = text;
        } else if (*pattern == *text) {
            pattern++, text++;
        } else if (after_star) {
            pattern = after_star;
            text = ++retry;
        } else {
            return false;
        }
    }
    return !pattern[strspn(pattern, "*")];
}

static bool matches(const rtk_name_pattern *pattern, const char *name) {
    while (!matches_whole(pattern->plain, name)) {
        name = pattern->is_anchored ? NULL : strstr(name, "::");
        if (!name) return false;
        name += 2;
    }
    return true;
}

// Each compiler makes its own choice of variants of these, and of which call which.
static bool makes_or_destroys(const char *plain) {
    const char *name = rtk_name_without_scopes(plain);
    size_t size = strlen(name), scopes = (size_t)(name - plain);
    if (name[0] == '~') return true;
    if (scopes < size + 2) return false;
    const char *owner = name - 2 - size;
    return strncmp(owner, name, size) == 0 && (owner == plain || owner[-1] == ':');
}

rtk_name_match rtk_name_patterns_match(rtk_name_patterns *patterns, const char *plain,
                                       bool has_code) {
    rtk_name_match match = {0};
    if (starts(plain, "std::") || starts(plain, "__") || starts(plain, "_GLOBAL__") ||
        starts(plain, "_sub_") || strstr(plain, "{") || makes_or_destroys(plain))
        return match;
    bool is_excluded = false;
    for (size_t i = 0; i < patterns->count; i++) {
        rtk_name_pattern *it = &patterns->items[i];
        if (!matches(it, plain)) continue;
        it->has_matched |= has_code;
        match.is_any = true;
        *(it->is_frame ? &match.is_frame : it->excludes ? &is_excluded : &match.is_callback) = true;
    }
    match.is_callback &= !is_excluded;
    return match;
}
