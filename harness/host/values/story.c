// story.c: the change that explains a bug is often the one write from an odd place, among thousands
// from the usual one. So folding goes by the line that wrote.
#include "host/values/story.h"

#include <inttypes.h>
#include <string.h>

#include "host/base/words.h"

enum { LONGEST_UNFOLDED = 40, SHOWN_AT_EACH_END = 8, SHOWN_FOR_EACH_LINE = 2, COLUMNS = 4 };

typedef struct line_count {
    rtk_code_place place;
    size_t total, seen;
} line_count;

typedef RTK_ARRAY(line_count) line_counts;

static line_count *count_for(line_counts *counts, const rtk_code_place *place) {
    for (line_count *it = counts->items; it < counts->items + counts->count; it++)
        if (it->place.line == place->line &&
            (it->place.file == place->file ||
             (it->place.file && place->file && strcmp(it->place.file, place->file) == 0)))
            return it;
    RTK_PUSH(counts, (line_count){.place = *place});
    return &counts->items[counts->count - 1];
}

// The caller frees the result, which has a flag for each change.
static bool *choose_shown(const rtk_value_changes *changes) {
    size_t count = changes->all.count;
    bool *is_shown = rtk_alloc(count + 1);
    line_counts lines = {0};
    for (size_t i = 0; i < count; i++) count_for(&lines, &changes->all.items[i].place)->total++;
    for (size_t i = 0; i < count; i++) {
        line_count *line = count_for(&lines, &changes->all.items[i].place);
        is_shown[i] = count <= LONGEST_UNFOLDED || i < SHOWN_AT_EACH_END ||
                      count - i <= SHOWN_AT_EACH_END || line->seen < SHOWN_FOR_EACH_LINE ||
                      line->total - line->seen <= SHOWN_FOR_EACH_LINE;
        line->seen++;
    }
    // A fold of one change would save nothing.
    for (size_t i = 1; i + 1 < count; i++) is_shown[i] |= is_shown[i - 1] && is_shown[i + 1];
    free(lines.items);
    return is_shown;
}

static void put_cell(rtk_text *out, const rtk_value_change *change, int column) {
    const rtk_code_place *place = &change->place;
    if (column == 0) rtk_text_printf(out, "frame %" PRIu32, change->frame);
    if (column == 1) rtk_put_printable(out, change->thread ? change->thread : "?");
    if (column == 2) rtk_put_printable(out, place->file ? basename(place->file) : "?");
    if (column == 2 && place->line) rtk_text_printf(out, ":%" PRIu32, place->line);
    if (column == 3) rtk_put_printable(out, place->function ? place->function : "?");
}

static size_t width_of_cell(const rtk_value_change *change, int column) {
    rtk_text cell = {0};
    put_cell(&cell, change, column);
    size_t width = rtk_width_of(rtk_text_string(&cell));
    rtk_text_free(&cell);
    return width;
}

static void put_change(rtk_text *out, const rtk_value_change *change, const size_t *widths) {
    for (int column = 0; column < COLUMNS; column++) {
        rtk_text_puts(out, "  ");
        put_cell(out, change, column);
        rtk_text_printf(out, "%*s", (int)(widths[column] - width_of_cell(change, column)), "");
    }
    rtk_text_puts(out, "  ");
    rtk_put_printable(out, change->part);
    rtk_text_printf(out, "%s%s -> %s\n", *change->part ? ": " : "",
                    change->before ? change->before : "none",
                    change->after ? change->after : "none");
}

static void put_fold(rtk_text *out, const rtk_value_change *first, size_t count) {
    rtk_text_puts(out, "  ... ");
    rtk_put_count(out, count, "more change");
    uint32_t last = first[count - 1].frame;
    if (last == first->frame)
        rtk_text_printf(out, ", in frame %" PRIu32 "\n", last);
    else
        rtk_text_printf(out, ", in frames %" PRIu32 " to %" PRIu32 "\n", first->frame, last);
}

void rtk_changes_format(const rtk_value_changes *changes, const char *expression, rtk_text *out) {
    const rtk_value_change *all = changes->all.items;
    size_t count = changes->all.count, widths[COLUMNS] = {0};
    rtk_put_printable(out, expression);
    if (changes->first) rtk_text_printf(out, " starts as %s, and", changes->first);
    rtk_text_puts(out, count ? " has " : " never changes");
    if (count) rtk_put_count(out, count, "change");
    rtk_text_puts(out, "\n");
    bool *is_shown = choose_shown(changes);
    for (size_t i = 0; i < count; i++)
        for (int column = 0; is_shown[i] && column < COLUMNS; column++) {
            size_t width = width_of_cell(&all[i], column);
            if (width > widths[column]) widths[column] = width;
        }
    for (size_t i = 0, folded = 0; i < count; i++) {
        if (is_shown[i] && folded) put_fold(out, &all[i - folded], folded);
        if (is_shown[i]) put_change(out, &all[i], widths);
        folded = is_shown[i] ? 0 : folded + 1;
    }
    free(is_shown);
}

void rtk_changes_json(rtk_json *json, const rtk_value_changes *changes) {
    rtk_json_string(json, "first", changes->first);
    rtk_json_begin_array(json, "changes");
    for (const rtk_value_change *it = changes->all.items;
         it < changes->all.items + changes->all.count; it++) {
        rtk_json_begin_object(json, NULL);
        rtk_json_number(json, "frame", it->frame);
        rtk_json_string(json, "thread", it->thread);
        rtk_json_string(json, "file", it->place.file);
        rtk_json_optional_number(json, "line", it->place.line, 0);
        rtk_json_string(json, "function", it->place.function);
        rtk_json_optional_string(json, "part", it->part);
        rtk_json_string(json, "old", it->before);
        rtk_json_string(json, "new", it->after);
        rtk_json_end_object(json);
    }
    rtk_json_end_array(json);
}
