// live_stop.c: asks the game to end with its frame, so that its play replays to the very end.
#include "host/supervise/live_stop.h"

#define TIME_TO_STOP_NS UINT64_C(1000000000)

bool rtk_live_stop_is_due(rtk_live_stop *stop, rtk_stream *stream, pid_t game, uint64_t now_ns) {
    (void)game;
    if (!stop->asked_ns) stop->asked_ns = now_ns;
    stream->progress.must_stop = 1;
    return now_ns - stop->asked_ns > TIME_TO_STOP_NS;
}
