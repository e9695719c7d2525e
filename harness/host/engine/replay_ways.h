// replay_ways.h: the two ways of making and judging a replay. Only for rtk_replay.
#ifndef RTK_ENGINE_REPLAY_WAYS_H
#define RTK_ENGINE_REPLAY_WAYS_H

#include "host/engine/replay.h"

// `recorder` may be NULL, and is left open.
typedef void rtk_replay_way(const rtk_subject *subject, const rtk_replay_task *task,
                            rtk_recorder *recorder, rtk_replayed *out);
rtk_replay_way rtk_replay_events, rtk_replay_frames;

// Whether the user has asked to pass over what may be the recorded verdict's finding. The replay
// may then end otherwise, and later.
bool rtk_replay_may_lose_verdict(const rtk_run_result *stored, const rtk_plan *plan);

#endif
