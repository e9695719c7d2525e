// call.c: the table of every system call that takes a path, or that can change a file through a
// descriptor that is only open for reading. Any other change needs a descriptor that is open for
// writing, and the subject only ever gets those of copies.
#include "host/files/call.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

// Newer than some headers. From 424 on, a call has the same number on every architecture.
#ifndef SYS_fchmodat2
#define SYS_fchmodat2 452
#endif
#ifndef SYS_setxattrat
#define SYS_setxattrat 463
#define SYS_getxattrat 464
#define SYS_listxattrat 465
#define SYS_removexattrat 466
#endif
#ifndef SYS_open_tree_attr
#define SYS_open_tree_attr 467
#endif
#ifndef SYS_file_setattr
#define SYS_file_getattr 468
#define SYS_file_setattr 469
#endif

static long rtk_serve_never(rtk_trapped_call *call) {
    return rtk_refuse_change(call, "retake has no private form of that call");
}

#define WITH(flags, name, effect, serve, arguments) \
    { SYS_##name, RTK_CALL_##effect, #name, rtk_serve_##serve, arguments, flags }
#define CALL(name, effect, serve, arguments) \
    { SYS_##name, RTK_CALL_##effect, #name, rtk_serve_##serve, arguments, 0 }

const rtk_call_type rtk_call_types[] = {
    CALL(openat, OPENS, open, "dpfv"),
    CALL(openat2, CHANGES, openat2, "dpvv"),
    CALL(truncate, CHANGES, truncate, "pv"),
    CALL(flock, MATTERS, flock, "dv"),

    CALL(mkdirat, CHANGES, mkdir, "dpv"),
    CALL(mknodat, CHANGES, mknod, "dpv"),
    CALL(symlinkat, CHANGES, symlink, "Pdp"),
    CALL(linkat, CHANGES, link, "dpDPf"),
    CALL(unlinkat, CHANGES, unlink, "dpf"),
    CALL(renameat, CHANGES, rename, "dpDP"),
    CALL(renameat2, CHANGES, rename, "dpDPf"),

    CALL(fchmod, CHANGES, chmod, "dv"),
    CALL(fchmodat, CHANGES, chmod, "dpv"),
    CALL(fchmodat2, CHANGES, chmod, "dpvf"),
    CALL(fchown, CHANGES, chown, "dvv"),
    CALL(fchownat, CHANGES, chown, "dpvvf"),
    CALL(utimensat, CHANGES, utimensat, "dpvf"),
    CALL(setxattr, CHANGES, setxattr, "pvvvv"),
    WITH(AT_SYMLINK_NOFOLLOW, lsetxattr, CHANGES, setxattr, "pvvvv"),
    CALL(fsetxattr, CHANGES, setxattr, "dvvvv"),
    CALL(removexattr, CHANGES, removexattr, "pv"),
    WITH(AT_SYMLINK_NOFOLLOW, lremovexattr, CHANGES, removexattr, "pv"),
    CALL(fremovexattr, CHANGES, removexattr, "dv"),
    CALL(ioctl, CHANGES, ioctl, "dv"),

    CALL(fstat, READS, stat, "dv"),
    CALL(newfstatat, READS, stat, "dpvf"),
    CALL(statx, READS, statx, "dpfvv"),
    CALL(statfs, READS, statfs, "pv"),
    CALL(faccessat, READS, access, "dpv"),
    CALL(faccessat2, READS, access, "dpvf"),
    CALL(readlinkat, READS, readlink, "dpvv"),
    CALL(getxattr, READS, getxattr, "pvvv"),
    WITH(AT_SYMLINK_NOFOLLOW, lgetxattr, READS, getxattr, "pvvv"),
    CALL(fgetxattr, READS, getxattr, "dvvv"),
    CALL(listxattr, READS, listxattr, "pvv"),
    WITH(AT_SYMLINK_NOFOLLOW, llistxattr, READS, listxattr, "pvv"),
    CALL(flistxattr, READS, listxattr, "dvv"),
    CALL(getdents64, READS, getdents, "dvv"),
    CALL(chdir, READS, chdir, "p"),
    CALL(fchdir, READS, chdir, "d"),
    CALL(getcwd, READS, getcwd, "vv"),
    CALL(execve, READS, exec, "p"),
    CALL(execveat, READS, exec, "dpvvf"),
    CALL(inotify_add_watch, MATTERS, watch, "vpv"),
    CALL(bind, CHANGES, bind, "vvv"),
    CALL(connect, READS, connect, "vvv"),

    CALL(getxattrat, READS, if_unchanged, "dpf"),
    CALL(listxattrat, READS, if_unchanged, "dpf"),
    CALL(file_getattr, READS, if_unchanged, "dpvvf"),
    CALL(name_to_handle_at, READS, if_unchanged, "dp"),
    CALL(setxattrat, CHANGES, never, "dp"),
    CALL(removexattrat, CHANGES, never, "dp"),
    CALL(file_setattr, CHANGES, never, "dp"),
    CALL(open_by_handle_at, CHANGES, never, ""),
    CALL(fanotify_init, CHANGES, never, ""),
    CALL(acct, CHANGES, never, "p"),
    CALL(swapon, CHANGES, never, "p"),
    // After any of these, a path would mean one thing to the subject and another to the host.
    CALL(chroot, CHANGES, never, "p"),
    CALL(pivot_root, CHANGES, never, "p"),
    CALL(setns, CHANGES, never, ""),
    CALL(mount, CHANGES, never, "vp"),
    CALL(umount2, CHANGES, never, "p"),
    CALL(move_mount, CHANGES, never, "vvdp"),
    CALL(mount_setattr, CHANGES, never, "dp"),
    CALL(open_tree, CHANGES, never, "dp"),
    CALL(open_tree_attr, CHANGES, never, "dp"),
    CALL(fsopen, CHANGES, never, ""),
    CALL(fspick, CHANGES, never, "dp"),

#ifdef SYS_open // Newer architectures have only the forms above.
    CALL(open, OPENS, open, "pfv"),
    WITH(O_WRONLY | O_CREAT | O_TRUNC, creat, CHANGES, open, "pv"),
    CALL(mkdir, CHANGES, mkdir, "pv"),
    CALL(mknod, CHANGES, mknod, "pv"),
    CALL(symlink, CHANGES, symlink, "Pp"),
    CALL(link, CHANGES, link, "pP"),
    CALL(unlink, CHANGES, unlink, "p"),
    WITH(AT_REMOVEDIR, rmdir, CHANGES, unlink, "p"),
    CALL(rename, CHANGES, rename, "pP"),
    CALL(chmod, CHANGES, chmod, "pv"),
    CALL(chown, CHANGES, chown, "pvv"),
    WITH(AT_SYMLINK_NOFOLLOW, lchown, CHANGES, chown, "pvv"),
    CALL(utime, CHANGES, utime, "pv"),
    CALL(utimes, CHANGES, utimes, "pv"),
    CALL(futimesat, CHANGES, utimes, "dpv"),
    CALL(stat, READS, stat, "pv"),
    WITH(AT_SYMLINK_NOFOLLOW, lstat, READS, stat, "pv"),
    CALL(access, READS, access, "pv"),
    CALL(readlink, READS, readlink, "pvv"),
    CALL(getdents, READS, if_unchanged, "d"),
#endif
};

const size_t rtk_call_type_count = RTK_COUNT(rtk_call_types);

const rtk_call_type *rtk_call_type_of(int number) {
    for (size_t i = 0; i < rtk_call_type_count; i++)
        if (rtk_call_types[i].number == number) return &rtk_call_types[i];
    return NULL;
}

int rtk_call_argument(const rtk_call_type *type, char letter) {
    const char *at = strchr(type->arguments, letter);
    return at ? (int)(at - type->arguments) : -1;
}

static long read_path(rtk_trapped_call *call, uint64_t address, rtk_path_argument *path) {
    // With no path, futimens and a few others mean the descriptor.
    bool may_be_null = call->type->serve == rtk_serve_utimensat ||
                       call->type->serve == rtk_serve_utimes || call->flags & AT_EMPTY_PATH;
    if (!address && may_be_null && path->folder != AT_FDCWD) return 0;
    path->is_given = true;
    long error = rtk_caller_read_text(&call->caller, address, path->text, sizeof path->text);
    if (error) path->text[0] = '\0';
    if (error != -EPERM && error != -ENOSYS) return error;
    return rtk_refuse_change(call, "the system doesn't let retake read the program's memory");
}

long rtk_call_decode(rtk_trapped_call *call, const struct seccomp_data *data) {
    const rtk_call_type *type = call->type;
    int flags = rtk_call_argument(type, 'f');
    call->flags = flags < 0 ? type->flags : (int)data->args[flags];
    for (size_t i = 0; i < RTK_COUNT(call->paths); i++) {
        call->paths[i].folder = AT_FDCWD;
        call->paths[i].is_given = false;
        call->paths[i].text[0] = '\0';
    }
    long error = 0;
    for (size_t i = 0, values = 0; type->arguments[i] && !error; i++) {
        char letter = type->arguments[i];
        rtk_path_argument *path = &call->paths[letter == 'D' || letter == 'P'];
        if (letter == 'd' || letter == 'D') path->folder = (int)data->args[i];
        if (letter == 'p' || letter == 'P') error = read_path(call, data->args[i], path);
        if (letter == 'v') call->values[values++] = data->args[i];
    }
    return error;
}

void rtk_describe_refusal(const char *call, const char *path, const char *why, rtk_text *out) {
    rtk_text_printf(out, "the program called %s", call);
    if (path[0]) rtk_text_printf(out, " on '%s'", path);
    rtk_text_printf(out,
                    ", which can't be kept private: %s; --real-files lets every run change the "
                    "real files",
                    why);
}

long rtk_refuse_change(rtk_trapped_call *call, const char *why, ...) {
    char cause[512];
    va_list arguments;
    va_start(arguments, why);
    vsnprintf(cause, sizeof cause, why, arguments);
    va_end(arguments);

    rtk_path_argument *path = &call->paths[0];
    char behind[PATH_MAX] = {0};
    if (!path->text[0] && path->folder != AT_FDCWD) {
        rtk_proc_link link = rtk_proc_link_of(call->caller.thread, path->folder);
        bool is_copy = false;
        rtk_file_node *node = rtk_view_behind(call->view, link.path, &is_copy);
        if (!node || !rtk_view_path(call->view, node, behind)) behind[0] = '\0';
    }
    rtk_text *refusal = &call->session->refusal;
    if (!refusal->size)
        rtk_describe_refusal(call->type->name, behind[0] ? behind : path->text, cause, refusal);
    return RTK_REFUSED;
}

long rtk_refuse_for_errno(rtk_trapped_call *call) {
    return rtk_refuse_change(call, "retake can't make or use its copy in $TMPDIR (%s)",
                             strerror(errno));
}
