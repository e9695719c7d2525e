// life.c: picks one object's turning points out of a recording's events.
#include "host/report/life.h"

#include <string.h>

#include "common/base/suggest.h"
#include "host/base/words.h"

// An object may be added and removed in every frame, so a long life keeps only its two ends.
enum { MOST_SITES = 20 };

typedef struct reader {
    rtk_run_result *run;
    rtk_life *life;
    rtk_suggestion suggestion; // Its word is the name that is sought.
    const char *first, *first_of_kind;
    uint64_t left_out;
    bool freed;
} reader;

static void consider(reader *it, const char *name) {
    if (strcmp(name, it->suggestion.word) == 0) it->life->known = true;
    if (it->life->known) return;
    if (!it->first) it->first = rtk_run_keep(it->run, name);
    rtk_suggest(&it->suggestion, name);
    if (it->suggestion.best == name) it->suggestion.best = rtk_run_keep(it->run, name);
}

static void take_object(void *context, const rtk_recorded_object *object) {
    reader *it = context;
    consider(it, object->name);
    if (strcmp(object->name, it->suggestion.word) == 0)
        it->life->kind = rtk_run_keep(it->run, object->kind);
    if (!it->first_of_kind && strcmp(object->kind, it->suggestion.word) == 0)
        it->first_of_kind = rtk_run_keep(it->run, object->name);
}

static const char *role_of(const char *event) {
    static const char *const roles[][2] = {
        {"new", "made"},       {"add", "added"},        {"reject", "rejected"},
        {"remove", "removed"}, {"dispose", "disposed"}, {"free", "freed"},
    };
    for (size_t i = 0; i < RTK_COUNT(roles); i++)
        if (strcmp(event, roles[i][0]) == 0) return roles[i][1];
    return NULL;
}

static bool take_event(void *context, const rtk_event *event) {
    reader *it = context;
    const char *role = strcmp(event->object, it->suggestion.word) ? NULL : role_of(event->event);
    if (!role) return true;
    it->life->known = true;
    it->freed |= strcmp(role, "freed") == 0;
    rtk_finding *paragraph = &it->life->paragraph;
    if (paragraph->site_count == MOST_SITES) {
        rtk_site *middle = &paragraph->sites[MOST_SITES / 2];
        memmove(middle, middle + 1, (MOST_SITES / 2 - 1) * sizeof *middle);
        paragraph->site_count--;
        it->left_out++;
    }
    paragraph->sites[paragraph->site_count++] = (rtk_site){
        .role = role,
        .thread = rtk_run_keep(it->run, event->thread),
        .note = event->detail[0] ? rtk_run_keep(it->run, event->detail) : NULL,
        .frame = event->frame,
    };
    return true;
}

static const char *heading_for(const reader *it) {
    rtk_text text = {0};
    rtk_text_printf(&text, "'%s'", it->suggestion.word);
    if (it->life->kind) rtk_text_printf(&text, ", of kind %s,", it->life->kind);
    // A program's free() logs nothing by itself, so there the lack proves nothing.
    bool certain = it->run->target.scenario && it->life->kind;
    const char *otherwise = certain ? " was never freed" : " has no `free` event";
    rtk_text_puts(&text, it->freed ? " was freed" : otherwise);
    if (it->left_out) {
        rtk_text_puts(&text, " (leaving out ");
        rtk_put_count(&text, it->left_out, "event");
        rtk_text_puts(&text, " in the middle)");
    }
    const char *kept = rtk_run_keep(it->run, text.bytes);
    rtk_text_free(&text);
    return kept;
}

static void write_hint(const reader *it, char *out, size_t size) {
    const char *near = it->first_of_kind ? it->first_of_kind : it->suggestion.best;
    if (near)
        snprintf(out, size, "did you mean '%s'?", near);
    else if (it->first)
        snprintf(out, size, "its first object is '%s', and `retake show` has the rest", it->first);
    else if (it->run->target.scenario)
        snprintf(out, size, "this run made no object; --run picks another");
    else
        snprintf(out, size, "a program announces an object with rtk_probe_new");
}

bool rtk_life_read(rtk_recording *recording, rtk_run_result *run, const char *name, rtk_life *out,
                   rtk_error *error) {
    *out = (rtk_life){0};
    out->paragraph.sites = rtk_arena_alloc(&run->arena, MOST_SITES * sizeof(rtk_site));
    reader it = {.run = run, .life = out, .suggestion = {.word = name}};
    if (!rtk_recording_objects(recording, run, take_object, &it, error) ||
        !rtk_recording_events(recording, run, (rtk_event_sink){take_event, &it}, error))
        return false;
    for (size_t i = 0; i < run->findings.count; i++)
        if (run->findings.items[i].object) consider(&it, run->findings.items[i].object);
    out->paragraph.message = heading_for(&it);
    write_hint(&it, out->hint, sizeof out->hint);
    return true;
}
