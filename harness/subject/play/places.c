// places.c: records the player's folders, and finds the counterpart here of a path in one.
#include "subject/play/places.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "subject/base/format.h"
#include "subject/base/memory.h"
#include "subject/base/system.h"
#include "subject/play/tape.h"

static struct {
    rtk_path_place *items; // Of two with the same path, the earlier one counts first.
    uint32_t count, capacity;
    const char *program, *start;
    bool are_recorded, have_moved;
} places;

void rtk_path_tidy(char *path) {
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

bool rtk_path_is_inside(const char *path, const char *folder) {
    size_t length = strlen(folder);
    return length > 1 && strncmp(path, folder, length) == 0 &&
           (path[length] == '/' || !path[length]);
}

char *rtk_path_keep(const char *path) {
    size_t size = strlen(path) + 1;
    return memcpy(rtk_take(size), path, size);
}

static const char *tidy_copy(const char *path) {
    char *copy = rtk_path_keep(path);
    rtk_path_tidy(copy);
    return copy;
}

void rtk_places_add(const char *name, const char *seen, const char *real) {
    if (!seen || *seen != '/' || !real || *real != '/') return;
    rtk_path_place it = {rtk_path_keep(name), tidy_copy(seen), tidy_copy(real)};
    places.have_moved |= strcmp(it.seen, it.real) != 0;
    RTK_RESERVE(places.items, places.capacity, places.count);
    places.items[places.count++] = it;
}

// The player's path in place of this one. Either may be NULL.
static const char *recorded(const char *what, const char *path) {
    char name[RTK_MAX_NAME];
    rtk_format(name, sizeof name, "place %s", what);
    return rtk_tape_text(rtk_source_named(name), path);
}

// Where the variable is not set, the folder is `usual`.
static void add_variable(const char *name, const char *variable, const char *usual) {
    const char *value = RTK_REAL(getenv)(variable), *real = value && *value ? value : usual;
    rtk_places_add(name, recorded(variable, real), real);
}

static void add_in_home(const char *name, const char *variable, const char *home) {
    char usual[PATH_MAX];
    rtk_format(usual, sizeof usual, "%s%s", home, name + 1);
    add_variable(name, variable, usual);
}

// Most machines leave this one unset, and then their files keep their own paths as names.
static void add_temporary(const char *name, const char *variable) {
    const char *value = RTK_REAL(getenv)(variable);
    if (places.are_recorded)
        rtk_places_add(name, recorded(variable, value), value && *value ? value : "/tmp");
}

static void add_program_and_start(void) {
    char program[PATH_MAX] = "", start[PATH_MAX] = "", name[PATH_MAX];
    RTK_SYSCALL(SYS_readlinkat, AT_FDCWD, "/proc/self/exe", program, PATH_MAX - 1);
    RTK_SYSCALL(SYS_getcwd, start, PATH_MAX);
    places.program = rtk_path_keep(recorded("program", program));
    places.start = rtk_path_keep(recorded("start", start));
    char *slash = strrchr(program, '/'), *origin = rtk_path_keep(places.program);
    char *seen_slash = strrchr(origin, '/');
    if (!slash || !seen_slash) rtk_run_give_up("a play needs /proc, to find the program's folder");

    // Two folders that were one for the player must give the same names here too.
    *seen_slash = '\0';
    bool were_one = strcmp(origin, places.start) == 0;
    rtk_tape_value(RTK_SOURCE("origin"), &were_one, sizeof were_one);
    const char *origin_name = were_one ? "." : "$ORIGIN";
    rtk_format(name, sizeof name, "%s/%s", origin_name, seen_slash + 1);
    rtk_places_add(name, places.program, program);
    *slash = '\0';
    rtk_places_add(origin_name, origin, program);
    rtk_places_add(".", places.start, start);

    // A shell's name for the same folder may lead through links.
    const char *spelling = RTK_REAL(getenv)("PWD");
    char resolved[PATH_MAX];
    rtk_thread *self = rtk_leave_control();
    bool is_true = spelling && RTK_REAL(realpath)(spelling, resolved) && !strcmp(resolved, start);
    rtk_self = self;
    rtk_places_add(".", recorded("PWD", is_true ? spelling : NULL), start);
}

void rtk_places_begin(void) {
    places.are_recorded = rtk_run.is_live || rtk_tape_peek(RTK_SOURCE("place start"));
    const char *home = RTK_REAL(getenv)("HOME");
    if (!home || !*home) home = "/nonexistent";
    add_in_home("~/.local/share", "XDG_DATA_HOME", home);
    add_in_home("~/.local/state", "XDG_STATE_HOME", home);
    add_in_home("~/.config", "XDG_CONFIG_HOME", home);
    add_in_home("~/.cache", "XDG_CACHE_HOME", home);
    add_program_and_start();
    add_variable("~", "HOME", home);
    add_temporary("$XDG_RUNTIME_DIR", "XDG_RUNTIME_DIR");
    add_temporary("$TMPDIR", "TMPDIR");
}

bool rtk_places_are_recorded(void) {
    return places.are_recorded;
}

const char *rtk_places_program(void) {
    return places.program;
}

const char *rtk_places_start(void) {
    return places.start;
}

static const char *side(const rtk_path_place *it, bool is_real) {
    return is_real ? it->real : it->seen;
}

static const rtk_path_place *innermost(const char *path, bool is_real) {
    const rtk_path_place *best = NULL;
    for (const rtk_path_place *it = places.items; it < places.items + places.count; it++) {
        if (!rtk_path_is_inside(path, side(it, is_real))) continue;
        size_t length = strlen(side(it, is_real)), most = best ? strlen(side(best, is_real)) : 0;
        // Where the game lies right in the home, a hidden file is still the home's.
        bool is_hidden = strcmp(it->name, "~") == 0 && strncmp(path + length, "/.", 2) == 0;
        if (length > most || (length == most && is_hidden)) best = it;
    }
    return best;
}

const rtk_path_place *rtk_place_of(const char *seen) {
    return innermost(seen, false);
}

static bool exists(const char *path) {
    return RTK_SYSCALL(SYS_faccessat, AT_FDCWD, path, F_OK) == 0;
}

// A game in /opt/frog/bin may make /opt/frog/share of that. `shared` is the length of what the path
// has in common with the place, here /opt/frog; as many names are taken off the real folder.
static void go_round(const rtk_path_place *it, const char *path, size_t shared,
                     char out[PATH_MAX]) {
    size_t length = strlen(it->real);
    for (const char *at = it->seen + shared; *at; at++)
        while (*at == '/' && length && it->real[--length] != '/') continue;
    rtk_format(out, length + 1, "%s", it->real);
    rtk_format(out + length, PATH_MAX - length, "%s", length || path[shared] ? path + shared : "/");
}

// Translates the path through each place that shares at least as long a prefix with it as `nearest`
// does, longest first, until the result exists. False if none does.
static bool find_existing(const char *path, const rtk_path_place *nearest, char out[PATH_MAX]) {
    size_t whole = strlen(path), least = nearest ? strlen(nearest->seen) : 2;
    for (size_t shared = whole; shared >= least; shared--) {
        if (path[shared] && path[shared] != '/') continue;
        if (nearest && shared == least) {
            go_round(nearest, path, shared, out);
            if (exists(out)) return true;
        }
        for (const rtk_path_place *it = places.items; it < places.items + places.count; it++) {
            if (strncmp(it->seen, path, shared) != 0) continue;
            // A game builds paths through the parents of its own folder, as in bin/../share. Of any
            // other place's parents, it only checks that they exist.
            bool is_games = *it->name == '.' || strcmp(it->name, "$ORIGIN") == 0;
            bool is_above = it->seen[shared] == '/' && (shared == whole || is_games);
            if (it->seen[shared] && (!is_above || (nearest && shared == least))) continue;
            if (nearest && shared == least && *nearest->name == '~') continue;
            go_round(it, path, shared, out);
            if (exists(out)) return true;
        }
    }
    return false;
}

const char *rtk_places_real_path(const char *seen, char out[PATH_MAX]) {
    if (!places.have_moved || !seen || *seen != '/' || strlen(seen) >= PATH_MAX) return seen;
    char path[PATH_MAX];
    rtk_format(path, sizeof path, "%s", seen);
    rtk_path_tidy(path);
    const rtk_path_place *nearest = innermost(path, false), *own = innermost(path, true);
    // A path in one of this machine's folders may come from an argument, or from the loader.
    if (own && (!nearest || strlen(own->real) > strlen(nearest->seen)) && exists(path)) return seen;
    if (!find_existing(path, nearest, out)) {
        if (!nearest) return seen;
        go_round(nearest, path, strlen(nearest->seen), out);
    }
    size_t length = strlen(out);
    if (seen[strlen(seen) - 1] == '/') rtk_format(out + length, PATH_MAX - length, "/");
    return out;
}

const char *rtk_places_seen_path(const char *real, char out[PATH_MAX]) {
    const rtk_path_place *it = places.have_moved && real ? innermost(real, true) : NULL;
    if (!it) return real;
    rtk_format(out, PATH_MAX, "%s%s", it->seen, real + strlen(it->real));
    return out;
}
