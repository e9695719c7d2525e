// timeline_html.c: the page in page/, followed by the run as JSON. No name is ever written as
// markup: the page's script reads names from the JSON.
#include <string.h>

#include "host/report/outcome.h"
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
    uint64_t seq = 0;
    rtk_json_begin_array(json, "events");
    for (size_t i = 0; i < timeline->events.count; i++) {
        const uint32_t *words = rows[i].words;
        if (!rtk_timeline_shows(timeline, words[RTK_WORD_OBJECT])) continue;
        const rtk_timeline_event *event = &timeline->events.items[i];
        PUT_ROW(json, i + 1 - seq, event->last_seq - (i + 1), event->lane, rows[i].depth,
                words[RTK_WORD_EVENT], words[RTK_WORD_OBJECT], words[RTK_WORD_DETAIL]);
        seq = i + 1;
    }
    rtk_json_end_array(json);
}

// The frame and the time change seldom, so each is listed only where it does.
static void put_changes(const rtk_timeline *timeline, rtk_json *json) {
    const rtk_trace_row *rows = rtk_trace_rows(timeline->trace);
    const rtk_timeline_event *events = timeline->events.items;
    rtk_json_begin_array(json, "frames");
    for (size_t i = 0; i < timeline->events.count; i++)
        if (i == 0 || rows[i].frame != rows[i - 1].frame) PUT_ROW(json, i + 1, rows[i].frame);
    rtk_json_end_array(json);
    rtk_json_begin_array(json, "times");
    for (size_t i = 0; i < timeline->events.count; i++)
        if (i == 0 || events[i].time_ns != events[i - 1].time_ns)
            PUT_ROW(json, i + 1, events[i].time_ns);
    rtk_json_end_array(json);
}

static void put_lives_and_marks(const rtk_timeline *timeline, rtk_json *json) {
    rtk_json_begin_array(json, "lives");
    for (size_t i = 0; i < timeline->lives.count; i++) {
        const rtk_timeline_life *life = &timeline->lives.items[i];
        PUT_ROW(json, life->name, life->kind, life->created_seq, life->freed_seq);
    }
    rtk_json_end_array(json);
    rtk_json_begin_array(json, "marks");
    for (size_t i = 0; i < timeline->marks.count; i++) {
        const rtk_timeline_mark *mark = &timeline->marks.items[i];
        PUT_ROW(json, mark->lane, mark->seq, mark->earliest_seq, mark->latest_seq);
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
    put_changes(timeline, &json);
    put_lives_and_marks(timeline, &json);
    rtk_timeline_put_play(&run->play, &json);
    rtk_json_end_object(&json);

    fclose(json.out);
    fputs("</script>\n", out);
}
