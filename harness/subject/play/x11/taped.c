// taped.c: stands in for the X server with a play's tape.
//
// The same build asks what the player's game did, and gets exactly what that got. A rebuilt game
// may ask something else. It gets the nearest answer, or a made-up one where any will do. If there
// is neither, the run is inconclusive.
#include "subject/play/x11/clients.h"
#include "subject/play/x11/connection.h"
#include "subject/play/x11/objects.h"
#include "subject/run/elapsed.h"

enum { OVERDUE_NS = 1000000000, ID_BASE_AT = 12, ID_MASK_AT = 16 };

static int open_taped(rtk_x_connection *it, const char *display, void *credentials) {
    (void)display, (void)credentials;
    static const rtk_tape_entry *latest;
    rtk_source *source = RTK_SOURCE("X greeting");
    bool is_extra = !rtk_tape_peek(source);
    if (!is_extra) latest = rtk_tape_peek(source);
    rtk_tape_skip(source);
    if (!latest)
        rtk_run_give_up("the game opens a display, which it didn't in the play; record a new one");
    int error = RTK_X_NO_SERVER;
    if (latest->size < ID_MASK_AT + 4) return rtk_entry_copy(latest, &error, sizeof error), error;
    uint8_t *greeting = rtk_x_queue_add(&it->unread, rtk_entry_bytes(latest), latest->size);
    if (is_extra) { // It needs IDs of its own.
        uint32_t base =
            rtk_x_32(greeting, ID_BASE_AT) + it->number * (rtk_x_32(greeting, ID_MASK_AT) + 1);
        memcpy(greeting + ID_BASE_AT, &base, sizeof base);
    }
    return 0;
}

static rtk_x_connection *receiver_of(uint32_t number) {
    rtk_x_connection *it = rtk_x_newest_connection();
    while (it && it->number != rtk_x_connection_from_tape(number)) it = it->older;
    return it;
}

// A copy with this run's IDs of windows. A position might look like one, so the events of keys and
// of the pointer are changed only where they have windows.
static rtk_bytes translated(rtk_bytes packets) {
    static rtk_x_queue copies;
    enum { KEY_PRESS = 2, LEAVE_NOTIFY = 8 };
    if (packets.size < RTK_X_PACKET) return (rtk_bytes){0};
    rtk_x_queue_drop(&copies, rtk_x_queue_size(&copies));
    uint8_t *copy = rtk_x_queue_add(&copies, packets.bytes, packets.size);
    bool has_position = (copy[0] & 0x7f) >= KEY_PRESS && (copy[0] & 0x7f) <= LEAVE_NOTIFY;
    rtk_x_objects_from_tape(copy + (has_position ? 8 : 4), has_position ? 12 : RTK_X_PACKET - 4);
    return (rtk_bytes){copy, packets.size};
}

// A rebuilt game may draw fewer frames, and so wait for an event before its frame. Or it may ask
// more of the server as it starts, and so reach an event's call before it has the window.
static const rtk_tape_entry *take_event(rtk_source *source, rtk_x_taped_event *header) {
    static uint32_t frame;
    static uint64_t frame_began_ns;
    if (frame != rtk_elapsed.frame) frame_began_ns = rtk_elapsed.now_ns;
    frame = rtk_elapsed.frame;

    const rtk_tape_entry *entry = rtk_tape_peek(source);
    if (!rtk_entry_copy(entry, header, sizeof *header)) return NULL;
    rtk_x_windows now = rtk_x_windows_so_far();
    bool lacks_window = (header->windows.made > now.made || header->windows.shown > now.shown) &&
                        entry->frame >= frame;
    if (!lacks_window && rtk_tape_take(source)) return entry;
    uint64_t due_ns = header->time_ns > frame_began_ns ? header->time_ns : frame_began_ns;
    if (rtk_elapsed.now_ns < due_ns + OVERDUE_NS) return NULL;
    rtk_tape_skip(source);
    return entry;
}

static void deliver_events(void) {
    rtk_source *source = rtk_x_turn_for_events();
    rtk_x_taped_event header;
    for (const rtk_tape_entry *entry; (entry = take_event(source, &header));) {
        rtk_x_connection *it = entry->size < sizeof header ? NULL : receiver_of(header.connection);
        if (!it || it->is_lost) continue;
        const uint8_t *packet = (const uint8_t *)rtk_entry_bytes(entry) + sizeof header;
        size_t size = rtk_x_packet_size(packet, entry->size - sizeof header);
        rtk_x_deliver(it, translated((rtk_bytes){packet, size}));
    }
}

static void look(rtk_x_connection *it) {
    if (it->unknown_ns && rtk_elapsed.now_ns > it->unknown_ns + OVERDUE_NS)
        rtk_run_give_up("the game waits after a call of an X extension that it didn't make in the "
                        "play, so the display's answer isn't known; record a new play");
    deliver_events();
}

static bool was_sent_in_play(uint32_t kind) {
    rtk_source *source = RTK_SOURCE("X extension");
    uint32_t sent = 0;
    for (const rtk_tape_entry *entry = rtk_tape_peek(source);
         sent != kind && rtk_entry_copy(entry, &sent, sizeof sent);)
        entry = rtk_tape_after(source, entry);
    return sent == kind;
}

static bool is_reply(rtk_bytes answer) {
    return *(const uint8_t *)answer.bytes == RTK_X_REPLY;
}

// Whether an extension's request has a reply shows only in the replies that it has had.
static rtk_bytes guess(const rtk_x_request *request, rtk_topic *topic, rtk_bytes question) {
    if (request->opcode >= RTK_X_FIRST_EXTENSION)
        return rtk_topic_nearest(topic, question, false, is_reply);
    const rtk_x_core_request *known = rtk_x_core_request_of(request->opcode);
    rtk_x_fallback how = known->fallback;
    if (how == RTK_X_NO_REPLY) return (rtk_bytes){0};
    rtk_bytes found =
        rtk_topic_nearest(topic, question, how == RTK_X_NOTHING || how == RTK_X_BLANK, is_reply);
    if (found.bytes) return found;
    if (how == RTK_X_BLANK || how == RTK_X_NEAREST_OR_BLANK) return rtk_x_blank_reply(request);
    rtk_run_give_up("the game calls X%s in a way that it didn't in the play, so the display's "
                    "answer isn't known; record a new play",
                    known->name);
}

static rtk_bytes answer(rtk_x_connection *it, const rtk_x_request *request) {
    deliver_events();
    if (it->is_lost) return (rtk_bytes){0};
    bool is_unknown =
        request->opcode >= RTK_X_FIRST_EXTENSION && !was_sent_in_play(rtk_x_kind_of(request));
    it->unknown_ns = is_unknown ? rtk_elapsed.now_ns + 1 : 0;
    rtk_x_question asked;
    rtk_x_ask(request, &asked);
    rtk_x_objects_to_tape(asked.bytes, asked.size);
    rtk_bytes question = {asked.bytes, asked.size}, found = rtk_topic_due(asked.topic, question);
    return translated(found.bytes ? found : guess(request, asked.topic, question));
}

const rtk_x_server rtk_x_taped_server = {.open = open_taped, .answer = answer, .look = look};
