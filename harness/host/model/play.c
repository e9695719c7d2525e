// play.c: keeps a play's inputs in the order in which they came, and sorts them into a tape.
#include "host/model/play.h"

#include <stdio.h>
#include <string.h>

#include "common/stream/stream.h"

// A game has a few dozen sources, and the busy ones come early.
static uint32_t index_of(rtk_play *play, const char *source) {
    for (size_t i = 0; i < play->sources.count; i++)
        if (strcmp(play->sources.items[i], source) == 0) return (uint32_t)i;
    RTK_PUSH(&play->sources, rtk_arena_copy(&play->arena, source, strlen(source)));
    return (uint32_t)play->sources.count - 1;
}

void rtk_play_add_input(rtk_play *play, const char *source, rtk_play_input input) {
    input.source = index_of(play, source);
    input.bytes = rtk_arena_copy(&play->arena, input.size ? input.bytes : "", input.size);
    RTK_PUSH(&play->inputs, input);
}

void rtk_play_add_asset(rtk_play *play, rtk_asset asset) {
    asset.path = rtk_arena_copy(&play->arena, asset.path, strlen(asset.path));
    RTK_PUSH(&play->assets, asset);
}

void rtk_play_add_picture(rtk_play *play, rtk_kept_picture picture) {
    picture.png = rtk_arena_copy(&play->arena, picture.size ? picture.png : "", picture.size);
    RTK_PUSH(&play->pictures, picture);
}

const rtk_kept_picture *rtk_play_finding_picture(const rtk_play *play) {
    for (size_t i = 0; i < play->pictures.count; i++)
        if (!play->pictures.items[i].is_small) return &play->pictures.items[i];
    return NULL;
}

static int compare_frame(const void *frame, const void *item) {
    uint32_t sought = *(const uint32_t *)frame, found = ((const rtk_frame *)item)->frame;
    return (sought > found) - (sought < found);
}

const rtk_frame *rtk_play_frame(const rtk_play *play, uint32_t frame) {
    if (!play->frames.count) return NULL;
    return bsearch(&frame, play->frames.items, play->frames.count, sizeof(rtk_frame),
                   compare_frame);
}

bool rtk_play_hashes_pictures(const rtk_play *play) {
    bool has_any = false;
    for (size_t i = 0; i < play->frames.count; i++) {
        uint64_t hash = play->frames.items[i].picture;
        if (hash && hash >> RTK_PICTURE_HASH_BITS != RTK_PICTURE_HASH_FORM) return false;
        has_any |= hash != 0;
    }
    return has_any;
}

size_t rtk_play_tape_size(const rtk_play *play) {
    size_t size = play->sources.count * sizeof(rtk_tape_source);
    for (size_t i = 0; i < play->inputs.count; i++)
        size += rtk_tape_footprint(play->inputs.items[i].size);
    return size;
}

void rtk_play_write_tape(const rtk_play *play, char *out) {
    size_t *places = rtk_alloc((play->sources.count + 1) * sizeof *places), used = 0;
    for (size_t i = 0; i < play->inputs.count; i++)
        places[play->inputs.items[i].source] += rtk_tape_footprint(play->inputs.items[i].size);
    for (size_t i = 0; i < play->sources.count; i++) {
        rtk_tape_source *header = (rtk_tape_source *)(out + used);
        snprintf(header->name, sizeof header->name, "%s", play->sources.items[i]);
        header->size = places[i];
        places[i] = used + sizeof *header;
        used = places[i] + header->size;
    }
    for (size_t i = 0; i < play->inputs.count; i++) {
        const rtk_play_input *input = &play->inputs.items[i];
        rtk_tape_entry *entry = (rtk_tape_entry *)(out + places[input->source]);
        *entry = (rtk_tape_entry){input->frame, input->call, input->size};
        memcpy(entry + 1, input->bytes, input->size);
        places[input->source] += rtk_tape_footprint(input->size);
    }
    free(places);
}

void rtk_play_free(rtk_play *play) {
    free(play->sources.items);
    free(play->inputs.items);
    free(play->frames.items);
    free(play->assets.items);
    free(play->pictures.items);
    rtk_arena_free(&play->arena);
    *play = (rtk_play){0};
}
