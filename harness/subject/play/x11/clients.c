// clients.c: finds the functions of Xlib and xcb, and knows their variables by name.
#include "subject/play/x11/clients.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "subject/base/control.h"
#include "subject/base/system.h"

void *rtk_x_function(const char *file, const char *name) {
    rtk_thread *self = rtk_leave_control();
    void *library = dlopen(file, RTLD_NOW), *function = library ? dlsym(library, name) : NULL;
    if (!function) rtk_die("no library defines", name);
    rtk_self = self;
    return function;
}

// xcb has a static object for each error, and hands one out only for the error's real cause.
void *rtk_x_failed_connection(int error) {
    rtk_thread *self = rtk_leave_control();
    void *failed = error == RTK_X_BAD_DISPLAY
                       ? RTK_XCB(void *, connect, const char *, int *)("no display", NULL)
                       : RTK_XCB(void *, connect_to_fd, int, void *)(-1, NULL);
    rtk_self = self;
    return failed;
}

int rtk_x_screen_of(const char *display) {
    rtk_thread *self = rtk_leave_control();
    char *host = NULL;
    int number, screen = 0;
    RTK_XCB(int, parse_display, const char *, char **, int *, int *)
    (display, &host, &number, &screen);
    free(host);
    rtk_self = self;
    return screen;
}

static bool starts_with_any(const char *text, const char *const *starts) {
    for (; *starts; starts++)
        if (strncmp(text, *starts, strlen(*starts)) == 0) return true;
    return false;
}

bool rtk_x_reads_variable(const char *name) {
    static const char *const starts[] = {"XCURSOR_",     "XCOMPOSE",   "XKB_",
                                         "_XKB_",        "XLIB_",      "XMODIFIERS",
                                         "XENVIRONMENT", "XLOCALEDIR", NULL};
    return strcmp(name, "DISPLAY") == 0 || strcmp(name, "RESOURCE_NAME") == 0 ||
           strcmp(name, "DESKTOP_STARTUP_ID") == 0 || starts_with_any(name, starts);
}

const char *rtk_x_headless_variable(const char *name) {
    if (strcmp(name, "DISPLAY") == 0) return ":0";
    if (strcmp(name, "XMODIFIERS") == 0) return "";
    // Nobody types, and to read the table of accents would take each run 600,000 steps.
    return strcmp(name, "XCOMPOSEFILE") == 0 ? "/dev/null" : NULL;
}
