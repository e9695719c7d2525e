// frames.h: where frames begin and end, by the program's probes or else by what it shows.
#ifndef RTK_PLAY_FRAMES_H
#define RTK_PLAY_FRAMES_H

#include "subject/run/variation.h"

void rtk_frames_begin(rtk_thread *self);
void rtk_frames_end(rtk_thread *self, uintptr_t pc);
// From now on only the calls of the function that --frame-at names are frames.
void rtk_frames_leave_to_function(void);
bool rtk_frames_are_by_function(void);
// Stands in for vsync outside a play, where no tape says how long the display took. Without it,
// virtual time would never pass in a game that is paced by the display.
void rtk_frames_wait_for_display(rtk_thread *self, uintptr_t pc);
// The program has put a picture on the screen. That ends a frame, unless probes mark them.
void rtk_frames_shown(rtk_thread *self, uintptr_t pc);
void rtk_frames_add_state(const void *memory, size_t size);
// Whether anything reads this run's picture hashes. If not, nothing need be hashed.
static inline bool rtk_frames_hash_pictures(void) {
    return rtk_run.request->sends_frames || rtk_is_compared;
}

// Adds to the hash of the frame under way. The bytes must hold no address and no padding, and
// nothing that a driver chose.
void rtk_frames_add_picture(const void *memory, size_t size);
// The frame that a picture would be counted to, if it were shown now.
uint32_t rtk_frames_under_way(void);
// Whether no frame has ended yet.
bool rtk_frames_are_none(void);
// Whether this run has a play's input, but hasn't begun any of the play's frames.
bool rtk_frames_were_all_missed(void);
// Ends a run that has played all the frames of a recording that was inconclusive. What the game did
// next was never recorded, so nothing that it does now could be blamed on it.
void rtk_frames_give_up_if_due(void);
// Live only: tells the host of a place between frames at which the recording could end.
void rtk_frames_mark(void);

#endif
