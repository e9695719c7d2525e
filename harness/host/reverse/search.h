// search.h: finds the last time before an instant that a trap would have fired.
#ifndef RTK_REVERSE_SEARCH_H
#define RTK_REVERSE_SEARCH_H

#include "host/reverse/cursor.h"

// Only hits in the thread with this thread pointer count, unless it is 0. A watchpoint that fires
// at the very instant counts, and a breakpoint doesn't. Gives RTK_HALT_MOVED for a hit, and
// RTK_HALT_PAUSED if there is none. The cursor is left anywhere.
rtk_halt rtk_find_last_hit(rtk_cursor *cursor, rtk_instant before, const rtk_traps *traps,
                           uint64_t thread_pointer, rtk_hit *out);

#endif
