// stop_signal.h: the player's Ctrl-C, or a SIGTERM, as an input of the play.
//
// The signal reaches only the host, which passes its number on through the stream. The game gets it
// at its next frame's end, event pump, clock read or sleep. The tape notes that place, so a replay
// runs the same handler at the same step. SDL's own handler then queues SDL_QUIT as usual.
#ifndef RTK_PLAY_STOP_SIGNAL_H
#define RTK_PLAY_STOP_SIGNAL_H

#include <stdbool.h>

// Runs the game's handler, if a signal is due. Call it only where the game's own code may run.
void rtk_stop_signal_deliver(void);
// Whether a live play must be cut off: the host says so, or the game has no handler for the signal.
bool rtk_stop_signal_cuts_play(void);
// The game is about to raise this signal itself. Ends the run if that is the last act of a handler,
// which has saved the game and now dies of the player's signal.
void rtk_stop_signal_end_if_fatal(int number);

#endif
