// file_names.h: a name for each file of a play that holds on another machine. It is relative to the
// folder in which the game started, or begins with `$ORIGIN` for the program's or `~` for the home.
//
// Paths here are as the game sees them, unless they are called real; play/places.h has the rest.
// `folder` is always as for openat.
#ifndef RTK_PLAY_FILE_NAMES_H
#define RTK_PLAY_FILE_NAMES_H

#include <limits.h>

#include "subject/play/tape.h"

enum { RTK_FILE_NAME_SIZE = RTK_MAX_NAME - 16 }; // Leaves room for a word before it.

// Call it as a play begins, before the game can change its folder.
void rtk_file_names_begin(void);

// The path to hand to the kernel, for any program and on any thread. It translates the made-up
// process id and a play's folders. Returns `out`, or else `path`, which may be NULL.
const char *rtk_real_path(const char *path, char *out);
// Room for `out`, until the function returns. A program that runs by itself translates nothing, and
// may have no stack to spare.
#define RTK_PATH_ROOM (rtk_run.request ? (char *)__builtin_alloca(PATH_MAX) : NULL)
#define RTK_REAL_PATH(path) rtk_real_path(path, RTK_PATH_ROOM)

// The game has opened this path, so that the descriptor can be given the file's name.
void rtk_file_names_note_open(int folder, const char *path, int descriptor);
// The same answer as the player got for this path, from a call that resolves links and `..`. `real`
// is the answer here. Either answer is NULL for a failure. The result may be `out`.
const char *rtk_file_names_resolve(int folder, const char *path, const char *real,
                                   char out[PATH_MAX]);
// The game has moved to this folder.
void rtk_file_names_move(int folder, const char *path);
const char *rtk_file_names_working_folder(void);

// False for what is no ordinary file, such as a device. The path "." names `folder` itself.
bool rtk_file_name(int folder, const char *path, char out[RTK_FILE_NAME_SIZE]);
// Cuts a file's name down to its folder's. False if there is no folder above.
bool rtk_file_name_go_up(char *name);
// Whether the file is a hidden one in the home folder, as saved games and settings are, or a
// cursor.
bool rtk_file_is_the_players(const char *name);
// The source named `topic` and then `name`.
rtk_source *rtk_file_source(const char *topic, const char *name);
// Tells the host, which compares it with the recorded run's.
void rtk_file_report(rtk_asset_kind kind, const char *name, uint64_t hash);

#endif
