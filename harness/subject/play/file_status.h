// file_status.h: what `stat` tells a play of a file, beyond that it is there.
#ifndef RTK_PLAY_FILE_STATUS_H
#define RTK_PLAY_FILE_STATUS_H

#include <stdbool.h>
#include <sys/stat.h>

// Records the times, the mode and the size, or puts in those that the player got. A copy of a file
// has other times, and an editor or a game that reloads its assets acts on them. `is_link`: the
// call follows no last link. `has_own_size`: the game reads or writes the file that is here, so
// the size must stay true.
void rtk_file_status_replay(const char *name, bool is_link, bool has_own_size, struct stat *status);

#endif
