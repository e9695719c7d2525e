// match.c: tries each way to give every part of a rule the object or a site of its own.
#include "host/known/match.h"

#include <inttypes.h>
#include <string.h>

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

static bool matches_line(const char *pattern, const rtk_code_place *place) {
    if (!place->file || !place->line || !strchr(pattern, ':')) return false;
    rtk_text text = {0};
    rtk_text_printf(&text, "%s:%" PRIu32, place->file, place->line);
    bool is_match = matches_path(pattern, text.bytes);
    rtk_text_free(&text);
    return is_match;
}

static bool matches_frame(const char *pattern, const rtk_caller *it) {
    return matches(pattern, it->place.function) || matches_path(pattern, it->place.file) ||
           matches_path(pattern, it->module) || matches_line(pattern, &it->place);
}

// Blanks don't count, so that a quote outlives a formatter.
static bool is_same_code(const char *a, const char *b) {
    for (;; a++, b++) {
        a += strspn(a, " \t");
        b += strspn(b, " \t");
        if (*a != *b || !*a) return *a == *b;
    }
}

static bool is_lone(const rtk_rule_part *part) {
    return part->count == 1 && !part->quote;
}

static bool matches_lone(const rtk_rule *rule, const char *pattern, const rtk_traits_site *site,
                         rtk_traits_frames *used) {
    size_t count = rule->reach == RTK_REACH_ANY_FRAME ? site->frames.count : 1;
    for (size_t i = 0; i < count; i++) {
        const rtk_caller *caller = site->frames.items[i].caller;
        if (rule->reach == RTK_REACH_TOP_MODULE ? !matches_path(pattern, caller->module)
                                                : !matches_frame(pattern, caller))
            continue;
        RTK_PUSH(used, site->frames.items[i]);
        return true;
    }
    return false;
}

static bool matches_site(const rtk_rule *rule, const rtk_rule_part *part,
                         const rtk_traits_site *site, rtk_traits_frames *used) {
    if (rule->role && strcmp(rule->role, site->role) != 0) return false;
    if (is_lone(part)) return matches_lone(rule, part->patterns[0], site, used);
    if (part->count > site->shown.count) return false;
    if (part->quote && !(site->quote && is_same_code(part->quote, site->quote))) return false;
    for (size_t i = 0; i < part->count; i++) {
        if (!matches_frame(part->patterns[i], site->shown.items[i].caller)) return false;
        RTK_PUSH(used, site->shown.items[i]);
    }
    return true;
}

// `taken` has a bit for each site that an earlier part has, and the next bit for the object.
// NOLINTNEXTLINE(misc-no-recursion): once for each part.
static bool matches_from(const rtk_rule *rule, size_t index, const rtk_traits *traits,
                         uint32_t taken, rtk_traits_frames *used) {
    _Static_assert(RTK_MAX_SITES < 32, "a bit for each");
    if (index == rule->part_count) return true;
    const rtk_rule_part *part = &rule->parts[index];
    size_t site_count = traits->sites.count, used_before = used->count;
    uint32_t object_bit = (uint32_t)1 << RTK_MAX_SITES;
    bool may_be_object = is_lone(part) && rule->reach == RTK_REACH_ANY_FRAME && !rule->role;
    if (may_be_object && !(taken & object_bit) && matches(part->patterns[0], traits->object) &&
        matches_from(rule, index + 1, traits, taken | object_bit, used))
        return true;
    for (size_t i = 0; i < site_count && i < RTK_MAX_SITES; i++) {
        if (!(taken >> i & 1) && matches_site(rule, part, &traits->sites.items[i], used) &&
            matches_from(rule, index + 1, traits, taken | (uint32_t)1 << i, used))
            return true;
        used->count = used_before;
    }
    return false;
}

bool rtk_rule_matches(const rtk_rule *rule, const rtk_traits *traits, rtk_traits_frames *used) {
    return (rule->kinds & RTK_VERDICT_BIT(traits->kind)) && matches_from(rule, 0, traits, 0, used);
}
