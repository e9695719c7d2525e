// clients.h: X's client libraries. retake is built without their headers, and finds their functions
// by name once a game has loaded them.
#ifndef RTK_PLAY_X11_CLIENTS_H
#define RTK_PLAY_X11_CLIENTS_H

#include <stdbool.h>

// Two of xcb's codes for a connection that has failed.
enum { RTK_X_NO_SERVER = 1, RTK_X_BAD_DISPLAY = 5 };

// For any thread, under control or not. The library then stays loaded.
void *rtk_x_function(const char *file, const char *name) __attribute__((returns_nonnull));

// A function, given its result, its name and the types of its parameters.
#define RTK_X_FUNCTION(file, result, name, ...)                 \
    ({                                                          \
        static void *_Atomic rtk_found;                         \
        if (!rtk_found) rtk_found = rtk_x_function(file, name); \
        (__typeof__(result)(*)(__VA_ARGS__))(void *) rtk_found; \
    })
#define RTK_XCB(result, name, ...) RTK_X_FUNCTION("libxcb.so.1", result, "xcb_" #name, __VA_ARGS__)
#define RTK_XLIB(result, name, ...) RTK_X_FUNCTION("libX11.so.6", result, #name, __VA_ARGS__)

// What xcb_connect returns for this error.
void *rtk_x_failed_connection(int error);
// The screen that a display's name asks for, which is $DISPLAY if it is NULL.
int rtk_x_screen_of(const char *display);

// Whether Xlib or its extensions read the variable. Their steps depend on it, so it is an input.
bool rtk_x_reads_variable(const char *name);
// What Xlib is told in a run that is no play, or NULL for the truth.
const char *rtk_x_headless_variable(const char *name);

#endif
