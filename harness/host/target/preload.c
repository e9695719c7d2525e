// preload.c: knows which variables load code.
#include "host/target/preload.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#include "host/base/words.h"
#include "host/supervise/environment.h"

static bool matches(const char *variable, const char *const *patterns) {
    for (; *patterns; patterns++)
        if (fnmatch(*patterns, variable, 0) == 0) return true;
    return false;
}

// These name code that is run whether or not the program asks for it.
static const char *const injecting[] = {
    "LD_PRELOAD=?*", "LD_AUDIT=?*", "SDL*_DYNAMIC_API=?*", "BASH_ENV=?*", NULL,
};

// These say where to find what it does ask for, and a build may not start without them.
static const char *const searching[] = {
    "LD_*=?*",
    "PATH=*",
    "GCONV_PATH=?*",
    "*_DRIVERS_PATH=?*",
    "*_PLUGIN_PATH=?*",
    "*_PLUGIN_DIR=?*",
    "*_MODULE_DIR=?*",
    "SDL_*_DRIVER=*/*",
    "SDL_*_LIBRARY=?*",
    "VK_*_PATH=?*",
    "VK_*_FILE*=?*",
    "__EGL_VENDOR_LIBRARY_*=?*",
    NULL,
};

static void note(const char *recording, const char *variable, const char *what) {
    rtk_text text = {0};
    rtk_put_printable(&text, variable);
    fprintf(stderr, "%s: note: the recording sets %s; %s\n", recording, text.bytes, what);
    rtk_text_free(&text);
}

void rtk_take_recorded_variables(const char *recording, const rtk_strings *recorded,
                                 bool is_users_build, rtk_strings *out) {
    for (size_t i = 0; i < recorded->count; i++) {
        const char *variable = recorded->items[i], *own = rtk_environment_find(variable);
        bool is_own = own && strcmp(own, variable) == 0, injects = matches(variable, injecting);
        if (injects && is_users_build && !is_own) {
            note(recording, variable,
                 "that isn't loaded into a build that you name, unless you set the same yourself");
            continue;
        }
        if (injects)
            note(recording, variable, "that is loaded into the program");
        else if (!is_own && matches(variable, searching))
            note(recording, variable, "the program may load code from there");
        rtk_environment_set(out, variable);
    }
}
