// headless_windows.c: where each window is, which has the focus, and the events that say so. As
// under a window manager, a window that is shown gets the focus. The pointer stays where the game
// puts it.
#include "subject/base/map.h"
#include "subject/play/x11/headless.h"

enum { GET_ATTRIBUTES = 3, DESTROY, UNMAP = 10, GET_GEOMETRY = 14, QUERY_TREE, SEND_EVENT = 25 };
enum { QUERY_POINTER = 38, TRANSLATE = 40, WARP_POINTER, SET_FOCUS };
enum { FOCUS_IN = 9, FOCUS_OUT, EXPOSE = 12, VISIBILITY = 15, DESTROYED = 17, UNMAPPED, MAPPED };
enum { CONFIGURED = 22, SENT = 0x80 };
enum { EXPOSURES = 1 << 15, VISIBILITIES = 1 << 16, STRUCTURE = 1 << 17, FOCUS_CHANGES = 1 << 21 };
enum { X_VALUE = 1 << 0, Y_VALUE = 1 << 1, EVENTS_VALUE = 1 << 11 };

typedef struct window {
    rtk_x_connection *maker;
    uint32_t id, parent, visual, events;
    int x, y;
    bool is_mapped;
} window;

static struct {
    rtk_map by_id;
    uint32_t focus;
    int pointer_x, pointer_y;
} screen;

static window *window_of(uint32_t id) {
    return id ? (window *)rtk_map_get(&screen.by_id, id) : NULL;
}

void rtk_x_tell_window(uint32_t id, uint32_t mask, const uint8_t event[RTK_X_PACKET]) {
    const window *it = window_of(id);
    if (it && (!mask || it->events & mask))
        rtk_x_deliver(it->maker, (rtk_bytes){event, RTK_X_PACKET});
}

// Any drawable that the game didn't make is taken for the root window.
static void put_size(uint8_t *packet, size_t offset, uint32_t id) {
    const rtk_x_object *it = rtk_x_object_of(id);
    rtk_x_set_16(packet, offset, it ? it->width : RTK_X_SCREEN_WIDTH);
    rtk_x_set_16(packet, offset + 2, it ? it->height : RTK_X_SCREEN_HEIGHT);
}

static void put_point(uint8_t *packet, size_t offset, int x, int y) {
    rtk_x_set_16(packet, offset, (unsigned)x);
    rtk_x_set_16(packet, offset + 2, (unsigned)y);
}

// Adds the window's place on the screen, times `sign`.
static void add_origin(uint32_t id, int sign, int *x, int *y) {
    for (const window *it = window_of(id); it; it = window_of(it->parent)) {
        *x += sign * it->x;
        *y += sign * it->y;
    }
}

static void notify(const window *it, uint8_t type, uint32_t mask) {
    enum { NONLINEAR = 3 };
    uint8_t event[RTK_X_PACKET] = {type, mask == FOCUS_CHANGES ? NONLINEAR : 0};
    rtk_x_set_32(event, 4, it->id);
    if (mask == STRUCTURE) rtk_x_set_32(event, 8, it->id);
    if (type == EXPOSE) put_size(event, 12, it->id);
    if (type == CONFIGURED) put_point(event, 16, it->x, it->y);
    if (type == CONFIGURED) put_size(event, 20, it->id);
    rtk_x_tell_window(it->id, mask, event);
}

static void set_focus(uint32_t id) {
    if (id == screen.focus) return;
    if (window_of(screen.focus)) notify(window_of(screen.focus), FOCUS_OUT, FOCUS_CHANGES);
    screen.focus = id;
    if (window_of(id)) notify(window_of(id), FOCUS_IN, FOCUS_CHANGES);
}

static void create(rtk_x_connection *from, const rtk_x_request *request) {
    uint32_t id = rtk_x_word(request, 4), parent = rtk_x_word(request, 8);
    if (!id || id == parent || window_of(id)) return;
    window *it = rtk_take(sizeof *it);
    *it = (window){from,
                   id,
                   window_of(parent) ? parent : RTK_X_ROOT,
                   rtk_x_word(request, 24),
                   .x = (int16_t)rtk_x_half(request, 12),
                   .y = (int16_t)rtk_x_half(request, 14)};
    rtk_x_listed_value(request, 28, EVENTS_VALUE, &it->events);
    *rtk_map_at(&screen.by_id, id) = (uintptr_t)it;
}

static void set_mapped(window *it, bool is_mapped) {
    if (it->is_mapped == is_mapped) return;
    it->is_mapped = is_mapped;
    notify(it, is_mapped ? MAPPED : UNMAPPED, STRUCTURE);
    if (is_mapped) notify(it, VISIBILITY, VISIBILITIES);
    if (is_mapped) notify(it, EXPOSE, EXPOSURES);
    if (is_mapped ? it->parent == RTK_X_ROOT : screen.focus == it->id)
        set_focus(is_mapped ? it->id : 0);
}

// objects.c has followed its size already.
static void configure(window *it, const rtk_x_request *request) {
    enum { PLACE = 0x3, SIZE = 0xc };
    uint32_t value, mask = rtk_x_half(request, 8);
    if (rtk_x_listed_value(request, 8, X_VALUE, &value)) it->x = (int16_t)value;
    if (rtk_x_listed_value(request, 8, Y_VALUE, &value)) it->y = (int16_t)value;
    if (mask & (PLACE | SIZE)) notify(it, CONFIGURED, STRUCTURE);
    if (mask & SIZE && it->is_mapped) notify(it, EXPOSE, EXPOSURES);
}

static bool change(rtk_x_connection *from, window *it, const rtk_x_request *request) {
    switch (request->opcode) {
    case RTK_X_CHANGE_WINDOW_ATTRIBUTES:
        if (it->maker == from) rtk_x_listed_value(request, 8, EVENTS_VALUE, &it->events);
        return true;
    case RTK_X_MAP_WINDOW:
    case UNMAP: set_mapped(it, request->opcode != UNMAP); return true;
    case RTK_X_CONFIGURE_WINDOW: configure(it, request); return true;
    case DESTROY:
        set_mapped(it, false);
        notify(it, DESTROYED, STRUCTURE);
        *rtk_map_at(&screen.by_id, it->id) = 0;
        rtk_give(it, sizeof *it);
        return true;
    case RTK_X_CLEAR_AREA:
        if (request->detail && it->is_mapped) notify(it, EXPOSE, EXPOSURES);
        return true;
    case SEND_EVENT: {
        if (request->size < 12 + RTK_X_PACKET) return true;
        uint8_t event[RTK_X_PACKET];
        memcpy(event, request->bytes + 12, sizeof event);
        event[0] |= SENT;
        rtk_x_tell_window(it->id, rtk_x_word(request, 8), event);
        return true;
    }
    default: return false;
    }
}

static void describe(const window *it) {
    enum { INPUT_OUTPUT = 1, VIEWABLE = 2 };
    uint8_t *reply = rtk_x_reply(44);
    rtk_x_set_32(reply, 8, it && it->visual ? it->visual : RTK_X_VISUAL);
    rtk_x_set_16(reply, 12, INPUT_OUTPUT);
    reply[26] = !it || it->is_mapped ? VIEWABLE : 0;
    rtk_x_set_32(reply, 28, RTK_X_COLORMAP);
    for (size_t at = 32; it && at <= 36; at += 4) rtk_x_set_32(reply, at, it->events);
}

// A reply that begins with the root window.
static uint8_t *reply_on_screen(uint8_t detail) {
    uint8_t *reply = rtk_x_reply(0);
    reply[1] = detail;
    rtk_x_set_32(reply, 8, RTK_X_ROOT);
    return reply;
}

bool rtk_x_serve_windows(rtk_x_connection *from, const rtk_x_request *request) {
    uint32_t id = rtk_x_word(request, 4);
    window *it = window_of(id);
    int x = screen.pointer_x, y = screen.pointer_y;
    uint8_t *reply;
    switch (request->opcode) {
    case RTK_X_CREATE_WINDOW: create(from, request); break;
    case GET_ATTRIBUTES: describe(it); break;
    case GET_GEOMETRY:
        reply = reply_on_screen(it && it->visual == RTK_X_VISUAL_WITH_ALPHA ? 32 : 24);
        if (it) put_point(reply, 12, it->x, it->y);
        put_size(reply, 16, id);
        break;
    case QUERY_TREE: rtk_x_set_32(reply_on_screen(0), 12, it ? it->parent : 0); break;
    case QUERY_POINTER:
        put_point(reply = reply_on_screen(true), 16, x, y);
        add_origin(id, -1, &x, &y);
        put_point(reply, 20, x, y);
        break;
    case TRANSLATE:
        x = (int16_t)rtk_x_half(request, 12), y = (int16_t)rtk_x_half(request, 14);
        add_origin(id, 1, &x, &y);
        add_origin(rtk_x_word(request, 8), -1, &x, &y);
        put_point(reply = rtk_x_reply(0), 12, x, y);
        reply[1] = true;
        break;
    case WARP_POINTER:
        if (rtk_x_word(request, 8)) x = y = 0;
        add_origin(rtk_x_word(request, 8), 1, &x, &y);
        screen.pointer_x = x + (int16_t)rtk_x_half(request, 20);
        screen.pointer_y = y + (int16_t)rtk_x_half(request, 22);
        break;
    case SET_FOCUS: set_focus(id); break;
    case RTK_X_GET_INPUT_FOCUS: rtk_x_set_32(rtk_x_reply(0), 8, screen.focus); break;
    default: return it && change(from, it, request);
    }
    return true;
}
