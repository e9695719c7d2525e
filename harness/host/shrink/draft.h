// draft.h: a play with some of its actions and frames left out, and the tape that gives a game
// that.
//
// Frames keep their recorded numbers in a draft, and are counted anew only in its tape. When a
// frame is cut, its time goes with it, and its inputs come at the start of the next frame that is
// kept.
#ifndef RTK_SHRINK_DRAFT_H
#define RTK_SHRINK_DRAFT_H

#include "host/model/actions.h"

// A game is still starting until its first frame has ended, so none before this one is cut.
enum { RTK_FIRST_CUT = 2 };

// The play that is shrunk.
typedef struct rtk_original {
    const rtk_play *play; // Borrowed.
    rtk_actions actions;
    uint32_t last;      // The frame of its finding. No draft has a later one.
    uint64_t *ended_ns; // When each frame ended, from 0 to `last`.
    // For each action, the first of its gesture: a press, its repeats, its text and its release.
    // And the first of its pair: a press and its release, which can't be parted.
    size_t *gestures, *pairs;
} rtk_original;

void rtk_original_read(const rtk_play *play, uint32_t last, rtk_original *out);
void rtk_original_free(rtk_original *original);

typedef struct rtk_draft {
    const rtk_original *original;
    bool *keeps_action;
    bool *keeps_frame; // From 0 to the original's `last`.
    uint32_t end;      // Its last frame, which is kept. No later frame or action is.
    // The run goes no frame past that one, and the tape has nothing that came later.
    bool is_trimmed;
} rtk_draft;

// All of the play, up to its finding.
rtk_draft rtk_draft_whole(const rtk_original *original);
rtk_draft rtk_draft_copy(const rtk_draft *draft);
void rtk_draft_free(rtk_draft *draft);

size_t rtk_draft_actions(const rtk_draft *draft);
// The number that its last frame has in its tape.
uint32_t rtk_draft_frames(const rtk_draft *draft);
uint64_t rtk_draft_hash(const rtk_draft *draft);

// Ends it with the frame that has this number in its tape.
void rtk_draft_end_at(rtk_draft *draft, uint32_t number);

// A *gap* runs from the start, or from a frame with a kept action, to before the next such frame or
// the draft's last. Returns where the gap that starts at `from` ends.
uint32_t rtk_draft_gap_end(const rtk_draft *draft, uint32_t from);
// How many frames are kept, from `from` to before `to`.
uint32_t rtk_draft_count(const rtk_draft *draft, uint32_t from, uint32_t to);
// Cuts all but `most` of those. It spares the first, and then any that were unusually long, since a
// fault may need such a stall.
void rtk_draft_thin(rtk_draft *draft, uint32_t from, uint32_t to, uint32_t most);
// Thins each gap, as far as it lies from `from` to before `to`.
void rtk_draft_thin_gaps(rtk_draft *draft, uint32_t from, uint32_t to, uint32_t most);

// The caller frees `out`. Its only frame is its last.
void rtk_draft_tape(const rtk_draft *draft, rtk_play *out);

#endif
