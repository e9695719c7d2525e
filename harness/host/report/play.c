// play.c: compares two runs frame by frame, and file by file.
#include "host/report/play.h"

#include <inttypes.h>
#include <string.h>

#include "host/base/words.h"

enum { MOST_FILES_NAMED = 3 };

void rtk_play_describe(const rtk_play *play, rtk_text *out) {
    rtk_put_count(out, play->frames.count, "frame");
    rtk_text_printf(out, " in %.1f s", (double)play->length_ns / 1e9);
}

static size_t common_frames(const rtk_play *a, const rtk_play *b) {
    return a->frames.count < b->frames.count ? a->frames.count : b->frames.count;
}

uint32_t rtk_play_departure(const rtk_play *recorded, const rtk_play *now, bool to_the_end,
                            rtk_text *out) {
    size_t common = common_frames(recorded, now);
    for (size_t i = 0; i < common; i++) {
        const rtk_frame *then = &recorded->frames.items[i], *frame = &now->frames.items[i];
        if (then->state == frame->state && then->trace == frame->trace) continue;
        rtk_text_printf(out, "the replay departs in frame %" PRIu32 ": ", then->frame);
        if (then->state == frame->state)
            rtk_text_puts(out, "its events aren't the recorded ones");
        else
            rtk_text_printf(out,
                            "its state hash is %016" PRIx64 ", and the recorded one %016" PRIx64,
                            frame->state, then->state);
        return then->frame;
    }
    if (!to_the_end || recorded->frames.count == now->frames.count) return 0;
    bool is_short = common < recorded->frames.count;
    uint32_t frame = (is_short ? recorded : now)->frames.items[common].frame;
    rtk_text_printf(out, "the replay departs in frame %" PRIu32 ": %s", frame,
                    is_short ? "it ends there, and the recorded run went on"
                             : "it goes on, and the recorded run ended there");
    return frame;
}

// The first frame's steps are left out, since starting up takes some over paths and the
// environment.
uint32_t rtk_play_detour(const rtk_play *recorded, const rtk_play *now, bool by_steps,
                         rtk_text *out) {
    bool by_pictures = rtk_play_hashes_pictures(recorded);
    for (size_t i = 0; i < common_frames(recorded, now); i++) {
        const rtk_frame *then = &recorded->frames.items[i], *frame = &now->frames.items[i];
        bool looks_alike = !by_pictures || then->picture == frame->picture;
        if (looks_alike &&
            (i == 0 || !by_steps || then->steps - then[-1].steps == frame->steps - frame[-1].steps))
            continue;
        rtk_text_printf(out, "frame %" PRIu32 " %s than the recorded one", then->frame,
                        looks_alike ? "took other steps" : "draws another picture");
        return then->frame;
    }
    return 0;
}

static const rtk_asset *find_asset(const rtk_play *play, const rtk_asset *like, size_t likely,
                                   bool by_hash) {
    for (size_t i = 0; i < play->assets.count; i++) {
        const rtk_asset *it = &play->assets.items[(likely + i) % play->assets.count];
        if (it->kind == like->kind &&
            (by_hash ? it->hash == like->hash : strcmp(it->path, like->path) == 0))
            return it;
    }
    return NULL;
}

// NULL if it is the same.
static const char *change_in(const rtk_play *recorded, const rtk_asset *now, size_t likely) {
    const rtk_asset *then = find_asset(recorded, now, likely, false);
    // An argument may have given the same file another path.
    if (!then)
        return now->kind != RTK_ASSET_CONTENTS || find_asset(recorded, now, likely, true) ? NULL
               : now->hash ? "is none that the recorded run read"
                           : "is missing";
    return then->hash == now->hash ? NULL
           : !now->hash            ? "is missing, and was there for the recording"
           : !then->hash           ? "wasn't there for the recording"
                                   : "has changed since it was recorded";
}

static bool was_just_named(const rtk_strings *paths, const char *path) {
    return paths->count && strcmp(paths->items[paths->count - 1], path) == 0;
}

void rtk_play_changed_files(const rtk_play *recorded, const rtk_play *now, rtk_strings *paths,
                            rtk_text *out) {
    for (size_t i = 0; i < now->assets.count; i++) {
        const rtk_asset *file = &now->assets.items[i];
        const char *change = file->kind <= RTK_ASSET_LISTING ? change_in(recorded, file, i) : NULL;
        if (!change || was_just_named(paths, file->path)) continue;
        RTK_PUSH(paths, file->path);
        if (paths->count > MOST_FILES_NAMED) continue;
        rtk_text_printf(out, "%sthe %s %s %s", paths->count > 1 ? "; " : "",
                        file->kind == RTK_ASSET_LISTING ? "list of files in" : "file", file->path,
                        change);
    }
    if (paths->count > MOST_FILES_NAMED)
        rtk_text_printf(out, "; and %zu more have changed", paths->count - MOST_FILES_NAMED);
}

void rtk_play_changed_settings(const rtk_play *recorded, const rtk_play *now, rtk_text *out) {
    for (size_t i = 0; i < now->assets.count; i++) {
        const rtk_asset *it = &now->assets.items[i];
        const rtk_asset *then =
            it->kind == RTK_ASSET_VARIABLE ? find_asset(recorded, it, i, false) : NULL;
        if (!then || then->hash == it->hash) continue;
        rtk_text_printf(out, "%sthe variable %s isn't as it was for the recording",
                        out->size ? "; " : "", it->path);
    }
}
