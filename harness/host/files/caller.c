// caller.c: the caller may be killed at any moment, and then each of these just fails.
#include "host/files/caller.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/seccomp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

enum { SMALLEST_PAGE = 4096 };

// Only the start of the file, where all the fields that we want are.
typedef struct proc_file {
    char text[1024];
} proc_file;

static proc_file read_proc(const char *path) {
    proc_file file = {0};
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return file;
    if (read(descriptor, file.text, sizeof file.text - 1) < 0) file.text[0] = '\0';
    close(descriptor);
    return file;
}

static long field_of(const proc_file *file, const char *label, int base, long otherwise) {
    const char *at = strstr(file->text, label);
    return at ? strtol(at + strlen(label), NULL, base) : otherwise;
}

rtk_process_facts rtk_process_facts_of(pid_t thread) {
    char path[48];
    snprintf(path, sizeof path, "/proc/%d/status", thread);
    proc_file file = read_proc(path);
    // The line holds the real user, and then the effective one.
    const char *users = strstr(file.text, "\nUid:\t");
    const char *effective = users ? strchr(users + strlen("\nUid:\t"), '\t') : NULL;
    return (rtk_process_facts){
        .process = (pid_t)field_of(&file, "\nTgid:", 10, 0),
        .parent = (pid_t)field_of(&file, "\nPPid:", 10, 0),
        .tracer = (pid_t)field_of(&file, "\nTracerPid:", 10, 0),
        .user = effective ? (uid_t)strtoul(effective, NULL, 10) : geteuid(),
        .umask = (mode_t)field_of(&file, "\nUmask:", 8, 0),
    };
}

const rtk_process_facts *rtk_caller_facts(rtk_caller_thread *caller) {
    if (!caller->facts.process) caller->facts = rtk_process_facts_of(caller->thread);
    return &caller->facts;
}

static long whole(ssize_t moved, size_t size) {
    return moved < 0 ? -errno : (size_t)moved == size ? 0 : -EFAULT;
}

long rtk_caller_read(const rtk_caller_thread *caller, uint64_t address, void *out, size_t size) {
    struct iovec here = {out, size}, there = {(void *)address, size};
    return whole(process_vm_readv(caller->thread, &here, 1, &there, 1, 0), size);
}

// Page by page, since the text may end just before one that isn't mapped.
long rtk_caller_read_text(const rtk_caller_thread *caller, uint64_t address, char *out,
                          size_t room) {
    for (size_t done = 0; done < room;) {
        size_t size = SMALLEST_PAGE - (address + done) % SMALLEST_PAGE;
        if (size > room - done) size = room - done;
        long error = rtk_caller_read(caller, address + done, out + done, size);
        if (error || memchr(out + done, '\0', size)) return error;
        done += size;
    }
    return -ENAMETOOLONG;
}

long rtk_caller_write(const rtk_caller_thread *caller, uint64_t address, const void *bytes,
                      size_t size) {
    // A caller that has left its call may have put that memory to another use.
    uint64_t notification = caller->notification;
    if (ioctl(caller->listener, SECCOMP_IOCTL_NOTIF_ID_VALID, &notification) != 0) return -errno;
    struct iovec here = {(void *)bytes, size}, there = {(void *)address, size};
    return whole(process_vm_writev(caller->thread, &here, 1, &there, 1, 0), size);
}

long rtk_caller_give(const rtk_caller_thread *caller, int descriptor, int number, int flags) {
    struct seccomp_notif_addfd gift = {
        .id = caller->notification,
        .flags = number < 0 ? 0 : SECCOMP_ADDFD_FLAG_SETFD,
        .srcfd = (uint32_t)descriptor,
        .newfd = number < 0 ? 0 : (uint32_t)number,
        .newfd_flags = (uint32_t)flags & O_CLOEXEC,
    };
    long result = ioctl(caller->listener, SECCOMP_IOCTL_NOTIF_ADDFD, &gift);
    if (result < 0) result = -errno;
    close(descriptor);
    return result;
}

long rtk_caller_borrow(rtk_caller_thread *caller, int descriptor) {
    long process = syscall(SYS_pidfd_open, rtk_caller_facts(caller)->process, 0);
    if (process < 0) return -errno;
    long result = syscall(SYS_pidfd_getfd, process, descriptor, 0);
    if (result < 0) result = -errno;
    close((int)process);
    return result;
}

rtk_descriptor_state rtk_descriptor_state_of(pid_t thread, int descriptor) {
    char path[48];
    snprintf(path, sizeof path, "/proc/%d/fdinfo/%d", thread, descriptor);
    proc_file file = read_proc(path);
    return (rtk_descriptor_state){field_of(&file, "pos:", 10, 0),
                                  (int)field_of(&file, "\nflags:", 8, -1)};
}

long rtk_caller_reopen(const rtk_caller_thread *caller, int descriptor, const char *path,
                       rtk_descriptor_state state) {
    int own = open(path, (state.flags & (O_ACCMODE | O_APPEND | O_NONBLOCK)) | O_CLOEXEC);
    if (own < 0) return -errno;
    if (lseek(own, state.offset, SEEK_SET) >= 0)
        return rtk_caller_give(caller, own, descriptor, state.flags);
    long error = -errno;
    close(own);
    return error;
}

rtk_proc_link rtk_proc_link_of(pid_t thread, int descriptor) {
    rtk_proc_link link;
    if (descriptor == AT_FDCWD)
        snprintf(link.path, sizeof link.path, "/proc/%d/cwd", thread);
    else
        snprintf(link.path, sizeof link.path, "/proc/%d/fd/%d", thread, descriptor);
    return link;
}
