// surfaces.c: a surface's size is that of its window, which the game's connection keeps track of.
#include "subject/play/x11/surfaces.h"

#include "subject/play/frames.h"
#include "subject/play/gl/gl.h"
#include "subject/play/x11/objects.h"

_Thread_local rtk_x_current rtk_x_gl_current;

void rtk_x_gl_context_made(const rtk_device_call *call, long shared, bool is_es) {
    rtk_x_gl_object *it = rtk_x_gl_object_of(call->result.low), *other = rtk_x_gl_object_of(shared);
    if (!it) return;
    it->context = rtk_gl_context_make(other ? other->context : NULL, it->real != 0);
    if (is_es) rtk_gl_context_set_es(it->context);
}

// GLX takes a window in place of a surface too.
void rtk_x_gl_find_size(long surface, int *width, int *height) {
    const rtk_x_gl_object *it = rtk_x_gl_object_of(surface);
    const rtk_x_object *window = rtk_x_object_of(it ? it->window : (uint32_t)surface);
    *width = window ? window->width : it ? it->width : 0;
    *height = window ? window->height : it ? it->height : 0;
}

void rtk_x_gl_surface_made(const rtk_device_call *call, uint32_t window, int width, int height) {
    rtk_x_gl_object *it = rtk_x_gl_object_of(call->result.low);
    if (!it) return;
    it->window = window;
    it->width = width;
    it->height = height;
}

void rtk_x_gl_made_current(rtk_device_call *call, rtk_x_current current) {
    if (!(int)call->result.low) return;
    rtk_x_gl_current = current.context ? current : (rtk_x_current){0};
    const rtk_x_gl_object *context = rtk_x_gl_object_of(current.context);
    rtk_gl_make_current(context ? context->context : NULL);
    int width, height;
    rtk_x_gl_find_size(current.draw, &width, &height);
    if (context) rtk_gl_set_window(current.draw, width, height);
}

// GLFW swaps once as it makes a window, before it shows that. A game whose window stays hidden
// still has its own frames.
static bool is_part_of_setting_up(void) {
    static bool has_swapped;
    rtk_x_windows windows = rtk_x_windows_so_far();
    bool is_first = !has_swapped;
    has_swapped = true;
    return is_first && windows.made && !windows.shown;
}

void rtk_x_gl_swap(rtk_device_call *call) {
    if (is_part_of_setting_up()) return rtk_x_gl_serve(call);
    int width, height;
    rtk_x_gl_find_size(call->words[1], &width, &height);
    if (call->words[1] == rtk_x_gl_current.draw) rtk_gl_hand_over(call, width, height);
    rtk_x_gl_serve(call);
    rtk_frames_wait_for_display(call->self, call->pc);
    rtk_frames_shown(call->self, call->pc);
}

void rtk_x_gl_tell_current(rtk_device_call *call, long own) {
    call->result.low = own;
    // SDL2 makes its context current outside control, and a loader such as GLEW then asks for it.
    if (!rtk_x_gl_current.context && !rtk_x_newest_connection()) rtk_x_gl_serve(call);
}
