// stream.c: whatever a subject leaves in the ring is refused, or makes runs that can be reported.
// An input is the request's mode, where in the ring to start, and then the ring's bytes.
#include <string.h>

#include "fuzz.h"
#include "host/report/outcome.h"
#include "host/supervise/intake.h"
#include "host/timeline/timeline.h"

static rtk_stream stream;

static bool add_event(void *timeline, const rtk_event *event) {
    rtk_timeline_add(timeline, event);
    return true;
}

static void report(const rtk_run_result *run, rtk_timeline *timeline) {
    static FILE *nowhere;
    if (!nowhere) nowhere = fopen("/dev/null", "we");
    REQUIRE(nowhere);
    rtk_text text = {0};
    rtk_outcome outcome = rtk_outcome_of(run, "fuzz.db");
    rtk_outcome_format(&outcome, false, &text);
    REQUIRE(!memchr(text.bytes, '\033', text.size));
    rtk_text_free(&text);
    rtk_timeline_finish(timeline);
    rtk_timeline_html(timeline, "fuzz.db", nowhere);
    rtk_timeline_perfetto(timeline, nowhere);
}

// Starts shortly before the ring's end, so that some record wraps round.
static uint64_t fill_ring(size_t lead, const uint8_t *data, size_t size) {
    size_t first = size < lead ? size : lead;
    memcpy(stream.ring + RTK_RING_BYTES - lead, data, first);
    memcpy(stream.ring, data + first, size - first);
    stream.written = RTK_RING_BYTES - lead + size;
    return RTK_RING_BYTES - lead;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size < 2 || size > RTK_RING_BYTES) return 0;
    rtk_request request = {.mode = data[0] % (RTK_MODE_SHRINK + 1), .runs = 100, .max_events = 100};
    request.events = request.pin = request.mode == RTK_MODE_ONCE;
    uint64_t cursor = fill_ring((size_t)data[1] * 8, data + 2, size - 2);

    rtk_run_result run = {0};
    const rtk_turns turns = {0};
    rtk_timeline *timeline = rtk_timeline_create(&run, &turns, NULL);
    rtk_intake intake = {
        .request = &request, .path = "fuzz.scn", .folder = "/", .events = {add_event, timeline}};
    rtk_text pin = {0};
    if (request.pin) intake.pin = &pin;
    // Stale bytes end no string, so a check that looks past a record's size runs off its end.
    rtk_record *record = rtk_alloc(sizeof *record);
    memset(record, 'x', sizeof *record);
    while (rtk_stream_read(&stream, &cursor, record) == RTK_READ_RECORD) {
        if (rtk_intake_take(&intake, record)) continue;
        REQUIRE(intake.fault);
        break;
    }
    REQUIRE(cursor <= stream.written);

    run = intake.ended.count ? intake.ended.items[0] : intake.open;
    run.target.path = "fuzz.scn";
    report(&run, timeline);
    free(record);
    rtk_text_free(&pin);
    rtk_timeline_free(timeline);
    rtk_intake_free(&intake);
    return 0;
}
