// driver_display.c: Xlib has one error handler for the whole process, which is the game's code. So
// an error on the driver's connection is caught before it gets there.
#include "subject/play/x11/driver_display.h"

#include "subject/play/device/call.h"
#include "subject/play/x11/clients.h"

// XErrorEvent.
typedef struct error_event {
    int type;
    void *display;
    unsigned long id, serial;
    uint8_t code, opcode, detail;
} error_event;

typedef int error_handler(void *display, error_event *event);

static struct {
    error_handler **handler, *games_handler;
    rtk_x_error first;
} errors;

// False keeps the error from the handler. A driver may have set its own for a moment.
static int catch_error(void *display, error_event *event, void *wire) {
    (void)display, (void)wire;
    if (*errors.handler != errors.games_handler) return true;
    if (!errors.first.code)
        errors.first =
            (rtk_x_error){event->code, event->opcode, event->detail, 0, (uint32_t)event->id};
    return false;
}

void *rtk_x_driver_display(char kind, void *games_own) {
    int number = kind == 'D' ? RTK_XLIB(int, XConnectionNumber, void *)(games_own)
                             : RTK_XCB(int, get_file_descriptor, void *)(games_own);
    rtk_x_connection *it = rtk_x_newest_connection();
    while (it && &it->description != rtk_description_listed(number)) it = it->older;
    if (!it) return kind == 'D' ? games_own : NULL; // SDL2 has opened it, outside control.
    if (it->driver_display) return it->driver_display;

    const char *name =
        kind == 'D' ? RTK_XLIB(const char *, XDisplayString, void *)(games_own) : NULL;
    void *display = RTK_XLIB(void *, XOpenDisplay, const char *)(name);
    if (!display) rtk_run_give_up("the display refused a second connection, which GL needs");
    errors.handler = rtk_x_function("libX11.so.6", "_XErrorFunction");
    for (int code = 1; code <= UINT8_MAX; code++)
        RTK_XLIB(void *, XESetWireToError, void *, int, __typeof__(catch_error) *)
    (display, code, catch_error);
    return it->driver_display = display;
}

void *rtk_x_xcb_of(void *display) {
    if (!display) return NULL;
    return RTK_X_FUNCTION("libX11-xcb.so.1", void *, "XGetXCBConnection", void *)(display);
}

void rtk_x_driver_begin(void) {
    if (errors.handler) errors.games_handler = *errors.handler;
}

static bool is_drivers(const void *display) {
    for (const rtk_x_connection *it = rtk_x_newest_connection(); it && display; it = it->older)
        if (it->driver_display == display) return true;
    return false;
}

rtk_x_error rtk_x_driver_end(void *display, bool waits) {
    // That also reads the events by which some drivers learn of a window's new size.
    if (waits && is_drivers(display)) RTK_XLIB(int, XSync, void *, int)(display, true);
    rtk_x_error error = errors.first;
    errors.first = (rtk_x_error){0};
    return error;
}

void rtk_x_driver_close(rtk_x_connection *it) {
    if (!it->driver_display || !rtk_self || it->has_hung_up) return;
    static rtk_device_function function = {.name = "XCloseDisplay"};
    const rtk_device_call call = {.self = rtk_self, .function = &function};
    int error = rtk_device_leave(&call);
    rtk_x_driver_begin();
    RTK_XLIB(int, XCloseDisplay, void *)(it->driver_display);
    rtk_x_driver_end(NULL, false);
    rtk_device_return(&call, error);
    it->driver_display = NULL;
}

void rtk_x_report_error(void *display, rtk_x_error error) {
    error_handler *handler = RTK_XLIB(error_handler *, XSetErrorHandler, error_handler *)(NULL);
    RTK_XLIB(error_handler *, XSetErrorHandler, error_handler *)(handler);
    unsigned long serial = RTK_XLIB(unsigned long, XLastKnownRequestProcessed, void *)(display);
    handler(display,
            &(error_event){0, display, error.id, serial, error.code, error.opcode, error.detail});
}

rtk_x_visual *rtk_x_visual_on(void *display, unsigned long id) {
    enum { BY_ID = 1, WORDS_OF_A_VISUAL_INFO = 8 };
    unsigned long wanted[WORDS_OF_A_VISUAL_INFO] = {0, id};
    int count;
    return RTK_XLIB(rtk_x_visual *, XGetVisualInfo, void *, long, void *, int *)(display, BY_ID,
                                                                                 wanted, &count);
}
