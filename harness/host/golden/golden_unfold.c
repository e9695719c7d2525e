// golden_unfold.c: measures a golden's repeats, and then plays them out into events.
#include <inttypes.h>

#include "host/golden/golden_read.h"

typedef struct unfolder {
    rtk_golden_reader *reader;
    const rtk_golden_line *lines;
    uint64_t counters[RTK_FOLD_MAX_NESTING];
    uint64_t total; // Lines measured so far.
    uint32_t frame;
} unfolder;

static bool refuse(const unfolder *u, const rtk_golden_line *line, const char *cause) {
    rtk_golden_refuse(u->reader, cause);
    u->reader->error->at = line->at;
    return false;
}

static int64_t value_of(const unfolder *u, const rtk_golden_sum *sum) {
    uint64_t value = sum->constant;
    for (size_t i = 0; i < sum->count; i++) value += sum->factors[i] * u->counters[i];
    return (int64_t)value;
}

// 0 if the range is empty. A count past the limit may be given as just past it.
static uint64_t rounds_of(const unfolder *u, const rtk_golden_line *repeat) {
    int64_t low = value_of(u, repeat->down ? repeat->last : repeat->number);
    int64_t high = value_of(u, repeat->down ? repeat->number : repeat->last);
    if (low > high) return 0;
    uint64_t span = (uint64_t)high - (uint64_t)low;
    return (span < RTK_GOLDEN_MAX_LINES ? span : RTK_GOLDEN_MAX_LINES) + 1;
}

static void set_counter(unfolder *u, const rtk_golden_line *repeat, size_t level, uint64_t round) {
    u->counters[level] = (uint64_t)value_of(u, repeat->number) + (repeat->down ? 0 - round : round);
}

static uint64_t factor_of(const rtk_golden_sum *sum, size_t level) {
    return level < sum->count ? sum->factors[level] : 0;
}

// Whether every round of the repeat is as long as its first: no count inside it has a counter.
static bool is_even(const unfolder *u, size_t repeat) {
    for (size_t i = repeat + 1; i < u->lines[repeat].end; i++) {
        const rtk_golden_line *line = &u->lines[i];
        if (line->type != RTK_GOLDEN_REPEAT) continue;
        for (size_t level = 0; level < line->number->count || level < line->last->count; level++)
            if (factor_of(line->number, level) != factor_of(line->last, level)) return false;
    }
    return true;
}

static bool refuse_size(const unfolder *u, const rtk_golden_line *line) {
    char cause[96];
    snprintf(cause, sizeof cause, "the golden unfolds to more than the limit of %d lines",
             RTK_GOLDEN_MAX_LINES);
    return refuse(u, line, cause);
}

static bool measure(unfolder *u, size_t from, size_t to, size_t level);

static bool measure_repeat(unfolder *u, size_t index, size_t level) {
    const rtk_golden_line *repeat = &u->lines[index];
    uint64_t rounds = rounds_of(u, repeat), before = u->total;
    if (!rounds) return refuse(u, repeat, "this repeat has no rounds");
    if (before + rounds > RTK_GOLDEN_MAX_LINES) return refuse_size(u, repeat);
    bool even = is_even(u, index);
    for (uint64_t round = 0; round < (even ? 1 : rounds); round++) {
        set_counter(u, repeat, level, round);
        if (!measure(u, index + 1, repeat->end, level + 1)) return false;
    }
    if (even) u->total += (u->total - before) * (rounds - 1);
    return true;
}

static bool measure(unfolder *u, size_t from, size_t to, size_t level) {
    for (size_t i = from; i < to;) {
        const rtk_golden_line *line = &u->lines[i];
        bool repeats = line->type == RTK_GOLDEN_REPEAT;
        if (repeats && !measure_repeat(u, i, level)) return false;
        u->total += !repeats;
        if (u->total > RTK_GOLDEN_MAX_LINES) return refuse_size(u, line);
        i = repeats ? line->end : i + 1;
    }
    return true;
}

static uint32_t word_of(const unfolder *u, const rtk_golden_word *word) {
    if (!word->number) return word->stem;
    int64_t number = value_of(u, word->number);
    if (word->ordinal && number == 1) return word->stem;
    char text[RTK_FOLD_MAX_STEM + 32];
    int size =
        snprintf(text, sizeof text, "%s%s%" PRId64, rtk_trace_word(u->reader->trace, word->stem),
                 word->ordinal ? "#" : "", number);
    return rtk_trace_intern(u->reader->trace, text, (size_t)size);
}

// An event or a frame's heading.
static bool play_line(unfolder *u, const rtk_golden_line *line) {
    int64_t number = line->number ? value_of(u, line->number) : line->depth;
    if (number < 0 || number > UINT32_MAX) return refuse(u, line, "this number is out of range");
    if (line->type == RTK_GOLDEN_FRAME) {
        if (number < u->frame) return refuse(u, line, "this frame comes after a later one");
        u->frame = (uint32_t)number;
        return true;
    }
    rtk_trace_row row = {.frame = u->frame, .depth = (uint32_t)number};
    for (size_t i = 0; i < RTK_WORD_COUNT; i++) row.words[i] = word_of(u, &line->words[i]);
    rtk_trace_add_row(u->reader->trace, &row);
    return true;
}

static bool play(unfolder *u, size_t from, size_t to, size_t level) {
    for (size_t i = from; i < to;) {
        const rtk_golden_line *line = &u->lines[i++];
        if (line->type != RTK_GOLDEN_REPEAT) {
            if (!play_line(u, line)) return false;
            continue;
        }
        for (uint64_t round = 0, rounds = rounds_of(u, line); round < rounds; round++) {
            set_counter(u, line, level, round);
            if (!play(u, i, line->end, level + 1)) return false;
        }
        i = line->end;
    }
    return true;
}

bool rtk_golden_unfold(rtk_golden_reader *r) {
    unfolder u = {.reader = r, .lines = r->lines.items};
    return measure(&u, 0, r->lines.count, 0) && play(&u, 0, r->lines.count, 0);
}
