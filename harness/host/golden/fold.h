// fold.h: finds what repeats in a trace.
//
// An item is a shape and its numbers: `update Sprite#7` is the shape `update Sprite#_` and a 7.
// Items of one shape whose numbers move in even steps fold into a repeat. That is an item too, with
// its count as one more number, so repeats nest, and a count may itself grow from frame to frame.
#ifndef RTK_GOLDEN_FOLD_H
#define RTK_GOLDEN_FOLD_H

#include "common/base/index.h"
#include "common/base/intern.h"
#include "host/golden/trace.h"

enum {
    RTK_FOLD_MAX_INDENT = 16, // A depth beyond this is a number, not part of the shape.
    RTK_FOLD_MAX_STEM = 256,  // Bytes. A longer word never counts.
    // A repeat has at least three rounds, so no trace that fits in memory nests this deep.
    RTK_FOLD_MAX_NESTING = 32,
};

typedef enum rtk_shape_type {
    RTK_SHAPE_EVENT,  // Its numbers are one for each word, and then the depth.
    RTK_SHAPE_FRAME,  // The frame's number, and then those of the parts.
    RTK_SHAPE_REPEAT, // The count, and then those of the parts in the first round.
} rtk_shape_type;

// A word less its number. An ordinal follows a '#' and is left out if it is 1, which makes every
// word without a number an ordinal. Any other number is simply joined on.
typedef struct rtk_stem {
    const char *text;
    bool ordinal;
} rtk_stem;

// Equal shapes are one object.
typedef struct rtk_shape {
    rtk_shape_type type;
    char mark;    // That of all its events, or else a space.
    size_t width; // How many numbers it has.
    union {
        struct {
            rtk_stem stems[RTK_WORD_COUNT];
            uint32_t indent;
        };
        struct {
            struct rtk_shape **parts;
            size_t part_count;
            const int64_t *steps; // Of a repeat: what a round adds to each number of the parts.
        };
    };
    uint64_t hash;
    size_t seen_at; // Scratch for fold.c.
} rtk_shape;

typedef struct rtk_fold_item {
    rtk_shape *shape;
    const int64_t *numbers;
} rtk_fold_item;

typedef RTK_ARRAY(rtk_fold_item) rtk_fold_items;

// Zero is empty.
typedef struct rtk_fold {
    rtk_fold_items frames; // Frames, and repeats of frames.
    rtk_arena arena;
    rtk_intern stems;
    RTK_ARRAY(rtk_shape *) shapes;
    rtk_index shape_index;
} rtk_fold;

// `marks`, unless NULL, has a character for each event, and only events with the same one fold.
void rtk_fold_trace(rtk_fold *fold, const rtk_trace *trace, const char *marks);
void rtk_fold_free(rtk_fold *fold);

// fold_shapes.c

rtk_stem rtk_fold_split(rtk_fold *fold, const char *word, int64_t *number);
// Gives the fold's own shape that equals `draft`, of which nothing is borrowed.
rtk_shape *rtk_fold_shape(rtk_fold *fold, const rtk_shape *draft);

#endif
