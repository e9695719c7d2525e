// gl.c: SDL's GL contexts. GL's answers aren't recorded, and a replay needs a display.
#include "subject/play/sdl2/device.h"

const rtk_device_library rtk_library_gl = {
    .files = RTK_LIST("libGL.so.1", "libOpenGL.so.0", "libGLESv2.so.2", "libGLESv1_CM.so.1"),
    .prefixes = RTK_LIST("gl"),
    .serve_unknown = rtk_device_invoke,
};

static void find_function(rtk_device_call *call) {
    rtk_device_invoke(call);
    call->result.low =
        rtk_library_find((const char *)call->words[0], (void *)call->result.low, true);
}

static void create_context(rtk_device_call *call) {
    rtk_source *source = RTK_SOURCE("GL");
    rtk_device_invoke(call);
    if (call->result.low) {
        rtk_tape_note(source, NULL, 0);
        if (!rtk_run.is_live) RTK_SDL_DO(call, GL_SetSwapInterval, 0);
    } else if (rtk_tape_peek(source) || (rtk_device_is_headless && !rtk_run.is_play)) {
        rtk_gl_refuse();
    }
}

void rtk_gl_refuse(void) {
    rtk_run_give_up("the game calls GL itself, so it needs a display: run retake under xvfb-run%s",
                    rtk_run.is_play ? "" : ", with SDL_VIDEODRIVER=x11");
}

RTK_SDL(GL_CreateContext, create_context);
RTK_SDL(GL_GetProcAddress, find_function);
RTK_SDL_AS(GL_SetSwapInterval, "ai");
