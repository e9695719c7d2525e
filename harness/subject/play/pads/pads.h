// pads.h: gamepads, as a platform layer that runs under control finds them in /dev/input. In a play
// all that is there is an input: the folder's listing, its changes, and each device's answers and
// events. A replay touches none of the real ones.
#ifndef RTK_PLAY_PADS_PADS_H
#define RTK_PLAY_PADS_PADS_H

#include <sys/stat.h>

#include "subject/model/descriptors.h"
#include "subject/play/tape.h"

// Whether this is a play under control, and the path is /dev/input or lies in it.
bool rtk_pads_have(const char *path);

// Each is as the system call, for such a path.
long rtk_pads_open(const rtk_io *call, const char *path, int flags);
long rtk_pads_status(const char *path, struct stat *out);
// Puts in what the player's fstat said, if the descriptor is a pad's.
void rtk_pads_describe(int descriptor, struct stat *out);

// Whether this watch, on the queue of inotify's, would tell of pads that come and go.
bool rtk_pads_are_watched(int queue, const char *path);
long rtk_pads_watch(int queue, const char *path, uint32_t mask);

// A descriptor that the game can only poll, for another library's `real` one, or -1.
int rtk_pads_signal(const char *name, int real);
// The library has taken what made that ready.
void rtk_pads_clear_signal(int descriptor);

#endif
