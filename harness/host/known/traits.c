// traits.c: picks the sites and frames, and reads each site's line from its source file.
#include "host/known/traits.h"

#include <string.h>

#include "host/base/lines.h"

enum { LONGEST_QUOTE = 160 };

// Keeps what any rule can hold: printable ASCII with single spaces, and no backtick or // comment.
static const char *quote_of(const char *line, rtk_arena *arena) {
    char quote[LONGEST_QUOTE];
    size_t size = 0;
    bool is_in_string = false;
    for (const char *at = line; *at && size < sizeof quote; at++) {
        is_in_string ^= *at == '"';
        if (!is_in_string && at[0] == '/' && at[1] == '/') break;
        bool is_blank = *at == ' ' || *at == '\t';
        if (is_blank && size && quote[size - 1] != ' ')
            quote[size++] = ' ';
        else if (*at > ' ' && *at <= '~' && *at != '`')
            quote[size++] = *at;
    }
    size -= size && quote[size - 1] == ' ';
    return size ? rtk_arena_copy(arena, quote, size) : NULL;
}

static bool is_same_function(const rtk_caller *a, const rtk_caller *b) {
    return a->place.function && b->place.function &&
           strcmp(a->place.function, b->place.function) == 0;
}

static void pick_shown(rtk_traits_site *site) {
    bool has_users = false;
    for (size_t i = 0; i < site->frames.count; i++)
        has_users |= site->frames.items[i].caller->owner == RTK_OWNER_USER;
    const rtk_caller *last = NULL;
    for (size_t i = 0; i < site->frames.count; i++) {
        const rtk_caller *caller = site->frames.items[i].caller;
        if (has_users && caller->owner != RTK_OWNER_USER) continue;
        if (!last || !is_same_function(last, caller)) RTK_PUSH(&site->shown, site->frames.items[i]);
        last = caller;
    }
}

static rtk_traits_site site_of(const rtk_target *target, const rtk_site *site, rtk_arena *arena) {
    rtk_traits_site it = {.role = site->role};
    // A scenario's line stands for the site, as it does in a report.
    if (target->scenario && site->line) {
        rtk_caller *line = rtk_arena_alloc(arena, sizeof *line);
        *line = (rtk_caller){.place = {NULL, target->path, site->line}, .owner = RTK_OWNER_USER};
        RTK_PUSH(&it.frames, (rtk_traits_frame){line, 0});
        RTK_PUSH(&it.shown, it.frames.items[0]);
        it.quote = quote_of(rtk_line_of_text(target->scenario, site->line, arena), arena);
    }
    for (size_t i = 0, depth = 0; i < site->caller_count; depth += !site->callers[i++].inlined)
        if (site->callers[i].owner != RTK_OWNER_RETAKE)
            RTK_PUSH(&it.frames, (rtk_traits_frame){&site->callers[i], depth});
    if (it.shown.count || !it.frames.count) return it;
    pick_shown(&it);
    const rtk_code_place *own = &it.shown.items[0].caller->place;
    it.quote = quote_of(rtk_line_of_file(own->file, own->line, arena), arena);
    return it;
}

rtk_traits rtk_traits_of(const rtk_target *target, const rtk_finding *finding) {
    rtk_traits it = {.kind = finding->kind, .object = finding->object};
    for (size_t i = 0; i < finding->site_count; i++) {
        if (!rtk_site_is_at_fault(finding, &finding->sites[i])) continue;
        rtk_traits_site site = site_of(target, &finding->sites[i], &it.arena);
        if (site.frames.count) RTK_PUSH(&it.sites, site);
    }
    return it;
}

void rtk_traits_free(rtk_traits *traits) {
    for (size_t i = 0; i < traits->sites.count; i++) {
        free(traits->sites.items[i].frames.items);
        free(traits->sites.items[i].shown.items);
    }
    free(traits->sites.items);
    rtk_arena_free(&traits->arena);
}
