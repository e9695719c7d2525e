// device.c: SDL2 as a device's library, and which SDL the program has.
#include "subject/play/sdl2/device.h"

#include <dlfcn.h>
#include <string.h>

rtk_sdl_kind rtk_sdl_in_use(void) {
    static rtk_sdl_kind known;
    if (known) return known;
    static rtk_device_function init = {.name = "SDL_Init", .library = &rtk_library_sdl2};
    rtk_thread *self = rtk_leave_control();
    Dl_info place = {0};
    dladdr(rtk_device_real(&init, true), &place);
    const char *file = place.dli_fname ? basename(place.dli_fname) : "";
    void *sdl3 = dlopen("libSDL3.so.0", RTLD_LAZY | RTLD_NOLOAD);
    if (!sdl3) dlerror();
    rtk_self = self;
    return known = !strstr(file, "SDL2") ? RTK_SDL_OTHER : sdl3 ? RTK_SDL_2_ON_3 : RTK_SDL_2;
}

// SDL3 runs under control, and its devices are recorded beneath it.
static bool is_another_version(void) {
    return rtk_sdl_in_use() == RTK_SDL_OTHER;
}

const rtk_device_library rtk_library_sdl2 = {
    .files = RTK_LIST("libSDL2-2.0.so.0"),
    .after_call = rtk_events_take_queued,
    .stands_aside = is_another_version,
    .free = "SDL_free",
};
