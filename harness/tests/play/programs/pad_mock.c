// A libudev for pad.c, which also leads /dev/input to the folder `input`. A pad there is a FIFO.
#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <libudev.h>
#include <linux/input.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

#define NEXT(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

static const char *moved(const char *path) {
    return strncmp(path, "/dev/input", strlen("/dev/input")) ? path : path + strlen("/dev/");
}

int open(const char *path, int flags, ...) {
    return NEXT(open)(moved(path), flags, 0600);
}

int stat(const char *path, struct stat *out) {
    return NEXT(stat)(moved(path), out);
}

int inotify_add_watch(int queue, const char *path, uint32_t mask) {
    return NEXT(inotify_add_watch)(queue, moved(path), mask);
}

int scandirat(int folder, const char *path, struct dirent ***out,
              int (*wants)(const struct dirent *),
              int (*order)(const struct dirent **, const struct dirent **)) {
    return NEXT(scandirat)(folder, moved(path), out, wants, order);
}

int ioctl(int descriptor, unsigned long request, ...) {
    va_list rest;
    va_start(rest, request);
    void *out = va_arg(rest, void *);
    va_end(rest);
    if (request == EVIOCGNAME(32)) return memcpy(out, "Mock pad", 9), 9;
    if (request == EVIOCGABS(ABS_X))
        return *(struct input_absinfo *)out = (struct input_absinfo){.maximum = 255}, 0;
    return NEXT(ioctl)(descriptor, request, out);
}

// Each object is a text: an entry's is the name of its device.
static char names[][20] = {"/dev/input/event0", "/dev/input/mice", "/dev/input/event1"};
static int changes;

struct udev *udev_new(void) {
    return malloc(1);
}

struct udev_enumerate *udev_enumerate_new(struct udev *udev) {
    return udev ? malloc(1) : NULL;
}

int udev_enumerate_add_match_subsystem(struct udev_enumerate *found, const char *name) {
    return !found || !name;
}

int udev_enumerate_scan_devices(struct udev_enumerate *found) {
    return !found;
}

struct udev_list_entry *udev_enumerate_get_list_entry(struct udev_enumerate *found) {
    return found ? (void *)names[0] : NULL;
}

struct udev_list_entry *udev_list_entry_get_next(struct udev_list_entry *entry) {
    return (char *)entry == names[0] ? (void *)names[1] : NULL;
}

const char *udev_list_entry_get_name(struct udev_list_entry *entry) {
    return (char *)entry;
}

struct udev_device *udev_device_new_from_syspath(struct udev *udev, const char *path) {
    return udev ? (void *)strdup(path) : NULL;
}

const char *udev_device_get_devnode(struct udev_device *device) {
    return (char *)device;
}

struct udev_monitor *udev_monitor_new_from_netlink(struct udev *udev, const char *name) {
    changes = inotify_init1(IN_NONBLOCK);
    inotify_add_watch(changes, "input", IN_CREATE);
    return udev && name ? malloc(1) : NULL;
}

int udev_monitor_get_fd(struct udev_monitor *monitor) {
    return monitor ? changes : -1;
}

struct udev_device *udev_monitor_receive_device(struct udev_monitor *monitor) {
    char event[256];
    return monitor && read(changes, event, sizeof event) > 0 ? (void *)names[2] : NULL;
}
