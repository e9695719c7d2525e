// timeline_html.c: the page in page/, followed by the run as JSON. No name is ever written as
// markup: the page's script reads names from the JSON.
#include <string.h>

#include "host/report/outcome.h"
#include "host/report/schedule.h"
#include "host/timeline/timeline.h"

// The build makes this from the files in page/.
extern const unsigned char rtk_timeline_page[];

// Only `</script` or `<!--` can end a script element, and in JSON a `<` is always in a string.
static ssize_t write_escaped(void *out, const char *bytes, size_t size) {
    for (const char *at = bytes, *end = bytes + size; at < end;) {
        const char *angle = memchr(at, '<', (size_t)(end - at));
        fwrite(at, 1, (size_t)((angle ? angle : end) - at), out);
        if (!angle) break;
        fputs("\\u003c", out);
        at = angle + 1;
    }
    return (ssize_t)size;
}

static void put_numbers(rtk_json *json, const uint64_t *numbers, size_t count) {
    for (size_t i = 0; i < count; i++) rtk_json_number(json, NULL, numbers[i]);
}

// Each table is one flat array, in the order of columns that model.js gives.
#define PUT_ROW(json, ...) \
    put_numbers(json, (uint64_t[]){__VA_ARGS__}, RTK_COUNT(((uint64_t[]){__VA_ARGS__})))

static void put_names(const rtk_timeline *timeline, rtk_json *json) {
    rtk_json_begin_array(json, "words");
    for (uint32_t i = 0; i < rtk_trace_word_count(timeline->trace); i++)
        rtk_json_string(json, NULL, rtk_trace_word(timeline->trace, i));
    rtk_json_end_array(json);
    rtk_json_begin_array(json, "lanes");
    for (size_t i = 0; i < timeline->lanes.strings.count; i++)
        rtk_json_string(json, NULL, timeline->lanes.strings.items[i]);
    rtk_json_end_array(json);
}

static void put_events(const rtk_timeline *timeline, rtk_json *json) {
    const rtk_trace_row *rows = rtk_trace_rows(timeline->trace);
    uint64_t last_cell = 0;
    rtk_json_begin_array(json, "events");
    for (size_t i = 0; i < timeline->events.count; i++) {
        const uint32_t *words = rows[i].words;
        if (!rtk_timeline_shows(timeline, words[RTK_WORD_OBJECT])) continue;
        const rtk_timeline_event *event = &timeline->events.items[i];
        uint64_t cell = rtk_timeline_cell_of(timeline, i + 1);
        PUT_ROW(json, cell - last_cell, rtk_timeline_cell_of(timeline, event->last_seq) - cell,
                event->lane, rows[i].depth, words[RTK_WORD_EVENT], words[RTK_WORD_OBJECT],
                words[RTK_WORD_DETAIL]);
        last_cell = cell;
    }
    rtk_json_end_array(json);
}

static uint32_t lane_named(const rtk_timeline *timeline, uint32_t name) {
    const char *text = rtk_turn_name(timeline->turns, name);
    return rtk_intern_find(&timeline->lanes, text, strlen(text));
}

static void put_turns(const rtk_timeline *timeline, rtk_json *json) {
    const rtk_turns *turns = timeline->turns;
    rtk_json_begin_array(json, "turn_names");
    for (uint32_t i = 0; i < turns->names.strings.count; i++)
        rtk_json_string(json, NULL, rtk_turn_name(turns, i));
    rtk_json_end_array(json);
    rtk_json_begin_array(json, "stops");
    for (size_t i = 0; i <= timeline->run->stops.count; i++) {
        rtk_json_begin_object(json, NULL);
        rtk_stop_json(json, timeline->run, i ? &timeline->run->stops.items[i - 1] : NULL);
        rtk_json_end_object(json);
    }
    rtk_json_end_array(json);
    rtk_json_begin_array(json, "turns");
    for (size_t i = 0; i < turns->all.count; i++) {
        const rtk_turn *it = &turns->all.items[i];
        PUT_ROW(json, it->events + i + 1, lane_named(timeline, it->thread),
                lane_named(timeline, it->next), it->stop, it->steps, it->owner, it->awaited);
    }
    rtk_json_end_array(json);
}

// Each of these two gives a value of the turn, or if that is NULL, of the event with this index.
static uint64_t frame_of(const rtk_timeline *timeline, const rtk_turn *turn, size_t event) {
    return turn ? turn->frame : rtk_trace_rows(timeline->trace)[event].frame;
}

static uint64_t time_of(const rtk_timeline *timeline, const rtk_turn *turn, size_t event) {
    return turn ? turn->time_ns : timeline->events.items[event].time_ns;
}

// The frame and the time change seldom, so each is listed only in the cells where it does.
static void put_changes(const rtk_timeline *timeline, const char *key,
                        uint64_t (*value_of)(const rtk_timeline *, const rtk_turn *, size_t),
                        rtk_json *json) {
    const rtk_turns *turns = timeline->turns;
    rtk_json_begin_array(json, key);
    uint64_t last = 0;
    for (size_t event = 0, turn = 0; event < timeline->events.count || turn < turns->all.count;) {
        bool is_turn = turn < turns->all.count && turns->all.items[turn].events == event;
        uint64_t value = value_of(timeline, is_turn ? &turns->all.items[turn] : NULL, event);
        if (event + turn == 0 || value != last) PUT_ROW(json, event + turn + 1, value);
        last = value;
        turn += is_turn;
        event += !is_turn;
    }
    rtk_json_end_array(json);
}

static void put_lives_and_marks(const rtk_timeline *timeline, rtk_json *json) {
    rtk_json_begin_array(json, "lives");
    for (size_t i = 0; i < timeline->lives.count; i++) {
        const rtk_timeline_life *life = &timeline->lives.items[i];
        PUT_ROW(json, life->name, life->kind, rtk_timeline_cell_of(timeline, life->created_seq),
                rtk_timeline_cell_of(timeline, life->freed_seq));
    }
    rtk_json_end_array(json);
    rtk_json_begin_array(json, "marks");
    for (size_t i = 0; i < timeline->marks.count; i++) {
        const rtk_timeline_mark *mark = &timeline->marks.items[i];
        PUT_ROW(json, mark->lane, mark->cell, mark->earliest_cell, mark->latest_cell);
    }
    rtk_json_end_array(json);
}

void rtk_timeline_html(const rtk_timeline *timeline, const char *recording, FILE *out) {
    fputs((const char *)rtk_timeline_page, out);
    fputs("<script type=\"application/json\" id=\"data\">", out);
    rtk_json json = {.out = fopencookie(out, "w", (cookie_io_functions_t){.write = write_escaped})};
    if (!json.out) abort();

    const rtk_run_result *run = timeline->run;
    rtk_outcome outcome = rtk_outcome_of(run, recording);
    rtk_json_begin_object(&json, NULL);
    rtk_json_string(&json, "target", run->target.path);
    rtk_json_string(&json, "variant", run->target.selection.variant);
    rtk_json_string(&json, "only_object", timeline->object);
    rtk_json_number(&json, "event_count", timeline->events.count);
    rtk_outcome_json(&json, &outcome);
    put_names(timeline, &json);
    put_events(timeline, &json);
    put_turns(timeline, &json);
    put_changes(timeline, "frames", frame_of, &json);
    put_changes(timeline, "times", time_of, &json);
    put_lives_and_marks(timeline, &json);
    rtk_timeline_put_play(&run->play, &json);
    rtk_json_end_object(&json);

    fclose(json.out);
    fputs("</script>\n", out);
}
