// pads.c: a descriptor whose data comes from a real one in a live game, and otherwise from the
// tape.
#include "subject/play/pads/pads.h"

#include <fcntl.h>
#include <linux/input.h>
#include <linux/joystick.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/inotify.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "subject/base/format.h"
#include "subject/model/descriptors/table.h"
#include "subject/model/platform.h"
#include "subject/play/file_names.h"
#include "subject/run/elapsed.h"

enum {
    FIRST_HIDDEN = 512,
    LOOK_EVERY_NS = 2000000,
    MOST_AT_ONCE = 3072,
    LARGEST_ANSWER = 1 << _IOC_SIZEBITS
};

typedef enum pad_form { EVENTS, JOYSTICK, WATCHES, SIGNAL } pad_form;

typedef struct pad {
    rtk_description description;
    pad_form form;
    char name[64];
    int real; // -1 unless the game is live.
    rtk_source *source;
    bool has_reading;
    int error; // On the tape it is an entry by itself. A signal's is 0.
    char bytes[MOST_AT_ONCE];
    size_t size, taken;
} pad;

// In a live game, calls the next library's function outside control. The result is a system call's.
#define FOR_PLAYER(function, ...)                             \
    ({                                                        \
        long rtk_result = -ENOENT;                            \
        if (rtk_run.is_live) {                                \
            int rtk_error = errno;                            \
            rtk_thread *rtk_thread_was = rtk_leave_control(); \
            rtk_result = RTK_REAL(function)(__VA_ARGS__);     \
            if (rtk_result < 0) rtk_result = -errno;          \
            rtk_self = rtk_thread_was;                        \
            errno = rtk_error;                                \
        }                                                     \
        rtk_result;                                           \
    })

bool rtk_pads_have(const char *path) {
    static const char folder[] = "/dev/input";
    return rtk_self && rtk_run.is_play && path && strncmp(path, folder, strlen(folder)) == 0 &&
           (!path[strlen(folder)] || path[strlen(folder)] == '/');
}

static size_t record_size(const pad *it, size_t at) {
    if (it->form != WATCHES)
        return it->form == JOYSTICK ? sizeof(struct js_event) : sizeof(struct input_event);
    struct inotify_event event = {0};
    if (at + sizeof event <= it->size) memcpy(&event, it->bytes + at, sizeof event);
    return sizeof event + event.len;
}

// Each record is an entry of its own, so that a play can be cut down to some of them.
static void read_real(pad *it) {
    if (!(rtk_kernel_events(it->real) & (POLLIN | POLLERR | POLLHUP))) return;
    long size =
        it->form == SIGNAL ? 0 : RTK_SYSCALL(SYS_read, it->real, it->bytes, sizeof it->bytes);
    if (size == -EAGAIN || size == -EINTR) return;
    it->has_reading = true;
    it->size = size > 0 ? (size_t)size : 0;
    it->error = size < 0 ? (int)-size : !size && it->form != SIGNAL ? ENODEV : 0;
    if (!it->size) rtk_tape_add(it->source, &it->error, sizeof it->error);
    for (size_t at = 0, one; at < it->size; at += one) {
        one = record_size(it, at) < it->size - at ? record_size(it, at) : it->size - at;
        rtk_tape_add(it->source, it->bytes + at, one);
    }
}

static void read_tape(pad *it) {
    for (const rtk_tape_entry *entry; (entry = rtk_tape_peek(it->source));) {
        bool is_error = entry->size == sizeof it->error;
        if (is_error ? it->has_reading : entry->size > sizeof it->bytes - it->size) return;
        if (!rtk_tape_take(it->source)) return;
        it->has_reading = true;
        rtk_entry_copy(entry, is_error ? (void *)&it->error : it->bytes + it->size, entry->size);
        if (is_error) return;
        it->size += entry->size;
    }
}

static void look(pad *it) {
    if (it->has_reading || !rtk_run.is_play) return;
    rtk_tape_turn(it->source);
    it->taken = it->size = 0;
    (it->real >= 0 ? read_real : read_tape)(it);
    if (it->has_reading) rtk_description_notify(&it->description, RTK_READABLE);
}

static uint32_t ready(rtk_description *description) {
    pad *it = (pad *)description;
    look(it);
    if (it->has_reading && it->error) return POLLERR | POLLHUP;
    return (it->form <= JOYSTICK ? RTK_WRITABLE : 0) | (it->has_reading ? RTK_READABLE : 0);
}

static uint64_t due_ns(rtk_description *description) {
    (void)description;
    return rtk_run.is_play ? rtk_elapsed.now_ns + LOOK_EVERY_NS : RTK_NEVER;
}

// As the kernel does, it gives only whole records.
static long receive(const rtk_io *call, rtk_description *description, struct msghdr *message,
                    int flags) {
    (void)call, (void)flags;
    pad *it = (pad *)description;
    rtk_platform_note_call();
    look(it);
    if (!it->has_reading || it->form == SIGNAL) return -EAGAIN;
    if (it->error) return -it->error;
    size_t end = it->taken, room = rtk_message_size(message);
    while (end < it->size && end + record_size(it, end) - it->taken <= room)
        end += record_size(it, end);
    if (end > it->size) end = it->size;
    size_t size = rtk_message_scatter(message, it->bytes + it->taken, end - it->taken);
    it->taken = end;
    it->has_reading = end < it->size;
    return size ? (long)size : -EINVAL;
}

static long unread(rtk_description *description) {
    pad *it = (pad *)description;
    look(it);
    return it->has_reading ? (long)(it->size - it->taken) : 0;
}

// To rumble, or to light a lamp.
static long send_events(const rtk_io *call, rtk_description *description,
                        const struct msghdr *message, int flags) {
    (void)call, (void)flags;
    const pad *it = (pad *)description;
    if (it->real >= 0) RTK_SYSCALL(SYS_writev, it->real, message->msg_iov, message->msg_iovlen);
    return (long)rtk_message_size(message);
}

// The request's number says how much it fills in. One that returns a length fills only that.
static long control(rtk_description *description, unsigned request, void *argument) {
    const pad *it = (pad *)description;
    RTK_APART static struct {
        long result;
        char bytes[LARGEST_ANSWER];
    } answer;
    size_t room = _IOC_DIR(request) & _IOC_READ && argument ? _IOC_SIZE(request) : 0;
    if (request == EVIOCSFF && argument)
        room = offsetof(struct ff_effect, direction); // It sets the id.
    char name[RTK_MAX_NAME];
    rtk_format(name, sizeof name, "%s %x", it->name, request);
    rtk_source *source = rtk_file_source("ioctl", name);
    rtk_tape_turn(source);
    if (rtk_run.is_live) {
        answer.result = FOR_PLAYER(ioctl, it->real, request, argument);
        size_t size = answer.result < 0                               ? 0
                      : answer.result && (size_t)answer.result < room ? (size_t)answer.result
                                                                      : room;
        if (size) memcpy(answer.bytes, argument, size);
        rtk_tape_note(source, &answer, sizeof answer.result + size);
        return answer.result;
    }
    const rtk_tape_entry *entry = rtk_tape_state(source);
    if (!entry || entry->size < sizeof answer.result) return -EINVAL;
    rtk_entry_copy(entry, &answer, sizeof answer);
    size_t size = entry->size - sizeof answer.result;
    if (room) memcpy(argument, answer.bytes, size < room ? size : room);
    return answer.result;
}

static void close_pad(rtk_description *description) {
    const pad *it = (pad *)description;
    if (it->real >= 0) RTK_SYSCALL(SYS_close, it->real);
}

static const rtk_description_kind kind = {
    "a gamepad",      .ready = ready,   .receive = receive, .send = send_events,
    .due_ns = due_ns, .unread = unread, .control = control, .close = close_pad};

static pad *pad_of(int descriptor) {
    rtk_description *it = rtk_self ? rtk_description_listed(descriptor) : NULL;
    return it && it->kind == &kind && rtk_description_of(descriptor) == it ? (pad *)it : NULL;
}

// It takes a copy of `real`, out of the way of the game's own numbers.
static int add(pad_form form, const char *name, int number, int real) {
    pad *it = rtk_description_new(&kind, sizeof *it);
    it->form = form;
    rtk_format(it->name, sizeof it->name, "%s", name);
    it->source = rtk_file_source("pad", name);
    it->real = real < 0 ? -1 : (int)RTK_SYSCALL(SYS_fcntl, real, F_DUPFD_CLOEXEC, FIRST_HIDDEN);
    return rtk_description_add_number(&it->description, number);
}

long rtk_pads_open(const rtk_io *call, const char *path, int flags) {
    rtk_description_step(call);
    // First, so that its number doesn't depend on whether there is a real device.
    long number = RTK_SYSCALL(SYS_eventfd2, 0, flags & (O_CLOEXEC | O_NONBLOCK));
    if (number < 0) return number;
    long real = FOR_PLAYER(open, path, (flags & O_ACCMODE) | O_NONBLOCK | O_CLOEXEC);
    int error = real < 0 ? (int)real : 0;
    rtk_tape_value(rtk_file_source("open", path), &error, sizeof error);
    bool is_joystick = strstr(path, "/js") || (strstr(path, "joystick") && !strstr(path, "event"));
    if (error)
        RTK_SYSCALL(SYS_close, number);
    else
        add(is_joystick ? JOYSTICK : EVENTS, path, (int)number, (int)real);
    if (real >= 0) RTK_SYSCALL(SYS_close, real);
    return error ? error : number;
}

long rtk_pads_status(const char *path, struct stat *out) {
    struct stat real = {0};
    // Only these, so that a device's changing time of access isn't recorded.
    struct {
        long error, mode, device, inode, changed_s;
    } answer = {.error = FOR_PLAYER(stat, path, &real)};
    answer.mode = real.st_mode;
    answer.device = (long)real.st_rdev;
    answer.inode = (long)real.st_ino;
    answer.changed_s = real.st_mtime;
    rtk_tape_value(rtk_file_source("pad status", path), &answer, sizeof answer);
    if (!answer.error)
        *out = (struct stat){.st_mode = (mode_t)answer.mode,
                             .st_rdev = (dev_t)answer.device,
                             .st_ino = (ino_t)answer.inode,
                             .st_nlink = 1,
                             .st_mtim = {answer.changed_s, 0}};
    return answer.error;
}

void rtk_pads_describe(int descriptor, struct stat *out) {
    const pad *it = pad_of(descriptor);
    if (it && it->form <= JOYSTICK) rtk_pads_status(it->name, out);
}

bool rtk_pads_are_watched(int queue, const char *path) {
    if (!rtk_self || !rtk_run.is_play || !path) return false;
    return rtk_pads_have(path) || strcmp(path, "/dev") == 0 || pad_of(queue);
}

long rtk_pads_watch(int queue, const char *path, uint32_t mask) {
    char room[PATH_MAX];
    long watch = FOR_PLAYER(inotify_add_watch, queue, rtk_real_path(path, room), mask);
    rtk_tape_value(rtk_file_source("watch", path), &watch, sizeof watch);
    if (watch < 0 || pad_of(queue)) return watch;
    if (rtk_description_of(queue)) rtk_description_disown(rtk_description_of(queue));
    add(WATCHES, "watches", queue, rtk_run.is_live ? queue : -1);
    return watch;
}

int rtk_pads_signal(const char *name, int real) {
    long number = RTK_SYSCALL(SYS_eventfd2, 0, EFD_CLOEXEC | EFD_NONBLOCK);
    return number < 0 ? (int)number : add(SIGNAL, name, (int)number, real);
}

void rtk_pads_clear_signal(int descriptor) {
    pad *it = pad_of(descriptor);
    if (it) it->has_reading = false;
}
