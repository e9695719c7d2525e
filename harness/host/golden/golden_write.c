// golden_write.c: puts a folded trace into words. docs/goldens.md gives the grammar.
#include "host/golden/golden_write.h"

#include <assert.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "common/base/utf8.h"
#include "host/golden/fold.h"

// A constant, and a multiple of each open repeat's counter. The arithmetic wraps, as the reader's
// does, so a product that overflows on the way still gives the right number.
typedef struct sum {
    uint64_t constant, factors[RTK_FOLD_MAX_NESTING];
} sum;

typedef struct level {
    const int64_t *numbers, *steps; // Of the repeat's parts.
    sum round;                      // From 0, in terms of the counters.
    char counter[8];                // Empty if no number changes.
} level;

typedef struct writer {
    rtk_text *out;
    bool marked;
    level levels[RTK_FOLD_MAX_NESTING];
    size_t nesting, indent;
} writer;

static void add_times(sum *to, const sum *from, uint64_t times, size_t nesting) {
    to->constant += from->constant * times;
    for (size_t i = 0; i < nesting; i++) to->factors[i] += from->factors[i] * times;
}

// `number` points into the numbers of every open repeat.
static sum sum_of(const writer *w, const int64_t *number) {
    sum result = {.constant = (uint64_t)*number};
    for (const level *l = w->levels; l < w->levels + w->nesting; l++)
        add_times(&result, &l->round, (uint64_t)l->steps[number - l->numbers], w->nesting);
    return result;
}

static bool varies(const writer *w, const int64_t *number) {
    for (const level *l = w->levels; l < w->levels + w->nesting; l++)
        if (l->steps[number - l->numbers]) return true;
    return false;
}

// Terms that add come first, for `10-i` in place of `-i+10`.
static void put_sum(const writer *w, const sum *value) {
    size_t start = w->out->size;
    for (int negative = 0; negative <= 1; negative++) {
        for (size_t i = 0; i <= w->nesting; i++) {
            uint64_t term = i < w->nesting ? value->factors[i] : value->constant;
            if (!term || ((int64_t)term < 0) != negative) continue;
            if (negative || w->out->size > start) rtk_text_puts(w->out, negative ? "-" : "+");
            if (negative) term = 0 - term;
            if (i == w->nesting || term != 1)
                rtk_text_printf(w->out, "%" PRIu64 "%s", term, i < w->nesting ? "*" : "");
            if (i < w->nesting) rtk_text_puts(w->out, w->levels[i].counter);
        }
    }
    if (w->out->size == start) rtk_text_puts(w->out, "0");
}

static void put_number(const writer *w, const int64_t *number) {
    sum value = sum_of(w, number);
    put_sum(w, &value);
}

// Gives the character's size, or 0 if a reviewer couldn't see it or a terminal would obey it.
static size_t visible_size(const char *at, const char *end) {
    uint32_t c;
    size_t size = rtk_utf8_decode(at, end, &c);
    bool control = c < ' ' || (c >= 0x7f && c < 0xa0);
    bool layout = (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
    return control || layout || (c != ' ' && rtk_utf8_blank(at, end)) ? 0 : size;
}

static bool needs_quotes(const char *text, const char *end, bool starts_line) {
    static const char *const keywords[] = {"frame", "frames", "repeat", "verdict"};
    if (text == end || strpbrk(text, " \"\\{}") || strchr("([", *text)) return true;
    for (size_t i = 0; starts_line && i < RTK_COUNT(keywords); i++)
        if (strcmp(text, keywords[i]) == 0) return true;
    // A comment, or the marker of a merge conflict.
    if (starts_line && strchr("#<=>|", *text)) return true;
    for (size_t size; text < end; text += size)
        if (!(size = visible_size(text, end))) return true;
    return false;
}

static void put_stem(rtk_text *out, const char *text, bool starts_line) {
    const char *end = text + strlen(text);
    if (!needs_quotes(text, end, starts_line)) {
        rtk_text_puts(out, text);
        return;
    }
    rtk_text_puts(out, "\"");
    while (text < end) {
        size_t size = visible_size(text, end);
        if (*text == '"' || *text == '\\') rtk_text_puts(out, "\\");
        rtk_text_add(out, text, size);
        if (!size) rtk_text_printf(out, "\\x%02x", (uint8_t)*text);
        text += size ? size : 1;
    }
    rtk_text_puts(out, "\"");
}

static void put_word(const writer *w, rtk_stem stem, const int64_t *number, bool starts_line) {
    if (varies(w, number)) {
        if (stem.text[0]) put_stem(w->out, stem.text, starts_line);
        rtk_text_puts(w->out, stem.ordinal ? "#{" : "{");
        put_number(w, number);
        rtk_text_puts(w->out, "}");
    } else if (stem.ordinal && *number == 1) {
        put_stem(w->out, stem.text, starts_line);
    } else {
        char whole[RTK_FOLD_MAX_STEM + 32];
        snprintf(whole, sizeof whole, "%s%s%" PRId64, stem.text, stem.ordinal ? "#" : "", *number);
        put_stem(w->out, whole, starts_line);
    }
}

static void put_indent(const writer *w, size_t levels) {
    while (levels--) rtk_text_add(w->out, "  ", 2);
}

static void start_line(const writer *w, char mark) {
    if (w->marked)
        rtk_text_add(w->out, (char[]){(char)(mark == RTK_MARK_GAP ? ' ' : mark), ' '}, 2);
    put_indent(w, w->indent);
}

static bool is_absent(rtk_stem stem) {
    return stem.ordinal && !stem.text[0];
}

// Leaves the line open.
static void put_event(const writer *w, const rtk_shape *shape, const int64_t *numbers) {
    start_line(w, shape->mark);
    if (shape->mark == RTK_MARK_GAP) {
        rtk_text_puts(w->out, "...");
        return;
    }
    put_word(w, shape->stems[RTK_WORD_THREAD], &numbers[RTK_WORD_THREAD], true);
    if (shape->indent <= RTK_FOLD_MAX_INDENT) {
        put_indent(w, shape->indent + 1);
    } else {
        rtk_text_puts(w->out, "  [depth ");
        put_number(w, &numbers[RTK_WORD_COUNT]);
        rtk_text_puts(w->out, "] ");
    }
    size_t last = RTK_WORD_DETAIL;
    while (last > RTK_WORD_EVENT && is_absent(shape->stems[last])) last--;
    for (size_t i = RTK_WORD_EVENT; i <= last; i++) {
        if (i > RTK_WORD_EVENT) rtk_text_puts(w->out, " ");
        put_word(w, shape->stems[i], &numbers[i], false);
    }
}

static void name_counter(writer *w, level *fresh) {
    static const char letters[] = "ijkmn";
    size_t used = 0;
    for (const level *l = w->levels; l < fresh; l++)
        used += l->counter[0] && strcmp(l->counter, "frame") != 0;
    if (used < strlen(letters))
        fresh->counter[0] = letters[used];
    else
        snprintf(fresh->counter, sizeof fresh->counter, "i%u", (unsigned)(uint8_t)(used + 1));
}

typedef struct range {
    sum count, first, last;
    bool down;
} range;

// The counter follows the first number that moves by one, so most lines show it as it is.
static range open_repeat(writer *w, const rtk_shape *shape, const int64_t *numbers, bool frames) {
    assert(w->nesting < RTK_FOLD_MAX_NESTING);
    range r = {.count = sum_of(w, numbers), .first.constant = 1};
    bool counts = false;
    for (size_t i = 0; i + 1 < shape->width; i++) {
        counts |= shape->steps[i] != 0;
        if (shape->steps[i] != 1 && shape->steps[i] != -1) continue;
        r.first = sum_of(w, &numbers[i + 1]);
        r.down = shape->steps[i] < 0;
        break;
    }
    uint64_t direction = r.down ? UINT64_MAX : 1;
    r.last = r.first;
    add_times(&r.last, &r.count, direction, w->nesting);
    r.last.constant -= direction;

    level *fresh = &w->levels[w->nesting];
    *fresh = (level){.numbers = numbers + 1, .steps = shape->steps};
    add_times(&fresh->round, &r.first, 0 - direction, w->nesting);
    fresh->round.factors[w->nesting++] = direction;
    if (frames)
        snprintf(fresh->counter, sizeof fresh->counter, "frame");
    else if (counts)
        name_counter(w, fresh);
    return r;
}

static void put_range(const writer *w, const range *r, bool frames) {
    const char *counter = w->levels[w->nesting - 1].counter;
    if (!counter[0]) {
        put_sum(w, &r->count);
        rtk_text_puts(w->out, " times");
        return;
    }
    if (!frames) rtk_text_printf(w->out, "%s = ", counter);
    put_sum(w, &r->first);
    rtk_text_puts(w->out, r->down ? " down to " : " to ");
    put_sum(w, &r->last);
}

static void put_item(writer *w, const rtk_shape *shape, const int64_t *numbers);

static void put_parts(writer *w, const rtk_shape *shape, const int64_t *numbers) {
    numbers++;
    for (size_t i = 0; i < shape->part_count; numbers += shape->parts[i++]->width)
        put_item(w, shape->parts[i], numbers);
}

static void put_repeat(writer *w, const rtk_shape *shape, const int64_t *numbers) {
    const rtk_shape *first = shape->parts[0];
    bool frames = shape->part_count == 1 && first->type == RTK_SHAPE_FRAME && shape->steps[0] == 1;
    range r = open_repeat(w, shape, numbers, frames);
    if (shape->part_count == 1 && first->type == RTK_SHAPE_EVENT) {
        put_event(w, first, numbers + 1);
        rtk_text_puts(w->out, "  (");
        put_range(w, &r, false);
        rtk_text_puts(w->out, ")\n");
    } else {
        start_line(w, shape->mark);
        rtk_text_puts(w->out, frames ? "frames " : "repeat ");
        put_range(w, &r, frames);
        rtk_text_puts(w->out, " {\n");
        w->indent++;
        put_parts(w, frames ? first : shape, numbers + frames);
        w->indent--;
        start_line(w, shape->mark);
        rtk_text_puts(w->out, "}\n");
    }
    w->nesting--;
}

static void put_item(writer *w, const rtk_shape *shape, const int64_t *numbers) {
    if (shape->type == RTK_SHAPE_REPEAT) {
        put_repeat(w, shape, numbers);
    } else if (shape->type == RTK_SHAPE_FRAME) {
        start_line(w, shape->mark);
        rtk_text_puts(w->out, "frame ");
        put_number(w, numbers);
        rtk_text_puts(w->out, "\n");
        put_parts(w, shape, numbers);
    } else {
        put_event(w, shape, numbers);
        rtk_text_puts(w->out, "\n");
    }
}

void rtk_golden_write(const rtk_trace *trace, const char *marks, rtk_text *out) {
    rtk_fold fold = {0};
    rtk_fold_trace(&fold, trace, marks);
    writer w = {.out = out, .marked = marks != NULL};
    for (size_t i = 0; i < fold.frames.count; i++)
        put_item(&w, fold.frames.items[i].shape, fold.frames.items[i].numbers);
    rtk_fold_free(&fold);
}
