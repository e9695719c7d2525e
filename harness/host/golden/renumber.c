// renumber.c: aligns each kind's objects as a diff aligns lines: first those whose whole lives are
// the same, then among the rest those that were made alike, and then by their order.
#include "host/golden/renumber.h"

#include <string.h>

#include "common/base/alloc.h"
#include "common/base/hash.h"
#include "host/base/words.h"
#include "host/golden/diff_align.h"

enum { LIFE, BIRTH, KEY_COUNT };

typedef struct object {
    const char *name; // NULL for a word that is no object.
    size_t stem_size; // Of the name without its number.
    uint64_t number;
    uint64_t keys[KEY_COUNT]; // Hashes of all its events, and of its first.
    uint32_t word;
    bool was_made; // It has a `new` event.
    const struct object *twin;
} object;

typedef struct objects {
    object *items;
    size_t count;
} objects;

static int compare_stems(const object *a, const object *b) {
    int order = memcmp(a->name, b->name, a->stem_size < b->stem_size ? a->stem_size : b->stem_size);
    return order ? order : (a->stem_size > b->stem_size) - (a->stem_size < b->stem_size);
}

static int compare_names(const void *first, const void *second) {
    const object *a = first, *b = second;
    int order = compare_stems(a, b);
    return order ? order : (a->number > b->number) - (a->number < b->number);
}

static uint64_t hash_of(const rtk_trace *trace, uint32_t word) {
    const char *text = rtk_trace_word(trace, word);
    return rtk_hash_bytes(text, strlen(text));
}

// By stem, and then by number.
static objects objects_of(const rtk_trace *trace) {
    size_t words = rtk_trace_word_count(trace);
    objects all = {.items = rtk_alloc(words * sizeof(object))};
    const rtk_trace_row *rows = rtk_trace_rows(trace);
    for (size_t i = 0; i < rtk_trace_count(trace); i++) {
        const uint32_t *word = rows[i].words;
        object *it = &all.items[word[RTK_WORD_OBJECT]];
        uint64_t key = rtk_hash_pair(rows[i].frame, hash_of(trace, word[RTK_WORD_EVENT]));
        it->keys[LIFE] = rtk_hash_pair(it->keys[LIFE], key);
        if (it->name) continue;
        it->word = word[RTK_WORD_OBJECT];
        it->name = rtk_trace_word(trace, it->word);
        it->stem_size = rtk_name_stem_size(it->name);
        it->number = it->name[it->stem_size] ? strtoull(it->name + it->stem_size + 1, NULL, 10) : 1;
        it->keys[BIRTH] = key;
        it->was_made = strcmp(rtk_trace_word(trace, word[RTK_WORD_EVENT]), "new") == 0;
    }
    for (size_t i = 0; i < words; i++)
        if (all.items[i].name && all.items[i].name[0]) all.items[all.count++] = all.items[i];
    qsort(all.items, all.count, sizeof(object), compare_names);
    return all;
}

static objects part_of(objects all, size_t start, size_t end) {
    return (objects){all.items + start, end - start};
}

static rtk_diff_side side_of(objects all, int key) {
    uint64_t *keys = rtk_alloc(all.count * sizeof *keys);
    for (size_t i = 0; i < all.count; i++) keys[i] = all.items[i].keys[key];
    return (rtk_diff_side){keys, rtk_alloc(all.count), all.count};
}

static void pair_in_order(objects a, objects b) {
    for (size_t i = 0; i < a.count && i < b.count; i++) {
        a.items[i].twin = &b.items[i];
        b.items[i].twin = &a.items[i];
    }
}

static void pair(objects a, objects b, int key) {
    if (key == KEY_COUNT || !a.count || !b.count) return pair_in_order(a, b);
    rtk_diff_side first = side_of(a, key), second = side_of(b, key);
    rtk_diff_align(first, second);
    for (size_t i = 0, j = 0; i < a.count || j < b.count; i++, j++) {
        size_t from_i = i, from_j = j;
        while (i < a.count && !first.kept[i]) i++;
        while (j < b.count && !second.kept[j]) j++;
        pair(part_of(a, from_i, i), part_of(b, from_j, j), key + 1);
        if (i < a.count) pair_in_order(part_of(a, i, i + 1), part_of(b, j, j + 1));
    }
    free((void *)first.keys), free(first.kept);
    free((void *)second.keys), free(second.kept);
}

// If the same were made in the same frames, each is itself, whatever then became of it.
static void pair_one_stem(objects a, objects b) {
    bool are_alike = a.count == b.count;
    for (size_t i = 0; are_alike && i < a.count; i++)
        are_alike = a.items[i].keys[BIRTH] == b.items[i].keys[BIRTH];
    pair(a, b, are_alike ? KEY_COUNT : LIFE);
}

static size_t stem_end(objects all, size_t at, const object *like) {
    while (at < all.count && compare_stems(&all.items[at], like) == 0) at++;
    return at;
}

// Without a `new` event, as in a limited trace, only the same life shows that two names are of one
// object.
static void keep_doubtful_names(objects a) {
    for (size_t i = 0; i < a.count; i++) {
        const object *it = &a.items[i];
        if (!it->twin || it->was_made || it->keys[LIFE] == it->twin->keys[LIFE]) continue;
        ((object *)it->twin)->twin = NULL;
        a.items[i].twin = NULL;
    }
}

static size_t count_alone(objects all, const char **first) {
    size_t count = 0;
    for (size_t i = 0; i < all.count; i++)
        if (!all.items[i].twin && all.items[i].was_made && !count++) *first = all.items[i].name;
    return count;
}

static rtk_trace *renamed_copy(const rtk_trace *before, objects old, objects new) {
    rtk_trace *copy = rtk_trace_create();
    rtk_trace_set_verdict(copy, rtk_trace_verdict(before));
    uint32_t *numbers = rtk_alloc(rtk_trace_word_count(before) * sizeof *numbers);
    for (uint32_t i = 0; i < rtk_trace_word_count(before); i++) {
        const char *word = rtk_trace_word(before, i);
        numbers[i] = rtk_trace_intern(copy, word, strlen(word));
    }
    rtk_text name = {0};
    for (const object *it = old.items; it < old.items + old.count; it++) {
        const object *heir = bsearch(it, new.items, new.count, sizeof *it, compare_names);
        name.size = 0;
        rtk_text_puts(&name, it->twin ? it->twin->name : it->name);
        if (!it->twin && heir && heir->twin) rtk_text_puts(&name, "(old)");
        numbers[it->word] = rtk_trace_intern(copy, name.bytes, name.size);
    }
    rtk_text_free(&name);
    const rtk_trace_row *rows = rtk_trace_rows(before);
    for (size_t i = 0; i < rtk_trace_count(before); i++) {
        rtk_trace_row row = rows[i];
        // A thread or an event may be spelt like an object, and keeps its number.
        for (size_t w = RTK_WORD_OBJECT; w < RTK_WORD_COUNT; w++)
            row.words[w] = numbers[row.words[w]];
        rtk_trace_add_row(copy, &row);
    }
    free(numbers);
    return copy;
}

rtk_renumbering rtk_renumber(const rtk_trace *before, const rtk_trace *after) {
    objects old = objects_of(before), new = objects_of(after);
    for (size_t i = 0, j = 0; i < old.count && j < new.count;) {
        const object *a = &old.items[i], *b = &new.items[j],
                     *like = compare_stems(a, b) < 0 ? a : b;
        size_t end_i = stem_end(old, i, like), end_j = stem_end(new, j, like);
        pair_one_stem(part_of(old, i, end_i), part_of(new, j, end_j));
        i = end_i, j = end_j;
    }
    keep_doubtful_names(old);
    rtk_renumbering it = {0};
    for (size_t i = 0; i < old.count; i++)
        it.renamed += old.items[i].twin && old.items[i].twin->number != old.items[i].number;
    it.added = count_alone(new, &it.first_added);
    it.gone = count_alone(old, &it.first_gone);
    if (it.renamed) it.before = renamed_copy(before, old, new);
    free(old.items);
    free(new.items);
    return it;
}

static void put_objects(rtk_text *out, size_t count, const char *noun, const char *first) {
    if (!count) return;
    if (out->size) rtk_text_puts(out, "; ");
    rtk_put_count(out, count, noun);
    if (!first) return;
    rtk_text_puts(out, count > 1 ? ", from '" : ", '");
    rtk_put_printable(out, first);
    rtk_text_puts(out, "'");
}

void rtk_renumbering_describe(const rtk_renumbering *it, rtk_text *out) {
    rtk_text line = {0};
    put_objects(&line, it->added, "new object", it->first_added);
    put_objects(&line, it->gone, "lost object", it->first_gone);
    put_objects(&line, it->renamed, "renumbered object", NULL);
    if (line.size) rtk_text_printf(out, "%s\n", line.bytes);
    rtk_text_free(&line);
}
