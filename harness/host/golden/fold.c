// fold.c: folds each frame's events, and then the frames. Short periods go first, so that inner
// repeats are found before the ones that hold them. The result depends on the events alone.
#include "host/golden/fold.h"

#include <assert.h>

enum {
    LEAST_ROUNDS = 3, // Any two numbers make an even step, so two rounds prove nothing.
    MAX_PERIOD = 4096,
    CANDIDATES = 8, // The periods tried at an item lead to this many next items of its shape.
    EVENT_WIDTH = RTK_WORD_COUNT + 1,
};

typedef struct word {
    rtk_stem stem;
    int64_t number;
} word;

// One pass over a list of items.
typedef struct pass {
    const rtk_fold_item *items;
    size_t count, max_period;
    size_t *next;  // For each item, the next of its shape, or else the count.
    size_t *retry; // For each period, the first item at which it can start; this keeps us linear.
} pass;

typedef struct repeat {
    size_t period, rounds;
} repeat;

static bool steps_evenly(const rtk_fold_item *a, size_t period) {
    const rtk_fold_item *b = a + period, *c = b + period;
    if (a->shape != b->shape || a->shape != c->shape) return false;
    for (size_t i = 0; i < a->shape->width; i++)
        if (b->numbers[i] - a->numbers[i] != c->numbers[i] - b->numbers[i]) return false;
    return true;
}

// The first two rounds define the step of each number, and every further round must keep that step.
static size_t count_rounds(pass *p, size_t start, size_t period) {
    if (start < p->retry[period]) return 0;
    size_t at = start;
    while (at + 2 * period < p->count && steps_evenly(&p->items[at], period)) at++;
    size_t rounds = 2 + (at - start) / period;
    if (rounds < LEAST_ROUNDS) p->retry[period] = at + 1;
    return rounds;
}

static repeat longest_repeat(pass *p, size_t start) {
    repeat best = {0};
    size_t twin = p->next[start];
    for (size_t tried = 0; tried < CANDIDATES && twin < p->count; tried++, twin = p->next[twin]) {
        size_t period = twin - start;
        assert(period > 0);
        if (period > p->max_period) break;
        size_t rounds = count_rounds(p, start, period);
        if (rounds >= LEAST_ROUNDS && rounds * period > best.rounds * best.period)
            best = (repeat){period, rounds};
    }
    return best;
}

// Makes one item of `count` items, with `head` as its first number. For a repeat, its second round
// follows them.
static rtk_fold_item join(rtk_fold *fold, rtk_shape_type type, int64_t head,
                          const rtk_fold_item *items, size_t count) {
    rtk_shape draft = {.type = type, .mark = items[0].shape->mark, .width = 1};
    draft.parts = rtk_alloc(count * sizeof *draft.parts);
    draft.part_count = count;
    for (size_t i = 0; i < count; i++) {
        draft.parts[i] = items[i].shape;
        draft.width += items[i].shape->width;
        if (type == RTK_SHAPE_FRAME || items[i].shape->mark != draft.mark) draft.mark = ' ';
    }
    int64_t *numbers = rtk_arena_alloc(&fold->arena, draft.width * sizeof *numbers);
    int64_t *steps = type == RTK_SHAPE_REPEAT ? rtk_alloc(draft.width * sizeof *steps) : NULL;
    numbers[0] = head;
    for (size_t i = 0, at = 0; i < count; i++) {
        for (size_t n = 0; n < items[i].shape->width; n++, at++) {
            numbers[at + 1] = items[i].numbers[n];
            if (steps) steps[at] = items[i + count].numbers[n] - items[i].numbers[n];
        }
    }
    draft.steps = steps;
    rtk_fold_item item = {rtk_fold_shape(fold, &draft), numbers};
    free(steps);
    free(draft.parts);
    return item;
}

// Gives whether anything folded.
static bool fold_once(rtk_fold *fold, rtk_fold_items *list, size_t max_period) {
    pass p = {.items = list->items, .count = list->count, .max_period = max_period};
    p.next = rtk_alloc((p.count + max_period + 1) * sizeof *p.next);
    p.retry = p.next + p.count;
    for (size_t i = 0; i < p.count; i++) p.items[i].shape->seen_at = p.count;
    for (size_t i = p.count; i-- > 0;) {
        p.next[i] = p.items[i].shape->seen_at;
        p.items[i].shape->seen_at = i;
    }
    // In place: nothing looks back, and the list only shrinks.
    list->count = 0;
    for (size_t i = 0; i < p.count;) {
        repeat found = longest_repeat(&p, i);
        rtk_fold_item item = p.items[i];
        if (found.rounds)
            item = join(fold, RTK_SHAPE_REPEAT, (int64_t)found.rounds, &p.items[i], found.period);
        list->items[list->count++] = item;
        i += found.rounds ? found.rounds * found.period : 1;
    }
    free(p.next);
    return list->count < p.count;
}

static void fold_list(rtk_fold *fold, rtk_fold_items *list) {
    for (size_t period = 1; list->count >= LEAST_ROUNDS;) {
        bool folded = fold_once(fold, list, period);
        if (period < MAX_PERIOD && period * LEAST_ROUNDS < list->count)
            period *= 4;
        else if (!folded)
            break;
    }
}

static rtk_fold_item event_item(rtk_fold *fold, const word *words, const rtk_trace_row *row,
                                char mark, int64_t *numbers) {
    rtk_shape draft = {.type = RTK_SHAPE_EVENT, .mark = mark, .width = EVENT_WIDTH};
    for (size_t i = 0; i < RTK_WORD_COUNT; i++) {
        draft.stems[i] = words[row->words[i]].stem;
        numbers[i] = words[row->words[i]].number;
    }
    draft.indent = row->depth > RTK_FOLD_MAX_INDENT ? RTK_FOLD_MAX_INDENT + 1 : row->depth;
    numbers[RTK_WORD_COUNT] = row->depth;
    return (rtk_fold_item){rtk_fold_shape(fold, &draft), numbers};
}

static rtk_fold_item fold_frame(rtk_fold *fold, const word *words, const rtk_trace_row *rows,
                                const char *marks, size_t count) {
    int64_t *numbers = rtk_alloc(count * EVENT_WIDTH * sizeof *numbers);
    rtk_fold_items events = {rtk_alloc(count * sizeof *events.items), count, count};
    for (size_t i = 0; i < count; i++)
        events.items[i] = event_item(fold, words, &rows[i], (char)(marks ? marks[i] : ' '),
                                     numbers + i * EVENT_WIDTH);
    fold_list(fold, &events);
    rtk_fold_item frame = join(fold, RTK_SHAPE_FRAME, rows->frame, events.items, events.count);
    free(events.items);
    free(numbers);
    return frame;
}

void rtk_fold_trace(rtk_fold *fold, const rtk_trace *trace, const char *marks) {
    word *words = rtk_alloc(rtk_trace_word_count(trace) * sizeof *words);
    for (uint32_t i = 0; i < rtk_trace_word_count(trace); i++)
        words[i].stem = rtk_fold_split(fold, rtk_trace_word(trace, i), &words[i].number);
    const rtk_trace_row *rows = rtk_trace_rows(trace);
    for (size_t start = 0, end; start < rtk_trace_count(trace); start = end) {
        end = rtk_trace_frame_end(trace, start, rows[start].frame);
        rtk_fold_item frame =
            fold_frame(fold, words, rows + start, marks ? marks + start : NULL, end - start);
        RTK_PUSH(&fold->frames, frame);
    }
    free(words);
    fold_list(fold, &fold->frames);
}

void rtk_fold_free(rtk_fold *fold) {
    free(fold->frames.items);
    free(fold->shapes.items);
    rtk_index_free(&fold->shape_index);
    rtk_intern_free(&fold->stems);
    rtk_arena_free(&fold->arena);
    *fold = (rtk_fold){0};
}
