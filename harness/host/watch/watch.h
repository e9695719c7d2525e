// watch.h: replays a play in a window, where the user can pause, step, change the speed and seek.
//
// A replay only goes forwards, a few frames ahead of the one on show. The latest frames are kept in
// a reel, so a short way back takes no time. To go further back, or far ahead, the replay starts
// again, and draws little until it nears the frame. Each start is a *pass*.
#ifndef RTK_WATCH_WATCH_H
#define RTK_WATCH_WATCH_H

#include "host/engine/replay.h"

// As rtk_replay, and false if no window can be had. It starts paused at `first_frame`, unless that
// is 0. The result is inconclusive if the window is closed before any pass has reached the end.
bool rtk_watch_replay(const rtk_subject *subject, const rtk_replay_task *task, uint32_t first_frame,
                      rtk_replayed *out, rtk_error *error);

#endif
