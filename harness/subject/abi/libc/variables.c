// variables.c: the environment, which threads share. In a play, a variable that says where things
// are, or who is playing, is an input. Of any other that the game's own code reads, a replay can
// only tell that it changed.
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "subject/base/digest.h"
#include "subject/base/map.h"
#include "subject/base/memory.h"
#include "subject/model/libc_state.h"
#include "subject/play/files.h"
#include "subject/play/places.h"
#include "subject/play/sdl3/environment.h"
#include "subject/play/x11/clients.h"
#include "subject/run/callers.h"

// A value may be a password, so the recording gets only a few bits of its hash: too few to guess
// the value from.
enum { HASH_VALUES = 1 << 12 };

typedef struct input {
    const char *real; // As it was at the first read.
    char *seen;
} input;

static bool is_input(const char *name) {
    static const char *const names[] = {"HOME", "PWD", "TMPDIR", "USER", "LOGNAME"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (strcmp(name, names[i]) == 0) return true;
    if (rtk_x_reads_variable(name)) return true;
    return strncmp(name, "XDG_", 4) == 0 && !strstr(name, "TOKEN") && !strstr(name, "COOKIE");
}

static char *recorded(const char *name, char *value) {
    static rtk_map inputs;
    input **known = (input **)rtk_map_at(&inputs, rtk_digest(0, name, strlen(name)));
    // The game may have set the variable itself since.
    if (*known) return (*known)->real == value ? (*known)->seen : value;
    input *it = *known = rtk_take(sizeof *it);
    it->real = value;
    return it->seen = rtk_text_for_game(rtk_tape_text(rtk_file_source("variable", name), value));
}

static char *noted(const char *name, char *value, uintptr_t pc) {
    static rtk_map known;
    const char *headless = rtk_self && !rtk_run.is_play ? rtk_x_headless_variable(name) : NULL;
    if (headless && !rtk_is_instrumented(rtk_self, pc)) return (char *)headless;
    if (!rtk_files_are_followed()) return value;
    if (is_input(name)) return recorded(name, value);
    if (!rtk_is_instrumented(rtk_self, pc) ||
        (*rtk_map_at(&known, rtk_digest(0, name, strlen(name))))++)
        return value;
    rtk_file_report(RTK_ASSET_VARIABLE, name,
                    value ? rtk_digest(0, value, strlen(value)) % HASH_VALUES + 1 : 0);
    return value;
}

static char *look_up(char *(*real)(const char *name), const char *name, uintptr_t pc) {
    rtk_libc_state_use(RTK_STATE_ENVIRONMENT, RTK_READ, pc);
    return noted(name, real(name), pc);
}

char *getenv(const char *name) {
    return look_up(RTK_REAL(getenv), name, RTK_CALLER);
}

char *secure_getenv(const char *name) {
    return look_up(RTK_REAL(secure_getenv), name, RTK_CALLER);
}

char *SDL_getenv(const char *name);

char *SDL_getenv(const char *name) {
    return name ? look_up(RTK_REAL(getenv), name, RTK_CALLER) : NULL;
}

// glibc makes each change under a lock, which getenv doesn't take.
static void change(bool changes, uintptr_t pc) {
    rtk_libc_state_use(RTK_STATE_ENVIRONMENT, changes ? RTK_ATOMIC_WRITE : RTK_ATOMIC_READ, pc);
}

static bool is_set(const char *name) {
    return name && RTK_REAL(getenv)(name);
}

// glibc copies the list of variables to the heap. In a play, its length must move no address.
static rtk_thread *leave_in_a_play(void) {
    return rtk_run.is_play ? rtk_leave_control() : rtk_self;
}

static int changed(rtk_thread *self, const char *name, int result) {
    rtk_self = self;
    if (self) rtk_sdl3_environment_follow(name);
    return result;
}

int setenv(const char *name, const char *value, int replaces) {
    change(rtk_self && (replaces || !is_set(name)), RTK_CALLER);
    rtk_thread *self = leave_in_a_play();
    return changed(self, name, RTK_REAL(setenv)(name, value, replaces));
}

int unsetenv(const char *name) {
    change(rtk_self && is_set(name), RTK_CALLER);
    rtk_thread *self = leave_in_a_play();
    return changed(self, name, RTK_REAL(unsetenv)(name));
}

int putenv(char *assignment) {
    change(true, RTK_CALLER);
    rtk_thread *self = leave_in_a_play();
    return changed(self, assignment, RTK_REAL(putenv)(assignment));
}

int clearenv(void) {
    change(true, RTK_CALLER);
    return RTK_REAL(clearenv)();
}

// The path by which the program was started may lead through a link, and so be a place of its own.
static void add_place_of_word(const char *seen, const char *real) {
    const rtk_path_place *program = rtk_place_of(rtk_places_program());
    if (!program || !strchr(seen, '/') || !strchr(real, '/')) return;
    char *folder = rtk_path_keep(seen), *real_folder = rtk_path_keep(real);
    rtk_places_add(program->name, seen, real);
    *strrchr(folder, '/') = *strrchr(real_folder, '/') = '\0';
    if (!rtk_place_of(folder)) rtk_places_add("$ORIGIN", folder, real_folder);
}

// glibc hands a constructor the arguments. This one runs before any of the program's.
__attribute__((constructor(101))) static void replace_first_word(int count, char **words) {
    if (!rtk_files_are_followed() || count < 1) return;
    char *seen = rtk_text_for_game(rtk_tape_text(RTK_SOURCE("argv[0]"), words[0]));
    if (!seen) return;
    add_place_of_word(seen, words[0]);
    words[0] = program_invocation_name = seen;
    program_invocation_short_name = basename(seen);
}

unsigned long getauxval(unsigned long type) {
    if (type == AT_EXECFN && rtk_files_are_followed()) return (uintptr_t)program_invocation_name;
    return RTK_REAL(getauxval)(type);
}
