// live_stop.h: ends a game that someone is playing, once retake has been interrupted. The first
// signal is passed on, so that the game can save and quit in its own time. A second cuts it off.
#ifndef RTK_SUPERVISE_LIVE_STOP_H
#define RTK_SUPERVISE_LIVE_STOP_H

#include <sys/types.h>

#include "common/stream/stream.h"

// Zero: the game hasn't been asked.
typedef struct rtk_stop_request {
    uint64_t asked_ns, cut_ns;
    unsigned signals; // How many had come when it was asked.
    bool has_told_user;
} rtk_stop_request;

// Call it often while retake is interrupted. True once the game, which leads a process group, has
// had its time and must be killed.
bool rtk_stop_request_is_due(rtk_stop_request *stop, rtk_stream *stream, pid_t game,
                             uint64_t now_ns);

#endif
