// device.c: takes a call from its stub to its `serve` function, and makes the real call outside
// control.
#include "subject/play/sdl2/device.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "subject/model/platform.h"
#include "subject/play/devices.h"

#define WORD_TYPES long, long, long, long, long, long
#define REAL_TYPES double, double, double, double

typedef rtk_device_result any_function(WORD_TYPES, WORD_TYPES, WORD_TYPES, REAL_TYPES, REAL_TYPES);

enum { WORDS_THAT_MAY_BE_HANDLES = 4 };

__attribute__((used)) _Thread_local rtk_device_function *rtk_device_called;
_Thread_local const rtk_device_call *rtk_device_away;

static void *find_real(rtk_device_function *function) {
    if (function->real) return function->real;
    rtk_thread *self = rtk_leave_control();
    void *real = dlsym(RTLD_NEXT, function->name);
    // A plugin may have kept SDL to itself. Or the linker left it out, on finding all that the
    // program calls here.
    void *library = real ? NULL : dlopen("libSDL2-2.0.so.0", RTLD_NOW | RTLD_GLOBAL);
    if (library) real = dlsym(library, function->name);
    if (!real) rtk_die("no library defines", function->name);
    rtk_self = self;
    return function->real = real;
}

rtk_sdl_kind rtk_sdl_in_use(void) {
    static rtk_sdl_kind known;
    if (known) return known;
    static rtk_device_function init = {.name = "SDL_Init"};
    rtk_thread *self = rtk_leave_control();
    Dl_info place = {0};
    dladdr(find_real(&init), &place);
    const char *file = place.dli_fname ? basename(place.dli_fname) : "";
    void *sdl3 = dlopen("libSDL3.so.0", RTLD_LAZY | RTLD_NOLOAD);
    if (!sdl3) dlerror();
    rtk_self = self;
    return known = !strstr(file, "SDL2") ? RTK_SDL_OTHER : sdl3 ? RTK_SDL_2_ON_3 : RTK_SDL_2;
}

void rtk_device_invoke_inside(rtk_device_call *call) {
    const long *w = call->words;
    const double *r = call->reals;
    long first[WORDS_THAT_MAY_BE_HANDLES];
    for (int i = 0; i < WORDS_THAT_MAY_BE_HANDLES; i++) first[i] = rtk_handle_real(w[i]);
    call->result = ((any_function *)find_real(call->function))(
        first[0], first[1], first[2], first[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10], w[11],
        w[12], w[13], w[14], w[15], w[16], w[17], r[0], r[1], r[2], r[3], r[4], r[5], r[6], r[7]);
}

void rtk_device_invoke(rtk_device_call *call) {
    int error = errno;
    rtk_leave_control();
    rtk_device_away = call;
    rtk_is_in_device = true;
    rtk_drivers_look(false);
    rtk_device_invoke_inside(call);
    rtk_drivers_look(true);
    rtk_is_in_device = false;
    rtk_device_away = NULL;
    rtk_self = call->self;
    errno = error;
}

typedef struct start {
    void *(*routine)(void *);
    void *argument;
} start;

static void *live_as_device_thread(void *argument) {
    start it = *(start *)argument;
    free(argument);
    rtk_is_in_device = true;
    return it.routine(it.argument);
}

int rtk_device_start_thread(pthread_t *handle, const pthread_attr_t *attributes,
                            void *(*routine)(void *), void *argument) {
    start *it = malloc(sizeof *it);
    if (!it) return EAGAIN;
    *it = (start){routine, argument};
    int error = RTK_REAL(pthread_create)(handle, attributes, live_as_device_thread, it);
    if (error) free(it);
    return error;
}

long rtk_device_do(const rtk_device_call *call, rtk_device_function *function,
                   const long words[5]) {
    rtk_device_call other = {.self = call->self, .pc = call->pc, .function = function};
    memcpy(other.words, words, 5 * sizeof *words);
    rtk_device_invoke(&other);
    return other.result.low;
}

any_function rtk_device_enter;

rtk_device_result rtk_device_enter(long a, long b, long c, long d, long e, long f, long g, long h,
                                   long i, long j, long k, long l, long m, long n, long o, long p,
                                   long q, long r, double s, double t, double u, double v, double w,
                                   double x, double y, double z) {
    rtk_device_call call = {
        .self = rtk_self,
        .pc = RTK_CALLER,
        .function = rtk_device_called,
        .words = {a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r},
        .reals = {s, t, u, v, w, x, y, z},
    };
    if (call.self && rtk_sdl_in_use() == RTK_SDL_OTHER) {
        if (rtk_run.is_play)
            rtk_refuse_call(call.function->name, "that isn't SDL2's, the only version whose input "
                                                 "and frames retake can record");
        // Directly, since its arguments are no handles and its result may be a float.
        return ((any_function *)find_real(call.function))(a, b, c, d, e, f, g, h, i, j, k, l, m, n,
                                                          o, p, q, r, s, t, u, v, w, x, y, z);
    }
    if (call.self) {
        rtk_platform_note_call();
        call.function->serve(&call);
        rtk_events_take_queued(&call);
    } else {
        rtk_device_invoke_inside(&call);
    }
    return call.result;
}
