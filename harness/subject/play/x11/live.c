// live.c: passes a connection's requests to the real X server, and puts what comes back on the
// tape.
//
// Nothing says which requests have a reply. So each batch is followed by a request of retake's own,
// and once that is answered, all the batch's replies and errors have come.
#include <fcntl.h>
#include <unistd.h>

#include "subject/play/x11/clients.h"
#include "subject/play/x11/connection.h"
#include "subject/play/x11/drawing.h"
#include "subject/play/x11/objects.h"
#include "subject/run/elapsed.h"

enum { READ_SIZE = 1 << 14, FIRST_HIDDEN = 896, TRIES_DURING_A_RESET = 3 };

typedef struct rtk_x_link {
    int socket;
    bool is_closed;         // By the server.
    uint16_t sent;          // The number of the latest request, as the server counts.
    uint16_t first;         // The same for the first of the batch that is being served.
    uint16_t count, served; // Of that batch's requests.
    rtk_x_queue arrived, answer;
} server_link;

// The real xcb finds the server and the player's credentials, which therefore stay off the tape.
static int connect_outside(rtk_x_connection *it, const char *display, void *credentials) {
    rtk_thread *self = rtk_leave_control();
    void *real = RTK_XCB(void *, connect_to_display_with_auth_info, const char *, void *,
                         int *)(display, credentials, NULL);
    int error = RTK_XCB(int, connection_has_error, void *)(real);
    if (!error) {
        const uint8_t *greeting = RTK_XCB(const uint8_t *, get_setup, void *)(real);
        rtk_x_queue_add(&it->unread, greeting, 8 + 4 * (size_t)rtk_x_16(greeting, 6));
        int socket = RTK_XCB(int, get_file_descriptor, void *)(real);
        it->link = rtk_take(sizeof *it->link);
        it->link->socket = (int)RTK_SYSCALL(SYS_fcntl, socket, F_DUPFD_CLOEXEC, FIRST_HIDDEN);
        // xcb shuts its socket down as it disconnects, so it gets another one to do that to.
        long spare = RTK_SYSCALL(SYS_socket, AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
        if (it->link->socket < 0 || RTK_SYSCALL(SYS_dup3, spare, socket, O_CLOEXEC) < 0)
            rtk_run_give_up("retake needs a descriptor above %d for itself; raise `ulimit -n`",
                            FIRST_HIDDEN);
        RTK_SYSCALL(SYS_close, spare);
    }
    RTK_XCB(void, disconnect, void *)(real);
    rtk_self = self;
    return error;
}

static int open_link(rtk_x_connection *it, const char *display, void *credentials) {
    // A server starts afresh when its last client leaves, and drops whoever has just connected.
    int error = RTK_X_NO_SERVER;
    for (int i = 0; i < TRIES_DURING_A_RESET && error == RTK_X_NO_SERVER; i++)
        error = connect_outside(it, display, credentials);

    rtk_source *source = RTK_SOURCE("X greeting");
    rtk_tape_turn(source);
    if (error)
        rtk_tape_add(source, &error, sizeof error);
    else
        rtk_tape_add(source, rtk_x_queue_front(&it->unread), rtk_x_queue_size(&it->unread));
    return error;
}

static void wait_for(const server_link *link, short event) {
    struct pollfd asked = {link->socket, event, 0};
    RTK_SYSCALL(SYS_ppoll, &asked, 1);
}

static void send_all(server_link *link, const uint8_t *bytes, size_t size) {
    while (size && !link->is_closed) {
        long sent = RTK_SYSCALL(SYS_sendto, link->socket, bytes, size, MSG_NOSIGNAL | MSG_DONTWAIT);
        if (sent == -EAGAIN) wait_for(link, POLLOUT);
        link->is_closed = sent < 0 && sent != -EAGAIN && sent != -EINTR;
        if (sent > 0) bytes += sent, size -= (size_t)sent;
    }
}

// False if nothing has come.
static bool read_some(server_link *link) {
    uint8_t *room = rtk_x_queue_extend(&link->arrived, READ_SIZE);
    long size = RTK_SYSCALL(SYS_recvfrom, link->socket, room, READ_SIZE, MSG_DONTWAIT);
    link->arrived.end -= READ_SIZE - (uint32_t)(size > 0 ? size : 0);
    link->is_closed |= size <= 0 && size != -EAGAIN && size != -EINTR;
    return size > 0;
}

static void await_own_reply(server_link *link) {
    for (size_t seen = 0; !link->is_closed;) {
        const uint8_t *packet = rtk_x_queue_front(&link->arrived) + seen;
        size_t size = rtk_x_packet_size(packet, rtk_x_queue_size(&link->arrived) - seen);
        if (size && packet[0] == RTK_X_REPLY && rtk_x_16(packet, 2) == link->sent) return;
        seen += size;
        if (!size && !read_some(link) && !link->is_closed) wait_for(link, POLLIN);
    }
}

static void begin_batch(rtk_x_connection *it, const uint8_t *requests, size_t size) {
    server_link *link = it->link;
    link->count = link->served = 0;
    rtk_x_request request;
    for (size_t done = 0; done < size; link->count++) {
        done += rtk_x_read_request(requests + done, size - done, &request);
    }
    link->first = link->sent + 1;
    link->sent += link->count;
    send_all(link, requests, size);
    uint8_t own[4] = {RTK_X_GET_INPUT_FOCUS};
    memcpy(own + 2, &(uint16_t){1}, 2);
    send_all(link, own, sizeof own);
    link->sent++;
    await_own_reply(link);
}

static void pass_on(rtk_x_connection *it, rtk_source *source, rtk_bytes event) {
    rtk_x_taped_event header = {rtk_elapsed.now_ns, it->number, rtk_x_windows_so_far()};
    size_t size = sizeof header + event.size;
    uint8_t *entry = memcpy(rtk_take(size), &header, sizeof header);
    if (event.size) memcpy(entry + sizeof header, event.bytes, event.size);
    rtk_tape_add(source, entry, size);
    rtk_give(entry, size);
    rtk_x_deliver(it, event);
}

// Takes what has arrived, up to the first packet of a request in the batch that is yet to be
// served.
static void take_arrived(rtk_x_connection *it) {
    server_link *link = it->link;
    rtk_source *source = rtk_x_turn_for_events();
    bool is_for_game = false;
    for (size_t size;; rtk_x_queue_drop(&link->arrived, size)) {
        uint8_t *packet = rtk_x_queue_front(&link->arrived);
        if (!(size = rtk_x_packet_size(packet, rtk_x_queue_size(&link->arrived)))) break;
        if ((packet[0] & 0x7f) != RTK_X_KEYMAP_NOTIFY) {
            uint16_t place = rtk_x_16(packet, 2) - link->first;
            if (place >= link->served && place <= link->count && link->served < link->count) return;
            is_for_game = place < link->count;
            memset(packet + 2, 0, 2);
        }
        if (packet[0] > RTK_X_REPLY) pass_on(it, source, (rtk_bytes){packet, size});
        if (packet[0] <= RTK_X_REPLY && is_for_game) rtk_x_queue_add(&link->answer, packet, size);
    }
    if (link->is_closed) pass_on(it, source, (rtk_bytes){0});
}

static rtk_bytes answer(rtk_x_connection *it, const rtk_x_request *request) {
    server_link *link = it->link;
    rtk_x_queue_drop(&link->answer, rtk_x_queue_size(&link->answer));
    link->served++;
    take_arrived(it);
    if (it->is_lost) return (rtk_bytes){0};
    rtk_bytes found = {rtk_x_queue_front(&link->answer), rtk_x_queue_size(&link->answer)};
    if (found.size) rtk_x_drawing_limit_offer(request, rtk_x_queue_front(&link->answer));

    rtk_x_question question;
    rtk_x_ask(request, &question);
    rtk_topic_note(question.topic, (rtk_bytes){question.bytes, question.size}, found);
    return found;
}

static void look(rtk_x_connection *it) {
    read_some(it->link);
    take_arrived(it);
}

static void close_link(rtk_x_connection *it) {
    RTK_SYSCALL(SYS_close, it->link->socket);
    rtk_x_queue_free(&it->link->arrived);
    rtk_x_queue_free(&it->link->answer);
}

const rtk_x_server rtk_x_live_server = {open_link, begin_batch, answer, look, close_link};
