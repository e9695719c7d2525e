// diff_summary.c: finds where two traces first part, and says it in one sentence.
#include <string.h>

#include "common/base/alloc.h"
#include "host/base/words.h"
#include "host/golden/diff.h"
#include "host/golden/pictures.h"
#include "host/golden/renumber.h"

typedef rtk_trace_event event;

static const struct {
    const char *event, *participle;
    bool needs_life; // It is wrong on an object that is removed, disposed or freed.
} verbs[] = {
    {"new", "made", false},         {"add", "added", false},
    {"remove", "removed", false},   {"reject", "rejected", false},
    {"skip", "skipped", false},     {"initialize", "initialized", false},
    {"load", "loaded", true},       {"update", "updated", true},
    {"draw", "drawn", true},        {"dispose", "disposed", false},
    {"use", "used", false},         {"free", "freed", false},
    {"input", "given input", true},
};

// What one of the traces does at the departure.
typedef struct side {
    const rtk_trace *trace;
    bool present; // It has an event left in the departure's frame.
    event event;
    bool extra; // The other has fewer such events in the rest of the frame.
    bool moved; // It happens once in the rest of each, but there in `other_frame`.
    uint32_t other_frame;
} side;

static bool same(const char *a, const char *b) {
    return strcmp(a, b) == 0;
}

static bool same_act(const event *a, const event *b) {
    return same(a->event, b->event) && same(a->object, b->object);
}

static bool same_line(const event *a, const event *b) {
    return same_act(a, b) && same(a->thread, b->thread) && same(a->detail, b->detail) &&
           a->depth == b->depth;
}

static size_t common_prefix(const rtk_trace *a, const rtk_trace *b) {
    size_t i = 0;
    for (; i < rtk_trace_count(a) && i < rtk_trace_count(b); i++) {
        event x = rtk_trace_at(a, i), y = rtk_trace_at(b, i);
        if (x.frame != y.frame || !same_line(&x, &y)) break;
    }
    return i;
}

bool rtk_trace_equal(const rtk_trace *a, const rtk_trace *b) {
    return rtk_trace_verdict(a) == rtk_trace_verdict(b) &&
           rtk_trace_count(a) == rtk_trace_count(b) && common_prefix(a, b) == rtk_trace_count(a);
}

typedef struct tally {
    size_t in_frame, in_all;
    uint32_t last_frame;
} tally;

static tally count_from(const rtk_trace *trace, size_t index, const event *wanted) {
    tally found = {0};
    for (; index < rtk_trace_count(trace); index++) {
        event e = rtk_trace_at(trace, index);
        if (!same_act(&e, wanted)) continue;
        found.in_frame += e.frame == wanted->frame;
        found.in_all++;
        found.last_frame = e.frame;
    }
    return found;
}

static uint32_t frame_at(const rtk_trace *trace, size_t index) {
    return index < rtk_trace_count(trace) ? rtk_trace_at(trace, index).frame : UINT32_MAX;
}

static side side_of(const rtk_trace *trace, const rtk_trace *other, size_t index) {
    side s = {.trace = trace, .event = {0, 0, "", "", "", ""}};
    s.present = index < rtk_trace_count(trace) && frame_at(trace, index) <= frame_at(other, index);
    if (!s.present) return s;
    s.event = rtk_trace_at(trace, index);
    tally own = count_from(trace, index, &s.event), theirs = count_from(other, index, &s.event);
    s.extra = own.in_frame > theirs.in_frame;
    s.moved = s.extra && own.in_all == 1 && theirs.in_all == 1;
    s.other_frame = theirs.last_frame;
    return s;
}

static int find_verb(const event *e) {
    for (size_t i = 0; i < RTK_COUNT(verbs) && e->object[0]; i++)
        if (same(e->event, verbs[i].event)) return (int)i;
    return -1;
}

static const char *participle(const event *e) {
    int verb = find_verb(e);
    return verb < 0 ? "logged" : verbs[verb].participle;
}

static void put_quoted(rtk_text *out, const char *before, const char *name) {
    rtk_text_printf(out, "%s'", before);
    rtk_put_printable(out, name);
    rtk_text_puts(out, "'");
}

// As in "'victim' is now updated", or for an event with no verb, "'mark ready' is now logged".
static void put_clause(rtk_text *out, const event *e, const char *copula) {
    rtk_text_puts(out, "'");
    if (find_verb(e) < 0) {
        rtk_put_printable(out, e->event);
        if (e->object[0]) rtk_text_puts(out, " ");
    }
    rtk_put_printable(out, e->object);
    rtk_text_printf(out, "' %s %s", copula, participle(e));
}

// Why the object's past makes the event at `index` suspect, or NULL.
static const char *misuse(const rtk_trace *trace, size_t index) {
    event e = rtk_trace_at(trace, index);
    int verb = find_verb(&e);
    if (verb < 0) return NULL;
    bool removed = false, disposed = false, freed = false, again = false;
    for (size_t i = 0; i < index; i++) {
        event past = rtk_trace_at(trace, i);
        if (!same(past.object, e.object)) continue;
        removed = same(past.event, "remove") || (removed && !same(past.event, "add"));
        disposed = same(past.event, "dispose") || (disposed && !same(past.event, "initialize"));
        freed |= same(past.event, "free");
        again |= past.frame == e.frame && same(past.event, e.event);
    }
    if (verbs[verb].needs_life && removed) return " after its removal";
    if (freed && !same(e.event, "skip")) return " after it was freed";
    if (verbs[verb].needs_life && disposed) return " after its disposal";
    return again ? " once more" : NULL;
}

// The same thing happens to the same object, but not in the same way.
static void put_manner(rtk_text *out, const event *old, const event *new) {
    put_clause(out, new, "is now");
    if (!same(old->thread, new->thread)) {
        put_quoted(out, " on thread ", new->thread);
        put_quoted(out, ", not ", old->thread);
    } else if (!same(old->detail, new->detail)) {
        if (new->detail[0]) put_quoted(out, " with ", new->detail);
        if (old->detail[0]) put_quoted(out, new->detail[0] ? ", not " : " without ", old->detail);
    } else {
        rtk_text_printf(out, " at call depth %u, not %u", new->depth, old->depth);
    }
}

static void put_arrival(rtk_text *out, const side *old, const side *new, size_t index) {
    const char *reason = misuse(new->trace, index);
    put_clause(out, &new->event, "is now");
    if (reason) {
        rtk_text_puts(out, reason);
    } else if (new->moved) {
        rtk_text_printf(out, " in this frame, not in frame %u", new->other_frame);
    } else if (old->extra && same(old->event.object, new->event.object) &&
               find_verb(&old->event) >= 0 && find_verb(&new->event) >= 0) {
        rtk_text_printf(out, ", not %s", participle(&old->event));
    } else if (old->extra) {
        rtk_text_puts(out, ", where ");
        put_clause(out, &old->event, "was");
    } else if (index == rtk_trace_count(old->trace)) {
        rtk_text_puts(out, ", where the run used to end");
    }
}

// A side that is alone in the frame always has an extra event.
static void put_departure(rtk_text *out, const rtk_trace *before, const rtk_trace *after,
                          size_t index) {
    side old = side_of(before, after, index), new = side_of(after, before, index);
    rtk_text_printf(out, "frame %u: ", old.present ? old.event.frame : new.event.frame);
    bool was_picture = rtk_event_is_picture(&old.event);
    bool is_picture = rtk_event_is_picture(&new.event);
    // A picture ends its frame, so beside an event it stands for nothing.
    if (was_picture && new.present && !is_picture) old.extra = old.moved = false;
    if (is_picture && old.present && !was_picture) new.extra = new.moved = false;
    if (was_picture && is_picture) {
        rtk_text_puts(out, "another picture is now shown");
    } else if (was_picture ? !new.present : is_picture && !old.present) {
        rtk_text_puts(out, is_picture ? "a picture is now shown, where none was"
                           : index == rtk_trace_count(after) ? "the run now ends before its picture"
                                                             : "no picture is now shown");
    } else if (old.present && new.present && same_act(&old.event, &new.event)) {
        put_manner(out, &old.event, &new.event);
    } else if (new.extra) {
        put_arrival(out, &old, &new, index);
    } else if (index == rtk_trace_count(after)) {
        rtk_text_puts(out, "the run now ends before ");
        put_clause(out, &old.event, "is");
    } else if (old.moved) {
        put_clause(out, &old.event, "is now");
        rtk_text_printf(out, " later, in frame %u", old.other_frame);
    } else if (old.extra) {
        put_clause(out, &old.event, "is no longer");
    } else {
        put_clause(out, &new.event, "is now");
        rtk_text_puts(out, " before ");
        put_clause(out, &old.event, "is");
    }
}

void rtk_diff_summary(const rtk_trace *before, const rtk_trace *after, rtk_text *out) {
    rtk_renumbering objects = rtk_renumber(before, after);
    if (objects.before) before = objects.before;
    size_t index = common_prefix(before, after);
    bool parted = index < rtk_trace_count(before) || index < rtk_trace_count(after);
    if (parted) put_departure(out, before, after, index);
    rtk_verdict old = rtk_trace_verdict(before), new = rtk_trace_verdict(after);
    if (!parted && objects.before)
        rtk_text_puts(out, "the events are the same, but their objects have other numbers");
    parted |= objects.before != NULL;
    rtk_trace_free(objects.before);
    if (old == new) return;
    rtk_text_printf(out, "%s the verdict is now %s, not %s",
                    parted ? ";" : "the events are the same, but", rtk_verdict_name(new),
                    rtk_verdict_name(old));
}
