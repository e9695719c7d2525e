// cursor.h: a place in a history, with a copy of the run that is brought there when it is needed.
//
// An *instant* lies between two instructions. Ticks are far coarser than that, so an instant is
// named by the way to it: a tick, and then any number of *legs*, each of which lets one trap fire
// a number of times. For example:
//
//     tick 5120;  then the 3rd time at 0x401c2e;  then 2 single steps
//
// Each copy executes the same instructions, so the way always leads to the same instant. An instant
// may have many names, and nothing here needs to compare two of them.
#ifndef RTK_REVERSE_CURSOR_H
#define RTK_REVERSE_CURSOR_H

#include "host/reverse/copy.h"

typedef struct rtk_instant {
    uint64_t tick;
    const struct rtk_instant *from; // Where its last leg starts. NULL if it is the tick itself.
    rtk_trap trap;
    uint64_t count;
} rtk_instant;

// A trap that has fired.
typedef struct rtk_hit {
    rtk_instant at; // Its last leg is that trap's.
    uint64_t thread_pointer;
} rtk_hit;

typedef struct rtk_known_thread {
    rtk_thread_view view;
    char name[RTK_MAX_NAME];
    bool is_running;
} rtk_known_thread;

typedef RTK_ARRAY(rtk_known_thread) rtk_known_threads;

// Set `history`, and `is_interrupted` if the user may break off a long move. Zero the rest.
typedef struct rtk_cursor {
    rtk_history *history;
    bool (*is_interrupted)(void *context);
    void *context;

    rtk_instant here;
    rtk_copy copy;
    bool has_arrived;        // The copy is `here`.
    rtk_ticker ticker;       // The copy's, as of its last halt.
    RTK_ARRAY(rtk_hit) hits; // At that halt. A breakpoint's comes last.

    const rtk_instant *base; // From where the traps that are set are counted.
    uint64_t bases;          // How many there have been.
    rtk_arena instants;
} rtk_cursor;

void rtk_cursor_free(rtk_cursor *cursor);

static inline rtk_instant rtk_instant_at(uint64_t tick) {
    return (rtk_instant){.tick = tick};
}

// Costs nothing until the copy is needed.
void rtk_cursor_go(rtk_cursor *cursor, rtk_instant instant);
// For a copy that has been changed, and so is no longer the run.
void rtk_cursor_discard_copy(rtk_cursor *cursor);
// Brings the copy here. False if it is lost on the way.
bool rtk_cursor_arrive(rtk_cursor *cursor);
// The same from the instant's tick, with these traps set. Calls `take` at each halt on the way.
bool rtk_cursor_retrace(rtk_cursor *cursor, rtk_instant instant, const rtk_traps *traps,
                        void (*take)(void *context, bool has_arrived), void *context);

// Goes on to the next tick, and leaves a passing checkpoint there. It clears any traps.
bool rtk_cursor_leave_checkpoint(rtk_cursor *cursor);

// Arrives, and sets the traps in place of any others. They stay until the cursor goes elsewhere.
bool rtk_cursor_set_traps(rtk_cursor *cursor, const rtk_traps *traps);
void rtk_cursor_clear_traps(rtk_cursor *cursor);
// These two need traps to be set, though the list may be empty.
rtk_halt rtk_cursor_step(rtk_cursor *cursor);
// Until a trap fires, or to the tick, which must lie ahead.
rtk_halt rtk_cursor_run(rtk_cursor *cursor, uint64_t tick);

// Lists the threads that have begun and not ended. One of them is running, unless this is false.
bool rtk_cursor_threads(rtk_cursor *cursor, rtk_known_threads *out);
const rtk_known_thread *rtk_running_thread(const rtk_known_threads *threads);

#endif
