// call_kinds.c: most calls write at most a small struct at one of their arguments, which is found
// by comparing. So only the calls with buffers of any size need to be known by name.
#include "host/reverse/call_kinds.h"

#include <linux/sched.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>

enum { LARGEST_STRUCT = 512, LOWEST_POINTER = 1 << 16, MOST_VECTORS = 1024 };

// True if the call starts a thread, whose stack is then at `*stack`.
static bool starts_thread(rtk_tracee *tracee, const rtk_system_call *call, uint64_t *stack) {
    struct clone_args clone = {.flags = call->arguments[0], .stack = call->arguments[1]};
    if (call->number == SYS_clone3)
        rtk_tracee_read(tracee, call->arguments[0], &clone, CLONE_ARGS_SIZE_VER0);
    *stack = clone.stack;
    return (call->number == SYS_clone || call->number == SYS_clone3) && clone.flags & CLONE_THREAD;
}

rtk_call_kind rtk_call_kind_of(rtk_tracee *tracee, const rtk_system_call *call, pid_t original) {
    uint64_t stack = 0;
    switch (call->number) {
    case SYS_mmap: return call->arguments[3] & MAP_ANONYMOUS ? RTK_CALL_INWARD : RTK_CALL_MAPS_FILE;
    case SYS_munmap:
    case SYS_mremap:
    case SYS_mprotect:
    case SYS_madvise:
    case SYS_brk:
    case SYS_rt_sigaction:
    case SYS_rt_sigprocmask:
    case SYS_rt_sigreturn:
    case SYS_sigaltstack:
    // How often these come depends on real time.
    case SYS_futex:
    case SYS_nanosleep:
    case SYS_clock_nanosleep:
    case SYS_sched_yield:
    case SYS_restart_syscall: return RTK_CALL_INWARD;
    case SYS_kill:
    case SYS_tkill:
    case SYS_tgkill:
    case SYS_rt_sigqueueinfo:
    case SYS_rt_tgsigqueueinfo:
        return (pid_t)call->arguments[0] == original ? RTK_CALL_SIGNALS : RTK_CALL_OUTWARD;
    case SYS_exit:
    case SYS_exit_group: return RTK_CALL_ENDS;
    // Such a thread only lends its stack to fibers.
    default: return starts_thread(tracee, call, &stack) ? RTK_CALL_INWARD : RTK_CALL_OUTWARD;
    }
}

const char *rtk_call_obstacle(rtk_tracee *tracee, const rtk_system_call *call) {
    uint64_t stack = 0;
    if (starts_thread(tracee, call, &stack) &&
        stack - tracee->landmarks->stacks >= tracee->landmarks->stacks_size)
        return "uses a library that starts a thread outside retake's control";
    if (call->number == SYS_shmat || (call->number == SYS_mmap && call->arguments[3] & MAP_SHARED &&
                                      call->arguments[2] & PROT_WRITE))
        return "shares memory with a file or another process, or forks";
    if (call->number == SYS_execve || call->number == SYS_execveat)
        return "replaces itself with another";
    return NULL;
}

static void add(rtk_ranges *out, uint64_t address, uint64_t size) {
    if ((int64_t)address >= LOWEST_POINTER && size) RTK_PUSH(out, (rtk_range){address, size});
}

static void add_vectors(rtk_tracee *tracee, uint64_t vectors, uint64_t count, uint64_t total,
                        rtk_ranges *out) {
    for (uint64_t i = 0; i < count && i < MOST_VECTORS && total; i++) {
        struct iovec vector = {0};
        rtk_tracee_read(tracee, vectors + i * sizeof vector, &vector, sizeof vector);
        uint64_t size = vector.iov_len < total ? vector.iov_len : total;
        add(out, (uintptr_t)vector.iov_base, size);
        total -= size;
    }
}

static void add_message(rtk_tracee *tracee, uint64_t address, uint64_t size, rtk_ranges *out) {
    struct msghdr message = {0};
    rtk_tracee_read(tracee, address, &message, sizeof message);
    add(out, address, sizeof message);
    add(out, (uintptr_t)message.msg_name, message.msg_namelen);
    add(out, (uintptr_t)message.msg_control, message.msg_controllen);
    add_vectors(tracee, (uintptr_t)message.msg_iov, message.msg_iovlen, size, out);
}

void rtk_call_may_write(const rtk_system_call *call, rtk_ranges *out) {
    switch (call->number) {
    // The commonest of those that write no struct.
    case SYS_read:
    case SYS_pread64:
    case SYS_write:
    case SYS_writev:
    case SYS_lseek:
    case SYS_close: return;
#ifdef SYS_poll
    case SYS_poll:
#endif
    case SYS_ppoll:
        add(out, call->arguments[0], (uint16_t)call->arguments[1] * sizeof(struct pollfd));
        break;
    default: break;
    }
    for (size_t i = 0; i < RTK_COUNT(call->arguments); i++)
        add(out, call->arguments[i], LARGEST_STRUCT);
}

void rtk_call_has_filled(rtk_tracee *tracee, const rtk_system_call *call, long result,
                         rtk_ranges *out) {
    const uint64_t *given = call->arguments, size = (uint64_t)result;
    if (result < 0) return;
    switch (call->number) {
    case SYS_getcwd:
    case SYS_getrandom: return add(out, given[0], size);
#ifdef SYS_readlink
    case SYS_readlink:
#endif
    case SYS_read:
    case SYS_pread64:
    case SYS_getdents64:
    case SYS_listxattr:
    case SYS_llistxattr:
    case SYS_flistxattr: return add(out, given[1], size);
    case SYS_recvfrom: return add(out, given[1], size < given[2] ? size : given[2]);
    case SYS_readlinkat:
    case SYS_getxattr:
    case SYS_lgetxattr:
    case SYS_fgetxattr: return add(out, given[2], size);
#ifdef SYS_epoll_wait
    case SYS_epoll_wait:
#endif
    case SYS_epoll_pwait2:
    case SYS_epoll_pwait: return add(out, given[1], size * sizeof(struct epoll_event));
    case SYS_readv:
    case SYS_preadv:
    case SYS_preadv2:
    case SYS_process_vm_readv: return add_vectors(tracee, given[1], given[2], size, out);
    case SYS_recvmsg: return add_message(tracee, given[1], size, out);
    case SYS_recvmmsg:
        for (uint64_t i = 0, at = given[1]; i < size; i++, at += sizeof(struct mmsghdr)) {
            struct mmsghdr message = {0};
            rtk_tracee_read(tracee, at, &message, sizeof message);
            add(out, at, sizeof message);
            add_message(tracee, at, message.msg_len, out);
        }
        return;
    default: return;
    }
}

void rtk_call_has_sent(rtk_tracee *tracee, const rtk_system_call *call, long result,
                       rtk_ranges *out) {
    if (result <= 0) return;
    if (call->number == SYS_write) add(out, call->arguments[1], (uint64_t)result);
    if (call->number == SYS_writev)
        add_vectors(tracee, call->arguments[1], call->arguments[2], (uint64_t)result, out);
}
