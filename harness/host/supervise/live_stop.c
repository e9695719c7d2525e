// live_stop.c: even a game that is cut off may finish its frame, so that its play replays to the
// very end.
#include "host/supervise/live_stop.h"

#include <stdio.h>

#include "host/supervise/interrupt.h"

// `timeout` signals both its child and the child's group, so one request may come as two.
#define LEAST_TIME_TO_QUIT_NS UINT64_C(500000000)
#define LINGERS_AFTER_NS UINT64_C(2000000000)
#define TIME_TO_END_FRAME_NS UINT64_C(1000000000)

bool rtk_stop_request_is_due(rtk_stop_request *stop, rtk_stream *stream, pid_t game,
                             uint64_t now_ns) {
    (void)game;
    if (stop->cut_ns) return now_ns - stop->cut_ns > TIME_TO_END_FRAME_NS;
    if (!stop->asked_ns) {
        stop->asked_ns = now_ns;
        stop->signals = rtk_interrupt_count;
        stream->progress.must_stop = (uint32_t)rtk_interrupted;
    }
    uint64_t waited_ns = now_ns - stop->asked_ns;
    if (rtk_interrupt_count != stop->signals && waited_ns > LEAST_TIME_TO_QUIT_NS) {
        stop->cut_ns = now_ns;
        stream->progress.must_stop = RTK_STOP_WITH_FRAME;
    } else if (waited_ns > LINGERS_AFTER_NS && !stop->has_told_user) {
        stop->has_told_user = true;
        fputs("retake: the game was asked to quit, and is still running. Press Ctrl-C again to cut "
              "it off; the play is kept.\n",
              stderr);
    }
    return false;
}
