// play_listener.h: all that the scheduler, the model and the search need of a play, which is a
// game's run that someone is playing or once played. They know nothing else of tapes, frames or
// real time.
#ifndef RTK_SCHED_PLAY_LISTENER_H
#define RTK_SCHED_PLAY_LISTENER_H

#include <stdint.h>

typedef struct rtk_play_listener {
    // For every run: the program has come to its end. This may end the run as inconclusive.
    void (*program_ends)(void);

    // Only if `rtk_run.is_play`.
    void (*run_begins)(void);
    void (*time_will_reach)(uint64_t time_ns); // Before virtual time moves. It may end the run.
    void (*clock_was_read)(void);              // It may move virtual time further.
    void (*sleep_ended)(void); // On the thread that slept. It may run the game's signal handler.
    uint64_t (*date_s)(void);  // What the wall clock showed as the live run began.

    // Only if `rtk_run.is_live`.
    uint64_t (*real_ns)(void); // Real time since the run began.
    void (*mark)(void);        // The recording could end here, if the game is cut off later.
} rtk_play_listener;

// Whoever links the scheduler defines this. In the subject that is play/listener.c.
extern const rtk_play_listener rtk_current_play;

#endif
