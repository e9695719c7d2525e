// xcb.c: the two ways to connect to an X server, which Xlib uses too. play/x11/connection.h says
// what stands behind them.
#include "subject/abi/shim.h"
#include "subject/play/x11/clients.h"
#include "subject/play/x11/connection.h"

void *xcb_connect(const char *display, int *screen);
void *xcb_connect_to_display_with_auth_info(const char *display, void *credentials, int *screen);

static void *connect_from(uintptr_t pc, const char *display, void *credentials, int *screen) {
    if (rtk_self) return rtk_x_connect(rtk_self, display, credentials, screen, pc);
    return RTK_XCB(void *, connect_to_display_with_auth_info, const char *, void *,
                   int *)(display, credentials, screen);
}

void *xcb_connect(const char *display, int *screen) {
    return connect_from(RTK_CALLER, display, NULL, screen);
}

void *xcb_connect_to_display_with_auth_info(const char *display, void *credentials, int *screen) {
    return connect_from(RTK_CALLER, display, credentials, screen);
}
