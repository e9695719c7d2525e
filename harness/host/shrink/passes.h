// passes.h: the order in which drafts are tried.
//
// A trial costs as much as its frames, and the whole play may take minutes. So the first drafts are
// short guesses: the start, the end, and between those only the first and last use of each key,
// with hardly a pause. They grow until one has the finding, and the whole play comes last.
//
// From there it is delta debugging (Zeller and Hildebrandt, 2002) over the gestures, and a search
// for the least length of each gap, until neither gains anything. Then no one gesture can be left
// out.
#ifndef RTK_SHRINK_PASSES_H
#define RTK_SHRINK_PASSES_H

#include "host/shrink/trials.h"

// False if not even the whole play has the finding.
bool rtk_shrink_guess(rtk_trials *trials, const rtk_original *original);
// Makes the best draft as small as it can.
void rtk_shrink_reduce(rtk_trials *trials);

#endif
