// wire.h: as much of the X protocol as retake reads, in the machine's own byte order.
//
// A client sends *requests*, which both sides count from 1. The server sends *packets* of 32 bytes
// or more: a reply, an error or an event. Each bears the low bits of the latest request's number.
//
//     request   opcode:1  detail:1  length in words:2  ...
//     packet    type:1    detail:1  number:2  for a reply or a generic event, further words:4  ...
//
// An extension has one opcode, which a reply to QueryExtension tells, and its detail says which of
// its requests this is. The client chooses the ID of each window, pixmap or other object.
#ifndef RTK_PLAY_X11_WIRE_H
#define RTK_PLAY_X11_WIRE_H

#include <string.h>

#include "subject/base/memory.h"
#include "subject/play/questions.h"

enum { RTK_X_PACKET = 32, RTK_X_FIRST_EXTENSION = 128 };

// Types of packet.
enum { RTK_X_ERROR, RTK_X_REPLY, RTK_X_KEYMAP_NOTIFY = 11, RTK_X_GENERIC_EVENT = 35 };

// Opcodes.
enum {
    RTK_X_CREATE_WINDOW = 1,
    RTK_X_CHANGE_WINDOW_ATTRIBUTES = 2,
    RTK_X_MAP_WINDOW = 8,
    RTK_X_CONFIGURE_WINDOW = 12,
    RTK_X_INTERN_ATOM = 16,
    RTK_X_GET_INPUT_FOCUS = 43,
    RTK_X_OPEN_FONT = 45,
    RTK_X_CREATE_PIXMAP = 53,
    RTK_X_FREE_PIXMAP,
    RTK_X_CREATE_GC,
    RTK_X_CHANGE_GC,
    RTK_X_COPY_GC,
    RTK_X_SET_DASHES,
    RTK_X_SET_CLIP_RECTANGLES,
    RTK_X_FREE_GC,
    RTK_X_CLEAR_AREA,
    RTK_X_COPY_AREA,
    RTK_X_COPY_PLANE,
    RTK_X_POLY_POINT,
    RTK_X_POLY_LINE,
    RTK_X_POLY_SEGMENT,
    RTK_X_POLY_RECTANGLE,
    RTK_X_POLY_ARC,
    RTK_X_FILL_POLY,
    RTK_X_POLY_FILL_RECTANGLE,
    RTK_X_POLY_FILL_ARC,
    RTK_X_PUT_IMAGE,
    RTK_X_GET_IMAGE,
    RTK_X_POLY_TEXT_8,
    RTK_X_POLY_TEXT_16,
    RTK_X_IMAGE_TEXT_8,
    RTK_X_IMAGE_TEXT_16,
    RTK_X_ALLOC_COLOR = 84,
    RTK_X_QUERY_EXTENSION = 98,
};

// A request of over 256 KB has a second field for its length. `bytes` then starts a word late, so
// that the other fields are at their usual offsets.
typedef struct rtk_x_request {
    uint8_t opcode, detail;
    const uint8_t *bytes;
    size_t size;
} rtk_x_request;

static inline uint16_t rtk_x_16(const void *bytes, size_t offset) {
    uint16_t value;
    memcpy(&value, (const char *)bytes + offset, sizeof value);
    return value;
}

static inline uint32_t rtk_x_32(const void *bytes, size_t offset) {
    uint32_t value;
    memcpy(&value, (const char *)bytes + offset, sizeof value);
    return value;
}

// A field of a request, or 0 if the request is too short for it.
static inline uint16_t rtk_x_half(const rtk_x_request *request, size_t offset) {
    return offset + 2 <= request->size ? rtk_x_16(request->bytes, offset) : 0;
}

static inline uint32_t rtk_x_word(const rtk_x_request *request, size_t offset) {
    return offset + 4 <= request->size ? rtk_x_32(request->bytes, offset) : 0;
}

// As much of a part of the request as is there.
static inline rtk_bytes rtk_x_part(const rtk_x_request *request, size_t offset, size_t size) {
    if (offset > request->size) offset = request->size;
    size_t rest = request->size - offset;
    return (rtk_bytes){request->bytes + offset, size < rest ? size : rest};
}

// The name that InternAtom or QueryExtension asks about.
static inline rtk_bytes rtk_x_asked_name(const rtk_x_request *request) {
    return rtk_x_part(request, 8, rtk_x_half(request, 4));
}

static inline bool rtk_x_is_named(rtk_bytes name, const char *text) {
    return name.size == strlen(text) && memcmp(name.bytes, text, name.size) == 0;
}

// Reads the request at the start of these bytes. Returns its size on the wire, or 0 if a part of it
// has yet to come.
static inline size_t rtk_x_read_request(const uint8_t *bytes, size_t size, rtk_x_request *out) {
    if (size < 4) return 0;
    size_t words = rtk_x_16(bytes, 2), skipped = words ? 0 : 4;
    if (size < 4 + skipped) return 0;
    if (skipped) words = rtk_x_32(bytes, 4) < 2 ? 2 : rtk_x_32(bytes, 4);
    *out = (rtk_x_request){bytes[0], bytes[1], bytes + skipped, words * 4 - skipped};
    return words * 4 <= size ? words * 4 : 0;
}

// The same, for a packet.
static inline size_t rtk_x_packet_size(const uint8_t *bytes, size_t size) {
    if (size < RTK_X_PACKET) return 0;
    bool is_long = bytes[0] == RTK_X_REPLY || (bytes[0] & 0x7f) == RTK_X_GENERIC_EVENT;
    size_t whole = RTK_X_PACKET + (is_long ? 4 * (size_t)rtk_x_32(bytes, 4) : 0);
    return whole <= size ? whole : 0;
}

// Bytes on their way, in retake's own memory. Zero is empty.
typedef struct rtk_x_queue {
    uint8_t *bytes;
    uint32_t start, end, capacity;
} rtk_x_queue;

static inline size_t rtk_x_queue_size(const rtk_x_queue *queue) {
    return queue->end - queue->start;
}

static inline uint8_t *rtk_x_queue_front(const rtk_x_queue *queue) {
    return queue->bytes + queue->start;
}

// Adds that many bytes, for the caller to fill.
static inline uint8_t *rtk_x_queue_extend(rtk_x_queue *queue, size_t size) {
    if (queue->start && queue->end + size >= queue->capacity) {
        memmove(queue->bytes, rtk_x_queue_front(queue), rtk_x_queue_size(queue));
        queue->end -= queue->start;
        queue->start = 0;
    }
    RTK_RESERVE(queue->bytes, queue->capacity, queue->end + size);
    queue->end += (uint32_t)size;
    return queue->bytes + queue->end - size;
}

static inline uint8_t *rtk_x_queue_add(rtk_x_queue *queue, const void *bytes, size_t size) {
    return memcpy(rtk_x_queue_extend(queue, size), bytes, size);
}

static inline void rtk_x_queue_drop(rtk_x_queue *queue, size_t size) {
    queue->start += (uint32_t)size;
    if (queue->start == queue->end) queue->start = queue->end = 0;
}

static inline void rtk_x_queue_free(rtk_x_queue *queue) {
    if (queue->bytes) rtk_give(queue->bytes, queue->capacity);
    *queue = (rtk_x_queue){0};
}

#endif
