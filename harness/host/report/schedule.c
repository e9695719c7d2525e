// schedule.c: each line is one turn: who ran, where and why it stopped, and who went on.
#include "host/report/schedule.h"

#include <inttypes.h>
#include <string.h>

#include "host/base/words.h"

enum { FRAME, THREAD, PLACE, STORY, COLUMNS };

static const rtk_site *stop_of(const rtk_run_result *run, const rtk_turn *turn) {
    return turn->stop ? &run->stops.items[turn->stop - 1] : NULL;
}

static const char *file_of(const rtk_run_result *run, const rtk_site *stop) {
    return stop->line ? run->target.path : stop->native.file;
}

static uint32_t line_of(const rtk_site *stop) {
    return stop->line ? stop->line : stop->native.line;
}

static void put_story(rtk_text *out, const rtk_site *stop, const rtk_turns *turns,
                      const rtk_turn *turn) {
    if (stop && strcmp(stop->role, "preempted") == 0) rtk_text_puts(out, "is ");
    rtk_put_printable(out, stop ? stop->role : "stops");
    if (stop && stop->note) {
        rtk_text_puts(out, " for ");
        rtk_put_printable(out, stop->note);
    }
    if (*rtk_turn_name(turns, turn->awaited)) {
        rtk_text_puts(out, " '");
        rtk_put_printable(out, rtk_turn_name(turns, turn->awaited));
        rtk_text_puts(out, "'");
    }
    if (turn->next == turn->thread) return;
    rtk_text_puts(out, "; ");
    rtk_put_printable(out, rtk_turn_name(turns, turn->next));
    rtk_text_puts(out, " runs");
}

static void put_cell(rtk_text *out, const rtk_run_result *run, const rtk_turns *turns,
                     const rtk_turn *turn, int column) {
    const rtk_site *stop = stop_of(run, turn);
    if (column == FRAME) rtk_text_printf(out, "frame %" PRIu32, turn->frame);
    if (column == THREAD) rtk_put_printable(out, rtk_turn_name(turns, turn->thread));
    if (column == STORY) put_story(out, stop, turns, turn);
    if (column != PLACE || !stop || !file_of(run, stop)) return;
    rtk_put_printable(out, basename(file_of(run, stop)));
    if (line_of(stop)) rtk_text_printf(out, ":%" PRIu32, line_of(stop));
}

void rtk_schedule_format(const rtk_run_result *run, const rtk_turns *turns, size_t most,
                         rtk_text *out) {
    size_t count = turns->all.count, first = most && count > most ? count - most : 0;
    if (!count) return;
    rtk_text_puts(out, "schedule:\n");
    if (first) {
        rtk_text_puts(out, "  ... ");
        rtk_put_count(out, first, "earlier turn");
        rtk_text_puts(out, "; --format schedule lists them\n");
    }
    size_t widths[COLUMNS] = {0};
    rtk_text cell = {0};
    // The first pass only measures.
    for (int pass = 0; pass < 2; pass++)
        for (size_t i = first; i < count; i++)
            for (int column = 0; column < COLUMNS; column++) {
                cell.size = 0;
                rtk_text_puts(&cell, "");
                put_cell(&cell, run, turns, &turns->all.items[i], column);
                size_t width = rtk_width_of(cell.bytes);
                if (width > widths[column]) widths[column] = width;
                if (pass && column == STORY) rtk_text_printf(out, "  %s\n", cell.bytes);
                if (pass && column != STORY)
                    rtk_text_printf(out, "  %s%*s", cell.bytes, (int)(widths[column] - width), "");
            }
    rtk_text_free(&cell);
}

void rtk_stop_json(rtk_json *json, const rtk_run_result *run, const rtk_site *stop) {
    static const rtk_site unknown;
    if (!stop) stop = &unknown;
    rtk_json_string(json, "reason", stop->role);
    rtk_json_string(json, "what", stop->note);
    rtk_json_string(json, "file", file_of(run, stop));
    rtk_json_optional_number(json, "line", line_of(stop), 0);
    rtk_json_string(json, "function", stop->native.function);
}

void rtk_schedule_json(rtk_json *json, const char *key, const rtk_run_result *run,
                       const rtk_turns *turns) {
    rtk_json_begin_array(json, key);
    for (const rtk_turn *it = turns->all.items; it < turns->all.items + turns->all.count; it++) {
        rtk_json_begin_object(json, NULL);
        rtk_json_string(json, "thread", rtk_turn_name(turns, it->thread));
        rtk_json_string(json, "next", rtk_turn_name(turns, it->next));
        rtk_json_optional_string(json, "owner", rtk_turn_name(turns, it->owner));
        rtk_json_optional_string(json, "awaited", rtk_turn_name(turns, it->awaited));
        rtk_stop_json(json, run, stop_of(run, it));
        rtk_json_number(json, "frame", it->frame);
        rtk_json_number(json, "time_ns", it->time_ns);
        rtk_json_number(json, "steps", it->steps);
        rtk_json_number(json, "events", it->events);
        rtk_json_end_object(json);
    }
    rtk_json_end_array(json);
}
