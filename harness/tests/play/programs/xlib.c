// A game on plain Xlib, which draws a frame for each event. Its first word says how it draws: put,
// shm, shapes or direct. A second word stands for a change to its source.
#include <X11/Xlib.h>
#include <X11/Xutil.h>
#include <X11/extensions/XShm.h>
#include <X11/extensions/shape.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/shm.h>
#include <time.h>

enum { WIDTH = 400, HEIGHT = 300 }; // Too large for one request.

static const char *how, *change = "";
static Display *display;
static Window window;
static GC pen;
static XImage *image;
static XShmSegmentInfo segment;
static Pixmap back;
static unsigned frames, keys, loaded;

static void prepare(void) {
    Visual *visual = DefaultVisual(display, 0);
    pen = XCreateGC(display, window, 0, NULL);
    XSetGraphicsExposures(display, pen, False);
    back = XCreatePixmap(display, window, WIDTH, HEIGHT, 24);
    if (strcmp(how, "shm") != 0) {
        image = XCreateImage(display, visual, 24, ZPixmap, 0, calloc(WIDTH * HEIGHT, 4), WIDTH,
                             HEIGHT, 32, 0);
        return;
    }
    image = XShmCreateImage(display, visual, 24, ZPixmap, NULL, &segment, WIDTH, HEIGHT);
    segment.shmid = shmget(IPC_PRIVATE, WIDTH * HEIGHT * 4, IPC_CREAT | 0600);
    image->data = segment.shmaddr = shmat(segment.shmid, NULL, 0);
    XShmAttach(display, &segment);
    XSync(display, False);
    shmctl(segment.shmid, IPC_RMID, NULL);
}

// A square at the bottom, which moves with each key.
static void draw(void) {
    unsigned long colour = keys && strcmp(change, "green") == 0 ? 0x00ff00 : 0xff0000;
    int left = 10 * (int)keys, top = HEIGHT - 10;
    for (int i = 0; i < 100; i++) XPutPixel(image, left + i % 10, top + i / 10, colour);
    if (strcmp(how, "put") == 0) XPutImage(display, window, pen, image, 0, 0, 0, 0, WIDTH, HEIGHT);
    if (strcmp(how, "shm") == 0)
        XShmPutImage(display, window, pen, image, 0, 0, 0, 0, WIDTH, HEIGHT, False);
    if (strcmp(how, "shapes") == 0) {
        XSetForeground(display, pen, colour);
        XFillRectangle(display, back, pen, left, top, 10, 10);
        XDrawString(display, back, pen, 20, 20, "score", 5);
        XCopyArea(display, back, window, pen, 0, 0, WIDTH, HEIGHT, 0, 0);
    }
    // Xlib's buffer overflows twice in each frame.
    for (int i = 0; strcmp(how, "direct") == 0 && i < 1000; i++) {
        XSetForeground(display, pen, i % 2 ? colour : 0);
        XFillRectangle(display, window, pen, left, top, 10, 10);
    }
    XFlush(display);
    printf("frame %u\n", ++frames);
}

static void *load(void *unused) {
    loaded = 1; // races
    return unused;
}

static void apply_change(void) {
    char held[32];
    int count, order;
    if (strcmp(change, "repeat") == 0) {
        XAutoRepeatOn(display);
        XSelectInput(display, window, KeyPressMask | KeyReleaseMask | ExposureMask);
    }
    if (strcmp(change, "keymap") == 0) XQueryKeymap(display, held);
    if (strcmp(change, "image") == 0) XGetImage(display, back, 0, 0, 1, 1, AllPlanes, ZPixmap);
    if (strcmp(change, "extension") == 0) XShapeGetRectangles(display, window, 0, &count, &order);
    if (strcmp(change, "race") != 0) return;
    pthread_t loader;
    pthread_create(&loader, NULL, load, NULL);
    keys += loaded;
    pthread_join(loader, NULL);
}

// As a window manager does when the player clicks on the window's cross.
static int ask_to_close(Window other) {
    XEvent event = {.xclient = {ClientMessage, .window = other, .format = 32}};
    event.xclient.message_type = XInternAtom(display, "WM_PROTOCOLS", False);
    event.xclient.data.l[0] = (long)XInternAtom(display, "WM_DELETE_WINDOW", False);
    XSendEvent(display, other, False, 0, &event);
    return XCloseDisplay(display);
}

int main(int count, char **words) {
    how = words[1];
    if (count > 2) change = words[2];
    if (strcmp(change, "more") == 0) XCloseDisplay(XOpenDisplay(NULL));
    if (!(display = XOpenDisplay(NULL))) return 1;
    if (strcmp(how, "close") == 0) return ask_to_close(strtoul(change, NULL, 10));
    Window root = DefaultRootWindow(display);
    int first, second;
    XShapeQueryExtension(display, &first, &second);
    if (strcmp(change, "more") == 0) { // Each later ID and each request's number is then another.
        XCreateSimpleWindow(display, root, 0, 0, 1, 1, 0, 0, 0);
        XInternAtom(display, "A_NEW_ATOM", False);
        for (int i = 0; i < 100; i++) XSync(display, False);
    }
    // These have padding, which holds the bytes of earlier requests.
    XColor colour;
    XInternAtom(display, strcmp(change, "more") == 0 ? "ONE_NAME" : "SOME_OTHER_NAME", False);
    XFree(XGetKeyboardMapping(display, 8, 10, &first));
    XAllocNamedColor(display, DefaultColormap(display, 0), "red", &colour, &colour);
    window = XCreateSimpleWindow(display, root, 0, 0, WIDTH, HEIGHT, 0, 0, 0);
    XSelectInput(display, window, KeyPressMask | ButtonPressMask | ExposureMask);
    prepare();
    XMapWindow(display, window);
    apply_change();

    for (XEvent event; XNextEvent(display, &event), event.type != ClientMessage; draw()) {
        if (event.xany.window != window) abort();
        char letter = '\0';
        if (event.type == KeyPress) XLookupString(&event.xkey, &letter, 1, NULL, NULL);
        if (letter == 'q' || (frames == 0 && (!strcmp(change, "race") || !strcmp(change, "once"))))
            break;
        if (letter) printf("key %c %u\n", letter, ++keys);
        if (event.type == ButtonPress) printf("click %d,%d\n", event.xbutton.x, event.xbutton.y);
    }
    draw();
    void *block = malloc(24);
    printf("play ends at %ld with %p\n", (long)clock(), block);
    free(block);
    XDestroyImage(image);
    return XCloseDisplay(display);
}
