// machine.c: what SDL tells a game of the machine that it runs on.
#include <string.h>

#include "subject/base/format.h"
#include "subject/model/heap.h"
#include "subject/play/file_names.h"
#include "subject/play/places.h"
#include "subject/play/sdl2/device.h"

enum { MOST_LOCALES = 16, PART_SIZE = 16 };

typedef struct locale {
    const char *language, *country;
} locale;

// The game gets the player's path. `name` tells one of its questions from another.
static void get_path(rtk_device_call *call, const char *name) {
    (rtk_run.is_play ? rtk_device_invoke : rtk_device_invoke_inside)(call);
    if (!rtk_run.is_play) return;
    char room[PATH_MAX];
    const char *real = (const char *)call->result.low;
    const char *path =
        rtk_tape_text(rtk_file_source("path", name), rtk_places_seen_path(real, room));
    size_t size = path ? strlen(path) + 1 : 0;
    call->result.low = path ? (long)memcpy(rtk_allocate(size, 1, 0), path, size) : 0;
    RTK_SDL_DO(call, free, real);
}

static void get_base_path(rtk_device_call *call) {
    get_path(call, "of the program");
}

static void get_pref_path(rtk_device_call *call) {
    const char *maker = (const char *)call->words[0], *game = (const char *)call->words[1];
    char name[RTK_FILE_NAME_SIZE];
    rtk_format(name, sizeof name, "for %s/%s", maker ? maker : "", game ? game : "");
    get_path(call, name);
}

// What it loads is the game's own code, and so stays under control.
static void load_object(rtk_device_call *call) {
    call->words[0] = (long)RTK_REAL_PATH((const char *)call->words[0]);
    rtk_device_invoke_inside(call);
}

static void get_locales(rtk_device_call *call) {
    char parts[MOST_LOCALES][2][PART_SIZE] = {0};
    rtk_device_invoke(call);
    const locale *real = (const locale *)call->result.low;
    for (int i = 0; real && i < MOST_LOCALES && real[i].language; i++) {
        rtk_format(parts[i][0], PART_SIZE, "%s", real[i].language);
        rtk_format(parts[i][1], PART_SIZE, "%s", real[i].country ? real[i].country : "");
    }
    RTK_SDL_DO(call, free, real);
    rtk_tape_value(RTK_SOURCE("SDL_GetPreferredLocales"), parts, sizeof parts);
    call->result.low = 0;
    if (!*parts[0][0]) return;
    struct {
        locale list[MOST_LOCALES + 1];
        __typeof__(parts) texts;
    } *copy = memset(rtk_allocate(sizeof *copy, sizeof(void *), 0), 0, sizeof *copy);
    memcpy(copy->texts, parts, sizeof parts);
    for (int i = 0; i < MOST_LOCALES && *parts[i][0]; i++)
        copy->list[i] = (locale){copy->texts[i][0], *parts[i][1] ? copy->texts[i][1] : NULL};
    call->result.low = (long)copy;
}

RTK_SDL(GetPreferredLocales, get_locales);
RTK_SDL(GetBasePath, get_base_path);
RTK_SDL(GetPrefPath, get_pref_path);
RTK_SDL(LoadObject, load_object);
