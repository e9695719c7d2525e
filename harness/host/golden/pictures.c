// pictures.c: a picture's line has the form of an event, so the format of goldens has room for it.
#include "host/golden/pictures.h"

#include <inttypes.h>
#include <string.h>

#include "host/base/words.h"

#define THREAD "screen"
#define EVENT "picture"

bool rtk_event_is_picture(const rtk_trace_event *event) {
    return strcmp(event->event, EVENT) == 0 && strcmp(event->thread, THREAD) == 0;
}

// With the trace's verdict and its objects' kinds.
static rtk_trace *empty_like(const rtk_trace *trace) {
    rtk_trace *it = rtk_trace_create();
    rtk_trace_set_verdict(it, rtk_trace_verdict(trace));
    for (uint32_t i = 0; i < rtk_trace_word_count(trace); i++)
        if (rtk_trace_kind_of(trace, i) != rtk_trace_word(trace, i))
            rtk_trace_note_kind(it, rtk_trace_word(trace, i), rtk_trace_kind_of(trace, i));
    return it;
}

static void copy_up_to(uint32_t frame, const rtk_trace *from, size_t *next, rtk_trace *to) {
    for (; *next < rtk_trace_count(from) && rtk_trace_rows(from)[*next].frame <= frame; ++*next) {
        rtk_trace_event event = rtk_trace_at(from, *next);
        rtk_trace_add(to, &event);
    }
}

rtk_trace *rtk_trace_add_pictures(rtk_trace *trace, const rtk_play *play) {
    if (!trace || !rtk_play_hashes_pictures(play)) return trace;
    rtk_trace *both = empty_like(trace);
    size_t next = 0;
    uint32_t last = 0; // A damaged recording's frames may be out of order.
    for (const rtk_frame *it = play->frames.items; it < play->frames.items + play->frames.count;
         it++) {
        if (!it->picture || it->frame <= last) continue;
        last = it->frame;
        copy_up_to(it->frame, trace, &next, both);
        char hash[17];
        snprintf(hash, sizeof hash, "%016" PRIx64, it->picture);
        rtk_trace_add(both, &(rtk_trace_event){it->frame, 0, THREAD, EVENT, hash, ""});
    }
    copy_up_to(UINT32_MAX, trace, &next, both);
    rtk_trace_free(trace);
    return both;
}

rtk_trace *rtk_trace_without_pictures(const rtk_trace *trace) {
    rtk_trace *rest = empty_like(trace);
    for (size_t i = 0; i < rtk_trace_count(trace); i++) {
        rtk_trace_event event = rtk_trace_at(trace, i);
        if (!rtk_event_is_picture(&event)) rtk_trace_add(rest, &event);
    }
    return rest;
}

// Moves `*at` past the next picture. False if none is left.
static bool next_picture(const rtk_trace *trace, size_t *at, rtk_trace_event *out) {
    while (*at < rtk_trace_count(trace)) {
        *out = rtk_trace_at(trace, (*at)++);
        if (rtk_event_is_picture(out)) return true;
    }
    return false;
}

static size_t count_pictures(const rtk_trace *trace) {
    size_t at = 0, count = 0;
    for (rtk_trace_event event; next_picture(trace, &at, &event);) count++;
    return count;
}

bool rtk_trace_has_pictures(const rtk_trace *trace) {
    return next_picture(trace, &(size_t){0}, &(rtk_trace_event){0});
}

rtk_picture_changes rtk_compare_pictures(const rtk_trace *before, const rtk_trace *after) {
    rtk_picture_changes found = {0};
    size_t in_before = 0, in_after = 0;
    rtk_trace_event old, new;
    bool has_new = next_picture(after, &in_after, &new);
    while (has_new && next_picture(before, &in_before, &old)) {
        while (has_new && new.frame < old.frame) has_new = next_picture(after, &in_after, &new);
        if (!has_new || new.frame != old.frame) continue;
        found.common++;
        if (strcmp(old.object, new.object) == 0 || found.changed++) continue;
        found.first_frame = old.frame;
        found.old_hash = strtoull(old.object, NULL, 16);
    }
    return found;
}

void rtk_diff_format_counting_pictures(const rtk_trace *before, const rtk_trace *after,
                                       const rtk_diff_style *style, rtk_text *out) {
    size_t old_count = count_pictures(before), new_count = count_pictures(after);
    if (!old_count && !new_count) return rtk_diff_format(before, after, style, out);
    rtk_trace *old = rtk_trace_without_pictures(before), *new = rtk_trace_without_pictures(after);
    if (!rtk_trace_equal(old, new)) rtk_diff_format(old, new, style, out);
    rtk_trace_free(old);
    rtk_trace_free(new);
    rtk_picture_changes found = rtk_compare_pictures(before, after);
    if (found.changed) {
        rtk_text_puts(out, "the picture differs in ");
        rtk_put_count(out, found.changed, "frame");
        rtk_text_printf(out, " of %zu, first in frame %" PRIu32 "\n", found.common,
                        found.first_frame);
    }
    if (old_count == found.common && new_count == found.common) return;
    rtk_put_count(out, old_count - found.common, "picture");
    rtk_text_printf(out, " gone, and %zu new\n", new_count - found.common);
}
