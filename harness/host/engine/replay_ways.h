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

// For a play with a portable schedule, once `it` has its run and its changed files. False if that
// leaves the run inconclusive.
bool rtk_replay_judge_portable(rtk_replayed *it, const rtk_subject *subject,
                               const rtk_replay_task *task);
// Adds to the note how such a run with findings parts from the play, once its sites are resolved.
void rtk_replay_tell_parting(rtk_replayed *it);
// Appends the clause, which may be NULL or empty, after a semicolon if need be.
void rtk_replay_add_clause(rtk_text *text, const char *clause);

#endif
