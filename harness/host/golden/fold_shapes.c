// fold_shapes.c: splits a word such as `enemy12` into its stem and its number, and keeps one copy
// of each shape.
#include <ctype.h>
#include <string.h>

#include "common/base/hash.h"
#include "host/golden/fold.h"

enum { MAX_DIGITS = 9 };

static rtk_stem keep_stem(rtk_fold *fold, const char *text, size_t size, bool ordinal) {
    uint32_t number = rtk_intern_add(&fold->stems, &fold->arena, text, size);
    return (rtk_stem){fold->stems.strings.items[number], ordinal};
}

// The stem and the number must give the very word back, so `a#1` and `a#0` stay whole, and the
// zeros of `a007` stay in the stem.
rtk_stem rtk_fold_split(rtk_fold *fold, const char *word, int64_t *number) {
    size_t size = strlen(word), start = size;
    while (start && size - start < MAX_DIGITS && isdigit((unsigned char)word[start - 1])) start--;
    while (start + 1 < size && word[start] == '0') start++;
    if (start < size && start < RTK_FOLD_MAX_STEM) {
        *number = strtoll(word + start, NULL, 10);
        if (start == 1 && word[0] == '-' && *number) {
            *number = -*number;
            return keep_stem(fold, "", 0, false);
        }
        if (!start || word[start - 1] != '#') return keep_stem(fold, word, start, false);
        if (start > 1 && *number > 1) return keep_stem(fold, word, start - 1, true);
    }
    *number = 1;
    return keep_stem(fold, word, size, true);
}

static size_t step_count(const rtk_shape *shape) {
    return shape->type == RTK_SHAPE_REPEAT ? shape->width - 1 : 0;
}

static uint64_t hash_of(const rtk_shape *shape) {
    uint64_t hash = (uint64_t)shape->type << 8 | (uint8_t)shape->mark;
    if (shape->type == RTK_SHAPE_EVENT) {
        for (size_t i = 0; i < RTK_WORD_COUNT; i++)
            hash = rtk_hash_pair(hash, (uintptr_t)shape->stems[i].text + shape->stems[i].ordinal);
        return rtk_hash_pair(hash, shape->indent);
    }
    for (size_t i = 0; i < shape->part_count; i++)
        hash = rtk_hash_pair(hash, shape->parts[i]->hash);
    for (size_t i = 0; i < step_count(shape); i++)
        hash = rtk_hash_pair(hash, (uint64_t)shape->steps[i]);
    return hash;
}

static bool equal(const rtk_shape *a, const rtk_shape *b) {
    if (a->type != b->type || a->mark != b->mark || a->width != b->width) return false;
    if (a->type == RTK_SHAPE_EVENT) {
        for (size_t i = 0; i < RTK_WORD_COUNT; i++)
            if (a->stems[i].text != b->stems[i].text || a->stems[i].ordinal != b->stems[i].ordinal)
                return false;
        return a->indent == b->indent;
    }
    return a->part_count == b->part_count &&
           memcmp(a->parts, b->parts, a->part_count * sizeof *a->parts) == 0 &&
           (!step_count(a) || memcmp(a->steps, b->steps, step_count(a) * sizeof *a->steps) == 0);
}

rtk_shape *rtk_fold_shape(rtk_fold *fold, const rtk_shape *draft) {
    uint64_t hash = hash_of(draft);
    rtk_index *index = &fold->shape_index;
    for (uint32_t i = rtk_index_first(index, hash); i != RTK_NO_ITEM; i = rtk_index_next(index, i))
        if (equal(fold->shapes.items[i], draft)) return fold->shapes.items[i];
    rtk_arena *arena = &fold->arena;
    rtk_shape *shape = rtk_arena_copy(arena, draft, sizeof *draft);
    shape->hash = hash;
    if (shape->type != RTK_SHAPE_EVENT)
        shape->parts =
            rtk_arena_copy(arena, draft->parts, draft->part_count * sizeof *draft->parts);
    if (shape->type == RTK_SHAPE_REPEAT)
        shape->steps =
            rtk_arena_copy(arena, draft->steps, step_count(draft) * sizeof *draft->steps);
    RTK_PUSH(&fold->shapes, shape);
    rtk_index_add(index, hash);
    return shape;
}
