// stream.c: a ring of records with one writer and one reader. A record shows only once it is whole,
// so a writer that dies at any instruction leaves a ring that reads cleanly.
#include "common/stream/stream.h"

#include <string.h>

typedef struct header {
    uint32_t type, size;
} header;

static const struct {
    size_t least, most;
} sizes[RTK_RECORD_TYPE_COUNT] = {
    [RTK_RECORD_NAME] = {1, sizeof(rtk_name_record)},
    [RTK_RECORD_OBJECT] = {sizeof(rtk_object_record), sizeof(rtk_object_record)},
    [RTK_RECORD_EVENT] = {sizeof(rtk_event_record), sizeof(rtk_event_record)},
    [RTK_RECORD_CHOICE] = {sizeof(rtk_choice), sizeof(rtk_choice)},
    [RTK_RECORD_MODULE] = {offsetof(rtk_module_record, path) + 1, sizeof(rtk_module_record)},
    [RTK_RECORD_FINDING] = {offsetof(rtk_finding_record, sites), sizeof(rtk_finding_record)},
    [RTK_RECORD_END] = {sizeof(rtk_end_record), sizeof(rtk_end_record)},
    [RTK_RECORD_WHY] = {offsetof(rtk_finding_record, sites), sizeof(rtk_finding_record)},
    [RTK_RECORD_WAKE] = {offsetof(rtk_finding_record, sites), sizeof(rtk_finding_record)},
    [RTK_RECORD_STACKS] = {offsetof(rtk_finding_record, sites), sizeof(rtk_finding_record)},
    [RTK_RECORD_ORIGIN] = {sizeof(rtk_origin_record), sizeof(rtk_origin_record)},
    [RTK_RECORD_BLOCK] = {sizeof(rtk_block_record), sizeof(rtk_block_record)},
    [RTK_RECORD_REGISTERS] = {sizeof(rtk_registers), sizeof(rtk_registers)},
    [RTK_RECORD_WORDS] = {sizeof(rtk_word), sizeof(rtk_words_record)},
    [RTK_RECORD_TURN] = {sizeof(rtk_turn_record), sizeof(rtk_turn_record)},
    [RTK_RECORD_STOP] = {sizeof(rtk_site_record), sizeof(rtk_site_record)},
    [RTK_RECORD_PIN] = {1, sizeof(rtk_pin_record)},
    [RTK_RECORD_INPUT] = {offsetof(rtk_input_record, data) + 1, sizeof(rtk_input_record)},
    [RTK_RECORD_FRAME] = {sizeof(rtk_frame_record), sizeof(rtk_frame_record)},
    [RTK_RECORD_FILE] = {offsetof(rtk_file_record, path) + 1, sizeof(rtk_file_record)},
    [RTK_RECORD_PIXELS] = {offsetof(rtk_pixels_record, pixels), sizeof(rtk_pixels_record)},
};

// Padding keeps each header in one piece; only a body wraps round.
static size_t footprint(size_t size) {
    return sizeof(header) + ((size + sizeof(header) - 1) & ~(sizeof(header) - 1));
}

static size_t before_wrap(size_t offset, size_t size) {
    return size < RTK_RING_BYTES - offset ? size : RTK_RING_BYTES - offset;
}

bool rtk_stream_write(rtk_stream *stream, rtk_record_type type, const void *body, size_t size) {
    uint64_t at = atomic_load_explicit(&stream->written, memory_order_relaxed);
    uint64_t read = atomic_load_explicit(&stream->read, memory_order_acquire);
    if (at + footprint(size) - read > RTK_RING_BYTES) return false;

    memcpy(stream->ring + at % RTK_RING_BYTES, &(header){type, (uint32_t)size}, sizeof(header));
    size_t offset = (at + sizeof(header)) % RTK_RING_BYTES, first = before_wrap(offset, size);
    memcpy(stream->ring + offset, body, first);
    if (first < size) memcpy(stream->ring, (const char *)body + first, size - first);
    atomic_store_explicit(&stream->written, at + footprint(size), memory_order_release);
    return true;
}

rtk_read_result rtk_stream_read(rtk_stream *stream, uint64_t *cursor, rtk_record *out) {
    uint64_t ready = atomic_load_explicit(&stream->written, memory_order_acquire) - *cursor;
    if (ready == 0) return RTK_READ_EMPTY;
    if (ready > RTK_RING_BYTES) return RTK_READ_CORRUPT;

    header head;
    memcpy(&head, stream->ring + *cursor % RTK_RING_BYTES, sizeof head);
    if (head.type >= RTK_RECORD_TYPE_COUNT || head.size < sizes[head.type].least ||
        head.size > sizes[head.type].most || footprint(head.size) > ready)
        return RTK_READ_CORRUPT;

    out->type = head.type;
    out->size = head.size;
    char *body = (char *)out + offsetof(rtk_record, name);
    size_t offset = (*cursor + sizeof head) % RTK_RING_BYTES;
    size_t first = before_wrap(offset, head.size);
    memcpy(body, stream->ring + offset, first);
    if (first < head.size) memcpy(body + first, stream->ring, head.size - first);
    *cursor += footprint(head.size);
    atomic_store_explicit(&stream->read, *cursor, memory_order_release);
    return RTK_READ_RECORD;
}
