// intake_play.c: checks the records that only a play sends. A live game, or its host, may be killed
// at any time. So the play is saved at short intervals, always up to the end of a frame.
#include <string.h>
#include <uv.h>

#include "host/supervise/intake.h"

#define SAVE_EVERY_NS UINT64_C(250000000)

const char *rtk_intake_input(rtk_intake *intake, const rtk_record *record) {
    const rtk_input_record *input = &record->input;
    size_t size = record->size - offsetof(rtk_input_record, data);
    const char *end = memchr(input->data, '\0', size < RTK_MAX_NAME ? size : RTK_MAX_NAME);
    if (!intake->open.play.was_live) return "an input came that wasn't asked for";
    if (!end) return "an input's source has no end";
    rtk_text_add(&intake->input, end + 1, size - (size_t)(end + 1 - input->data));
    if (intake->input.size > RTK_MAX_INPUT) return "an input is too long";
    if (input->continues) return NULL;
    rtk_play_add_input(&intake->open.play, input->data,
                       (rtk_play_input){input->frame, input->call, .size = intake->input.size,
                                        .bytes = intake->input.bytes});
    intake->input.size = 0;
    return NULL;
}

const char *rtk_intake_frame(rtk_intake *intake, const rtk_record *record) {
    const rtk_frame_record *frame = &record->frame;
    rtk_run_result *run = &intake->open;
    rtk_play *play = &run->play;
    if (!intake->request->sends_frames) return "a frame came that wasn't asked for";
    if (frame->frame && frame->frame <= rtk_play_last_frame(play)) return "a frame came twice";
    uint64_t trace = intake->hash ? rtk_trace_hash_value(intake->hash) : 0;
    if (frame->frame)
        RTK_PUSH(&play->frames, (rtk_frame){frame->frame, frame->time_ns, frame->steps,
                                            frame->state, trace, frame->picture});
    if (!play->is_play) return NULL;
    play->is_cut = frame->is_last;
    play->last_step = frame->frame ? 0 : frame->steps;
    play->length_ns = frame->time_ns;
    run->steps = frame->steps;
    rtk_trace_hash_spell(trace, run->trace_hash);
    intake->cut_choices = run->choices.count;
    return NULL;
}

const char *rtk_intake_file(rtk_intake *intake, const rtk_record *record) {
    const rtk_file_record *file = &record->file;
    if (!intake->open.play.is_play) return "a file came that wasn't asked for";
    if (!memchr(file->path, '\0', record->size - offsetof(rtk_file_record, path)))
        return "a file's path has no end";
    if (file->kind >= RTK_ASSET_KINDS) return "a file's kind is unknown";
    rtk_play_add_asset(&intake->open.play, (rtk_asset){file->kind, file->path, file->hash});
    return NULL;
}

void rtk_intake_cut(const rtk_intake *intake, rtk_run_result *run) {
    run->play.is_cut = true;
    run->choices.count = intake->cut_choices;
    if (run->steps) return;
    run->steps = run->play.last_step = 1;
    rtk_trace_hash *empty = rtk_trace_hash_begin();
    rtk_trace_hash_end(empty, run->trace_hash);
}

bool rtk_intake_is_due_to_save(const rtk_intake *intake) {
    return intake->saver && uv_hrtime() - intake->saved_ns >= SAVE_EVERY_NS;
}

bool rtk_intake_save(rtk_intake *intake) {
    rtk_run_result so_far = intake->open;
    rtk_intake_cut(intake, &so_far);
    bool ok = rtk_recorder_save(intake->saver, &so_far, "retake was killed during the play");
    intake->saved_ns = uv_hrtime();
    return ok;
}
