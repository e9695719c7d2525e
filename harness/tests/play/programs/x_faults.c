// An Xlib game with a fault behind its events, and one behind what it asks the server. The first
// argument names the one that is armed.
#include <X11/Xlib.h>
#include <X11/Xutil.h>
#include <retake/probe.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static Display *display;

static bool is_held(KeySym symbol) {
    char keys[32];
    XQueryKeymap(display, keys);
    KeyCode code = XKeysymToKeycode(display, symbol);
    return keys[code / 8] >> code % 8 & 1;
}

static bool is_pressed_on_the_right(Window window) {
    Window unused;
    int x, y, root;
    unsigned held;
    XQueryPointer(display, window, &unused, &unused, &root, &root, &x, &y, &held);
    return held & Button1Mask && x > 150;
}

int main(int count, char **words) {
    display = XOpenDisplay(NULL);
    if (count < 2 || !display) return 1;
    Window window =
        XCreateSimpleWindow(display, DefaultRootWindow(display), 0, 0, 200, 200, 0, 0, 0);
    XSelectInput(display, window,
                 KeyPressMask | KeyReleaseMask | ButtonPressMask | ButtonReleaseMask |
                     PointerMotionMask);
    XMapWindow(display, window);
    bool is_sold = false;
    for (int frame = 1;; frame++) {
        rtk_probe_frame_begin();
        for (XEvent event; XPending(display);) {
            XNextEvent(display, &event);
            KeySym key = event.type == KeyPress ? XLookupKeysym(&event.xkey, 0) : NoSymbol;
            if (key == XK_q) return XCloseDisplay(display);
            is_sold |= key == XK_s;
            if (strcmp(words[1], "keys") == 0 && is_sold && key == XK_d) abort();
        }
        bool is_steering = is_held(XK_Right);
        bool has_both = is_pressed_on_the_right(window) && is_steering;
        if (strcmp(words[1], "states") == 0 && has_both) abort();
        printf("frame %d%s\n", frame, has_both ? " has both" : "");
        usleep(10000);
        rtk_probe_frame_end();
    }
}
