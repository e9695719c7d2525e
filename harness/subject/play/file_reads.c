// file_reads.c: keeps the few watches that are still undecided. Most files are read at once.
#include "subject/play/file_reads.h"

#include <sys/inotify.h>
#include <sys/stat.h>

#include "common/base/hash.h"
#include "subject/base/assert.h"
#include "subject/base/system.h"
#include "subject/play/file_copies.h"
#include "subject/run/run.h"

// When a watched descriptor is closed, this many are searched for a duplicate of it.
enum { MOST_DESCRIPTORS = 256 };

static struct {
    rtk_read_watch *first;
    long queue, process;
} reads;

uint64_t rtk_file_identity(int descriptor) {
    struct stat status = {0};
    if (RTK_SYSCALL(SYS_fstat, descriptor, &status) < 0) return 0;
    return rtk_hash_pair(status.st_dev, status.st_ino) | 1;
}

static void end(rtk_read_watch *it, bool was_read) {
    rtk_read_watch **link = &reads.first;
    while (*link != it) link = &(*link)->next;
    *link = it->next;
    bool is_shared = false; // Hard links to one file have one number.
    for (const rtk_read_watch *other = reads.first; other; other = other->next)
        is_shared |= other->number == it->number;
    if (!is_shared) RTK_SYSCALL(SYS_inotify_rm_watch, reads.queue, it->number);
    it->number = 0;
    it->end(it, was_read);
}

// The forks of a run would share one inotify queue, and take each other's events. So each fork
// makes its own.
static void leave_parents_queue(void) {
    if (!reads.process || reads.process == RTK_SYSCALL(SYS_getpid)) return;
    RTK_SYSCALL(SYS_close, reads.queue);
    reads.queue = -1;
    reads.process = 0;
    while (reads.first) end(reads.first, false);
}

static void take_news(uint64_t excused) {
    struct inotify_event event; // One for a file has no name after it.
    while (reads.first && RTK_SYSCALL(SYS_read, reads.queue, &event, sizeof event) > 0) {
        for (rtk_read_watch *it = reads.first, *next; it; it = next) {
            next = it->next;
            if (event.mask & IN_ACCESS && it->number == event.wd && it->file != excused)
                end(it, true);
        }
    }
}

static bool is_open(rtk_read_watch *it) {
    if (rtk_file_identity(it->descriptor) == it->file) return true;
    for (it->descriptor = 0; it->descriptor < MOST_DESCRIPTORS; it->descriptor++)
        if (rtk_file_identity(it->descriptor) == it->file) return true;
    return false;
}

void rtk_file_reads_look(void) {
    if (!reads.first) return;
    leave_parents_queue();
    take_news(0);
    // Once the game has closed a file, any read of it is another program's.
    for (rtk_read_watch *it = reads.first, *next; it; it = next) {
        next = it->next;
        if (!is_open(it)) end(it, false);
    }
}

bool rtk_file_reads_watch(rtk_read_watch *watch, int descriptor) {
    RTK_ASSERT(watch->end);
    leave_parents_queue();
    rtk_file_reads_cancel(watch);
    if (!reads.process) {
        reads.queue = RTK_SYSCALL(SYS_inotify_init1, IN_NONBLOCK | IN_CLOEXEC);
        if (reads.queue < 0) return false;
        reads.queue = rtk_descriptor_move_aside((int)reads.queue);
        reads.process = RTK_SYSCALL(SYS_getpid);
        // A game may crash just after it has read a file, and the replay needs that file most.
        if (rtk_run.request->mode == RTK_MODE_ONCE) rtk_run_on_end(rtk_file_reads_look);
    }
    char path[RTK_STAND_IN_SIZE];
    long number =
        RTK_SYSCALL(SYS_inotify_add_watch, reads.queue, rtk_copy_path(descriptor, path), IN_ACCESS);
    if (number <= 0) return false;
    *watch = (rtk_read_watch){watch->end, descriptor, (int)number, rtk_file_identity(descriptor),
                              reads.first};
    reads.first = watch;
    return true;
}

void rtk_file_reads_cancel(rtk_read_watch *watch) {
    if (watch->number) end(watch, false);
}

static rtk_read_watch *watch_of(int descriptor) {
    uint64_t file = reads.first ? rtk_file_identity(descriptor) : 0;
    rtk_read_watch *it = reads.first;
    while (it && it->file != file) it = it->next;
    return it;
}

bool rtk_file_reads_is_watched(int descriptor) {
    if (!watch_of(descriptor)) return false;
    rtk_file_reads_look();
    return watch_of(descriptor) != NULL;
}

void rtk_file_reads_excuse(int descriptor) {
    take_news(rtk_file_identity(descriptor));
}

void rtk_file_reads_note(int descriptor) {
    for (rtk_read_watch *it; (it = watch_of(descriptor));) end(it, true);
}
