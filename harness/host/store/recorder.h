// recorder.h: adds one run to a recording, whole or not at all.
#ifndef RTK_STORE_RECORDER_H
#define RTK_STORE_RECORDER_H

#include <stdatomic.h>

#include "host/model/run.h"

typedef struct rtk_recorder rtk_recorder;

// Says, without making anything, whether rtk_recorder_open would refuse the path.
bool rtk_recorder_can_open(const char *path, rtk_error *error);
// Makes the file and its folders if need be, and waits for other writers until `cancel`, which may
// be NULL, isn't 0. NULL on an error.
rtk_recorder *rtk_recorder_open(const char *path, const atomic_int *cancel, rtk_error *error);

// The caller has checked the records. These return false once a write has failed.
bool rtk_recorder_name(rtk_recorder *recorder, const char *text);
bool rtk_recorder_object(rtk_recorder *recorder, const rtk_object_record *object);
bool rtk_recorder_event(rtk_recorder *recorder, const rtk_event_record *event);
void rtk_recorder_turn(rtk_recorder *recorder, const rtk_turn_record *turn);

// For a live run: commits it as far as it has come, as inconclusive for this reason, and lets other
// processes at the file. Its choices and its play may only grow from then on.
bool rtk_recorder_save(rtk_recorder *recorder, const rtk_run_result *run, const char *reason);
// Writes the rest of the run, sets its id, and releases the recorder.
bool rtk_recorder_finish(rtk_recorder *recorder, rtk_run_result *run, rtk_error *error);
// Releases the recorder, which may be NULL, and adds nothing. Only if it was never saved.
void rtk_recorder_discard(rtk_recorder *recorder);
const char *rtk_recorder_path(const rtk_recorder *recorder);
bool rtk_recorder_has_failed(const rtk_recorder *recorder);

#endif
