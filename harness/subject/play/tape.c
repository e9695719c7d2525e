// tape.c: keeps a cursor in each source's entries. The host has laid the tape out, and checked it.
#include "subject/play/tape.h"

#include <string.h>

#include "subject/base/digest.h"
#include "subject/base/format.h"
#include "subject/base/map.h"
#include "subject/base/memory.h"
#include "subject/base/system.h"
#include "subject/model/output.h"
#include "subject/run/elapsed.h"

struct rtk_source {
    char name[RTK_MAX_NAME];
    uint32_t frame, call;        // Of the latest call.
    uint64_t last_digest;        // Of the bytes that were last noted.
    const char *next, *end;      // The entries that have yet to be taken.
    const rtk_tape_entry *taken; // The latest that was, or NULL.
};

static rtk_map sources;

static void find_entries(rtk_source *source) {
    rtk_span span = rtk_run.request->tape;
    const char *at = (const char *)rtk_run.stream + span.offset, *end = at + span.size;
    while (at < end) {
        const rtk_tape_source *header = (const rtk_tape_source *)at;
        at += sizeof *header + header->size;
        if (strcmp(header->name, source->name) != 0) continue;
        source->next = (const char *)(header + 1);
        source->end = at;
        return;
    }
}

rtk_source *rtk_source_named(const char *name) {
    uint64_t *known = rtk_map_at(&sources, rtk_digest(0, name, strlen(name)));
    if (*known) return (rtk_source *)*known;
    rtk_source *source = rtk_take(sizeof *source);
    *known = (uintptr_t)source;
    rtk_format(source->name, sizeof source->name, "%s", name);
    find_entries(source);
    return source;
}

void rtk_tape_turn(rtk_source *source) {
    if (source->frame != rtk_elapsed.frame) source->call = 0;
    source->frame = rtk_elapsed.frame;
    source->call += source->call < UINT32_MAX;
}

void rtk_tape_add(rtk_source *source, const void *bytes, size_t size) {
    if (!rtk_run.is_live) return;
    if (size > RTK_MAX_INPUT)
        rtk_run_give_up("%s gave more than the %d MB that one input may have", source->name,
                        RTK_MAX_INPUT >> 20);
    rtk_input_record record;
    record.frame = source->frame;
    record.call = source->call;
    char *start = stpcpy(record.data, source->name) + 1;
    size_t done = 0;
    do {
        size_t part = size - done < RTK_INPUT_PART ? size - done : RTK_INPUT_PART;
        if (part) memcpy(start, (const char *)bytes + done, part);
        done += part;
        record.continues = done < size;
        rtk_run_send(RTK_RECORD_INPUT, &record, (size_t)(start - (char *)&record) + part);
    } while (done < size);
}

void rtk_tape_note(rtk_source *source, const void *bytes, size_t size) {
    if (!rtk_run.is_live) return;
    uint64_t digest = rtk_digest(0, bytes, size);
    if (digest != source->last_digest) rtk_tape_add(source, bytes, size);
    source->last_digest = digest;
}

const rtk_tape_entry *rtk_tape_peek(const rtk_source *source) {
    return source->next < source->end ? (const rtk_tape_entry *)source->next : NULL;
}

const rtk_tape_entry *rtk_tape_after(const rtk_source *source, const rtk_tape_entry *entry) {
    const char *next = (const char *)entry + rtk_tape_footprint(entry->size);
    return next < source->end ? (const rtk_tape_entry *)next : NULL;
}

void rtk_tape_skip(rtk_source *source) {
    source->taken = rtk_tape_peek(source);
    if (source->taken && rtk_output_is_compared() && !strstr(source->name, "clock"))
        rtk_output_note_input();
    if (source->taken) source->next += rtk_tape_footprint(source->taken->size);
}

const rtk_tape_entry *rtk_tape_take(rtk_source *source) {
    const rtk_tape_entry *entry = rtk_tape_peek(source);
    if (!entry || entry->frame > source->frame ||
        (entry->frame == source->frame && entry->call > source->call))
        return NULL;
    rtk_tape_skip(source);
    return entry;
}

const rtk_tape_entry *rtk_tape_state(rtk_source *source) {
    while (rtk_tape_take(source)) continue;
    return source->taken ? source->taken : rtk_tape_peek(source);
}

bool rtk_entry_copy(const rtk_tape_entry *entry, void *out, size_t size) {
    if (entry) memcpy(out, rtk_entry_bytes(entry), entry->size < size ? entry->size : size);
    return entry != NULL;
}

void rtk_tape_value(rtk_source *source, void *value, size_t size) {
    rtk_tape_turn(source);
    rtk_tape_note(source, value, size);
    rtk_entry_copy(rtk_tape_state(source), value, size);
}

const char *rtk_tape_text(rtk_source *source, const char *text) {
    rtk_tape_turn(source);
    rtk_tape_note(source, text, text ? strlen(text) + 1 : 0);
    const rtk_tape_entry *entry = rtk_tape_state(source);
    if (!entry) return text;
    const char *bytes = rtk_entry_bytes(entry);
    return entry->size && !bytes[entry->size - 1] ? bytes : NULL;
}

char *rtk_text_for_game(const char *text) {
    RTK_APART static char room[1 << 16];
    static size_t used;
    if (!text) return NULL;
    size_t size = strlen(text) + 1;
    if (size > sizeof room - used) return memcpy(rtk_take(size), text, size);
    used += size;
    return memcpy(room + used - size, text, size);
}
