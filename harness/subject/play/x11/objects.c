// objects.c: the table of objects by their IDs, and the pairing of windows with a play's.
#include "subject/play/x11/objects.h"

#include "subject/base/map.h"

enum { CONFIGURE_NOTIFY = 22, BACKGROUND_PIXEL = 1 << 1, WIDTH = 1 << 2, HEIGHT = 1 << 3 };

static struct {
    rtk_map by_id, to_tape, from_tape, connections;
    rtk_x_windows windows;
    bool have_other_ids;
} objects;

rtk_x_object *rtk_x_object_of(uint32_t id) {
    return id ? (rtk_x_object *)rtk_map_get(&objects.by_id, id) : NULL;
}

void rtk_x_object_free(uint32_t id) {
    rtk_x_object *it = rtk_x_object_of(id);
    if (!it) return;
    rtk_give(it->pixels, sizeof *it->pixels * it->pixels_wide * it->pixels_high);
    rtk_give(it, sizeof *it);
    *rtk_map_at(&objects.by_id, id) = 0;
}

rtk_x_object *rtk_x_object_make(uint32_t id) {
    rtk_x_object_free(id);
    rtk_x_object *it = rtk_take(sizeof *it);
    if (id) *rtk_map_at(&objects.by_id, id) = (uintptr_t)it;
    return it;
}

rtk_x_windows rtk_x_windows_so_far(void) {
    return objects.windows;
}

bool rtk_x_listed_value(const rtk_x_request *request, size_t offset, uint32_t bit, uint32_t *out) {
    uint32_t mask = rtk_x_word(request, offset);
    size_t before = (size_t)__builtin_popcount(mask & (bit - 1));
    if (mask & bit) *out = rtk_x_word(request, offset + 4 + 4 * before);
    return mask & bit;
}

static void pair(rtk_source *source, uint32_t window, uint32_t connection) {
    struct {
        uint32_t window, connection;
    } recorded = {window, connection};
    rtk_tape_turn(source);
    rtk_tape_add(source, &recorded, sizeof recorded);
    if (!rtk_entry_copy(rtk_tape_peek(source), &recorded, sizeof recorded)) return;
    rtk_tape_skip(source);
    if (!window || !recorded.window) return;
    // An earlier pairing of this window was wrong, and must bring it no more events.
    uint64_t earlier = rtk_map_get(&objects.to_tape, window);
    if (earlier && rtk_map_get(&objects.from_tape, earlier) == window)
        *rtk_map_at(&objects.from_tape, earlier) = UINT32_MAX;
    *rtk_map_at(&objects.to_tape, window) = recorded.window;
    *rtk_map_at(&objects.from_tape, recorded.window) = window;
    *rtk_map_at(&objects.connections, recorded.connection + 1ul) = connection + 1ul;
    objects.have_other_ids |= window != recorded.window;
}

void rtk_x_objects_follow(const rtk_x_request *request, uint32_t connection) {
    if (request->opcode > RTK_X_CONFIGURE_WINDOW) return;
    uint32_t id = rtk_x_word(request, 4), value;
    rtk_x_object *it = rtk_x_object_of(id);
    if (request->opcode == RTK_X_CREATE_WINDOW) {
        it = rtk_x_object_make(id);
        *it = (rtk_x_object){true, .width = rtk_x_half(request, 16), rtk_x_half(request, 18)};
        rtk_x_listed_value(request, 28, BACKGROUND_PIXEL, &it->colour);
        objects.windows.made++;
        pair(RTK_SOURCE("X window made"), id, connection);
    }
    if (!it || !it->is_window) return;
    if (request->opcode == RTK_X_CHANGE_WINDOW_ATTRIBUTES)
        rtk_x_listed_value(request, 8, BACKGROUND_PIXEL, &it->colour);
    if (request->opcode == RTK_X_MAP_WINDOW && !it->was_shown) {
        it->was_shown = true;
        objects.windows.shown++;
        pair(RTK_SOURCE("X window shown"), id, connection);
    }
    if (request->opcode != RTK_X_CONFIGURE_WINDOW) return;
    if (rtk_x_listed_value(request, 8, WIDTH, &value)) it->width = (uint16_t)value;
    if (rtk_x_listed_value(request, 8, HEIGHT, &value)) it->height = (uint16_t)value;
}

void rtk_x_objects_follow_event(const uint8_t *packet) {
    rtk_x_object *it = packet[0] == CONFIGURE_NOTIFY ? rtk_x_object_of(rtk_x_32(packet, 8)) : NULL;
    if (!it) return;
    it->width = rtk_x_16(packet, 20);
    it->height = rtk_x_16(packet, 22);
}

static void translate(const rtk_map *map, uint8_t *words, size_t size) {
    for (size_t at = 0; objects.have_other_ids && at + 4 <= size; at += 4) {
        uint32_t id = rtk_x_32(words, at), other = id ? (uint32_t)rtk_map_get(map, id) : 0;
        if (other) memcpy(words + at, &other, sizeof other);
    }
}

void rtk_x_objects_to_tape(uint8_t *words, size_t size) {
    translate(&objects.to_tape, words, size);
}

void rtk_x_objects_from_tape(uint8_t *words, size_t size) {
    translate(&objects.from_tape, words, size);
}

uint32_t rtk_x_connection_from_tape(uint32_t recorded) {
    uint64_t paired = rtk_map_get(&objects.connections, recorded + 1ul);
    return paired ? (uint32_t)(paired - 1) : recorded;
}
