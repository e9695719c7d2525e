// headless.c: the screen, its colours and its one font, and the extensions that there are.
#include "subject/play/x11/headless.h"

#include "subject/run/elapsed.h"

enum { BIG_REQUESTS = RTK_X_FIRST_EXTENSION, XKB, RANDR, SHM, EXTENSIONS_END };
enum { FIRST_EVENT = 64, EVENTS_OF_EACH = 4, ID_BITS = 21, MOST_CONNECTIONS = 255 };
enum { WIDTH_MM = 508, HEIGHT_MM = 286, WHITE = 0xffffff };

static rtk_x_queue reply;

uint8_t *rtk_x_reply(size_t size) {
    size = size < RTK_X_PACKET ? RTK_X_PACKET : (size + 3) / 4 * 4;
    uint8_t *it = memset(rtk_x_queue_extend(&reply, size), 0, size);
    it[0] = RTK_X_REPLY;
    rtk_x_set_32(it, 4, (uint32_t)(size - RTK_X_PACKET) / 4);
    return it;
}

uint32_t rtk_x_time_ms(void) {
    return (uint32_t)(rtk_elapsed.now_ns / 1000000) + 1; // 0 stands for "now".
}

typedef struct depth {
    uint8_t bits, padding;
    uint16_t visuals;
    uint32_t more_padding, id;
    uint8_t class, bits_of_a_colour;
    uint16_t colours;
    uint32_t red, green, blue, last_padding;
} depth;

static int open_headless(rtk_x_connection *it, const char *display, void *credentials) {
    (void)display, (void)credentials;
    enum { TRUE_COLOUR = 4 };
    struct {
        uint8_t is_accepted, padding;
        uint16_t major, minor, words;
        uint32_t release, id_base, id_mask, motion_buffer;
        uint16_t vendor_size, longest_request;
        uint8_t screens, format_count, orders[2], bitmap_unit, bitmap_pad, least_key, most_key;
        uint32_t more_padding;
        char vendor[8];
        uint8_t formats[4][8]; // Each is a depth, its bits in a pixel, and its padding of a row.
        uint32_t root, colormap, white, black, root_events;
        uint16_t width, height, width_mm, height_mm, colormaps[2];
        uint32_t visual;
        uint8_t backing[2], root_depth, depth_count;
        depth depths[2];
    } greeting = {
        true,
        .major = 11,
        .words = (sizeof greeting - 8) / 4,
        .id_base = (it->number % MOST_CONNECTIONS + 1) << ID_BITS,
        .id_mask = (1 << ID_BITS) - 1,
        .vendor_size = sizeof "retake" - 1,
        .longest_request = UINT16_MAX,
        .screens = 1,
        .format_count = 4,
        .bitmap_unit = 32,
        .bitmap_pad = 32,
        .least_key = 8,
        .most_key = UINT8_MAX,
        .vendor = "retake",
        .formats = {{1, 1, 32}, {8, 8, 32}, {24, 32, 32}, {32, 32, 32}},
        .root = RTK_X_ROOT,
        .colormap = RTK_X_COLORMAP,
        .white = WHITE,
        .width = RTK_X_SCREEN_WIDTH,
        .height = RTK_X_SCREEN_HEIGHT,
        .width_mm = WIDTH_MM,
        .height_mm = HEIGHT_MM,
        .colormaps = {1, 1},
        .visual = RTK_X_VISUAL,
        .root_depth = 24,
        .depth_count = 2,
        .depths = {{24, 0, 1, 0, RTK_X_VISUAL, TRUE_COLOUR, 8, 256, 0xff0000, 0xff00, 0xff, 0},
                   {32, 0, 1, 0, RTK_X_VISUAL_WITH_ALPHA, TRUE_COLOUR, 8, 256, 0xff0000, 0xff00,
                    0xff, 0}},
    };
    rtk_x_queue_add(&it->unread, &greeting, sizeof greeting);
    return 0;
}

static uint8_t first_event_of(int extension) {
    return (uint8_t)(FIRST_EVENT + (extension - BIG_REQUESTS) * EVENTS_OF_EACH);
}

static void find_extension(rtk_bytes name) {
    static const char *const names[] = {"BIG-REQUESTS", "XKEYBOARD", "RANDR", "MIT-SHM"};
    uint8_t *it = rtk_x_reply(0);
    for (int opcode = BIG_REQUESTS; opcode < EXTENSIONS_END; opcode++)
        if (rtk_x_is_named(name, names[opcode - BIG_REQUESTS]))
            memcpy(it + 8,
                   (uint8_t[]){true, (uint8_t)opcode, first_event_of(opcode), (uint8_t)opcode}, 4);
}

// Version 1.1 knows only the screen's size. Each layer then takes the screen for one monitor.
static bool serve_randr(const rtk_x_request *request) {
    enum { QUERY_VERSION, SELECT_INPUT = 4, GET_SCREEN_INFO };
    if (request->detail == QUERY_VERSION) memcpy(rtk_x_reply(0) + 8, (uint32_t[]){1, 1}, 8);
    if (request->detail != GET_SCREEN_INFO)
        return request->detail == QUERY_VERSION || request->detail == SELECT_INPUT;
    // One size, unturned, with one rate.
    const uint16_t info[] = {
        1, 0, 1, 60, 2, 0, RTK_X_SCREEN_WIDTH, RTK_X_SCREEN_HEIGHT, WIDTH_MM, HEIGHT_MM, 1, 60};
    uint8_t *it = rtk_x_reply(20 + sizeof info);
    it[1] = 1;
    rtk_x_set_32(it, 8, RTK_X_ROOT);
    memcpy(it + 20, info, sizeof info);
    return true;
}

static bool serve_shared_memory(rtk_x_connection *from, const rtk_x_request *request) {
    enum { QUERY_VERSION, PUT_IMAGE = 3, GET_IMAGE, Z_PIXMAP = 2 };
    if (request->detail == QUERY_VERSION) {
        uint8_t *it = rtk_x_reply(0);
        it[1] = true;
        memcpy(it + 8, (uint16_t[]){1, 1, 0, 0, Z_PIXMAP}, 10);
    }
    if (request->detail == PUT_IMAGE && rtk_x_half(request, 30) & UINT8_MAX) {
        uint8_t done[RTK_X_PACKET] = {first_event_of(SHM), [8] = PUT_IMAGE, [10] = SHM};
        rtk_x_set_32(done, 4, rtk_x_word(request, 4));
        rtk_x_set_32(done, 12, rtk_x_word(request, 32));
        rtk_x_deliver(from, (rtk_bytes){done, sizeof done});
    }
    return request->detail != GET_IMAGE;
}

// Each font is 6 by 13 pixels, and each colour that has a name is white, but for black.
static bool serve_looks(const rtk_x_request *request) {
    enum { QUERY_FONT = 47, ALLOC_NAMED_COLOR = 85, LOOKUP_COLOR = 92, QUERY_BEST_SIZE = 97 };
    if (request->opcode == QUERY_FONT) {
        uint8_t *it = rtk_x_reply(60);
        for (size_t at = 8; at <= 24; at += 16) memcpy(it + at, (int16_t[]){0, 6, 6, 11, 2}, 10);
        rtk_x_set_16(it, 42, UINT8_MAX);
        it[51] = true;
        memcpy(it + 52, (int16_t[]){11, 2}, 4);
    } else if (request->opcode == ALLOC_NAMED_COLOR || request->opcode == LOOKUP_COLOR) {
        uint8_t *it = rtk_x_reply(0);
        if (rtk_x_is_named(rtk_x_part(request, 12, rtk_x_half(request, 8)), "black")) return true;
        memset(it + 8, UINT8_MAX, 16);
        if (request->opcode == ALLOC_NAMED_COLOR) rtk_x_set_32(it, 8, WHITE);
    } else if (request->opcode == QUERY_BEST_SIZE) {
        rtk_x_set_32(rtk_x_reply(0), 8, rtk_x_word(request, 8));
    } else {
        return false;
    }
    return true;
}

static bool serve(rtk_x_connection *it, const rtk_x_request *request) {
    switch (request->opcode) {
    case RTK_X_QUERY_EXTENSION: find_extension(rtk_x_asked_name(request)); return true;
    case BIG_REQUESTS: rtk_x_set_32(rtk_x_reply(0), 8, (1 << 22) - 1); return true;
    case XKB: return rtk_x_serve_keyboard(request, true);
    case RANDR: return serve_randr(request);
    case SHM: return serve_shared_memory(it, request);
    default:
        return rtk_x_serve_windows(it, request) || rtk_x_serve_properties(request) ||
               rtk_x_serve_keyboard(request, false) || serve_looks(request);
    }
}

static rtk_bytes answer(rtk_x_connection *it, const rtk_x_request *request) {
    rtk_x_queue_drop(&reply, rtk_x_queue_size(&reply));
    if (serve(it, request)) return (rtk_bytes){rtk_x_queue_front(&reply), rtk_x_queue_size(&reply)};
    const rtk_x_core_request *known = rtk_x_core_request_of(request->opcode);
    if (known && known->fallback == RTK_X_NO_REPLY) return (rtk_bytes){0};
    if (known && known->fallback >= RTK_X_BLANK) return rtk_x_blank_reply(request);
    rtk_run_give_up("the game calls X%s, which only a real display can answer; `retake record` a "
                    "play, and give that with --from",
                    known ? known->name : "lib for an extension");
}

static void look(rtk_x_connection *it) {
    (void)it;
}

const rtk_x_server rtk_x_headless_server = {.open = open_headless, .answer = answer, .look = look};
