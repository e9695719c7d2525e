// replay_pictures.h: the options of `retake replay` that show its frames.
#ifndef RTK_CLI_REPLAY_PICTURES_H
#define RTK_CLI_REPLAY_PICTURES_H

#include "host/cli/options.h"
#include "host/engine/replay.h"

bool rtk_check_picture_usage(const rtk_options *options, rtk_error *error);
// Whether the recorded run has what those options ask to see.
bool rtk_check_picture_frames(const rtk_options *options, const rtk_run_result *stored,
                              rtk_error *error);
// --frames, or 0.
uint32_t rtk_last_frame_asked(const rtk_options *options);

// As rtk_replay, and writes what --pictures and --video ask for. `report` gets whole lines about
// that, or about what they could show.
bool rtk_replay_to_files(const rtk_options *options, const rtk_subject *subject,
                         const rtk_replay_task *task, rtk_replayed *out, rtk_text *report,
                         rtk_error *error);

#endif
