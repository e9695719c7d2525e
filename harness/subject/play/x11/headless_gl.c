// headless_gl.c: what GLX and EGL say where there is no driver: a few configurations of 8 bits for
// each colour, with depth and stencil.
#include "subject/play/gl/gl.h"
#include "subject/play/x11/headless.h"
#include "subject/play/x11/surfaces.h"

// A configuration's index is a set of these.
enum { SINGLE_BUFFER = 1, MULTISAMPLE = 2, SRGB = 4, CONFIGURATIONS = 8 };

static int attribute_of(uint32_t configuration, int name) {
    // GLX's and EGL's names, which don't overlap, and their values.
    static const int fixed[][3] = {
        {1, 0, true},             // GLX_USE_GL
        {2, 0x3020, 32},          // The buffer's size
        {4, 0, true},             // GLX_RGBA
        {8, 0x3024, 8},           // Red
        {9, 0x3023, 8},           // Green
        {10, 0x3022, 8},          // Blue
        {11, 0x3021, 8},          // Alpha
        {12, 0x3025, 24},         // Depth
        {13, 0x3026, 8},          // Stencil
        {0x20, 0x23, 0x8000},     // GLX_NONE for the caveat and the transparency
        {0x3027, 0x3034, 0x3038}, // The same in EGL
        {0x22, 0, 0x8002},        // GLX_TRUE_COLOR
        {0x303f, 0, 0x308e},      // EGL_RGB_BUFFER
        {0x800b, 0x302e, RTK_X_VISUAL},
        {0x8010, 0x3033, 7},    // For windows, pixmaps and pbuffers
        {0x8011, 0x8012, true}, // GLX_RGBA_BIT, and X can draw on it
        {0x302d, 0, true},      // The same in EGL
        {0x3040, 0x3042, 0x4d}, // For OpenGL, and each OpenGL ES
        {0x3086, 0, 0x3084},    // EGL_BACK_BUFFER
    };
    if (name == 5) return !(configuration & SINGLE_BUFFER);
    if (name == 0x20b2) return (configuration & SRGB) != 0;
    if (name == 100000 || name == 0x3032) return (configuration & MULTISAMPLE) != 0;
    if (name == 100001 || name == 0x3031) return configuration & MULTISAMPLE ? 4 : 0;
    if (name == 0x8013 || name == 0x3028) return (int)configuration + 1;
    for (size_t i = 0; name && i < sizeof fixed / sizeof *fixed; i++)
        if (fixed[i][0] == name || fixed[i][1] == name) return fixed[i][2];
    return 0;
}

static const char *text_of(bool is_egl, int name) {
    if (is_egl && name == 0x3054) return "1.5";
    if (is_egl && name == 0x308d) return "OpenGL OpenGL_ES";
    if (is_egl && name == 0x3055)
        return "EGL_EXT_client_extensions EGL_EXT_platform_base EGL_EXT_platform_x11 "
               "EGL_KHR_create_context EGL_KHR_get_all_proc_addresses EGL_KHR_gl_colorspace "
               "EGL_KHR_platform_x11 EGL_KHR_surfaceless_context EGL_MESA_platform_surfaceless";
    if (is_egl || name == 1) return "retake";
    if (name == 2) return "1.4";
    return "GLX_ARB_create_context GLX_ARB_create_context_profile GLX_ARB_framebuffer_sRGB "
           "GLX_ARB_get_proc_address GLX_ARB_multisample GLX_EXT_create_context_es2_profile "
           "GLX_EXT_swap_control GLX_MESA_swap_control GLX_SGI_swap_control";
}

static int state_of(long handle, uint32_t configuration, int name) {
    enum { GLX_WIDTH = 0x801d, GLX_HEIGHT, GLX_INTERVAL = 0x20f1, EGL_HEIGHT = 0x3056, EGL_WIDTH };
    int width, height;
    rtk_x_gl_find_size(handle, &width, &height);
    if (name == GLX_WIDTH || name == EGL_WIDTH) return width;
    if (name == GLX_HEIGHT || name == EGL_HEIGHT) return height;
    return name == GLX_INTERVAL ? 1 : attribute_of(configuration, name);
}

void rtk_x_gl_make_up(const rtk_device_call *call, const char *signature, uint32_t configuration,
                      rtk_x_queue *out) {
    enum { EGL_SUCCESS = 0x3000, EGL_OPENGL_API = 0x30a2 };
    const char *name = call->function->name, *letters = signature + 1, *key = strchr(letters, 'k');
    bool is_egl = *name == 'e', lists = *signature == 'L' || strchr(letters, 'l');
    int asked = key ? (int)call->words[key - letters] : 0;
    rtk_x_gl_answer it = {.result = *signature != 'z'};
    if (*signature == 'F') it.result = rtk_gl_has_current();
    if (*signature == 'V') it.result = RTK_X_VISUAL;
    if (!strcmp(name, "eglGetError")) it.result = EGL_SUCCESS;
    if (!strcmp(name, "eglQueryAPI")) it.result = EGL_OPENGL_API;
    if (!strcmp(name, "glXQueryVersion") || !strcmp(name, "eglInitialize"))
        it.filled[0] = 1, it.filled[1] = is_egl ? 5 : 4;
    if (key && strchr(letters, 'o')) {
        it.result = is_egl; // GLX's word for success is 0.
        it.filled[0] = state_of(call->words[1], configuration, asked);
    }
    if (lists) it.filled[0] = strstr(name, "Choose") ? 1 : CONFIGURATIONS;

    rtk_x_queue_add(out, &it, sizeof it);
    for (uint32_t i = 0; lists && i < (uint32_t)it.filled[0]; i++)
        rtk_x_queue_add(out, &i, sizeof i);
    const char *text = text_of(is_egl, asked);
    if (*signature == 'x') rtk_x_queue_add(out, text, strlen(text) + 1);
}
