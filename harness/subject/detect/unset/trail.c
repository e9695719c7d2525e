// trail.c: keeps the reference's hashes and output, and compares a later run's with them.
#include "subject/detect/unset/trail.h"

#include <string.h>

#include "subject/run/heap.h"
#include "subject/run/run.h"

static rtk_trail *trail;
static struct {
    rtk_trail_end now;
    size_t output_size;
    bool output_differs;
} own;

static void note_end(void) {
    trail->end = own.now;
    if (trail->is_reference) {
        trail->reference = own.now;
        return;
    }
    const rtk_trail_end *reference = &trail->reference;
    if (trail->parted_at) return;
    if (own.now.ticks == reference->ticks && own.now.hash != reference->hash)
        trail->parted_at = own.now.ticks + !own.now.ticks;
    else if (own.now.ticks < reference->ticks && !own.now.was_cut)
        trail->parted_at = own.now.ticks + 1;
}

void rtk_trail_begin(rtk_trail *shared) {
    trail = shared;
    if (!trail) return;
    trail->agreed_at = trail->first;
    trail->parted_at = 0;
    if (trail->is_reference) {
        trail->stride = 1;
        trail->output_size = 0;
    }
    rtk_run_on_end(note_end);
}

uint64_t rtk_trail_ticks(void) {
    return own.now.ticks;
}

void rtk_trail_mix(uint64_t value) {
    uint64_t product = (own.now.hash ^ value) * 0x9e3779b97f4a7c15u;
    own.now.hash = (product ^ product >> 32) + 1;
}

static noreturn void cut(void) {
    own.now.was_cut = true;
    rtk_run_end(RTK_ENDED_NORMALLY, RTK_OK);
}

static noreturn void part(void) {
    trail->parted_at = own.now.ticks;
    cut();
}

static void keep_hash(uint64_t index) {
    trail->hashes[index] = (uint32_t)own.now.hash;
    if (index + 1 < RTK_TRAIL_HASHES) return;
    for (size_t i = 0; i < RTK_TRAIL_HASHES / 2; i++) trail->hashes[i] = trail->hashes[i * 2 + 1];
    trail->stride *= 2;
}

void rtk_trail_tick(uint64_t value) {
    uint64_t tick = ++own.now.ticks;
    if (!trail) return;
    rtk_trail_mix(value);
    if (!trail->is_reference && (own.output_differs || tick > trail->reference.ticks)) part();
    if (tick > trail->first && ((tick - trail->first) & (trail->stride - 1)) == 0) {
        uint64_t index = ((tick - trail->first) >> __builtin_ctzl(trail->stride)) - 1;
        if (trail->is_reference)
            keep_hash(index);
        else if (trail->hashes[index] != (uint32_t)own.now.hash)
            part();
        trail->agreed_at = tick;
    }
    if (tick == trail->last) cut();
}

static bool is_text(const uint8_t *bytes, size_t size) {
    for (size_t i = 0; i < size; i++)
        if (bytes[i] > '~' || (bytes[i] < ' ' && (bytes[i] < '\t' || bytes[i] > '\r')))
            return false;
    return true;
}

// It goes by bits, since the rest of a bit-field's byte is padding too.
static bool shows_only_the_fill(uint8_t kept, uint8_t own_byte, uint8_t fill) {
    return ((kept ^ own_byte) & ((kept ^ RTK_HEAP_PATTERN) | (own_byte ^ fill))) == 0;
}

void rtk_trail_mix_output(const uint8_t *bytes, size_t size, uint8_t fill) {
    if (!trail) return;
    rtk_trail_mix(size);
    size_t room = (trail->is_reference ? RTK_TRAIL_OUTPUT : trail->output_size) - own.output_size;
    if (size > room) size = room;
    uint8_t *kept = trail->output + own.output_size;
    own.output_size += size;
    if (trail->is_reference) {
        memcpy(kept, bytes, size);
        trail->output_size = own.output_size;
    } else if (memcmp(kept, bytes, size) != 0) {
        own.output_differs = is_text(kept, size);
        for (size_t i = 0; i < size && !trail->skips_binary; i++)
            own.output_differs |= !shows_only_the_fill(kept[i], bytes[i], fill);
    }
}
