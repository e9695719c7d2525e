// file_names.c: names a file by the nearest of the folders that differ from machine to machine.
#include "subject/intercept/file_names.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "subject/control/frames.h"
#include "subject/core/digest.h"
#include "subject/core/format.h"
#include "subject/core/memory.h"
#include "subject/core/system.h"

#define PLAYERS_FOLDER "~/.local/share"

typedef struct place {
    const char *name;
    char path[PATH_MAX];
} place;

enum { DATA, SETTINGS, ORIGIN, HOME, START, PLACES };

static place *places;
static bool has_moved;

// Drops each repeated or last slash, and each `.`.
static void tidy(char *path) {
    char *out = path + (*path == '/'), *start = out;
    for (const char *part = out; *part; part += *part == '/') {
        size_t length = strcspn(part, "/");
        if (length && !(length == 1 && *part == '.')) {
            if (out > start) *out++ = '/';
            out = (char *)memmove(out, part, length) + length;
        }
        part += length;
    }
    *out = '\0';
}

static void set_place(int index, const char *name, const char *path) {
    places[index].name = name;
    rtk_format(places[index].path, PATH_MAX, "%s", path ? path : "");
    tidy(places[index].path);
}

static void set_place_in_home(int index, const char *name, const char *variable) {
    char usual[PATH_MAX];
    rtk_format(usual, sizeof usual, "%s%s", places[HOME].path, name + 1);
    const char *path = getenv(variable);
    set_place(index, name, path && *path ? path : usual);
}

void rtk_file_names_begin(void) {
    rtk_frames_give_up_if_due();
    places = rtk_take(PLACES * sizeof *places);
    char *origin = places[ORIGIN].path;
    RTK_SYSCALL(SYS_readlinkat, AT_FDCWD, "/proc/self/exe", origin, PATH_MAX - 1);
    char *slash = strrchr(origin, '/');
    if (slash) *slash = '\0';
    RTK_SYSCALL(SYS_getcwd, places[START].path, PATH_MAX);
    places[START].name = ".";
    // Two folders that were one for the player must give the same names here too.
    bool were_one = strcmp(origin, places[START].path) == 0;
    rtk_tape_value(RTK_SOURCE("origin"), &were_one, sizeof were_one);
    places[ORIGIN].name = were_one ? "." : "$ORIGIN";
    set_place(HOME, "~", getenv("HOME"));
    set_place_in_home(DATA, PLAYERS_FOLDER, "XDG_DATA_HOME");
    set_place_in_home(SETTINGS, "~/.config", "XDG_CONFIG_HOME");
}

void rtk_file_names_move(void) {
    has_moved = true;
}

static bool is_inside(const char *path, const char *folder) {
    size_t length = strlen(folder);
    return length > 1 && strncmp(path, folder, length) == 0 &&
           (path[length] == '/' || !path[length]);
}

// NULL for a path that is in none.
static const place *nearest_place(const char *path) {
    const place *best = NULL;
    for (const place *it = places; it < places + PLACES; it++)
        if (is_inside(path, it->path) && (!best || strlen(it->path) > strlen(best->path)))
            best = it;
    const place *home = &places[HOME];
    bool is_hidden = best && strcmp(best->path, home->path) == 0 &&
                     strncmp(path + strlen(home->path), "/.", 2) == 0;
    return is_hidden ? home : best;
}

static const char *past_descriptor(const char *path, int *folder) {
    const char *start = path;
    while (start[0] == '/' && start[1] == '/') start++;
    if (strncmp(start, RTK_DESCRIPTORS "/", sizeof RTK_DESCRIPTORS) != 0) return path;
    char *end;
    int number = (int)strtol(start + sizeof RTK_DESCRIPTORS, &end, 10);
    if (*end != '/') return path;
    *folder = number;
    return end + strspn(end, "/");
}

static void make_whole(int folder, const char *path, char out[PATH_MAX]) {
    path = past_descriptor(path, &folder);
    char link[32];
    rtk_format(link, sizeof link, "/proc/self/fd/%d", folder);
    long length = 0;
    if (*path != '/' && folder != AT_FDCWD) {
        length = RTK_SYSCALL(SYS_readlinkat, AT_FDCWD, link, out, PATH_MAX - 2);
    } else if (*path != '/' && has_moved) {
        length = RTK_SYSCALL(SYS_getcwd, out, PATH_MAX - 2) - 1;
    }
    if (length < 0) length = 0;
    rtk_format(out + length, PATH_MAX - (size_t)length, "%s%s", length ? "/" : "", path);
    tidy(out);
}

bool rtk_file_name(int folder, const char *path, char out[RTK_FILE_NAME_SIZE]) {
    if (!path || !*path) return false;
    char whole[PATH_MAX], name[PATH_MAX];
    make_whole(folder, path, whole);
    const place *base = nearest_place(whole);
    if (!base &&
        (is_inside(whole, "/proc") || is_inside(whole, "/sys") || is_inside(whole, "/dev")))
        return false;
    rtk_format(name, sizeof name, "%s%s", base ? base->name : "",
               whole + (base ? strlen(base->path) : 0));
    tidy(name);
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
    if (slash == name || !strcmp(name, ".") || !strcmp(name, "~") || !strcmp(name, "$ORIGIN"))
        return false;
    if (slash)
        *slash = '\0';
    else
        memcpy(name, ".", 2);
    return true;
}

bool rtk_file_is_the_players(const char *name) {
    return is_inside(name, PLAYERS_FOLDER);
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
