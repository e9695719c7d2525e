// contexts.c: each thread's current context, and when one that isn't real is drawn off screen.
#include "subject/base/memory.h"
#include "subject/play/gl/call.h"
#include "subject/play/gl/offscreen.h"
#include "subject/play/pixels.h"
#include "subject/sched/backend.h"

enum { USUAL_WIDTH = 640, USUAL_HEIGHT = 480 };

static _Thread_local rtk_gl_context *current;

rtk_gl_context *rtk_gl_context_make(rtk_gl_context *shared, bool is_real) {
    static uint32_t count;
    rtk_tape_note(RTK_SOURCE("GL answers"), NULL, 0);
    rtk_gl_context *it = rtk_take(sizeof *it);
    it->id = ++count;
    it->first_shared = shared ? shared->first_shared : it;
    it->is_real = it->has_tried_offscreen = is_real;
    it->width = USUAL_WIDTH;
    it->height = USUAL_HEIGHT;
    it->arrays = rtk_gl_arrays_of(it, 0);
    rtk_gl_set_defaults(it);
    return it;
}

void rtk_gl_context_set_es(rtk_gl_context *context) {
    context->is_es = true;
}

rtk_gl_context *rtk_gl_current(void) {
    static rtk_gl_context *unseen;
    if (current) return current;
    if (!unseen) unseen = rtk_gl_context_make(NULL, !rtk_tape_plays());
    unseen->has_tried_offscreen = true;
    return unseen;
}

void rtk_gl_make_current(rtk_gl_context *context) {
    bool was_offscreen = current && current->offscreen;
    current = context;
    if (was_offscreen || (context && context->offscreen))
        rtk_gl_offscreen_bind(context && context->offscreen ? context : NULL);
}

bool rtk_gl_has_current(void) {
    return current != NULL;
}

void rtk_gl_set_window(long window, int width, int height) {
    rtk_gl_context *it = current;
    if (!it || width <= 0 || height <= 0) return;
    if (!rtk_gl_knows(it, GL_VIEWPORT, 0)) {
        for (uint32_t i = 0; i < 4; i++) {
            rtk_gl_set(it, GL_VIEWPORT, i, i == 2 ? width : i == 3 ? height : 0);
            rtk_gl_set(it, GL_SCISSOR_BOX, i, i == 2 ? width : i == 3 ? height : 0);
        }
    }
    bool is_same = window == it->window && width == it->width && height == it->height;
    it->window = window;
    it->width = width;
    it->height = height;
    if (it->offscreen && !is_same) rtk_gl_offscreen_bind(it);
}

// Whether the game may ask what was drawn, and no tape would say.
static bool may_read_back(void) {
    if (rtk_run.request->mode != RTK_MODE_ONCE) return rtk_run.search->needs_gl;
    if (rtk_tape_peek(RTK_SOURCE("GL answers"))) return false;
    for (const char *const *name = RTK_LIST("glReadPixels", "glGetTexImage", "glGetActiveUniform",
                                            "glGetActiveUniformARB", "glGetActiveAttrib",
                                            "glGetBufferSubData", "glGetProgramInterfaceiv");
         *name; name++)
        if (rtk_library_has_stub(*name)) return true;
    return false;
}

void rtk_gl_consider_offscreen(rtk_device_call *call, rtk_gl_context *context) {
    context->has_tried_offscreen = true;
    // A driver's threads need real threads to serve.
    if (rtk_backend_in_use == &rtk_backend_fibers) return;
    bool has_crashed = rtk_tape_peek(RTK_SOURCE("fault"));
    if (rtk_pixels_are_wanted() || has_crashed || may_read_back())
        rtk_gl_offscreen_start(call, context);
}

void rtk_gl_need_driver(const char *function) {
    if (rtk_run.request->mode != RTK_MODE_ONCE && !rtk_run.search->needs_gl) {
        rtk_run.search->needs_gl = true;
        rtk_run_ask_for_threads("reads back from GL");
    }
    rtk_refuse_call(function, rtk_tape_plays()
                                  ? "the play doesn't hold its answer; record the play again"
                                  : "only a GL driver can answer that; install Mesa's EGL, or run "
                                    "retake under xvfb-run");
}

static int swap_integer(rtk_device_call *call, uint32_t name, int value) {
    int old = 0;
    RTK_GL_DO(call, glGetIntegerv, name, &old);
    if (name == GL_READ_FRAMEBUFFER_BINDING)
        RTK_GL_DO(call, glBindFramebuffer, GL_READ_FRAMEBUFFER, value);
    else if (name == GL_PIXEL_PACK_BUFFER_BINDING)
        RTK_GL_DO(call, glBindBuffer, GL_PIXEL_PACK_BUFFER, value);
    else
        RTK_GL_DO(call, glPixelStorei, name, value);
    return old;
}

void rtk_gl_hand_over(rtk_device_call *call, int width, int height) {
    if (!current || !rtk_gl_is_drawn(current)) return;
    rtk_gl_set_window(current->window, width, height);
    uint32_t *room = rtk_pixels_room(width, height);
    if (!room) return;
    struct {
        uint32_t name;
        int value;
    } settings[] = {{GL_READ_FRAMEBUFFER_BINDING, 0}, {GL_PIXEL_PACK_BUFFER_BINDING, 0},
                    {GL_PACK_ALIGNMENT, 4},           {GL_PACK_ROW_LENGTH, 0},
                    {GL_PACK_SKIP_ROWS, 0},           {GL_PACK_SKIP_PIXELS, 0}};
    enum { SETTINGS = sizeof settings / sizeof *settings };
    for (int i = 0; i < SETTINGS; i++)
        settings[i].value = swap_integer(call, settings[i].name, settings[i].value);
    RTK_GL_DO(call, glReadPixels, 0, 0, width, height, GL_BGRA, GL_UNSIGNED_BYTE, room);
    for (int i = 0; i < SETTINGS; i++) swap_integer(call, settings[i].name, settings[i].value);
    rtk_pixels_flip();
}
