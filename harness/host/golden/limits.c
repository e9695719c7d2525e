// limits.c: parses the limits, and filters a trace by them.
#include "host/golden/limits.h"

#include <ctype.h>
#include <string.h>

typedef enum sort { EVENTS, KINDS, FRAMES, SORT_COUNT } sort;

static const char *const prefixes[SORT_COUNT] = {"events=", "kinds=", "frames="};

typedef struct item {
    sort sort;
    const char *text; // It isn't cut off after `size` bytes.
    size_t size;
    uint64_t first, last;
    bool is_met;
} item;

typedef RTK_ARRAY(item) items;

// `7`, `7-9` or `7-`.
static bool parse_range(item *it) {
    char *end = NULL;
    if (!isdigit((unsigned char)it->text[0])) return false;
    it->first = it->last = strtoull(it->text, &end, 10);
    if (*end == '-')
        it->last = isdigit((unsigned char)*++end) ? strtoull(end, &end, 10) : UINT32_MAX;
    return end == it->text + it->size && it->first <= it->last && it->last <= UINT32_MAX;
}

static bool parse(const char *limit, items *out) {
    sort kind = EVENTS;
    while (kind < SORT_COUNT && strncmp(limit, prefixes[kind], strlen(prefixes[kind])) != 0) kind++;
    if (kind == SORT_COUNT) return false;
    for (const char *at = limit + strlen(prefixes[kind]);; at++) {
        item it = {kind, at, .size = strcspn(at, ",")};
        if (!it.size || (kind == FRAMES && !parse_range(&it))) return false;
        RTK_PUSH(out, it);
        at += it.size;
        if (!*at) return true;
    }
}

bool rtk_limit_check(const char *limit, rtk_error *error) {
    items parsed = {0};
    bool ok = parse(limit, &parsed);
    free(parsed.items);
    if (ok) return true;
    rtk_fail(error, NULL, RTK_NOWHERE, "--only can't be '%s'", limit);
    return rtk_hint(error, "give events=new,free or kinds=Bullet,Player or frames=10-20,60-");
}

static bool is_named(const item *it, const char *name, size_t size) {
    return it->size == size && strncmp(it->text, name, size) == 0;
}

static bool allows(items *all, const rtk_trace *trace, const rtk_trace_row *row) {
    const char *event = rtk_trace_word(trace, row->words[RTK_WORD_EVENT]);
    const char *kind = rtk_trace_kind_of(trace, row->words[RTK_WORD_OBJECT]);
    unsigned asked = 0, met = 0;
    for (item *it = all->items; it < all->items + all->count; it++) {
        bool meets = it->sort == EVENTS  ? is_named(it, event, strlen(event))
                     : it->sort == KINDS ? is_named(it, kind, rtk_name_stem_size(kind))
                                         : row->frame >= it->first && row->frame <= it->last;
        it->is_met |= meets;
        asked |= 1u << it->sort;
        met |= (unsigned)meets << it->sort;
    }
    return asked == met;
}

// The original depths of a thread's kept events that later ones may still be nested in.
typedef RTK_ARRAY(uint32_t) depths;

rtk_trace *rtk_trace_limit(rtk_trace *trace, const rtk_strings *limits, rtk_text *unmet) {
    items all = {0};
    for (size_t i = 0; i < limits->count; i++) parse(limits->items[i], &all);
    if (!trace || !all.count) return free(all.items), trace;

    rtk_trace *kept = rtk_trace_create();
    rtk_trace_set_verdict(kept, rtk_trace_verdict(trace));
    depths *by_thread = rtk_alloc(rtk_trace_word_count(trace) * sizeof *by_thread);
    for (size_t i = 0; i < rtk_trace_count(trace); i++) {
        const rtk_trace_row *row = &rtk_trace_rows(trace)[i];
        depths *open = &by_thread[row->words[RTK_WORD_THREAD]];
        while (open->count && open->items[open->count - 1] >= row->depth) open->count--;
        if (!allows(&all, trace, row)) continue;
        rtk_trace_event event = rtk_trace_at(trace, i);
        event.depth = (uint32_t)open->count;
        rtk_trace_add(kept, &event);
        RTK_PUSH(open, row->depth);
    }
    for (const item *it = all.items; unmet && !unmet->size && it < all.items + all.count; it++)
        if (!it->is_met)
            rtk_text_printf(unmet, "%s%.*s", prefixes[it->sort], (int)it->size, it->text);
    for (size_t i = 0; i < rtk_trace_word_count(trace); i++) free(by_thread[i].items);
    free(by_thread);
    free(all.items);
    rtk_trace_free(trace);
    return kept;
}
