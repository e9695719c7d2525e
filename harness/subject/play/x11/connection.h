// connection.h: a game's connection to the X server, which is where its window's input is recorded.
//
// GLFW, raylib, SFML, sokol and SDL3 call hundreds of functions in Xlib, xcb and their extensions.
// All of those lead to one socket. So the libraries run under control, as any other does, and only
// xcb_connect is replaced. It gives them a descriptor that retake serves:
//
//     game ─► Xlib ─► xcb ─► connection.c ─► live.c ─► X server      while someone plays
//                                 │     ├──► taped.c                 afterwards
//                                 │     └──► headless.c              in a run that is no play
//                                 └──► drawing.c                     frames, and their hashes
//
// Requests are served as they are sent, so each reply is there by the time that the send returns,
// and no wait for one depends on the real server's speed. Events come then too, and whenever the
// game looks at the descriptor. connection.c numbers the packets itself. So the tape holds no
// request's number, and a rebuilt game may send other requests than the player's did.
//
// A GL driver talks to the server as it likes, and shares memory with it. It gets a connection of
// its own, outside control, and GLX and EGL are recorded at their functions (gl_calls.h).
#ifndef RTK_PLAY_X11_CONNECTION_H
#define RTK_PLAY_X11_CONNECTION_H

#include "subject/model/descriptors/table.h"
#include "subject/play/x11/core_requests.h"
#include "subject/play/x11/objects.h"

typedef struct rtk_x_connection {
    rtk_description description;
    struct rtk_x_connection *older;
    const struct rtk_x_server *server;
    uint32_t number;   // Counts the run's connections from 0.
    uint16_t requests; // How many have been served, as the protocol counts.
    bool is_set_up;    // The client's greeting has come.
    bool is_lost;      // Either side has hung up.
    bool has_hung_up;  // The server has.
    uint64_t
        unknown_ns;    // When it sent its latest request, if the play has none of that kind. Or 0.
    uint64_t heard_ns; // When the game last sent or got anything.
    rtk_x_queue unserved, unread;
    void *driver_display;    // The GL driver's connection, if it has needed one.
    struct rtk_x_link *link; // To the real server, if there is one.
} rtk_x_connection;

// What stands behind a connection. Each function passes on what it gets with rtk_x_deliver.
typedef struct rtk_x_server {
    // Puts the server's greeting in `unread`. Returns xcb's code for an error, or 0.
    int (*open)(rtk_x_connection *it, const char *display, void *credentials);
    // These whole requests are about to be served, one by one. May be NULL.
    void (*begin)(rtk_x_connection *it, const uint8_t *requests, size_t size);
    // Delivers the events that come before the request's answer. Returns the answer, which is any
    // number of replies or an error, and is valid until the next call.
    rtk_bytes (*answer)(rtk_x_connection *it, const rtk_x_request *request);
    // Delivers the events that have come since.
    void (*look)(rtk_x_connection *it);
    void (*close)(rtk_x_connection *it); // May be NULL.
} rtk_x_server;

extern const rtk_x_server rtk_x_live_server, rtk_x_taped_server, rtk_x_headless_server;

// The run's doubt from when the game is refused Wayland until it turns to X.
extern const char rtk_x_wayland_doubt[];

// As xcb_connect_to_display_with_auth_info, under control.
void *rtk_x_connect(rtk_thread *self, const char *display, void *credentials, int *screen,
                    uintptr_t pc);
// The run's connections, closed ones too, follow from this by `older`.
rtk_x_connection *rtk_x_newest_connection(void);
// Gives the game a copy of the packet. With no bytes, the server has hung up.
void rtk_x_deliver(rtk_x_connection *it, rtk_bytes packet);
// Counts a request or a look as a call of the events' source, which it returns.
rtk_source *rtk_x_turn_for_events(void);

// What precedes an event's packet on the tape.
typedef struct rtk_x_taped_event {
    uint64_t time_ns;
    uint32_t connection;
    rtk_x_windows windows;
} rtk_x_taped_event;

// A request as the tape files it: under its opcode, with what tells it from others of its kind.
enum { RTK_X_LONGEST_QUESTION = 256 };
typedef struct rtk_x_question {
    rtk_topic *topic;
    size_t size;
    uint8_t bytes[RTK_X_LONGEST_QUESTION];
} rtk_x_question;

// Never 0. The source "X extension" lists those of the extensions' requests that the game sent.
static inline uint32_t rtk_x_kind_of(const rtk_x_request *request) {
    bool is_extension = request->opcode >= RTK_X_FIRST_EXTENSION;
    return (request->opcode + 1u) << 8 | (is_extension ? request->detail : 0);
}

// Takes the topic's turn.
void rtk_x_ask(const rtk_x_request *request, rtk_x_question *out);

#endif
