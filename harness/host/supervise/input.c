// input.c: this command's own input is taken once, and shared by all of its jobs.
#include "host/supervise/input.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "host/supervise/interrupt.h"

enum {
    LARGEST_INPUT = 64 << 20,
    SILENCE_MS = 2000,  // A pipe that brings nothing for this long is taken to stay open.
    HEAD_START_MS = 50, // For `echo` to write and end, where a pipe can't be waited for later.
};

#define BECAUSE(why) "the program read its standard input, which retake withheld: " why
#define ADVICE "; redirect it from a file, or from /dev/null"

static const char is_too_large[] = BECAUSE("it is larger than 64 MB, the most that retake feeds");
static const char is_unfinished[] = BECAUSE("it is a pipe that hadn't ended" ADVICE);
static const char is_device[] = BECAUSE("it is a terminal or another device" ADVICE);
static const char is_unreadable[] = BECAUSE("it can't be read" ADVICE);

static struct {
    pthread_mutex_t lock;
    bool is_known, is_pending;
    rtk_text bytes; // They never change once `is_pending` is false.
    const char *withheld;
} own = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void settle(const char *withheld) {
    own.is_pending = false;
    own.withheld = withheld;
    if (withheld) rtk_text_free(&own.bytes);
}

static bool becomes_readable(int descriptor, int wait_ms) {
    struct pollfd asked = {descriptor, POLLIN, 0};
    int ready;
    do ready = poll(&asked, 1, wait_ms);
    while (ready < 0 && errno == EINTR && !rtk_interrupted);
    return ready > 0 && !rtk_interrupted;
}

// Reads to the end: a file from `offset`, or a pipe if that is negative.
static void take_all(int descriptor, off_t offset) {
    char part[65536];
    while (own.bytes.size <= LARGEST_INPUT) {
        if (offset < 0 && !becomes_readable(descriptor, SILENCE_MS)) return settle(is_unfinished);
        ssize_t size = offset < 0
                           ? read(descriptor, part, sizeof part)
                           : pread(descriptor, part, sizeof part, offset + (off_t)own.bytes.size);
        if (size <= 0) return settle(size < 0 ? is_unreadable : NULL);
        rtk_text_add(&own.bytes, part, (size_t)size);
    }
    settle(is_too_large);
}

// A pipe whose writers have gone can be copied whole with tee(2), which leaves its bytes in it.
static void copy_if_ended(int wait_ms) {
    struct pollfd asked = {STDIN_FILENO, POLLRDHUP, 0};
    int size = 0, ends[2];
    if (poll(&asked, 1, wait_ms) <= 0 || ioctl(STDIN_FILENO, FIONREAD, &size) != 0) return;
    if (size == 0) return settle(NULL);
    if (pipe2(ends, O_CLOEXEC) != 0) return;
    fcntl(ends[1], F_SETPIPE_SZ, fcntl(STDIN_FILENO, F_GETPIPE_SZ));
    bool is_whole = tee(STDIN_FILENO, ends[1], (size_t)size, SPLICE_F_NONBLOCK) == size;
    close(ends[1]);
    if (is_whole) take_all(ends[0], -1);
    close(ends[0]);
}

static void examine(void) {
    own.is_known = true;
    struct stat status;
    if (fstat(STDIN_FILENO, &status) != 0) return;
    bool is_null = S_ISCHR(status.st_mode) && status.st_rdev == makedev(1, 3);
    if (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode))
        own.is_pending = true;
    else if (S_ISREG(status.st_mode))
        take_all(STDIN_FILENO, lseek(STDIN_FILENO, 0, SEEK_CUR));
    else if (!is_null)
        settle(is_device);
}

// With the lock held.
static void take_own(rtk_feed *feed) {
    feed->is_pending = own.is_pending;
    feed->withheld = own.is_pending ? is_unfinished : own.withheld;
    feed->bytes = (rtk_bytes){own.bytes.bytes, own.bytes.size};
}

// A time of access of 0 marks the copy as unread. Any read moves it, even one that gets nothing.
static bool write_bytes(rtk_feed *feed) {
    for (size_t done = 0; done < feed->bytes.size;) {
        ssize_t size = write(feed->writer, feed->bytes.bytes + done, feed->bytes.size - done);
        if (size < 0) return false;
        done += (size_t)size;
    }
    if (!feed->is_pending)
        fcntl(feed->writer, F_ADD_SEALS, F_SEAL_WRITE | F_SEAL_GROW | F_SEAL_SHRINK);
    return futimens(feed->writer, (struct timespec[]){{0, 0}, {0, 0}}) == 0;
}

bool rtk_feed_open(rtk_feed *feed, const rtk_bytes *recorded, bool can_fill) {
    *feed = RTK_NO_FEED;
    if (recorded) {
        feed->bytes = *recorded;
    } else {
        pthread_mutex_lock(&own.lock);
        bool is_first = !own.is_known;
        if (is_first) examine();
        if (own.is_pending) copy_if_ended(is_first && !can_fill ? HEAD_START_MS : 0);
        take_own(feed);
        pthread_mutex_unlock(&own.lock);
    }
    if (!feed->bytes.size && !feed->withheld) return true;
    feed->writer = memfd_create("retake-input", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (feed->writer < 0 || !write_bytes(feed)) return false;
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", feed->writer);
    feed->descriptor = open(path, O_RDONLY | O_CLOEXEC);
    return feed->descriptor >= 0;
}

static void fill(rtk_feed *feed) {
    pthread_mutex_lock(&own.lock);
    if (own.is_pending) take_all(STDIN_FILENO, -1);
    take_own(feed);
    pthread_mutex_unlock(&own.lock);
    if (!write_bytes(feed)) feed->withheld = is_unreadable;
}

void rtk_feed_fill(rtk_feed *feed, const char *link) {
    struct stat ours, theirs;
    // Whoever has read it already has seen its end, and later runs must see the same.
    if (!feed->is_pending || rtk_feed_was_read(feed) || fstat(feed->writer, &ours) != 0 ||
        stat(link, &theirs) != 0 || ours.st_dev != theirs.st_dev || ours.st_ino != theirs.st_ino)
        return;
    fill(feed);
}

bool rtk_feed_was_read(const rtk_feed *feed) {
    struct stat status;
    return feed->descriptor >= 0 && (lseek(feed->descriptor, 0, SEEK_CUR) > 0 ||
                                     (fstat(feed->descriptor, &status) == 0 && status.st_atime));
}

void rtk_feed_close(rtk_feed *feed) {
    if (feed->descriptor >= 0) close(feed->descriptor);
    if (feed->writer >= 0) close(feed->writer);
    *feed = RTK_NO_FEED;
}

int rtk_input_for_child(void) {
    rtk_feed feed;
    bool ok = rtk_feed_open(&feed, NULL, false);
    // The first child would use the pipe up.
    if (ok && feed.is_pending && becomes_readable(STDIN_FILENO, 0)) fill(&feed);
    // If our input is withheld, the child gets /dev/zero: that is a device, so it is withheld too.
    int descriptor = !ok || feed.withheld ? open("/dev/zero", O_RDONLY | O_CLOEXEC)
                                          : fcntl(feed.descriptor, F_DUPFD_CLOEXEC, 0);
    rtk_feed_close(&feed);
    return descriptor;
}

void rtk_input_forget(void) {
    own.is_known = own.is_pending = false;
    own.withheld = NULL;
    rtk_text_free(&own.bytes);
    own.bytes = (rtk_text){0};
}
