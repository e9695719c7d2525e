// copies.c: once a file has a private copy, no process of the run may read the real file's bytes
// again. The calling process's descriptors can be moved to the copy. Another process's descriptors
// can't, nor can a mapping.
#include "host/files/copies.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/kcmp.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

typedef RTK_ARRAY(int) descriptors;

// The host must always be able to use a copy; the node's own mode says what the subject may do.
void rtk_copy_mode(const rtk_file_node *node) {
    mode_t mode = node->status.st_mode;
    if (node->copy) chmod(node->copy, S_ISDIR(mode) ? S_IRWXU : S_IRUSR | S_IWUSR | (mode & 0777));
}

static descriptors descriptors_of(pid_t thread, const rtk_file_node *node) {
    descriptors found = {0};
    char path[48];
    snprintf(path, sizeof path, "/proc/%d/fd", thread);
    DIR *folder = opendir(path);
    for (const struct dirent *entry; folder && (entry = readdir(folder)) != NULL;) {
        struct stat status;
        if (entry->d_name[0] != '.' && fstatat(dirfd(folder), entry->d_name, &status, 0) == 0 &&
            status.st_dev == node->status.st_dev && status.st_ino == node->status.st_ino)
            RTK_PUSH(&found, (int)strtol(entry->d_name, NULL, 10));
    }
    if (folder) closedir(folder);
    return found;
}

// A line reads "START-END rw-s OFFSET MAJOR:MINOR INODE PATH". On btrfs and overlayfs the device
// isn't the one that stat gives, so the path may match in its place.
static bool has_mapped(pid_t thread, const rtk_file_node *node) {
    char path[48], inode[64], device[32], line[PATH_MAX + 128];
    snprintf(path, sizeof path, "/proc/%d/maps", thread);
    snprintf(inode, sizeof inode, " %lu ", (unsigned long)node->status.st_ino);
    snprintf(device, sizeof device, " %02x:%02x ", major(node->status.st_dev),
             minor(node->status.st_dev));
    FILE *maps = fopen(path, "re");
    bool found = false;
    while (maps && !found && fgets(line, sizeof line, maps)) {
        const char *rights = strchr(line, ' ');
        found = rights && rights[4] == 's' && strstr(line, inode) &&
                (strstr(line, device) || strstr(line, node->real));
    }
    if (maps) fclose(maps);
    return found;
}

static long check_readers(rtk_trapped_call *call, const rtk_file_node *node) {
    if (has_mapped(call->caller.thread, node))
        return rtk_refuse_change(call, "the program has a shared mapping of the real file");
    for (size_t i = 0; i < RTK_RECENT_THREADS; i++) {
        pid_t thread = call->session->recent[i];
        if (!thread || thread == call->caller.thread) continue;
        pid_t process = rtk_process_facts_of(thread).process;
        if (!process) call->session->recent[i] = 0;
        if (!process || process == rtk_caller_facts(&call->caller)->process) continue;
        descriptors held = descriptors_of(thread, node);
        free(held.items);
        if (held.count || has_mapped(thread, node))
            return rtk_refuse_change(call,
                                     "another of the program's processes has the real file open");
    }
    return 0;
}

// Those that dup made share an offset, and must go on sharing one.
static long move_group(rtk_trapped_call *call, descriptors *held, size_t first, const char *path) {
    pid_t thread = call->caller.thread;
    int leader = held->items[first];
    rtk_descriptor_state state = rtk_descriptor_state_of(thread, leader);
    if (state.flags < 0) return 0;
    int own = open(path, (state.flags & (O_ACCMODE | O_APPEND | O_NONBLOCK)) | O_CLOEXEC);
    if (own < 0) return -errno;
    lseek(own, state.offset, SEEK_SET);
    long result = 0;
    // The leader goes last, since the others are compared with it.
    for (size_t i = held->count; i-- > first && result >= 0;) {
        int number = held->items[i];
        if (number < 0 ||
            (i != first && syscall(SYS_kcmp, thread, thread, KCMP_FILE, leader, number) != 0))
            continue;
        held->items[i] = -1;
        result = rtk_caller_give(&call->caller, fcntl(own, F_DUPFD_CLOEXEC, 0), number,
                                 rtk_descriptor_state_of(thread, number).flags);
    }
    close(own);
    return result < 0 ? result : 0;
}

static long move_descriptors(rtk_trapped_call *call, const rtk_file_node *node) {
    descriptors held = descriptors_of(call->caller.thread, node);
    long error = 0;
    for (size_t i = 0; i < held.count && !error; i++)
        if (held.items[i] >= 0) error = move_group(call, &held, i, node->copy);
    free(held.items);
    errno = (int)-error;
    // ENOENT says that the caller was killed.
    return error && error != -ENOENT ? rtk_refuse_for_errno(call) : error;
}

static bool make_empty(rtk_view *view, rtk_file_node *node) {
    const char *path = rtk_scratch_name(&view->scratch, &view->arenas[view->depth]);
    mode_t mode = node->status.st_mode;
    if (!path) return false;
    int error = S_ISDIR(mode) ? mkdir(path, S_IRWXU)
                              : mknod(path, (S_ISFIFO(mode) ? S_IFIFO : S_IFREG) | S_IRWXU, 0);
    if (error || !rtk_view_adopt(view, node, path)) return false;
    rtk_copy_mode(node);
    return true;
}

long rtk_copy_node(rtk_trapped_call *call, rtk_file_node *node, bool needs_bytes) {
    if (node->copy) return 0;
    bool is_regular = S_ISREG(node->status.st_mode);
    if (!is_regular && !S_ISDIR(node->status.st_mode) && !S_ISLNK(node->status.st_mode))
        return rtk_refuse_change(call, "a device, a FIFO or a socket can't be copied");
    needs_bytes &= is_regular;
    if (needs_bytes && node->status.st_size > RTK_LARGEST_COPY)
        return rtk_refuse_change(call, "the file is larger than 1 GB, the most that retake copies");
    long error = is_regular ? check_readers(call, node) : 0;
    if (error) return error;

    call->session->is_busy = true;
    bool ok =
        make_empty(call->view, node) && (!needs_bytes || rtk_copy_bytes(node->real, node->copy));
    call->session->is_busy = false;
    if (!ok) return rtk_refuse_for_errno(call);
    rtk_copy_attributes(node->real, node->copy);
    utimensat(AT_FDCWD, node->copy, (struct timespec[]){node->status.st_atim, node->status.st_mtim},
              0);
    return move_descriptors(call, node);
}

long rtk_make_node(rtk_trapped_call *call, rtk_file_node *folder, mode_t mode,
                   rtk_file_node **out) {
    if (!S_ISLNK(mode)) mode &= ~rtk_caller_facts(&call->caller)->umask;
    *out = rtk_view_make(call->view, folder, mode);
    return make_empty(call->view, *out) ? 0 : rtk_refuse_for_errno(call);
}
