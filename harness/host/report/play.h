// play.h: puts a play into words, and says where two runs on the same input first differ.
#ifndef RTK_REPORT_PLAY_H
#define RTK_REPORT_PLAY_H

#include "host/model/run.h"

// Appends its length, such as "612 frames in 10.2 s".
void rtk_play_describe(const rtk_play *play, rtk_text *out);

// Each of these appends nothing if there is nothing to tell, and the first two then return 0.

// The first frame whose state or events differ. With `to_the_end`, also one that either lacks.
uint32_t rtk_play_departure(const rtk_play *recorded, const rtk_play *now, bool to_the_end,
                            rtk_text *out);
// The first frame that drew otherwise, or with `by_steps` took other steps. That is all that a game
// with no probes shows.
uint32_t rtk_play_detour(const rtk_play *recorded, const rtk_play *now, bool by_steps,
                         rtk_text *out);
// `paths` gets those of the files that both read and that differ, borrowed from `now`.
void rtk_play_changed_files(const rtk_play *recorded, const rtk_play *now, rtk_strings *paths,
                            rtk_text *out);
// The variables that both read and that differ.
void rtk_play_changed_settings(const rtk_play *recorded, const rtk_play *now, rtk_text *out);

#endif
