// renumber.h: finds which object of one trace is which of another.
//
// Objects are numbered in the order of their making, so one extra Bullet gives every later one
// another name. A diff undoes that first, and then shows only the extra one's events.
#ifndef RTK_GOLDEN_RENUMBER_H
#define RTK_GOLDEN_RENUMBER_H

#include "common/base/text.h"
#include "host/golden/trace.h"

typedef struct rtk_renumbering {
    // The earlier trace, with the later one's names. NULL if no name has changed.
    rtk_trace *before;
    size_t renamed;
    // Of the objects that only one trace has, how many there are, and the first one's name.
    size_t added, gone;
    const char *first_added, *first_gone; // They live as long as the traces.
} rtk_renumbering;

// The caller frees `before` of the result.
rtk_renumbering rtk_renumber(const rtk_trace *before, const rtk_trace *after);
// Appends a line such as "1 new object, 'Bullet#3'; 57 renumbered objects", or nothing.
void rtk_renumbering_describe(const rtk_renumbering *it, rtk_text *out);

#endif
