// udev.c: libudev, by which SDL3 and SFML find gamepads. With no play a game finds none. Raw HID
// and USB are kept from it, so that it takes each pad as the kernel presents it in /dev/input.
#include <string.h>

#include "subject/base/map.h"
#include "subject/play/device/library.h"
#include "subject/play/devices.h"
#include "subject/play/pads/pads.h"

static const rtk_device_row rows[] = {
#include "subject/play/pads/udev_rows.inc"
};

static rtk_map descriptors; // By monitor, plus 1.

static void match_subsystem(rtk_device_call *call) {
    const char *name = (const char *)call->words[1];
    if (name && strcmp(name, "hidraw") == 0) call->words[1] = (long)"none";
    rtk_device_answer(call);
}

static void get_descriptor(rtk_device_call *call) {
    uint64_t monitor = (uint64_t)call->words[0],
             known = monitor ? rtk_map_get(&descriptors, monitor) : 0;
    call->result.low = (long)known - 1;
    if (known || !monitor) return;
    if (rtk_run.is_live) rtk_device_invoke(call);
    call->result.low = rtk_pads_signal("udev", (int)call->result.low);
    if (call->result.low >= 0) *rtk_map_at(&descriptors, monitor) = (uint64_t)call->result.low + 1;
}

// Each device is an event, which a game may ask for until there is none.
static void receive_device(rtk_device_call *call) {
    rtk_source *source = RTK_SOURCE("udev event");
    rtk_tape_turn(source);
    if (call->words[0])
        rtk_pads_clear_signal((int)rtk_map_get(&descriptors, (uint64_t)call->words[0]) - 1);
    if (rtk_run.is_live) rtk_device_invoke(call);
    long device = rtk_handle_find(RTK_HANDLE_OTHER, call->result.low);
    if (device) rtk_tape_add(source, &device, sizeof device);
    rtk_entry_copy(rtk_tape_take(source), &device, sizeof device);
    call->result.low = device;
}

static void release_monitor(rtk_device_call *call) {
    uint64_t *known = call->words[0] ? rtk_map_at(&descriptors, (uint64_t)call->words[0]) : NULL;
    int descriptor = known ? (int)*known - 1 : -1;
    if (known) *known = 0;
    if (descriptor >= 0)
        rtk_descriptors_close(&(rtk_io){call->self, call->function->name, descriptor, call->pc});
    rtk_device_answer(call);
}

static bool is_live(void) {
    return rtk_run.is_live;
}

// The first answer stands, since the real library's objects and our handles mustn't meet.
static bool is_no_game(void) {
    static bool is_known, answer;
    if (!is_known) answer = !rtk_devices_are_for_game();
    is_known = true;
    return answer;
}

const rtk_device_library rtk_library_udev = {
    .files = RTK_LIST("libudev.so.1"),
    .prefixes = RTK_LIST("udev_"),
    RTK_ROWS(rows),
    .overrides = RTK_OVERRIDES(((const rtk_device_override[]){
        {"udev_enumerate_add_match_subsystem", .serve = match_subsystem},
        {"udev_monitor_get_fd", .serve = get_descriptor},
        {"udev_monitor_receive_device", .serve = receive_device},
        {"udev_monitor_unref", .serve = release_monitor},
        {0}})),
    .is_real = is_live,
    .stands_aside = is_no_game,
};

// SDL3 also reads files through io_uring if it can, and otherwise on threads of its own.
const rtk_device_library rtk_library_usb = {.files = RTK_LIST("libusb-1.0.so", "liburing-ffi.so"),
                                            .is_hidden = true};
