// egl.c: EGL's functions. gl_calls.h has the letters of their signatures.
#include <dlfcn.h>

#include "subject/play/x11/surfaces.h"

enum { END = 0x3038, OPENGL_API = 0x30a2 };

static _Thread_local bool draws_with_opengl; // And not with OpenGL ES.

static void describe(rtk_device_call *call) {
    // From EGL_BUFFER_SIZE to EGL_CONFORMANT, less those that EGL doesn't have.
    static const int attributes[] = {0x3020, 0x3021, 0x3022, 0x3023, 0x3024, 0x3025,
                                     0x3026, 0x3027, 0x3028, 0x3029, 0x302d, 0x302e,
                                     0x302f, 0x3031, 0x3032, 0x3033, 0x3034, 0x303b,
                                     0x303c, 0x303d, 0x303e, 0x303f, 0x3040, 0x3042};
    rtk_x_gl_describe(call, attributes, sizeof attributes / sizeof *attributes, true);
}

static void get_platform_display(rtk_device_call *call) {
    enum { X11 = 0x31d5, XCB = 0x31dc, SURFACELESS = 0x31dd };
    int platform = (int)call->words[0];
    if (platform == X11 || platform == XCB || platform == SURFACELESS)
        rtk_x_gl_serve_as(call, platform == X11 ? "EkD." : platform == XCB ? "EkX." : "Ek..");
}

static void bind_api(rtk_device_call *call) {
    rtk_x_gl_serve(call);
    if (call->result.low) draws_with_opengl = (int)call->words[0] == OPENGL_API;
}

static void create_context(rtk_device_call *call) {
    rtk_x_gl_serve(call);
    rtk_x_gl_context_made(call, call->words[2], !draws_with_opengl);
}

static void create_window(rtk_device_call *call) {
    long window = call->words[2];
    rtk_x_gl_serve(call);
    if (window && strchr(call->function->signature, 'p')) window = *(const uint32_t *)window;
    rtk_x_gl_surface_made(call, (uint32_t)window, 0, 0);
}

static void create_buffer(rtk_device_call *call) {
    enum { HEIGHT = 0x3056, WIDTH };
    const int *attributes = (const int *)call->words[2];
    rtk_x_gl_serve(call);
    rtk_x_gl_surface_made(call, 0, rtk_x_gl_attribute(attributes, END, WIDTH, 0),
                          rtk_x_gl_attribute(attributes, END, HEIGHT, 0));
}

static void make_current(rtk_device_call *call) {
    const long *words = call->words;
    rtk_x_gl_serve(call);
    rtk_x_gl_made_current(call, (rtk_x_current){words[0], words[1], words[2], words[3]});
}

static void release_thread(rtk_device_call *call) {
    rtk_x_gl_serve(call);
    rtk_x_gl_made_current(call, (rtk_x_current){0});
    draws_with_opengl = false;
}

static void get_display(rtk_device_call *call) {
    rtk_x_gl_tell_current(call, rtk_x_gl_current.display);
}

static void get_context(rtk_device_call *call) {
    rtk_x_gl_tell_current(call, rtk_x_gl_current.context);
}

static void get_surface(rtk_device_call *call) {
    enum { READ = 0x305a };
    rtk_x_gl_tell_current(call, (int)call->words[0] == READ ? rtk_x_gl_current.read
                                                            : rtk_x_gl_current.draw);
}

static const rtk_device_row rows[] = {
#include "subject/play/x11/egl_rows.inc"
};

static const rtk_device_override overrides[] = {
    {"eglBindAPI", .serve = bind_api},
    {"eglCreateContext", .serve = create_context},
    {"eglCreatePbufferSurface", .serve = create_buffer},
    {"eglCreatePlatformWindowSurface", .serve = create_window},
    {"eglCreatePlatformWindowSurfaceEXT", .serve = create_window},
    {"eglCreateWindowSurface", .serve = create_window},
    {"eglGetConfigAttrib", .serve = describe},
    {"eglGetCurrentContext", .serve = get_context},
    {"eglGetCurrentDisplay", .serve = get_display},
    {"eglGetCurrentSurface", .serve = get_surface},
    {"eglGetPlatformDisplay", .serve = get_platform_display},
    {"eglGetPlatformDisplayEXT", .serve = get_platform_display},
    {"eglGetProcAddress", .serve = rtk_x_gl_find_function},
    {"eglMakeCurrent", .serve = make_current},
    {"eglReleaseThread", .serve = release_thread},
    {"eglSwapBuffers", .serve = rtk_x_gl_swap},
    {0},
};

static void *find_real(const char *name) {
    void *library = dlopen("libEGL.so.1", RTLD_NOW);
    void *(*find)(const char *) = library ? dlsym(library, "eglGetProcAddress") : NULL;
    return find ? find(name) : NULL;
}

const rtk_device_library rtk_library_egl = {
    .files = RTK_LIST("libEGL.so.1"),
    .prefixes = RTK_LIST("egl"),
    RTK_ROWS(rows),
    .overrides = RTK_OVERRIDES(overrides),
    .serve = rtk_x_gl_serve,
    .is_real = rtk_x_gl_is_real,
    .find_real = find_real,
};
