// places.h: the folders that differ from machine to machine, such as the program's and the home.
//
// A game's steps depend on the very letters of its paths, so a replay tells it the player's: each
// place has a path that the game sees, and a real one. While the play is live the two are the same.
//
//     name      seen                 real
//     $ORIGIN   /home/qa/frog/bin    /src/frog/build
//     ~         /home/qa             /home/dev
#ifndef RTK_PLAY_PLACES_H
#define RTK_PLAY_PLACES_H

#include <limits.h>
#include <stdbool.h>

typedef struct rtk_path_place {
    const char *name; // Stands for the folder in the names of files.
    const char *seen, *real;
} rtk_path_place;

// Call it before the game can change its folder or its variables.
void rtk_places_begin(void);
// False for a play of a release that recorded no places. The game then sees the real ones.
bool rtk_places_are_recorded(void);
// Each path is absolute, or the call does nothing. All three are copied.
void rtk_places_add(const char *name, const char *seen, const char *real);

// The innermost place that holds this tidy path of the game's, or NULL.
const rtk_path_place *rtk_place_of(const char *seen);
// Each returns `out`, or else the path that it was given, which may be NULL.
const char *rtk_places_real_path(const char *seen, char out[PATH_MAX]);
const char *rtk_places_seen_path(const char *real, char out[PATH_MAX]);

// The program's file and the folder in which it started, as the game sees them.
const char *rtk_places_program(void);
const char *rtk_places_start(void);

// Drops each repeated or last slash, and each `.`.
void rtk_path_tidy(char *path);
// Whether the path is the folder, or leads through it. Nothing counts as inside `/`.
bool rtk_path_is_inside(const char *path, const char *folder);
// A copy that lasts for the run.
char *rtk_path_keep(const char *path);

#endif
