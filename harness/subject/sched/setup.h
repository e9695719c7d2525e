// setup.h: the set-up, which is the part of a run before the first choice that can matter.
//
// It ends as the second thread starts, or earlier at a random number, a signal or any other call
// with several outcomes. Two kinds of choice come up in nearly every program's first moments, and
// don't end it: a one-off choice, such as whether to reuse freed blocks at once, and the date, if
// only a test framework reads it. search/strategies/setups.h says how runs come to share their
// set-up.
#ifndef RTK_SCHED_SETUP_H
#define RTK_SCHED_SETUP_H

#include "subject/base/system.h"

typedef struct rtk_setup_state {
    // Called once, just before the choice that ends the set-up. It may change the strategy. NULL
    // from then on, and in a run whose set-up interests nobody.
    void (*on_end)(void);
    // If not NULL, called when the program itself uses a date that was drawn in the set-up.
    void (*on_date_used)(void);
    uint32_t one_offs;      // How many the set-up has met.
    uint32_t reuse_one_off; // Which of those was about freed blocks, from 1. 0: none.
    bool drew_date;
} rtk_setup_state;

extern rtk_setup_state rtk_setup;

static inline void rtk_setup_end(void) {
    void (*listener)(void) = rtk_setup.on_end;
    if (RTK_LIKELY(!listener)) return;
    rtk_setup.on_end = NULL;
    listener();
}

// Whether it makes any difference here who reads the date.
static inline bool rtk_setup_minds_date(void) {
    return rtk_setup.on_end || (rtk_setup.drew_date && rtk_setup.on_date_used);
}

// The program itself is about to use the date.
static inline void rtk_setup_note_date_use(void) {
    if (rtk_setup.drew_date && rtk_setup.on_date_used) rtk_setup.on_date_used();
    rtk_setup.on_date_used = NULL;
    rtk_setup_end();
}

#endif
