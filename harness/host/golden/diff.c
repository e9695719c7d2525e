// diff.c: aligns two traces frame by frame, and shows the changes in a golden's own folded form.
#include "host/golden/diff.h"

#include <string.h>

#include "common/base/alloc.h"
#include "common/base/hash.h"
#include "host/base/words.h"
#include "host/golden/diff_align.h"
#include "host/golden/golden_write.h"
#include "host/golden/renumber.h"

enum {
    CONTEXT = 2,  // Events on each side of a change.
    MAX_RUN = 20, // Lines in a row with the same sign, so that the other sign gets its turn.
    MAX_LINES = 100,
};

typedef struct side {
    const rtk_trace *trace;
    uint64_t *keys; // A hash of each event, less its frame. A collision would only hide a line.
    bool *kept;
    size_t at, end; // The next event, and the end of its frame.
} side;

// The events to show, each with its mark.
typedef struct changes {
    rtk_trace *events;
    rtk_text marks;
    size_t removed, added, frames;
} changes;

static side open_side(const rtk_trace *trace) {
    size_t count = rtk_trace_count(trace);
    side s = {.trace = trace};
    s.keys = rtk_alloc(count * sizeof *s.keys);
    s.kept = rtk_alloc(count * sizeof *s.kept);
    uint64_t *hashes = rtk_alloc(rtk_trace_word_count(trace) * sizeof *hashes);
    for (uint32_t i = 0; i < rtk_trace_word_count(trace); i++) {
        const char *word = rtk_trace_word(trace, i);
        hashes[i] = rtk_hash_bytes(word, strlen(word));
    }
    const rtk_trace_row *rows = rtk_trace_rows(trace);
    for (size_t i = 0; i < count; i++) {
        s.keys[i] = rows[i].depth;
        for (size_t w = 0; w < RTK_WORD_COUNT; w++)
            s.keys[i] = rtk_hash_pair(s.keys[i], hashes[rows[i].words[w]]);
    }
    free(hashes);
    return s;
}

static void close_side(side *s) {
    free(s->keys);
    free(s->kept);
}

static uint64_t next_frame(const side *s) {
    return s->at < rtk_trace_count(s->trace) ? rtk_trace_rows(s->trace)[s->at].frame : UINT64_MAX;
}

static rtk_diff_side take_frame(side *s, uint32_t frame) {
    s->end = rtk_trace_frame_end(s->trace, s->at, frame);
    return (rtk_diff_side){s->keys + s->at, s->kept + s->at, s->end - s->at};
}

static void show(changes *c, const side *s, size_t index, char mark) {
    rtk_trace_event event = rtk_trace_at(s->trace, index);
    if (mark == RTK_MARK_GAP) event = (rtk_trace_event){.frame = event.frame};
    rtk_trace_add(c->events, &event);
    rtk_text_add(&c->marks, &mark, 1);
}

static size_t show_changed(changes *c, side *s, char mark) {
    size_t start = s->at;
    for (; s->at < s->end && !s->kept[s->at]; s->at++) show(c, s, s->at, mark);
    return s->at - start;
}

// Passes what the sides have in common, and shows the ends of it that touch a change.
static void show_common(changes *c, side *a, side *b, bool follows_change) {
    size_t start = a->at;
    while (a->at < a->end && b->at < b->end && a->kept[a->at] && b->kept[b->at]) a->at++, b->at++;
    size_t count = a->at - start, head = follows_change ? CONTEXT : 0;
    size_t tail = a->at < a->end || b->at < b->end ? CONTEXT : 0;
    if (!head && !tail) return;
    // A gap would take as much room as one line.
    if (count <= head + tail + 1) head = count;
    for (size_t i = 0; i < count; i++) {
        if (i < head || i + tail >= count)
            show(c, a, start + i, ' ');
        else if (i == head)
            show(c, a, start + i, RTK_MARK_GAP);
    }
}

static void find_changes(changes *c, const rtk_trace *before, const rtk_trace *after) {
    side a = open_side(before), b = open_side(after);
    for (;;) {
        uint64_t frame = next_frame(&a) < next_frame(&b) ? next_frame(&a) : next_frame(&b);
        if (frame == UINT64_MAX) break;
        rtk_diff_align(take_frame(&a, (uint32_t)frame), take_frame(&b, (uint32_t)frame));
        show_common(c, &a, &b, false);
        c->frames += a.at < a.end || b.at < b.end;
        while (a.at < a.end || b.at < b.end) {
            c->removed += show_changed(c, &a, '-');
            c->added += show_changed(c, &b, '+');
            show_common(c, &a, &b, true);
        }
    }
    close_side(&a);
    close_side(&b);
}

// The line's first character is its sign.
static void put_line(rtk_text *out, bool colour, const char *line, size_t size) {
    bool tinted = colour && *line != ' ';
    if (tinted) rtk_text_puts(out, *line == '-' ? "\033[31m" : "\033[32m");
    rtk_text_add(out, line, size);
    rtk_text_puts(out, tinted ? "\033[0m\n" : "\n");
}

static void put_labelled(rtk_text *out, bool colour, const char *label, const char *text) {
    rtk_text line = {0};
    rtk_text_puts(&line, label);
    rtk_put_printable(&line, text);
    put_line(out, colour, line.bytes, line.size);
    rtk_text_free(&line);
}

// Passes the lines that start with `sign`, or all if that is 0, and says how many they were.
static const char *leave_out(rtk_text *out, const char *at, char sign) {
    size_t count = 0;
    for (; *at && (!sign || *at == sign); count++) at = strchr(at, '\n') + 1;
    rtk_text_printf(out, "%c ... and ", sign ? sign : ' ');
    rtk_put_count(out, count, "more line");
    rtk_text_puts(out, "\n");
    return at;
}

static void put_bounded(rtk_text *out, bool colour, const char *at) {
    char sign = ' ';
    for (size_t shown = 0, run = 0; *at; shown++) {
        run = *at == sign && sign != ' ' ? run + 1 : 0;
        sign = *at;
        if (shown == MAX_LINES || run == MAX_RUN) {
            at = leave_out(out, at, (char)(shown == MAX_LINES ? 0 : sign));
            continue;
        }
        size_t size = strcspn(at, "\n");
        put_line(out, colour, at, size);
        at += size + 1;
    }
}

void rtk_diff_format(const rtk_trace *before, const rtk_trace *after, const rtk_diff_style *style,
                     rtk_text *out) {
    changes c = {.events = rtk_trace_create()};
    rtk_renumbering objects = rtk_renumber(before, after);
    find_changes(&c, objects.before ? objects.before : before, after);
    rtk_verdict old = rtk_trace_verdict(before), new = rtk_trace_verdict(after);
    if (c.frames || old != new) {
        put_labelled(out, style->colour, "--- ", style->old_name ? style->old_name : "before");
        put_labelled(out, style->colour, "+++ ", style->new_name ? style->new_name : "after");
    }
    rtk_text lines = {0};
    rtk_golden_write(c.events, c.marks.bytes, &lines);
    put_bounded(out, style->colour, rtk_text_string(&lines));
    if (old != new) {
        put_labelled(out, style->colour, "- verdict ", rtk_verdict_name(old));
        put_labelled(out, style->colour, "+ verdict ", rtk_verdict_name(new));
    }
    rtk_renumbering_describe(&objects, out);
    rtk_trace_free(objects.before);
    if (c.frames) {
        rtk_put_count(out, c.removed, "event");
        rtk_text_puts(out, " gone and ");
        rtk_put_count(out, c.added, "new event");
        rtk_text_puts(out, ", in ");
        rtk_put_count(out, c.frames, "frame");
        rtk_text_puts(out, "\n");
    }
    rtk_text_free(&lines);
    rtk_text_free(&c.marks);
    rtk_trace_free(c.events);
}
