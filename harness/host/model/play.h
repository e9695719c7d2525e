// play.h: what a run of a game adds to a run: its inputs, its frames and the files that it read.
#ifndef RTK_MODEL_PLAY_H
#define RTK_MODEL_PLAY_H

#include <stdbool.h>
#include <stdint.h>

#include "common/base/alloc.h"
#include "common/base/arena.h"
#include "common/stream/records.h"

typedef struct rtk_play_input {
    uint32_t frame, call;
    uint32_t source; // An index.
    size_t size;
    const char *bytes;
} rtk_play_input;

typedef struct rtk_frame {
    uint32_t frame;
    uint64_t time_ns, steps;
    uint64_t state;   // 0: the game hashed nothing.
    uint64_t trace;   // The trace hash of all the events so far.
    uint64_t picture; // Of what it gave the screen, or 0.
} rtk_frame;

typedef struct rtk_asset {
    rtk_asset_kind kind;
    const char *path;
    uint64_t hash; // 0: there was no such thing.
} rtk_asset;

// A frame's picture, as a recording keeps it.
typedef struct rtk_kept_picture {
    uint32_t frame;
    bool is_small; // It is one of the timeline's strip, and not a finding's.
    const char *png;
    size_t size;
} rtk_kept_picture;

// Zero is empty, and no play.
typedef struct rtk_play {
    bool is_play;
    bool was_live;      // Then its events were hashed, and not kept.
    bool is_cut;        // It ends with its last frame, or at `last_step`, and not by itself.
    uint64_t last_step; // 0 unless it is cut well after its last frame.
    uint64_t length_ns; // Of the live run.
    RTK_ARRAY(const char *) sources;
    RTK_ARRAY(rtk_play_input) inputs;
    RTK_ARRAY(rtk_frame) frames;
    RTK_ARRAY(rtk_asset) assets;
    RTK_ARRAY(rtk_kept_picture) pictures; // In the order of their frames.
    const char *picture_file; // Where this command has written its finding's picture, or NULL.
    rtk_arena arena;
} rtk_play;

// Each copies what it is given.
void rtk_play_add_input(rtk_play *play, const char *source, rtk_play_input input);
void rtk_play_add_asset(rtk_play *play, rtk_asset asset);
void rtk_play_add_picture(rtk_play *play, rtk_kept_picture picture);
// NULL if it has none.
const rtk_kept_picture *rtk_play_finding_picture(const rtk_play *play);

static inline uint32_t rtk_play_last_frame(const rtk_play *play) {
    return play->frames.count ? play->frames.items[play->frames.count - 1].frame : 0;
}

// NULL if it has no such frame.
const rtk_frame *rtk_play_frame(const rtk_play *play, uint32_t frame);
// Whether its frames have picture hashes of today's form.
bool rtk_play_hashes_pictures(const rtk_play *play);

// The inputs as a subject reads them. `out` is zeroed, and has room for rtk_play_tape_size bytes.
size_t rtk_play_tape_size(const rtk_play *play);
void rtk_play_write_tape(const rtk_play *play, char *out);

void rtk_play_free(rtk_play *play);

#endif
