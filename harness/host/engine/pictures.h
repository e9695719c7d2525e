// pictures.h: makes the runs that draw. Any thread.
#ifndef RTK_ENGINE_PICTURES_H
#define RTK_ENGINE_PICTURES_H

#include "host/supervise/supervise.h"

// As rtk_supervise_once. If the run left out drawing that one of the pictures needed, a second run
// gives the sink the rest.
void rtk_run_with_pictures(const rtk_subject *subject, const rtk_once_task *once,
                           rtk_run_result *out);

// Runs the subject up to the end of a frame, with private files. Empty if there is no picture of
// it, or if that doesn't have this hash. `follow` may be NULL, and a `hash` of 0 matches any.
rtk_image rtk_picture_of(const rtk_subject *subject, const rtk_choices *follow, uint32_t frame,
                         uint64_t hash);

// For a replay that was asked for pictures, and gave none. Returns false.
bool rtk_refuse_no_pictures(rtk_error *error);

// The last whole frame, as of a play's first finding. 0 if there is none.
uint32_t rtk_frame_of_finding(const rtk_run_result *run);
// Whether the run is a play that has shown something, and the subject's recordings keep pictures.
bool rtk_can_illustrate(const rtk_subject *subject, const rtk_run_result *run);
// Makes a play's run again as `again`, which the caller frees. That gives `run` the pictures that a
// recording keeps: a strip of small ones, and that frame's.
void rtk_illustrate_by(const rtk_subject *subject, rtk_run_result *run, rtk_run_result *again);
// The same, with private files. It does nothing unless it can.
void rtk_illustrate(const rtk_subject *subject, rtk_run_result *run);
// Writes the finding's picture, if the run has one, beside the recording that it was just added to.
void rtk_write_finding_picture(const char *recording, rtk_run_result *run);

#endif
