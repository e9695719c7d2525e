// environment.c: a shared SDL3 has its import of `environ` pointed at the list. One that is linked
// into the program has no import, so `environ` itself is the list while SDL copies it.
#include "subject/play/sdl3/environment.h"

#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "subject/base/detour.h"
#include "subject/base/memory.h"
#include "subject/play/device/library.h"
#include "subject/play/places.h"

// SDL's own calls go to the name with _REAL, unless it was built without its jump table.
__attribute__((weak)) void *SDL_CreateEnvironment(bool is_filled);
__attribute__((weak)) void *SDL_CreateEnvironment_REAL(bool is_filled);
char *SDL_getenv(const char *name);

static struct {
    char **list; // NULL without SDL3.
    uint32_t count, capacity;
    uintptr_t create, look_up; // The program's own functions.
} shown;

bool rtk_sdl3_is_linked_in(void) {
    return SDL_CreateEnvironment && (uintptr_t)SDL_CreateEnvironment < RTK_RESERVED;
}

static void add(const char *assignment) {
    RTK_RESERVE(shown.list, shown.capacity, shown.count + 1);
    shown.list[shown.count++] = rtk_path_keep(assignment);
}

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

static bool is_shown(const char *assignment) {
    // A player who prefers Wayland gets XWayland.
    if (starts_with(assignment, "SDL_VIDEO") && strstr(assignment, "DRIVER=wayland")) return false;
    if (strstr(assignment, "TOKEN") || strstr(assignment, "COOKIE")) return false;
    for (const char *const *start =
             RTK_LIST("SDL_", "XDG_", "LC_", "LANG=", "LANGUAGE=", "HOME=", "PATH=", "DISPLAY=",
                      "XAUTHORITY=", "XMODIFIERS=", "GDK_SCALE=", "SteamDeck=");
         *start; start++)
        if (starts_with(assignment, *start)) return true;
    return false;
}

static void fill_list(void) {
    RTK_RESERVE(shown.list, shown.capacity, 0);
    rtk_source *source = RTK_SOURCE("SDL3 variable");
    rtk_tape_turn(source);
    for (char **at = environ; rtk_run.is_live && *at; at++) {
        if (!is_shown(*at)) continue;
        rtk_tape_add(source, *at, strlen(*at) + 1);
        add(*at);
    }
    for (const rtk_tape_entry *entry; (entry = rtk_tape_take(source));)
        if (memchr(rtk_entry_bytes(entry), '\0', entry->size)) add(rtk_entry_bytes(entry));
}

static void divert_environ(const struct link_map *module) {
    const ElfW(Rela) *table = (const ElfW(Rela) *)rtk_module_table(module, DT_RELA, true);
    const ElfW(Sym) *symbols = (const ElfW(Sym) *)rtk_module_table(module, DT_SYMTAB, true);
    const char *names = (const char *)rtk_module_table(module, DT_STRTAB, true);
    size_t count = rtk_module_table(module, DT_RELASZ, false) / sizeof *table;
    for (size_t i = 0; table && symbols && names && i < count; i++)
        if (strcmp(names + symbols[ELF64_R_SYM(table[i].r_info)].st_name, "environ") == 0)
            rtk_module_set_slot((long *)(module->l_addr + table[i].r_offset), (long)&shown.list);
}

static void *create_from_list(bool is_filled) {
    char **real = environ;
    environ = shown.list;
    void *copy = ((__typeof__(SDL_CreateEnvironment) *)shown.create)(is_filled);
    environ = real;
    return copy;
}

// The game may ask SDL for a variable of its own.
static char *look_up_anywhere(const char *name) {
    char *value = ((__typeof__(SDL_getenv) *)shown.look_up)(name);
    return value || !name ? value : getenv(name);
}

// Neither function is tiny, or has a loop at its very start.
static bool detour(uintptr_t function, uintptr_t handler, uintptr_t *original) {
    enum { LEAST_SIZE = 16 };
    return rtk_detour_keeping_arguments(function, LEAST_SIZE, true, handler, NULL, original);
}

static void detour_own_functions(void) {
    uintptr_t create = (uintptr_t)(SDL_CreateEnvironment_REAL ?: SDL_CreateEnvironment);
    if (!detour(create, (uintptr_t)create_from_list, &shown.create))
        rtk_run_give_up(
            "retake can't follow the SDL3 that is linked into the program; link it with "
            "the shared libSDL3");
    detour((uintptr_t)SDL_getenv, (uintptr_t)look_up_anywhere, &shown.look_up);
}

static const struct link_map *module_named(const char *part) {
    const struct link_map *module = _r_debug.r_map;
    while (module && !strstr(module->l_name, part)) module = module->l_next;
    return module;
}

// Under sdl2-compat, SDL3 runs outside control.
static bool runs_under_control(void) {
    return module_named("/libSDL3.so") ? !module_named("/libSDL2-") : rtk_sdl3_is_linked_in();
}

void rtk_sdl3_choose_sound(void) {
    if (!runs_under_control()) return;
    const char *wish = getenv("SDL_AUDIO_DRIVER") ?: getenv("SDL_AUDIODRIVER");
    if (!wish || !(strstr(wish, "dummy") || strstr(wish, "disk")))
        setenv("SDL_AUDIO_DRIVER", "alsa,dummy", true);
}

void rtk_sdl3_environment_begin(void) {
    const struct link_map *shared = module_named("/libSDL3.so");
    if (!runs_under_control()) return;
    fill_list();
    if (shared)
        divert_environ(shared);
    else
        detour_own_functions();
}

void rtk_sdl3_environment_follow(const char *name) {
    if (!shown.list || !name) return;
    size_t length = strcspn(name, "=");
    for (uint32_t i = 0; i < shown.count; i++) {
        if (strncmp(shown.list[i], name, length) != 0 || shown.list[i][length] != '=') continue;
        shown.list[i] = shown.list[--shown.count];
        shown.list[shown.count] = NULL;
    }
    for (char **at = environ; at && *at; at++)
        if (strncmp(*at, name, length) == 0 && (*at)[length] == '=') add(*at);
}
