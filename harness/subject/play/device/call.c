// call.c: takes a call from its stub to its `serve` function, and makes the real call outside
// control.
#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "subject/model/platform.h"
#include "subject/play/device/library.h"
#include "subject/play/devices.h"

// clang-format off
#define PARAMETERS                                                                              \
    long a, long b, long c, long d, long e, long f, long g, long h, long i, long j, long k,     \
    long l, long m, long n, long o, long p, long q, long r, double s, double t, double u,       \
    double v, double w, double x, double y, double z
// clang-format on
#define WORDS a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r
#define REALS s, t, u, v, w, x, y, z

typedef rtk_device_result any_function(PARAMETERS);
typedef double real_function(PARAMETERS);

enum { WORDS_THAT_MAY_BE_HANDLES = 4 };

__attribute__((used)) _Thread_local rtk_device_function *rtk_device_called;
_Thread_local const rtk_device_call *rtk_device_away;

// A plugin may have kept the library to itself. Or the linker left it out, on finding all that the
// program calls in retake.
static void *find_in_files(const rtk_device_library *library, const char *name) {
    void *real = NULL;
    for (const char *const *file = library->files; !real && *file; file++) {
        void *handle = dlopen(*file, RTLD_NOW | RTLD_GLOBAL);
        if (handle) real = dlsym(handle, name);
    }
    return real;
}

void *rtk_device_real(rtk_device_function *function, bool is_needed) {
    if (function->real) return function->real;
    rtk_thread *self = rtk_leave_control();
    const rtk_device_library *library = function->library;
    void *real = dlsym(RTLD_NEXT, function->name);
    if (!real && library->find_real) real = library->find_real(function->name);
    if (!real) real = find_in_files(library, function->name);
    if (!real && is_needed) rtk_die("no library defines", function->name);
    dlerror();
    rtk_self = self;
    return function->real = real;
}

void rtk_device_invoke_inside(rtk_device_call *call) {
    const long *w = call->words;
    const double *r = call->reals;
    long first[WORDS_THAT_MAY_BE_HANDLES];
    for (int i = 0; i < WORDS_THAT_MAY_BE_HANDLES; i++) first[i] = rtk_handle_real(w[i]);
    void *real = rtk_device_real(call->function, true);
#define ARGUMENTS                                                                             \
    first[0], first[1], first[2], first[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10], w[11], \
        w[12], w[13], w[14], w[15], w[16], w[17], r[0], r[1], r[2], r[3], r[4], r[5], r[6], r[7]
    if (call->function->enter == rtk_device_enter_real) {
        double result = ((real_function *)real)(ARGUMENTS);
        memcpy(&call->result.low, &result, sizeof result);
    } else {
        call->result = ((any_function *)real)(ARGUMENTS);
    }
}

int rtk_device_leave(const rtk_device_call *call) {
    int error = errno;
    rtk_leave_control();
    rtk_device_away = call;
    rtk_is_in_device = true;
    rtk_drivers_look(false);
    return error;
}

void rtk_device_return(const rtk_device_call *call, int error) {
    rtk_drivers_look(true);
    rtk_is_in_device = false;
    rtk_device_away = NULL;
    rtk_self = call->self;
    errno = error;
}

void rtk_device_invoke(rtk_device_call *call) {
    int error = rtk_device_leave(call);
    rtk_device_invoke_inside(call);
    rtk_device_return(call, error);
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
                   const long words[8]) {
    rtk_device_call other = {.self = call->self, .pc = call->pc, .function = function};
    memcpy(other.words, words, 8 * sizeof *words);
    rtk_device_invoke(&other);
    return other.result.low;
}

static void dispatch(rtk_device_call *call) {
    if (!call->self) {
        rtk_device_invoke_inside(call);
        return;
    }
    const rtk_device_library *library = call->function->library;
    rtk_platform_note_call();
    call->function->serve(call);
    if (library && library->after_call) library->after_call(call);
}

static bool stands_aside(const rtk_device_function *function) {
    const rtk_device_library *library = function->library;
    return library && library->stands_aside && library->stands_aside();
}

// The header declares these two under other names, with no parameters.
any_function rtk_device_enter_for_words;
real_function rtk_device_enter_for_real;

rtk_device_result rtk_device_enter_for_words(PARAMETERS) {
    rtk_device_function *function = rtk_device_called;
    // Directly, since its arguments are no handles and its result may be a float.
    if (stands_aside(function))
        return ((any_function *)rtk_device_real(function, true))(WORDS, REALS);
    rtk_device_call call = {rtk_self, RTK_CALLER, function, {WORDS}, {REALS}, {0}};
    dispatch(&call);
    return call.result;
}

double rtk_device_enter_for_real(PARAMETERS) {
    rtk_device_function *function = rtk_device_called;
    if (stands_aside(function))
        return ((real_function *)rtk_device_real(function, true))(WORDS, REALS);
    rtk_device_call call = {rtk_self, RTK_CALLER, function, {WORDS}, {REALS}, {0}};
    dispatch(&call);
    double result;
    memcpy(&result, &call.result.low, sizeof result);
    return result;
}
