// headless_properties.c: atoms, the properties of windows, and selections such as the clipboard.
#include "subject/base/digest.h"
#include "subject/base/map.h"
#include "subject/play/x11/headless.h"

enum { GET_ATOM_NAME = 17, CHANGE, DELETE, GET, SET_OWNER = 22, GET_OWNER, CONVERT };
enum { PROPERTY_NOTIFY = 28, SELECTION_REQUEST = 30, SELECTION_NOTIFY, PROPERTY_CHANGES = 1 << 22 };

// The protocol numbers these from 1.
static const char predefined[] =
    "PRIMARY SECONDARY ARC ATOM BITMAP CARDINAL COLORMAP CURSOR CUT_BUFFER0 CUT_BUFFER1 "
    "CUT_BUFFER2 "
    "CUT_BUFFER3 CUT_BUFFER4 CUT_BUFFER5 CUT_BUFFER6 CUT_BUFFER7 DRAWABLE FONT INTEGER PIXMAP "
    "POINT "
    "RECTANGLE RESOURCE_MANAGER RGB_COLOR_MAP RGB_BEST_MAP RGB_BLUE_MAP RGB_DEFAULT_MAP "
    "RGB_GRAY_MAP "
    "RGB_GREEN_MAP RGB_RED_MAP STRING VISUALID WINDOW WM_COMMAND WM_HINTS WM_CLIENT_MACHINE "
    "WM_ICON_NAME WM_ICON_SIZE WM_NAME WM_NORMAL_HINTS WM_SIZE_HINTS WM_ZOOM_HINTS MIN_SPACE "
    "NORM_SPACE MAX_SPACE END_SPACE SUPERSCRIPT_X SUPERSCRIPT_Y SUBSCRIPT_X SUBSCRIPT_Y "
    "UNDERLINE_POSITION UNDERLINE_THICKNESS STRIKEOUT_ASCENT STRIKEOUT_DESCENT ITALIC_ANGLE "
    "X_HEIGHT "
    "QUAD_WIDTH WEIGHT POINT_SIZE RESOLUTION COPYRIGHT NOTICE FONT_NAME FAMILY_NAME FULL_NAME "
    "CAP_HEIGHT WM_CLASS WM_TRANSIENT_FOR ";

typedef struct property {
    uint32_t type; // 0 once it is deleted.
    uint8_t bits;  // Of each item.
    rtk_x_queue items;
} property;

static struct {
    rtk_map atoms, properties, owners;
    rtk_bytes *names;
    uint32_t capacity;
} known;

// Each atom exists, as if a window manager had made it.
static uint32_t atom_of(rtk_bytes name) {
    uint64_t *atom = rtk_map_at(&known.atoms, rtk_digest(0, name.bytes, name.size));
    if (*atom) return (uint32_t)*atom;
    *atom = known.atoms.count;
    RTK_RESERVE(known.names, known.capacity, *atom);
    known.names[*atom] =
        (rtk_bytes){memcpy(rtk_take(name.size + 1), name.bytes, name.size), name.size};
    return (uint32_t)*atom;
}

static void serve_atom(const rtk_x_request *request) {
    if (!known.names)
        for (const char *at = predefined; *at; at += strcspn(at, " ") + 1)
            atom_of((rtk_bytes){at, strcspn(at, " ")});
    if (request->opcode == RTK_X_INTERN_ATOM) {
        rtk_x_set_32(rtk_x_reply(0), 8, atom_of(rtk_x_asked_name(request)));
        return;
    }
    uint32_t atom = rtk_x_word(request, 4);
    rtk_bytes name = known.names && atom < known.capacity ? known.names[atom] : (rtk_bytes){0};
    uint8_t *reply = rtk_x_reply(RTK_X_PACKET + name.size);
    rtk_x_set_16(reply, 8, (unsigned)name.size);
    if (name.size) memcpy(reply + RTK_X_PACKET, name.bytes, name.size);
}

static property *property_in(const rtk_x_request *request) {
    uint64_t key = (uint64_t)rtk_x_word(request, 4) << 32 | rtk_x_word(request, 8);
    property **it = (property **)rtk_map_at(&known.properties, key + 1);
    return *it ? *it : (*it = rtk_take(sizeof **it));
}

static void notify(const rtk_x_request *request, bool is_deleted) {
    uint8_t event[RTK_X_PACKET] = {PROPERTY_NOTIFY, [16] = is_deleted};
    rtk_x_set_32(event, 4, rtk_x_word(request, 4));
    rtk_x_set_32(event, 8, rtk_x_word(request, 8));
    rtk_x_set_32(event, 12, rtk_x_time_ms());
    rtk_x_tell_window(rtk_x_word(request, 4), PROPERTY_CHANGES, event);
}

static void change(property *it, const rtk_x_request *request) {
    enum { REPLACE, PREPEND };
    it->type = rtk_x_word(request, 12);
    it->bits = (uint8_t)rtk_x_half(request, 16);
    rtk_bytes added = rtk_x_part(request, 24, (size_t)rtk_x_word(request, 20) * (it->bits / 8));
    if (request->detail == REPLACE) rtk_x_queue_drop(&it->items, rtk_x_queue_size(&it->items));
    size_t before = rtk_x_queue_size(&it->items);
    rtk_x_queue_add(&it->items, added.bytes, added.size);
    if (request->detail == PREPEND) {
        memmove(rtk_x_queue_front(&it->items) + added.size, rtk_x_queue_front(&it->items), before);
        memcpy(rtk_x_queue_front(&it->items), added.bytes, added.size);
    }
    notify(request, false);
}

static void delete_property(property *it, const rtk_x_request *request) {
    if (it->type) notify(request, true);
    rtk_x_queue_free(&it->items);
    it->type = 0;
}

static void get(property *it, const rtk_x_request *request) {
    uint32_t wanted = rtk_x_word(request, 12);
    bool matches = it->type && (!wanted || wanted == it->type);
    size_t whole = rtk_x_queue_size(&it->items);
    size_t start = matches ? 4 * (size_t)rtk_x_word(request, 16) : 0;
    size_t size = matches ? 4 * (size_t)rtk_x_word(request, 20) : 0;
    if (start > whole) start = whole;
    if (size > whole - start) size = whole - start;
    uint8_t *reply = rtk_x_reply(RTK_X_PACKET + size);
    reply[1] = it->type ? it->bits : 0;
    rtk_x_set_32(reply, 8, it->type);
    rtk_x_set_32(reply, 12, (uint32_t)(whole - start - size));
    if (size) rtk_x_set_32(reply, 16, (uint32_t)(size / (it->bits < 8 ? 1 : it->bits / 8)));
    if (size) memcpy(reply + RTK_X_PACKET, rtk_x_queue_front(&it->items) + start, size);
    if (request->detail && matches && start + size == whole) delete_property(it, request);
}

// The owner is asked for the selection. With no owner, whoever asks is told that there is none.
static void convert(const rtk_x_request *request) {
    uint32_t owner = (uint32_t)rtk_map_get(&known.owners, rtk_x_word(request, 8) + 1ul);
    uint8_t event[RTK_X_PACKET] = {owner ? SELECTION_REQUEST : SELECTION_NOTIFY};
    rtk_x_set_32(event, 4, rtk_x_word(request, 20));
    rtk_x_set_32(event, 8, owner);
    for (size_t at = 4; at <= (owner ? 16 : 12); at += 4)
        rtk_x_set_32(event, at + (owner ? 8 : 4), rtk_x_word(request, at));
    rtk_x_tell_window(owner ? owner : rtk_x_word(request, 4), 0, event);
}

bool rtk_x_serve_properties(const rtk_x_request *request) {
    uint32_t first = rtk_x_word(request, 4);
    switch (request->opcode) {
    case RTK_X_INTERN_ATOM:
    case GET_ATOM_NAME: serve_atom(request); break;
    case CHANGE: change(property_in(request), request); break;
    case DELETE: delete_property(property_in(request), request); break;
    case GET: get(property_in(request), request); break;
    case SET_OWNER: *rtk_map_at(&known.owners, rtk_x_word(request, 8) + 1ul) = first; break;
    case GET_OWNER:
        rtk_x_set_32(rtk_x_reply(0), 8, (uint32_t)rtk_map_get(&known.owners, first + 1ul));
        break;
    case CONVERT: convert(request); break;
    default: return false;
    }
    return true;
}
