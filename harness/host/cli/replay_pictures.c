// replay_pictures.c: writes each picture as it comes, so that a long play needs no more memory.
#include "host/cli/replay_pictures.h"

#include <inttypes.h>

#include "host/base/paths.h"
#include "host/base/words.h"
#include "host/engine/pictures.h"
#include "host/picture/difference.h"
#include "host/picture/png.h"
#include "host/picture/video.h"
#include "host/store/folders.h"
#include "host/target/program.h"
#include "host/target/recorded.h"

// One of the options that show frames, or NULL.
static const char *showing_option(const rtk_options *options) {
    return options->pictures ? "--pictures"
           : options->video  ? "--video"
           : options->watch  ? "--watch"
                             : NULL;
}

uint32_t rtk_last_frame_asked(const rtk_options *options) {
    uint64_t last = options->spec.plan.frames;
    return last < UINT32_MAX ? (uint32_t)last : UINT32_MAX;
}

static bool refuse_pair(const char *one, const char *other, rtk_error *error) {
    return rtk_fail(error, NULL, RTK_NOWHERE, "%s can't be used with %s", one, other);
}

bool rtk_check_picture_usage(const rtk_options *options, rtk_error *error) {
    const rtk_spec *spec = &options->spec;
    const char *showing = showing_option(options);
    if (spec->frame && !spec->gdb && !spec->gdb_server && !showing)
        return rtk_fail(error, NULL, RTK_NOWHERE,
                        "--frame needs --gdb, --watch, --pictures or --video");
    if (spec->plan.frames && !showing)
        return rtk_fail(error, NULL, RTK_NOWHERE, "--frames needs --watch, --pictures or --video");
    if (spec->plan.frames && spec->plan.frames < spec->frame) {
        rtk_fail(error, NULL, RTK_NOWHERE, "--frames %" PRIu64 " comes before --frame %" PRIu64,
                 spec->plan.frames, spec->frame);
        return rtk_hint(error, "--frames gives the last frame, and not a count");
    }
    if (showing && (spec->gdb || spec->gdb_server)) return refuse_pair(showing, "--gdb", error);
    // To seek, --watch makes the run again.
    if (options->watch && (options->pictures || options->video || spec->db || spec->real_files))
        return refuse_pair("--watch",
                           spec->db           ? "--db"
                           : spec->real_files ? "--real-files"
                                              : showing,
                           error);
    if (!options->video || !(rtk_same_file(options->video, spec->operands.items[0]) ||
                             (spec->db && rtk_same_file(options->video, spec->db))))
        return true;
    rtk_fail(error, options->video, RTK_NOWHERE, "this would overwrite a recording");
    return rtk_hint(error, "give --video another file");
}

bool rtk_check_picture_frames(const rtk_options *options, const rtk_run_result *stored,
                              rtk_error *error) {
    const char *path = options->spec.operands.items[0], *showing = showing_option(options);
    uint32_t last = rtk_play_last_frame(&stored->play);
    if (!showing || (last && options->spec.frame <= last)) return true;
    if (!stored->play.is_play) {
        rtk_fail(error, path, RTK_NOWHERE, "run %" PRId64 " is no play, and %s shows only plays",
                 stored->id, showing);
        return rtk_hint(error, "`retake record -- PROGRAM` records one");
    }
    rtk_fail(error, path, RTK_NOWHERE, "the play has no frame %" PRIu64,
             options->spec.frame ? options->spec.frame : 1);
    if (!last) return rtk_hint(error, "the game ended before it had shown anything");
    return rtk_hint(error, "its last whole frame is %" PRIu32, last);
}

typedef struct files {
    const rtk_options *options;
    const rtk_play *recorded;
    char *ffmpeg;
    rtk_video *video;
    uint64_t count;
    // With --inputs-only: the first picture that isn't the recorded one.
    uint32_t changed_frame;
    rtk_image changed;
    bool has_failed;
    rtk_error *error;
} files;

// The caller frees the result.
static char *path_of(const files *it, uint32_t frame, const char *suffix) {
    char name[64];
    snprintf(name, sizeof name, "%06" PRIu32 "%s.png", frame, suffix);
    return rtk_path_join(it->options->pictures, name);
}

static bool open_files(files *it) {
    const rtk_options *options = it->options;
    char *first = options->pictures ? path_of(it, 1, "") : NULL;
    bool ok = !first || rtk_make_folders_for(first, it->error);
    free(first);
    if (!ok || !options->video) return ok;
    it->ffmpeg = rtk_command_find("ffmpeg", it->error);
    if (it->ffmpeg)
        return (it->video = rtk_video_open(it->ffmpeg, options->video, it->recorded, it->error));
    rtk_fail(it->error, NULL, RTK_NOWHERE, "--video needs ffmpeg, which isn't in PATH");
    return rtk_hint(it->error, "install it, as with `apt-get install ffmpeg`, or use --pictures");
}

static bool write_picture(void *context, const rtk_frame *frame, const rtk_image *image) {
    files *it = context;
    it->count++;
    const rtk_frame *then = rtk_play_frame(it->recorded, frame->frame);
    if (it->options->spec.inputs_only && !it->changed_frame && then && then->picture &&
        then->picture != frame->picture) {
        it->changed_frame = frame->frame;
        it->changed = rtk_image_copy(image);
    }
    char *path = it->options->pictures ? path_of(it, frame->frame, "") : NULL;
    it->has_failed = path && !rtk_png_save(path, image, it->error);
    free(path);
    return !it->has_failed && (!it->video || rtk_video_add(it->video, frame->time_ns, image));
}

static void show_difference(const files *it, const rtk_subject *subject,
                            const rtk_run_result *stored, rtk_text *report) {
    rtk_subject old = *subject;
    old.executable = old.target.binary = rtk_recorded_build(stored);
    if (!old.executable || !rtk_play_hashes_pictures(&stored->play)) return;
    old.target.arguments = stored->target.arguments;
    old.plan.muted = stored->plan.muted;
    rtk_image before = rtk_picture_of(&old, &stored->choices, it->changed_frame,
                                      rtk_play_frame(it->recorded, it->changed_frame)->picture);
    char *path = path_of(it, it->changed_frame, "-difference");
    if (before.pixels) rtk_difference_show(&before, &it->changed, it->changed_frame, path, report);
    free(path);
    rtk_image_free(&before);
}

static void put_written(const char *what, const char *path, uint64_t count, rtk_text *report) {
    if (!path || !count) return;
    rtk_text_printf(report, "%s: ", what);
    rtk_put_printable(report, path);
    rtk_text_puts(report, " (");
    rtk_put_count(report, count, "frame");
    rtk_text_puts(report, ")\n");
}

// For a replay that writes nothing, and has a frame worth seeing that no recording holds.
static void offer_picture(const rtk_replayed *replayed, rtk_text *report) {
    const rtk_run_result *run = &replayed->run;
    if (rtk_play_finding_picture(&run->play) || !rtk_play_hashes_pictures(&run->play)) return;
    uint32_t frame = run->findings.count ? rtk_frame_of_finding(run) : replayed->picture_frame;
    if (frame)
        rtk_text_printf(report,
                        "picture: add --pictures DIR --frame %" PRIu32 " --frames %" PRIu32 "\n",
                        frame, frame);
}

bool rtk_replay_to_files(const rtk_options *options, const rtk_subject *subject,
                         const rtk_replay_task *task, rtk_replayed *out, rtk_text *report,
                         rtk_error *error) {
    *out = (rtk_replayed){0};
    files it = {options, &task->stored->run.play, .error = error};
    uint32_t first = options->spec.frame ? (uint32_t)options->spec.frame : 1;
    rtk_picture_sink sink = {{first, task->last_frame ? task->last_frame : UINT32_MAX, .every = 1},
                             write_picture,
                             .context = &it};
    rtk_replay_task drawn = *task;
    drawn.pictures = showing_option(options) ? &sink : NULL;
    bool ok = open_files(&it) && rtk_replay(subject, &drawn, out, error) && !it.has_failed;
    rtk_error unused;
    if (it.video) ok &= rtk_video_close(it.video, ok ? error : &unused);
    // Any other verdict says why the run didn't get that far.
    if (ok && drawn.pictures && !it.count && out->run.verdict == RTK_OK)
        ok = rtk_refuse_no_pictures(error);

    put_written("pictures", options->pictures, it.count, report);
    put_written("video", options->video, it.count, report);
    if (ok && it.changed_frame && options->pictures)
        show_difference(&it, subject, &task->stored->run, report);
    if (ok && !drawn.pictures) offer_picture(out, report);
    if (ok && drawn.pictures && !it.count) rtk_text_puts(report, "pictures: none was shown\n");
    rtk_image_free(&it.changed);
    free(it.ffmpeg);
    return ok;
}
