// users.c: a play records the player's entry in the user database, which names the home folder.
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "subject/abi/libc/static_results.h"
#include "subject/play/files.h"
#include "subject/play/places.h"

enum { ROOM = 2 * PATH_MAX };

static struct passwd player;

// The lookup loads libraries and asks daemons, so it is made outside control, and only once. False
// if the player has no entry.
static bool look_up_player(void) {
    static bool is_known;
    if (is_known) return player.pw_name != NULL;
    is_known = true;
    struct passwd entry = {0}, *found = NULL;
    char room[ROOM];
    rtk_thread *self = rtk_leave_control();
    RTK_REAL(getpwuid_r)(getuid(), &entry, room, sizeof room, &found);
    rtk_self = self;
    if (!found) entry = (struct passwd){0};
    player = (struct passwd){
        .pw_name = rtk_text_for_game(rtk_tape_text(RTK_SOURCE("user name"), entry.pw_name)),
        .pw_passwd = "x",
        .pw_uid = getuid(),
        .pw_gid = found ? entry.pw_gid : getgid(),
        .pw_gecos = rtk_text_for_game(rtk_tape_text(RTK_SOURCE("user full name"), entry.pw_gecos)),
        .pw_dir = rtk_text_for_game(rtk_tape_text(RTK_SOURCE("user home"), entry.pw_dir)),
        .pw_shell = rtk_text_for_game(rtk_tape_text(RTK_SOURCE("user shell"), entry.pw_shell)),
    };
    rtk_places_add("~", player.pw_dir, entry.pw_dir ? entry.pw_dir : RTK_REAL(getenv)("HOME"));
    return player.pw_name != NULL;
}

static bool is_player(uid_t user) {
    return rtk_files_are_followed() && user == getuid();
}

static bool is_players_name(const char *name) {
    return rtk_files_are_followed() && look_up_player() && strcmp(name, player.pw_name) == 0;
}

// The texts stay where they are, so the caller's buffer isn't needed.
static int copy_player(struct passwd *entry, struct passwd **found) {
    *found = look_up_player() ? entry : NULL;
    *entry = player;
    return 0;
}

struct passwd *getpwuid(uid_t user) {
    if (!is_player(user))
        return rtk_user_filled(RTK_REAL(getpwuid)(user), RTK_RESULT_OF(getpwuid), RTK_CALLER);
    return look_up_player() ? &player : NULL;
}

struct passwd *getpwnam(const char *name) {
    if (is_players_name(name)) return &player;
    return rtk_user_filled(RTK_REAL(getpwnam)(name), RTK_RESULT_OF(getpwnam), RTK_CALLER);
}

int getpwuid_r(uid_t user, struct passwd *entry, char *room, size_t size, struct passwd **found) {
    if (is_player(user)) return copy_player(entry, found);
    return RTK_REAL(getpwuid_r)(user, entry, room, size, found);
}

int getpwnam_r(const char *name, struct passwd *entry, char *room, size_t size,
               struct passwd **found) {
    if (is_players_name(name)) return copy_player(entry, found);
    return RTK_REAL(getpwnam_r)(name, entry, room, size, found);
}

char *getlogin(void) {
    if (rtk_files_are_followed()) return look_up_player() ? player.pw_name : NULL;
    char *name = RTK_REAL(getlogin)();
    rtk_libc_state_fill_text(name, RTK_WRITE, RTK_RESULT_OF(getlogin), RTK_CALLER);
    return name;
}
