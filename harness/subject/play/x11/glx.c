// glx.c: GLX's functions. gl_calls.h has the letters of their signatures.
#include <dlfcn.h>

#include "subject/play/x11/surfaces.h"

static void describe(rtk_device_call *call) {
    static const int attributes[] = {
        1,      2,      3,      4,      5,      6,  7,  8,  9,
        10,     11,     12,     13,     14,     15, 16, 17, // From GLX_USE_GL, the buffers.
        0x20,   0x22,   0x23,                               // Caveat, visual type, transparency.
        0x800b, 0x8010, 0x8011, 0x8012, 0x8013,             // The visual, its uses, and the ID.
        0x20b2, 100000, 100001};                            // sRGB, and samples.
    rtk_x_gl_describe(call, attributes, sizeof attributes / sizeof *attributes, 0);
}

static void create_context(rtk_device_call *call) {
    enum { PROFILE_MASK = 0x9126, ES = 4 };
    const char *letters = call->function->signature + 1, *list = strchr(letters, 'A');
    const int *attributes = list ? (const int *)call->words[list - letters] : NULL;
    rtk_x_gl_serve(call);
    rtk_x_gl_context_made(call, call->words[strchr(letters, 'h') - letters],
                          rtk_x_gl_attribute(attributes, 0, PROFILE_MASK, 0) & ES);
}

static void create_window(rtk_device_call *call) {
    rtk_x_gl_serve(call);
    rtk_x_gl_surface_made(call, (uint32_t)call->words[2], 0, 0);
}

static void create_buffer(rtk_device_call *call) {
    enum { HEIGHT = 0x8040, WIDTH };
    const int *attributes = (const int *)call->words[2];
    rtk_x_gl_serve(call);
    rtk_x_gl_surface_made(call, 0, rtk_x_gl_attribute(attributes, 0, WIDTH, 0),
                          rtk_x_gl_attribute(attributes, 0, HEIGHT, 0));
}

static void make_current(rtk_device_call *call) {
    const long *words = call->words;
    rtk_x_gl_serve(call);
    rtk_x_gl_made_current(call, (rtk_x_current){words[0], words[1], words[1], words[2]});
}

static void make_context_current(rtk_device_call *call) {
    const long *words = call->words;
    rtk_x_gl_serve(call);
    rtk_x_gl_made_current(call, (rtk_x_current){words[0], words[1], words[2], words[3]});
}

static void get_display(rtk_device_call *call) {
    rtk_x_gl_tell_current(call, rtk_x_gl_current.display);
}

static void get_context(rtk_device_call *call) {
    rtk_x_gl_tell_current(call, rtk_x_gl_current.context);
}

static void get_drawable(rtk_device_call *call) {
    rtk_x_gl_tell_current(call, rtk_x_gl_current.draw);
}

static void get_read_drawable(rtk_device_call *call) {
    rtk_x_gl_tell_current(call, rtk_x_gl_current.read);
}

static void wait_for_x(rtk_device_call *call) {
    rtk_x_gl_flush('D', rtk_x_gl_current.display);
    rtk_x_gl_serve(call);
}

static const rtk_device_row rows[] = {
#include "subject/play/x11/glx_rows.inc"
};

static const rtk_device_override overrides[] = {
    {"glXCreateContext", .serve = create_context},
    {"glXCreateContextAttribsARB", .serve = create_context},
    {"glXCreateNewContext", .serve = create_context},
    {"glXCreatePbuffer", .serve = create_buffer},
    {"glXCreateWindow", .serve = create_window},
    {"glXGetCurrentContext", .serve = get_context},
    {"glXGetCurrentDisplay", .serve = get_display},
    {"glXGetCurrentDrawable", .serve = get_drawable},
    {"glXGetCurrentReadDrawable", .serve = get_read_drawable},
    {"glXGetFBConfigAttrib", .serve = describe},
    {"glXGetProcAddress", .serve = rtk_x_gl_find_function},
    {"glXGetProcAddressARB", .serve = rtk_x_gl_find_function},
    {"glXMakeContextCurrent", .serve = make_context_current},
    {"glXMakeCurrent", .serve = make_current},
    {"glXSwapBuffers", .serve = rtk_x_gl_swap},
    {"glXUseXFont", .serve = wait_for_x},
    {"glXWaitX", .serve = wait_for_x},
    {0},
};

static void *find_real(const char *name) {
    void *library = dlopen("libGL.so.1", RTLD_NOW);
    void *(*find)(const char *) = library ? dlsym(library, "glXGetProcAddressARB") : NULL;
    return find ? find(name) : NULL;
}

const rtk_device_library rtk_library_glx = {
    .files = RTK_LIST("libGLX.so.0"),
    .prefixes = RTK_LIST("glX"),
    RTK_ROWS(rows),
    .overrides = RTK_OVERRIDES(overrides),
    .serve = rtk_x_gl_serve,
    .is_real = rtk_x_gl_is_real,
    .find_real = find_real,
};
