// file_names.c: names a file by the nearest of the folders that differ from machine to machine.
#include "subject/play/file_names.h"

#include <fcntl.h>
#include <limits.h>
#include <string.h>

#include "subject/base/digest.h"
#include "subject/base/format.h"
#include "subject/base/map.h"
#include "subject/base/system.h"
#include "subject/model/identity.h"
#include "subject/play/file_copies.h"
#include "subject/play/file_reads.h"
#include "subject/play/frames.h"
#include "subject/play/places.h"
#include "subject/run/process.h"

static const char *working_folder; // NULL until the game moves.
static rtk_map open_paths; // By rtk_file_identity: the path by which a file was last opened.

void rtk_file_names_begin(void) {
    rtk_frames_give_up_if_due();
    rtk_places_begin();
}

const char *rtk_real_path(const char *path, char *out) {
    if (!out) return path;
    const char *real = rtk_identity_real_path(path, out);
    // Only the game and its children use the player's paths. A device uses this machine's.
    bool is_games = rtk_run.is_play && (rtk_self || rtk_process.parent);
    return real == path && is_games ? rtk_places_real_path(path, out) : real;
}

const char *rtk_file_names_working_folder(void) {
    return working_folder ? working_folder : rtk_places_start();
}

static const char *path_of(int descriptor, char out[PATH_MAX]) {
    uint64_t identity = rtk_file_identity(descriptor);
    const char *known = identity ? (const char *)rtk_map_get(&open_paths, identity) : NULL;
    if (known) return known;
    char link[RTK_STAND_IN_SIZE], real[PATH_MAX] = "";
    RTK_SYSCALL(SYS_readlinkat, AT_FDCWD, rtk_copy_path(descriptor, link), real, PATH_MAX - 1);
    if (rtk_places_seen_path(real, out) == real) memcpy(out, real, sizeof real);
    return out;
}

static void make_whole(int folder, const char *path, char out[PATH_MAX]) {
    char room[PATH_MAX];
    const char *start = *path == '/'         ? ""
                        : folder != AT_FDCWD ? path_of(folder, room)
                        : working_folder || rtk_places_are_recorded()
                            ? rtk_file_names_working_folder()
                            : "";
    rtk_format(out, PATH_MAX, "%s%s%s", start, *start ? "/" : "", path);
    rtk_path_tidy(out);
}

void rtk_file_names_note_open(int folder, const char *path, int descriptor) {
    char whole[PATH_MAX];
    make_whole(folder, path, whole);
    const char **known = (const char **)rtk_map_at(&open_paths, rtk_file_identity(descriptor));
    if (!*known || strcmp(*known, whole) != 0) *known = rtk_path_keep(whole);
}

const char *rtk_file_names_resolve(int folder, const char *path, const char *real,
                                   char out[PATH_MAX]) {
    char name[RTK_FILE_NAME_SIZE];
    const char *seen = rtk_places_seen_path(real, out);
    if (!rtk_file_name(folder, path, name)) return seen;
    seen = rtk_tape_text(rtk_file_source("resolved", name), seen);
    // A link or a `..` has led out of every known place, so its target becomes a new place.
    if (seen && *name != '/' && !rtk_place_of(seen)) {
        char whole[PATH_MAX], room[PATH_MAX];
        make_whole(folder, path, whole);
        rtk_places_add(name, seen, real ? real : rtk_places_real_path(whole, room));
    }
    return seen;
}

void rtk_file_names_move(int folder, const char *path) {
    char real[PATH_MAX] = "", room[PATH_MAX];
    RTK_SYSCALL(SYS_getcwd, real, sizeof real);
    const char *seen = rtk_file_names_resolve(folder, path, real, room);
    working_folder = rtk_path_keep(seen ? seen : real);
}

bool rtk_file_name(int folder, const char *path, char out[RTK_FILE_NAME_SIZE]) {
    if (!path || !*path) return false;
    char whole[PATH_MAX], name[PATH_MAX];
    make_whole(folder, path, whole);
    const rtk_path_place *base = rtk_place_of(whole);
    if (!base && (rtk_path_is_inside(whole, "/proc") || rtk_path_is_inside(whole, "/sys") ||
                  rtk_path_is_inside(whole, "/dev")))
        return false;
    rtk_format(name, sizeof name, "%s%s", base ? base->name : "",
               whole + (base ? strlen(base->seen) : 0));
    rtk_path_tidy(name);
    size_t length = strlen(name);
    if (length < RTK_FILE_NAME_SIZE)
        rtk_format(out, RTK_FILE_NAME_SIZE, "%s", length ? name : ".");
    else // Its digest stands for the part that there is no room for.
        rtk_format(out, RTK_FILE_NAME_SIZE, "%lx...%s", rtk_digest(0, name, length),
                   name + length - RTK_FILE_NAME_SIZE / 2);
    return true;
}

bool rtk_file_name_go_up(char *name) {
    char *slash = strrchr(name, '/');
    if (slash == name || !strcmp(name, ".") || (!slash && strchr("~$", *name))) return false;
    if (slash)
        *slash = '\0';
    else
        memcpy(name, ".", 2);
    return true;
}

bool rtk_file_is_the_players(const char *name) {
    // Xlib reads the player's theme of cursors, which the machine of a replay may lack.
    bool is_theme = rtk_path_is_inside(name, "/usr/share/icons") ||
                    rtk_path_is_inside(name, "/usr/share/pixmaps") ||
                    rtk_path_is_inside(name, "/usr/share/cursors");
    if (is_theme) return strstr(name, "/cursors/") || strstr(name, "/index.theme");
    return strncmp(name, "~/.", 3) == 0 && name[3] != '.';
}

rtk_source *rtk_file_source(const char *topic, const char *name) {
    char whole[RTK_MAX_NAME];
    rtk_format(whole, sizeof whole, "%s %s", topic, name);
    return rtk_source_named(whole);
}

void rtk_file_report(rtk_asset_kind kind, const char *name, uint64_t hash) {
    if (rtk_run.request->mode != RTK_MODE_ONCE) return;
    rtk_file_record record = {.hash = hash, .kind = kind};
    rtk_format(record.path, sizeof record.path, "%s", name);
    rtk_run_send(RTK_RECORD_FILE, &record,
                 offsetof(rtk_file_record, path) + strlen(record.path) + 1);
}
