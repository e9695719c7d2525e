// Finds a gamepad as platform layers do, by udev and in /dev/input, and reads it until it goes.
#include <assert.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <libudev.h>
#include <linux/input.h>
#include <poll.h>
#include <retake/probe.h>
#include <stdio.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xcb/xcb.h>

static void list_by_udev(struct udev *udev) {
    struct udev_enumerate *found = udev_enumerate_new(udev);
    udev_enumerate_add_match_subsystem(found, "input");
    udev_enumerate_scan_devices(found);
    struct udev_list_entry *entry;
    udev_list_entry_foreach(entry, udev_enumerate_get_list_entry(found)) {
        struct udev_device *device =
            udev_device_new_from_syspath(udev, udev_list_entry_get_name(entry));
        printf("udev has %s\n", udev_device_get_devnode(device));
    }
}

static void read_until_gone(int pad) {
    char name[32] = "";
    struct input_absinfo axis = {0};
    struct stat status;
    assert(fstat(pad, &status) == 0 && ioctl(pad, EVIOCGABS(ABS_X), &axis) == 0);
    int length = ioctl(pad, EVIOCGNAME(sizeof name), name);
    printf("%s (%d) goes to %d, inode %lu\n", name, length, axis.maximum, status.st_ino);
    for (int frame = 1;; frame++) {
        rtk_probe_frame_begin();
        struct input_event event;
        while (read(pad, &event, sizeof event) > 0)
            printf("button %d in frame %d\n", event.code, frame);
        if (errno != EAGAIN) break;
        poll(&(struct pollfd){pad, POLLIN, 0}, 1, 5);
    }
    printf("gone: %m\n");
}

int main(int count, char **words) {
    if (count > 1 && words[1]) xcb_disconnect(xcb_connect(NULL, NULL));
    rtk_probe_frame_begin();
    struct udev *udev = udev_new();
    struct udev_monitor *monitor = udev_monitor_new_from_netlink(udev, "udev");
    struct pollfd changes = {udev_monitor_get_fd(monitor), POLLIN, 0};
    list_by_udev(udev);
    int watches = inotify_init();
    if (inotify_add_watch(watches, "/dev/input", IN_CREATE) < 0) return 0;
    DIR *folder = opendir("/dev/input");
    for (struct dirent *entry; (entry = readdir(folder));) printf("listed %s\n", entry->d_name);
    closedir(folder);
    assert(open("/dev/input/event9", O_RDONLY) < 0 && errno == ENOENT && poll(&changes, 1, 0) == 0);
    puts("waiting");

    union {
        struct inotify_event event;
        char room[256];
    } change;
    assert(read(watches, &change, sizeof change) > 0 && poll(&changes, 1, -1) == 1);
    printf("plugged in: %s, %s\n", change.event.name,
           udev_device_get_devnode(udev_monitor_receive_device(monitor)));
    assert(!udev_monitor_receive_device(monitor) && poll(&changes, 1, 0) == 0);
    read_until_gone(open("/dev/input/event1", O_RDONLY | O_NONBLOCK));
}
