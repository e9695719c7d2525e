// segments.h: the System V memory that a game shares with the X server, for MIT-SHM.
//
// A reversible run is copied by forks, and shared memory would be the same in every copy. Its
// server is retake itself, so there the game gets private memory in place of a segment.
#ifndef RTK_PLAY_X11_SEGMENTS_H
#define RTK_PLAY_X11_SEGMENTS_H

#include "subject/play/x11/wire.h"

// For the game's shmat. NULL if it is to have the real segment.
void *rtk_x_segment_stand_in(int id);
// The server's view of a segment, which is empty if there is no such segment.
rtk_bytes rtk_x_segment_attach(int id);
// As shmdt, for the game or the server. False if the address is that of no stand-in.
bool rtk_x_segment_release(const void *address);

#endif
