// replay_play.h: the part of `retake replay` for a play, which is compared frame by frame.
#ifndef RTK_CLI_REPLAY_PLAY_H
#define RTK_CLI_REPLAY_PLAY_H

#include "host/cli/command.h"
#include "host/cli/recorded.h"

rtk_exit rtk_replay_play(const rtk_options *options, const rtk_recorded_subject *loaded,
                         const rtk_run *stored, rtk_error *error);

#endif
