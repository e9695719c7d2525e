// windows.c: makes windows and renderers that work with no display, and shows their frames.
#include <string.h>

#include "subject/model/heap.h"
#include "subject/model/platform.h"
#include "subject/play/frames.h"
#include "subject/play/sdl2/picture.h"
#include "subject/run/elapsed.h"

enum {
    NEEDS_A_DISPLAY = 0x1001 /* fullscreen */ | 0x2 /* GL */ | 0x30000000 /* Vulkan, Metal */,
    SOFTWARE = 1,
};

static long window_flags(long flags) {
    return rtk_device_is_headless ? flags & ~(long)NEEDS_A_DISPLAY : flags;
}

static void create_window(rtk_device_call *call) {
    call->words[5] = window_flags(call->words[5]);
    rtk_device_answer(call);
    rtk_picture_add_window(call->result.low, (int)call->words[3], (int)call->words[4]);
}

static void set_size(rtk_device_call *call) {
    rtk_device_answer(call);
    rtk_picture_add_window(call->words[0], (int)call->words[1], (int)call->words[2]);
}

static void create_renderer(rtk_device_call *call) {
    if (rtk_device_is_headless) {
        call->words[1] = -1;
        call->words[2] = SOFTWARE;
    }
    rtk_device_answer(call);
    rtk_picture_add_renderer(call, call->result.low, call->words[0]);
}

static void create_both(rtk_device_call *call) {
    long *window = (long *)call->words[3], *renderer = (long *)call->words[4];
    call->words[2] = window_flags(call->words[2]);
    *window = *renderer = 0;
    rtk_device_answer(call);
    *window = rtk_handle_make(RTK_HANDLE_WINDOW, *window);
    *renderer = rtk_handle_make(RTK_HANDLE_RENDERER, *renderer);
    rtk_picture_add_window(*window, (int)call->words[0], (int)call->words[1]);
    rtk_picture_add_renderer(call, *renderer, *window);
}

static void create_software_renderer(rtk_device_call *call) {
    rtk_device_draws = true;
    rtk_device_answer(call);
}

// The surface has the size that the window had in the live run.
static void get_surface(rtk_device_call *call) {
    int size[2] = {0}, here[2];
    RTK_SDL_DO(call, GetWindowSize, call->words[0], &size[0], &size[1]);
    memcpy(here, size, sizeof size);
    rtk_tape_value(RTK_SOURCE("SDL_GetWindowSurface"), size, sizeof size);
    if (memcmp(here, size, sizeof size) != 0)
        RTK_SDL_DO(call, SetWindowSize, call->words[0], size[0], size[1]);
    rtk_device_invoke(call);
    rtk_picture_add_surface(call->words[0], (rtk_sdl_surface *)call->result.low);
}

static void describe_renderer(rtk_device_call *call) {
    struct {
        const char *name;
        char rest[80];
    } *info = (void *)call->words[1];
    struct {
        int status;
        char name[16], rest[sizeof info->rest];
    } answer = {0};
    rtk_device_invoke(call);
    answer.status = (int)call->result.low;
    if (answer.status == 0) {
        strncpy(answer.name, info->name, sizeof answer.name - 1);
        memcpy(answer.rest, info->rest, sizeof answer.rest);
    }
    rtk_tape_value(rtk_source_named(call->function->name), &answer, sizeof answer);
    call->result.low = answer.status;
    if (answer.status != 0) return;
    static char *name;
    if (!name || strncmp(name, answer.name, sizeof answer.name) != 0)
        name = memcpy(rtk_allocate(sizeof answer.name, 1, 0), answer.name, sizeof answer.name);
    info->name = name;
    memcpy(info->rest, answer.rest, sizeof answer.rest);
}

// The game's buffer may end before the last row's padding.
static void read_pixels(rtk_device_call *call) {
    rtk_rectangle area = {0};
    if (call->words[1])
        area = *(const rtk_rectangle *)call->words[1];
    else
        RTK_SDL_DO(call, GetRendererOutputSize, call->words[0], &area.width, &area.height);
    rtk_device_answer(call);
    uint32_t bytes_a_pixel = (uint8_t)call->words[2] ? (uint8_t)call->words[2] : 4;
    long size = (long)(int)call->words[4] * (area.height - 1) + (long)area.width * bytes_a_pixel;
    if ((int)call->result.low == 0 && size > 0)
        rtk_tape_value(RTK_SOURCE("pixels"), (void *)call->words[3], (size_t)size);
}

static void end_frame(rtk_device_call *call) {
    rtk_frames_wait_for_display(call->self, call->pc);
    rtk_frames_shown(call->self, call->pc);
}

static void show(rtk_device_call *call) {
    rtk_device_answer(call);
    end_frame(call);
}

static void show_surface(rtk_device_call *call) {
    rtk_device_answer(call);
    rtk_picture_show_surface(call, NULL, 1);
    end_frame(call);
}

static void show_areas(rtk_device_call *call) {
    rtk_device_answer(call);
    rtk_picture_show_surface(call, (const rtk_rectangle *)call->words[1], (int)call->words[2]);
    end_frame(call);
}

static void present(rtk_device_call *call) {
    // What a replay has set would otherwise pile up in SDL's queue.
    if (rtk_tape_plays()) RTK_SDL_DO(call, RenderFlush, call->words[0]);
    rtk_picture_present(call);
    show(call);
    rtk_picture_fit_window(call, call->words[0]);
}

static void swap(rtk_device_call *call) {
    rtk_sdl_gl_hand_over(call);
    show(call);
}

static void show_message(rtk_device_call *call) {
    struct {
        long flags, window, rest[5];
    } box = {0};
    if (call->words[0]) {
        memcpy(&box, (const void *)call->words[0], sizeof box);
        box.window = rtk_handle_real(box.window);
        call->words[0] = (long)&box;
    }
    rtk_device_answer(call);
}

// SDL holds the pointer where the leak check can't see.
static void attach(rtk_device_call *call) {
    static long *attached;
    long *link = rtk_allocate(2 * sizeof *link, sizeof *link, 0);
    link[0] = (long)attached;
    link[1] = call->words[strlen(call->function->signature) - 3];
    attached = link;
    rtk_device_invoke(call);
}

// The display would call the game back outside control. SDL lets this fail on any platform.
static void decline(rtk_device_call *call) {
    call->result.low = -1;
}

static void refuse(rtk_device_call *call) {
    rtk_refuse_call(call->function->name, "retake controls only SDL's own windows, and GL");
}

RTK_SDL_BY(CreateWindow, create_window, "m");
RTK_SDL_BY(CreateShapedWindow, create_window, "m");
RTK_SDL_BY(SetWindowSize, set_size, "d");
RTK_SDL_BY(CreateRenderer, create_renderer, "m");
RTK_SDL_BY(CreateWindowAndRenderer, create_both, "d");
RTK_SDL_BY(CreateSoftwareRenderer, create_software_renderer, "m");
RTK_SDL(GetWindowSurface, get_surface);
RTK_SDL(GetRendererInfo, describe_renderer);
RTK_SDL(GetRenderDriverInfo, describe_renderer);
RTK_SDL_BY(RenderReadPixels, read_pixels, "a");
RTK_SDL_BY(RenderPresent, present, "r");
RTK_SDL_BY(GL_SwapWindow, swap, "p");
RTK_SDL_BY(UpdateWindowSurface, show_surface, "r");
RTK_SDL_BY(UpdateWindowSurfaceRects, show_areas, "r");
RTK_SDL_BY(ShowMessageBox, show_message, "a");
RTK_SDL(SetWindowData, attach, "pl...");
RTK_SDL(SetTextureUserData, attach, "pi..");
RTK_SDL_AS(GetWindowData, "p");
RTK_SDL_AS(GetTextureUserData, "p");
RTK_SDL(SetWindowHitTest, decline);
RTK_SDL(GetDefaultAudioInfo, decline);
RTK_SDL(CreateWindowFrom, refuse);
RTK_SDL(Vulkan_CreateSurface, refuse);

// A stub can't return a float. Neither answer is recorded.
float SDL_GetWindowBrightness(long window);
float SDL_GameControllerGetSensorDataRate(long controller, int sensor);

float SDL_GetWindowBrightness(long window) {
    return RTK_REAL(SDL_GetWindowBrightness)(rtk_handle_real(window));
}

float SDL_GameControllerGetSensorDataRate(long controller, int sensor) {
    rtk_thread *self = rtk_leave_control();
    float rate = RTK_REAL(SDL_GameControllerGetSensorDataRate)(rtk_handle_real(controller), sensor);
    rtk_self = self;
    return rate;
}
