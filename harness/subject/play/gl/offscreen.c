// offscreen.c: uses EGL with no window system. A pbuffer stands for each of the game's windows.
// Each context has the compatibility profile, which also runs what was written for the core one or
// for ES.
#include "subject/play/gl/offscreen.h"

#include <dlfcn.h>

#include "subject/base/memory.h"

enum {
    EGL_ALPHA_SIZE = 0x3021,
    EGL_BLUE_SIZE,
    EGL_GREEN_SIZE,
    EGL_RED_SIZE,
    EGL_DEPTH_SIZE,
    EGL_STENCIL_SIZE,
    EGL_SURFACE_TYPE = 0x3033,
    EGL_NONE = 0x3038,
    EGL_RENDERABLE_TYPE = 0x3040,
    EGL_HEIGHT = 0x3056,
    EGL_WIDTH,
    EGL_OPENGL_API = 0x30a2,
    EGL_PLATFORM_DEVICE = 0x313f,
    EGL_PLATFORM_SURFACELESS = 0x31dd,
    EGL_PBUFFER_BIT = 1,
    EGL_OPENGL_BIT = 8,
};

typedef struct surface {
    void *real;
    int width, height;
} surface;

static struct {
    bool was_tried;
    void *(*find)(const char *name);
    void *display, *config;
    rtk_map surfaces; // By window.
    rtk_map groups;   // A context of each group that shares objects.
} egl;

// Each of these takes only integers and pointers.
#define EGL(...) EGL_PADDED(__VA_ARGS__, 0, 0, 0, 0, 0)
#define EGL_PADDED(name, a, b, c, d, e, ...)                          \
    ((void *(*)(long, long, long, long, long))egl.find("egl" #name))( \
        (long)(a), (long)(b), (long)(c), (long)(d), (long)(e))
#define SUCCEEDS(call) ((uint32_t)(uintptr_t)(call) != 0)

static bool open_display(int platform, void *device) {
    static const int wishes[] = {EGL_SURFACE_TYPE,
                                 EGL_PBUFFER_BIT,
                                 EGL_RENDERABLE_TYPE,
                                 EGL_OPENGL_BIT,
                                 EGL_RED_SIZE,
                                 8,
                                 EGL_GREEN_SIZE,
                                 8,
                                 EGL_BLUE_SIZE,
                                 8,
                                 EGL_DEPTH_SIZE,
                                 24,
                                 EGL_STENCIL_SIZE,
                                 8,
                                 EGL_NONE};
    void *display = EGL(GetPlatformDisplayEXT, platform, device);
    int count = 0;
    if (display && SUCCEEDS(EGL(Initialize, display)))
        EGL(ChooseConfig, display, wishes, &egl.config, 1, &count);
    if (count) egl.display = display;
    return count;
}

static void load(void) {
    egl.was_tried = true;
    void *library = dlopen("libEGL.so.1", RTLD_NOW);
    egl.find = library ? dlsym(library, "eglGetProcAddress") : NULL;
    dlerror();
    if (!egl.find || !egl.find("eglGetPlatformDisplayEXT")) return;
    if (open_display(EGL_PLATFORM_SURFACELESS, NULL) || !egl.find("eglQueryDevicesEXT")) return;
    void *device = NULL;
    int count = 0;
    EGL(QueryDevicesEXT, 1, &device, &count);
    if (count) open_display(EGL_PLATFORM_DEVICE, device);
}

void *rtk_gl_offscreen_find(const char *name) {
    return egl.display ? egl.find(name) : NULL;
}

// A surface only grows, since a picture is read from its corner and a new one starts out empty.
static void *surface_for(const rtk_gl_context *context) {
    uint64_t *place =
        rtk_map_at(&egl.surfaces, context->window ? (uint64_t)context->window : context->id);
    if (!*place) *place = (uintptr_t)rtk_take(sizeof(surface));
    surface *it = (surface *)*place;
    if (context->width <= it->width && context->height <= it->height) return it->real;
    if (context->width > it->width) it->width = context->width;
    if (context->height > it->height) it->height = context->height;
    if (it->real) EGL(DestroySurface, egl.display, it->real);
    const int size[] = {EGL_WIDTH, it->width, EGL_HEIGHT, it->height, EGL_NONE};
    return it->real = EGL(CreatePbufferSurface, egl.display, egl.config, size);
}

static void bind(const rtk_gl_context *context) {
    void *real = context ? context->offscreen : NULL,
         *target = context ? surface_for(context) : NULL;
    EGL(BindAPI, EGL_OPENGL_API);
    // A thread that only loads may name a window which another thread is drawing to.
    if (!SUCCEEDS(EGL(MakeCurrent, egl.display, target, target, real)))
        EGL(MakeCurrent, egl.display, NULL, NULL, real);
}

void rtk_gl_offscreen_start(const rtk_device_call *call, rtk_gl_context *context) {
    int error = rtk_device_leave(call);
    if (!egl.was_tried) load();
    if (egl.display) {
        uint64_t *shared = rtk_map_at(&egl.groups, context->first_shared->id);
        EGL(BindAPI, EGL_OPENGL_API);
        context->offscreen = EGL(CreateContext, egl.display, egl.config, *shared);
        if (!*shared) *shared = (uintptr_t)context->offscreen;
        if (context->offscreen) bind(context);
    }
    rtk_device_return(call, error);
}

void rtk_gl_offscreen_bind(const rtk_gl_context *context) {
    static rtk_device_function function = {.name = "eglMakeCurrent"};
    const rtk_device_call call = {.self = rtk_self, .function = &function};
    int error = rtk_device_leave(&call);
    bind(context);
    rtk_device_return(&call, error);
}
