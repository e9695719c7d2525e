// golden_read.h: a golden's lines between parsing and unfolding. The whole file is parsed and
// measured before anything unfolds, so a wrong count costs no time or memory.
#ifndef RTK_GOLDEN_GOLDEN_READ_H
#define RTK_GOLDEN_GOLDEN_READ_H

#include "host/golden/fold.h"
#include "host/golden/golden.h"

// A sum such as `3+2*i`: the constant, and a multiple of the counter of each of the `count`
// outermost repeats.
typedef struct rtk_golden_sum {
    uint64_t constant;
    size_t count;
    uint64_t factors[];
} rtk_golden_sum;

typedef struct rtk_golden_word {
    uint32_t stem; // Its number in the trace.
    bool ordinal;
    const rtk_golden_sum *number; // NULL if the stem is the whole word.
} rtk_golden_word;

typedef enum rtk_golden_line_type {
    RTK_GOLDEN_EVENT,
    RTK_GOLDEN_FRAME,
    RTK_GOLDEN_REPEAT,
} rtk_golden_line_type;

typedef struct rtk_golden_line {
    rtk_golden_line_type type;
    rtk_position at;
    uint32_t depth;
    const rtk_golden_sum *number; // A frame's, a repeat's first, or a depth that is spelt out.
    union {
        rtk_golden_word words[RTK_WORD_COUNT];
        struct {
            const rtk_golden_sum *last;
            bool down;
            size_t end; // The first line after the repeat's own.
        };
    };
} rtk_golden_line;

typedef struct rtk_golden_reader {
    const char *path;
    rtk_error *error;
    rtk_trace *trace;
    rtk_arena arena;
    RTK_ARRAY(rtk_golden_line) lines;

    const char *line_start, *at; // The text ends in a zero byte.
    uint32_t line;
    size_t tab_width;
    rtk_text scratch;
    struct {
        size_t line; // Among `lines`.
        const char *counter;
        size_t counter_size;
    } open[RTK_FOLD_MAX_NESTING];
    size_t nesting;
} rtk_golden_reader;

// golden_scan.c: the parts of a line. Those that can fail give false or NULL.

rtk_position rtk_golden_here(const rtk_golden_reader *r);
// Fails at the reader's place, with the hint that serves for any damage.
bool rtk_golden_refuse(rtk_golden_reader *r, const char *cause);
// Gives how many columns it passed.
size_t rtk_golden_skip_blanks(rtk_golden_reader *r);
bool rtk_golden_at_line_end(rtk_golden_reader *r);
// Both skip blanks first. A keyword must be followed by a blank or the line's end.
bool rtk_golden_accept(rtk_golden_reader *r, const char *text);
bool rtk_golden_accept_keyword(rtk_golden_reader *r, const char *keyword);
// The size of the counter's name at `text`, or 0.
size_t rtk_golden_name_size(const char *text);
const rtk_golden_sum *rtk_golden_scan_sum(rtk_golden_reader *r);
bool rtk_golden_scan_word(rtk_golden_reader *r, rtk_golden_word *out);

// golden_unfold.c: adds the lines' events to the trace.
bool rtk_golden_unfold(rtk_golden_reader *r);

#endif
