// stream_seeds.c: writes a sound input for stream.c in each mode. They are made by the build, since
// kept bytes would go stale, unnoticed, when a record changes.
#include "common/base/verdict.h"
#include "common/stream/stream.h"
#include "fuzz.h"

static rtk_stream stream;

#define SEND(type, body, size) REQUIRE(rtk_stream_write(&stream, RTK_RECORD_##type, body, size))
#define SEND_WHOLE(type, record, ...) SEND(type, (&(record){__VA_ARGS__}), sizeof(record))
#define SEND_TEXT(type, text) SEND(type, text, sizeof(text))

static void send_events(void) {
    enum { MAIN = 1, NEW, FREE, VICTIM, UPDATE };
    SEND_TEXT(NAME, "main");
    SEND_TEXT(NAME, "new");
    SEND_TEXT(NAME, "free");
    SEND_TEXT(NAME, "victim");
    SEND_TEXT(NAME, "update");
    SEND_WHOLE(OBJECT, rtk_object_record, VICTIM, VICTIM);
    SEND_WHOLE(EVENT, rtk_event_record, .thread = MAIN, .event = NEW, .object = VICTIM);
    SEND_WHOLE(EVENT, rtk_event_record, 16, 1, 0, MAIN, UPDATE, VICTIM, 0);
    SEND_WHOLE(EVENT, rtk_event_record, 16, 1, 1, MAIN, FREE, VICTIM, 0);
}

static void send_finding(void) {
    rtk_module_record module = {.start = 0x1000, .end = 0x2000, .path = "./game"};
    SEND(MODULE, &module, offsetof(rtk_module_record, path) + sizeof "./game");
    rtk_finding_record finding = {
        .kind = RTK_USE_AFTER_FREE,
        .frame = 1,
        .site_count = 2,
        .object = "victim",
        .message = "'victim' was read after it was freed",
        .sites = {{"freed", "main", "in update of 'victim'", 1, 3, 0, 1, {0x1234}},
                  {.role = "use", .thread = "loader", .frame = RTK_FRAME_UNKNOWN}},
    };
    SEND(FINDING, &finding, offsetof(rtk_finding_record, sites) + 2 * sizeof *finding.sites);
}

int main(int argc, char **argv) {
    REQUIRE(argc == 2 && chdir(argv[1]) == 0);
    static const char *const names[] = {"once", "search", "shrink"};
    for (rtk_mode mode = RTK_MODE_ONCE; mode <= RTK_MODE_SHRINK; mode++) {
        stream.written = 0;
        if (mode == RTK_MODE_ONCE) send_events();
        SEND_WHOLE(CHOICE, rtk_choice, .step = 5, .value = 1);
        if (mode != RTK_MODE_SHRINK) send_finding();
        if (mode == RTK_MODE_ONCE) SEND_TEXT(PIN, "main until free victim");
        rtk_ending ending = mode == RTK_MODE_SHRINK ? RTK_ENDED_NORMALLY : RTK_ENDED_BY_FINDING;
        SEND_WHOLE(END, rtk_end_record, ending, RTK_USE_AFTER_FREE, .run = 1);

        FILE *out = fopen(names[mode], "wb");
        REQUIRE(out && fputc((int)mode, out) != EOF && fputc(30, out) != EOF);
        REQUIRE(fwrite(stream.ring, stream.written, 1, out) == 1 && fclose(out) == 0);
    }
    return 0;
}
