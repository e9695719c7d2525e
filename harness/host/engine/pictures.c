// pictures.c: a picture is only ever an aid, so a run that fails to give one changes no verdict.
#include "host/engine/pictures.h"

#include <inttypes.h>
#include <string.h>

#include "host/base/paths.h"
#include "host/picture/png.h"
#include "host/supervise/interrupt.h"

enum { STRIP_LENGTH = 40, SMALL_WIDTH = 160, SMALL_HEIGHT = 100 };

// For a run that the user didn't ask for: it prints nothing and changes no file.
static rtk_subject unseen(const rtk_subject *subject) {
    rtk_subject it = *subject;
    it.echo = NULL;
    it.debugger = NULL;
    it.real_files = false;
    return it;
}

static bool take_missed(void *context, const rtk_frame *frame, const rtk_image *image) {
    const rtk_picture_sink *sink = context;
    return frame->frame < sink->missed_frame || sink->take(sink->context, frame, image);
}

void rtk_run_with_pictures(const rtk_subject *subject, const rtk_once_task *once,
                           rtk_run_result *out) {
    rtk_supervise_once(subject, once, out);
    rtk_picture_sink *sink = once->pictures;
    if (!sink || !sink->missed_frame || sink->stops_at_miss || rtk_interrupted) return;
    rtk_subject again = unseen(subject);
    rtk_picture_sink rest = {sink->wish, take_missed, .context = sink};
    rest.wish.draws_all = true;
    rtk_run_result run;
    rtk_supervise_once(&again, &(rtk_once_task){.follow = &out->choices, .pictures = &rest}, &run);
    rtk_run_free(&run);
}

typedef struct sought {
    uint64_t hash;
    rtk_image image;
} sought;

static bool take_sought(void *context, const rtk_frame *frame, const rtk_image *image) {
    sought *it = context;
    if (!it->hash || frame->picture == it->hash) it->image = rtk_image_copy(image);
    return false;
}

rtk_image rtk_picture_of(const rtk_subject *subject, const rtk_choices *follow, uint32_t frame,
                         uint64_t hash) {
    rtk_subject brief = unseen(subject);
    brief.plan.frames = frame;
    // A suppression's keys belong to one build, and no finding may end this run early.
    for (rtk_verdict kind = RTK_FIRST_FINDING_KIND; !follow && kind < RTK_VERDICT_COUNT; kind++)
        brief.plan.ignored |= RTK_VERDICT_BIT(kind);
    sought it = {.hash = hash};
    rtk_picture_sink sink = {{.also = frame}, take_sought, .context = &it};
    rtk_run_result run;
    rtk_run_with_pictures(&brief, &(rtk_once_task){.follow = follow, .pictures = &sink}, &run);
    rtk_run_free(&run);
    return it.image;
}

bool rtk_refuse_no_pictures(rtk_error *error) {
    rtk_fail(error, NULL, RTK_NOWHERE, "the replay showed no picture in those frames");
    return rtk_hint(error, "the game must show a window; one that calls GL needs libEGL to draw");
}

uint32_t rtk_frame_of_finding(const rtk_run_result *run) {
    if (!run->findings.count) return 0;
    uint32_t frame = run->findings.items->frame, last = rtk_play_last_frame(&run->play);
    return frame < last ? frame : last;
}

static void keep(rtk_play *play, uint32_t frame, bool is_small, const rtk_image *image) {
    rtk_text png = {0};
    rtk_png_encode(image, &png);
    rtk_play_add_picture(play, (rtk_kept_picture){frame, is_small, png.bytes, png.size});
    rtk_text_free(&png);
}

static bool take_for_recording(void *context, const rtk_frame *frame, const rtk_image *image) {
    rtk_run_result *run = context;
    rtk_image small = rtk_image_fit(image, SMALL_WIDTH, SMALL_HEIGHT);
    keep(&run->play, frame->frame, true, &small);
    rtk_image_free(&small);
    if (frame->frame == rtk_frame_of_finding(run)) keep(&run->play, frame->frame, false, image);
    return true;
}

void rtk_illustrate_by(const rtk_subject *subject, rtk_run_result *run, rtk_run_result *again) {
    uint32_t last = rtk_play_last_frame(&run->play), every = last / STRIP_LENGTH + 1;
    rtk_picture_wish wish = {last % every, last, every, .also = rtk_frame_of_finding(run)};
    rtk_picture_sink sink = {wish, take_for_recording, .context = run};
    rtk_run_with_pictures(subject, &(rtk_once_task){.follow = &run->choices, .pictures = &sink},
                          again);
}

bool rtk_can_illustrate(const rtk_subject *subject, const rtk_run_result *run) {
    return !subject->keeps_no_pictures && run->play.is_play && rtk_play_hashes_pictures(&run->play);
}

void rtk_illustrate(const rtk_subject *subject, rtk_run_result *run) {
    if (!rtk_can_illustrate(subject, run) || rtk_interrupted) return;
    rtk_subject brief = unseen(subject);
    brief.plan.frames = rtk_play_last_frame(&run->play); // What follows may be a hang.
    rtk_run_result again;
    rtk_illustrate_by(&brief, run, &again);
    rtk_run_free(&again);
}

// If that fails, the report says how to get the picture from the recording.
void rtk_write_finding_picture(const char *recording, rtk_run_result *run) {
    const rtk_kept_picture *picture = rtk_play_finding_picture(&run->play);
    if (!picture || !run->findings.count) return;
    size_t stem = strlen(recording) - (rtk_has_suffix(recording, ".db") ? strlen(".db") : 0);
    rtk_text path = {0};
    rtk_text_printf(&path, "%.*s.run%" PRId64 ".png", (int)stem, recording, run->id);
    rtk_error unused;
    if (rtk_png_save_bytes(path.bytes, picture->png, picture->size, &unused))
        run->play.picture_file = rtk_run_keep(run, path.bytes);
    rtk_text_free(&path);
}
