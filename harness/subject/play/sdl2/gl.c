// gl.c: SDL's GL contexts. With no display SDL can make none, so these answer for it.
#include "subject/play/gl/gl.h"

#include <string.h>

#include "subject/base/format.h"
#include "subject/base/map.h"
#include "subject/model/heap.h"
#include "subject/play/sdl2/device.h"

// SDL_GLattr.
enum {
    RED,
    GREEN,
    BLUE,
    ALPHA,
    BUFFER,
    DOUBLE_BUFFER,
    DEPTH,
    ACCELERATED = 15,
    MAJOR = 17,
    MINOR,
    PROFILE = 21,
    SHARES,
    ATTRIBUTES = 32
};
enum { PROFILE_ES = 4 };

// The game holds its address, which is on the game's heap and so the same in a replay.
typedef struct context {
    rtk_gl_context *gl;
    long real;
} context;

#define DEFAULTS \
    { [RED] = 8, 8, 8, 8, 32, 1, 16, [ACCELERATED] = 1, [MAJOR] = 2, 1 }

static int attributes[ATTRIBUTES] = DEFAULTS, swap_interval;
static rtk_map contexts;
static _Thread_local context *current;
static _Thread_local long current_window;

static context *context_of(long handle) {
    return handle && rtk_map_get(&contexts, (uint64_t)handle) ? (context *)handle : NULL;
}

// Makes the call if there is a display. Its result is an input, and is `otherwise` with neither.
static int answer(rtk_device_call *call, rtk_source *source, int otherwise) {
    int result = otherwise;
    if (!rtk_device_is_headless) {
        rtk_device_invoke(call);
        result = (int)call->result.low;
    }
    rtk_tape_value(source ? source : rtk_source_named(call->function->name), &result,
                   sizeof result);
    return (int)(call->result.low = result);
}

static void succeed(rtk_device_call *call) {
    answer(call, NULL, 0);
}

static void find_size(rtk_device_call *call, long window, int size[2]) {
    RTK_SDL_DO(call, GL_GetDrawableSize, window, &size[0], &size[1]);
    rtk_tape_value(RTK_SOURCE("GL window size"), size, 2 * sizeof *size);
}

static void set_current(rtk_device_call *call, long window, context *it) {
    current = it;
    current_window = window;
    rtk_gl_make_current(it ? it->gl : NULL);
    if (!it || !window) return;
    int size[2] = {0};
    find_size(call, window, size);
    rtk_gl_set_window(window, size[0], size[1]);
}

static void create_context(rtk_device_call *call) {
    if (!rtk_device_is_headless) rtk_device_invoke(call);
    long real = call->result.low;
    bool is_made = real || (rtk_device_is_headless && call->words[0]);
    rtk_tape_value(RTK_SOURCE("SDL_GL_CreateContext"), &is_made, sizeof is_made);
    call->result.low = 0;
    if (!is_made) return;
    context *it = rtk_allocate(sizeof *it, sizeof(void *), 0);
    *it = (context){rtk_gl_context_make(attributes[SHARES] && current ? current->gl : NULL, real),
                    real};
    if (attributes[PROFILE] == PROFILE_ES) rtk_gl_context_set_es(it->gl);
    *rtk_map_at(&contexts, (uintptr_t)it) = true;
    if (real && !rtk_run.is_live) RTK_SDL_DO(call, GL_SetSwapInterval, 0);
    set_current(call, call->words[0], it);
    call->result.low = (long)it;
}

static void make_current(rtk_device_call *call) {
    context *it = context_of(call->words[1]);
    if (it) call->words[1] = it->real;
    if (answer(call, NULL, 0) == 0) set_current(call, call->words[0], it);
}

static void delete_context(rtk_device_call *call) {
    context *it = context_of(call->words[0]);
    if (it) call->words[0] = it->real;
    if (!rtk_device_is_headless) rtk_device_invoke(call);
    if (it && it == current) set_current(call, 0, NULL);
}

// A renderer has a context too, which the game didn't make.
static void get_current_context(rtk_device_call *call) {
    if (current)
        call->result.low = (long)current;
    else
        rtk_device_answer(call);
}

static void get_current_window(rtk_device_call *call) {
    if (current)
        call->result.low = current_window;
    else
        rtk_device_answer(call);
}

static void set_attribute(rtk_device_call *call) {
    rtk_device_invoke(call);
    if ((uint32_t)call->words[0] < ATTRIBUTES)
        attributes[(uint32_t)call->words[0]] = (int)call->words[1];
}

static void reset_attributes(rtk_device_call *call) {
    rtk_device_invoke(call);
    memcpy(attributes, (int[ATTRIBUTES])DEFAULTS, sizeof attributes);
}

static void get_attribute(rtk_device_call *call) {
    uint32_t name = (uint32_t)call->words[0];
    int *value = (int *)call->words[1];
    char source[RTK_MAX_NAME];
    rtk_format(source, sizeof source, "SDL_GL_GetAttribute %u", name);
    if (value) *value = name < ATTRIBUTES ? attributes[name] : 0;
    answer(call, rtk_source_named(source), value ? 0 : -1);
    rtk_format(source, sizeof source, "SDL_GL_GetAttribute %u value", name);
    if (value) rtk_tape_value(rtk_source_named(source), value, sizeof *value);
}

static void has_extension(rtk_device_call *call) {
    const char *name = call->words[0] ? (const char *)call->words[0] : "";
    char source[RTK_MAX_NAME];
    rtk_format(source, sizeof source, "SDL_GL_ExtensionSupported %s", name);
    answer(call, rtk_source_named(source), rtk_gl_claims_extension(name));
}

static void set_swap_interval(rtk_device_call *call) {
    swap_interval = (int)call->words[0];
    if (!rtk_run.is_live) call->words[0] = 0;
    answer(call, NULL, 0);
}

static void get_swap_interval(rtk_device_call *call) {
    answer(call, NULL, swap_interval);
    if (!rtk_run.is_play) call->result.low = swap_interval;
}

static void find_function(rtk_device_call *call) {
    if (!rtk_device_is_headless) rtk_device_invoke(call);
    call->result.low = rtk_library_find((const char *)call->words[0], (void *)call->result.low,
                                        !rtk_device_is_headless);
}

static void bind_texture(rtk_device_call *call) {
    float scales[2] = {1, 1}, *wanted[] = {(float *)call->words[1], (float *)call->words[2]};
    call->words[1] = (long)&scales[0];
    call->words[2] = (long)&scales[1];
    succeed(call);
    rtk_tape_value(RTK_SOURCE("SDL_GL_BindTexture scales"), scales, sizeof scales);
    for (int i = 0; i < 2; i++)
        if (wanted[i]) *wanted[i] = scales[i];
}

void rtk_sdl_gl_hand_over(rtk_device_call *call) {
    int size[2] = {0};
    find_size(call, call->words[0], size);
    rtk_gl_hand_over(call, size[0], size[1]);
}

RTK_SDL(GL_CreateContext, create_context);
RTK_SDL(GL_MakeCurrent, make_current);
RTK_SDL(GL_DeleteContext, delete_context);
RTK_SDL_BY(GL_GetCurrentContext, get_current_context, "a");
RTK_SDL_BY(GL_GetCurrentWindow, get_current_window, "a");
RTK_SDL(GL_SetAttribute, set_attribute);
RTK_SDL(GL_ResetAttributes, reset_attributes);
RTK_SDL(GL_GetAttribute, get_attribute);
RTK_SDL(GL_ExtensionSupported, has_extension);
RTK_SDL(GL_SetSwapInterval, set_swap_interval);
RTK_SDL(GL_GetSwapInterval, get_swap_interval);
RTK_SDL(GL_GetProcAddress, find_function);
RTK_SDL(GL_LoadLibrary, succeed);
RTK_SDL(GL_BindTexture, bind_texture);
RTK_SDL(GL_UnbindTexture, succeed);
