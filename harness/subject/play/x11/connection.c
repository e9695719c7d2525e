// connection.c: the descriptor that the game has for the X server. It splits what the game sends
// into requests, and holds what the game has yet to read.
#include "subject/play/x11/connection.h"

#include "subject/base/format.h"
#include "subject/base/map.h"
#include "subject/model/descriptors/sockets.h"
#include "subject/model/platform.h"
#include "subject/play/frames.h"
#include "subject/play/realtime.h"
#include "subject/play/x11/clients.h"
#include "subject/play/x11/drawing.h"
#include "subject/play/x11/driver_display.h"
#include "subject/play/x11/objects.h"
#include "subject/run/elapsed.h"

enum {
    GREETING_SIZE = 12, // The client's, with no credentials.
    LOOK_EVERY_NS = 2000000,
    MOST_AT_ONCE = 1 << 14, // Requests. Their numbers must differ in 16 bits.
};

#define LONGEST_WAIT_WITH_NO_PLAYER_NS UINT64_C(60000000000)

static rtk_x_connection *newest;

rtk_x_connection *rtk_x_newest_connection(void) {
    return newest;
}

rtk_source *rtk_x_turn_for_events(void) {
    rtk_source *source = RTK_SOURCE("X event");
    rtk_tape_turn(source);
    return source;
}

void rtk_x_ask(const rtk_x_request *request, rtk_x_question *out) {
    static rtk_map topics;
    bool is_extension = request->opcode >= RTK_X_FIRST_EXTENSION;
    uint32_t key = rtk_x_kind_of(request);
    rtk_topic **topic = (rtk_topic **)rtk_map_at(&topics, key);
    if (!*topic) {
        char name[sizeof "X 255.255"];
        rtk_format(name, sizeof name, is_extension ? "X %u.%u" : "X %u", request->opcode,
                   request->detail);
        *topic = rtk_topic_named(name);
        if (is_extension) rtk_tape_add(RTK_SOURCE("X extension"), &key, sizeof key);
    }
    out->topic = *topic;
    rtk_topic_turn(out->topic);

    rtk_bytes body = rtk_x_asked_part(request);
    size_t room = sizeof out->bytes - 4, size = body.size < room ? body.size : room;
    // In most core requests the detail is padding too, and an extension's has chosen the topic.
    bool has_detail = request->opcode == RTK_X_INTERN_ATOM || request->opcode == RTK_X_GET_IMAGE;
    memcpy(out->bytes, &(uint32_t){has_detail ? request->detail : 0}, 4);
    memcpy(out->bytes + 4, body.bytes, size);
    out->size = 4 + size;
}

void rtk_x_deliver(rtk_x_connection *it, rtk_bytes packet) {
    rtk_description_notify(&it->description, RTK_READABLE);
    it->heard_ns = rtk_elapsed.now_ns;
    if (!packet.size) it->is_lost = it->has_hung_up = true;
    if (it->is_lost) return;
    uint8_t *copy = rtk_x_queue_add(&it->unread, packet.bytes, packet.size);
    if ((copy[0] & 0x7f) != RTK_X_KEYMAP_NOTIFY) memcpy(copy + 2, &it->requests, 2);
    rtk_x_objects_follow_event(copy);
}

static void serve(rtk_x_connection *it, const rtk_x_request *request) {
    it->requests++;
    rtk_x_objects_follow(request, it->number);
    rtk_bytes answer = it->server->answer(it, request);
    if (it->is_lost) return;
    rtk_x_drawing_follow(request, answer);
    const uint8_t *at = answer.bytes;
    for (size_t size; (size = rtk_x_packet_size(at, answer.size)); at += size, answer.size -= size)
        rtk_x_deliver(it, (rtk_bytes){at, size});
}

// False if no whole request is left.
static bool serve_some(rtk_x_connection *it) {
    uint8_t *start = rtk_x_queue_front(&it->unserved);
    size_t size = 0, left = rtk_x_queue_size(&it->unserved);
    rtk_x_request request;
    for (size_t count = 0, one; count < MOST_AT_ONCE; count++, size += one)
        if (!(one = rtk_x_read_request(start + size, left - size, &request))) break;
    if (size && it->server->begin) it->server->begin(it, start, size);
    for (size_t done = 0; done < size && !it->is_lost;) {
        done += rtk_x_read_request(start + done, size - done, &request);
        serve(it, &request);
    }
    rtk_x_queue_drop(&it->unserved, size);
    return size && !it->is_lost;
}

static long send_requests(const rtk_io *call, rtk_description *description,
                          const struct msghdr *message, int flags) {
    (void)flags;
    rtk_x_connection *it = (rtk_x_connection *)description;
    if (it->is_lost) return -EPIPE;
    if (message->msg_controllen)
        rtk_run_give_up("the game hands the X server a buffer of the GPU's or a file, and retake "
                        "can't record what is drawn there");
    size_t size = rtk_message_size(message);
    rtk_message_gather(message, rtk_x_queue_extend(&it->unserved, size), size);
    rtk_platform_note_call();
    it->heard_ns = rtk_elapsed.now_ns;
    if (!it->is_set_up && rtk_x_queue_size(&it->unserved) >= GREETING_SIZE) {
        rtk_x_queue_drop(&it->unserved, GREETING_SIZE);
        it->is_set_up = true;
    }
    rtk_x_request first;
    if (it->is_set_up && rtk_x_read_request(rtk_x_queue_front(&it->unserved),
                                            rtk_x_queue_size(&it->unserved), &first))
        rtk_x_drawing_resumed(call->self, first.size, call->pc);
    while (it->is_set_up && serve_some(it)) continue;
    if (!rtk_x_queue_size(&it->unserved)) rtk_x_drawing_flushed(call->self, size, call->pc);
    return (long)size;
}

static uint32_t ready(rtk_description *description) {
    rtk_x_connection *it = (rtk_x_connection *)description;
    if (!it->is_set_up) return RTK_WRITABLE;
    if (!rtk_x_queue_size(&it->unread) && !it->is_lost) {
        // A game that waits for an event reads no clock, and must still get the player's Ctrl-C.
        if (rtk_run.is_play) rtk_realtime_catch_up(RTK_SOURCE("X clock"), LOOK_EVERY_NS);
        it->server->look(it);
    }
    if (it->is_lost) return RTK_READABLE | RTK_WRITABLE | POLLHUP;
    return RTK_WRITABLE | (rtk_x_queue_size(&it->unread) ? RTK_READABLE : 0);
}

// Whether the game has done nothing with any window for a long time.
static bool is_left_waiting(void) {
    static uint32_t frame;
    static uint64_t since_ns;
    if (frame != rtk_elapsed.frame) since_ns = rtk_elapsed.now_ns;
    frame = rtk_elapsed.frame;
    for (const rtk_x_connection *it = newest; it; it = it->older)
        if (it->heard_ns > since_ns) since_ns = it->heard_ns;
    return rtk_elapsed.now_ns - since_ns > LONGEST_WAIT_WITH_NO_PLAYER_NS;
}

static uint64_t due_ns(rtk_description *description) {
    (void)description;
    if (!rtk_run.is_play && is_left_waiting())
        rtk_run_give_up("the game waits for its window's events, and none came in a minute of "
                        "virtual time; `retake record` gives a game its input");
    return rtk_elapsed.now_ns + LOOK_EVERY_NS;
}

static long receive(const rtk_io *call, rtk_description *description, struct msghdr *message,
                    int flags) {
    (void)call;
    rtk_x_connection *it = (rtk_x_connection *)description;
    rtk_platform_note_call();
    if (!(ready(description) & POLLIN)) return -EAGAIN;
    size_t size =
        rtk_message_scatter(message, rtk_x_queue_front(&it->unread), rtk_x_queue_size(&it->unread));
    if (!(flags & MSG_PEEK)) rtk_x_queue_drop(&it->unread, size);
    message->msg_controllen = message->msg_namelen = 0;
    message->msg_flags = 0;
    return (long)size;
}

static long count_unread(rtk_description *description) {
    ready(description);
    return (long)rtk_x_queue_size(&((rtk_x_connection *)description)->unread);
}

static void close_connection(rtk_description *description) {
    rtk_x_connection *it = (rtk_x_connection *)description;
    rtk_x_driver_close(it);
    if (it->server->close) it->server->close(it);
    rtk_x_queue_free(&it->unserved);
    rtk_x_queue_free(&it->unread);
    it->is_lost = true;
}

static long refuse_address(const rtk_io *call, rtk_description *it, const rtk_address *address) {
    (void)call, (void)it, (void)address;
    return -EISCONN;
}

static long shut_down(rtk_description *it, int how) {
    (void)how;
    ((rtk_x_connection *)it)->is_lost = true;
    return 0;
}

static long name_end(rtk_description *it, bool of_peer, rtk_address *out) {
    (void)it, (void)of_peer;
    *out = (rtk_address){{.ss_family = AF_UNIX}, sizeof(sa_family_t)};
    return 0;
}

static bool is_reachable(const rtk_description *it) {
    (void)it;
    return false;
}

static const rtk_socket_operations operations = {.bind = refuse_address,
                                                 .connect = refuse_address,
                                                 .shutdown = shut_down,
                                                 .name = name_end,
                                                 .is_reachable = is_reachable};

static const rtk_description_kind kind = {"an event of its window",  .ready = ready,
                                          .receive = receive,        .send = send_requests,
                                          .due_ns = due_ns,          .unread = count_unread,
                                          .close = close_connection, .socket = &operations};

void *rtk_x_connect(rtk_thread *self, const char *display, void *credentials, int *screen,
                    uintptr_t pc) {
    rtk_description_step(&(rtk_io){self, "xcb_connect", -1, pc});
    // First, so that its number doesn't depend on whether there is a real server.
    int number = (int)RTK_SYSCALL(SYS_socket, AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (number < 0) return rtk_x_failed_connection(RTK_X_NO_SERVER);
    rtk_x_connection *it = rtk_description_new(&kind, sizeof *it);
    it->description.is_byte_stream = true;
    it->server = rtk_run.is_live   ? &rtk_x_live_server
                 : rtk_run.is_play ? &rtk_x_taped_server
                                   : &rtk_x_headless_server;
    it->number = newest ? newest->number + 1 : 0;
    it->older = newest;
    newest = it;
    if (rtk_run.doubt == rtk_x_wayland_doubt) rtk_run.doubt = NULL;

    int error = it->server->open(it, display, credentials);
    int wanted_screen = error || !rtk_run.is_live ? 0 : rtk_x_screen_of(display);
    rtk_tape_value(RTK_SOURCE("X screen"), &wanted_screen, sizeof wanted_screen);
    if (screen) *screen = wanted_screen;
    if (error) {
        it->is_lost = true;
        RTK_SYSCALL(SYS_close, number);
        return rtk_x_failed_connection(error);
    }
    rtk_description_add_number(&it->description, number);
    return RTK_XCB(void *, connect_to_fd, int, void *)(number, NULL);
}
