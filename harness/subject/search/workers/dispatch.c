// dispatch.c: the kernel turns each system call from outside our own code into a SIGSYS, even one
// from deep in libc. A call on the short list below is then made here. Any other ends the trust,
// and is made again by the program itself.
#include "subject/search/workers/dispatch.h"

#if defined(__x86_64__)

#include <fcntl.h>
#include <linux/futex.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <ucontext.h>

#include "subject/base/memory.h"
#include "subject/base/system.h"
#include "subject/model/descriptors.h"
#include "subject/model/private_files.h"
#include "subject/run/run.h"
#include "subject/search/workers/branch.h"
#include "subject/search/workers/reset.h"

enum { MOST_CLOSED = 16, FIRST_SPARE = 960 };
enum { SET_DISPATCH = 59, MOST_DESCRIPTORS = 256, SYSCALL_SIZE = 2, LARGEST_STRUCT = 512 };

// The files that the run has opened; the model lists its other descriptors. They lie in kept
// memory, since the handler must write no protected global.
static uint64_t *opened;

// The files that were open before the run, and that it has closed. Each has a spare descriptor,
// from which it is put back.
static struct closed {
    int count;
    struct {
        int descriptor, spare;
        bool closes_on_exec;
    } items[MOST_CLOSED];
} * closed;

static bool is_opened(long descriptor) {
    if (rtk_descriptors_is_listed((int)descriptor)) return true;
    return descriptor >= 0 && descriptor < MOST_DESCRIPTORS &&
           (opened[descriptor / 64] >> descriptor % 64 & 1);
}

static void note_opened(long descriptor) {
    if (descriptor >= MOST_DESCRIPTORS) rtk_reset_distrust();
    if (descriptor >= 0 && descriptor < MOST_DESCRIPTORS)
        opened[descriptor / 64] |= (uint64_t)1 << descriptor % 64;
}

static bool is_closed(int descriptor) {
    for (int i = 0; i < closed->count; i++)
        if (closed->items[i].descriptor == descriptor) return true;
    return false;
}

static bool keep_spare(int descriptor) {
    if (!rtk_branch_rewinds(descriptor) || is_closed(descriptor) || closed->count == MOST_CLOSED)
        return false;
    long spare = RTK_SYSCALL(SYS_fcntl, descriptor, F_DUPFD_CLOEXEC, FIRST_SPARE);
    if (spare < 0) return false;
    closed->items[closed->count++] = (__typeof__(*closed->items)){
        descriptor, (int)spare, RTK_SYSCALL(SYS_fcntl, descriptor, F_GETFD) == FD_CLOEXEC};
    return true;
}

// The host puts private files back before each run, and a fork wouldn't put real ones back either.
static bool may_change_files(void) {
    return !rtk_private_files_are_guarded() && !rtk_branch_has_reader();
}

static bool is_file_of_run(int descriptor) {
    return is_opened(descriptor) || rtk_branch_rewinds(descriptor);
}

static bool can_be_undone(long number, const long *argument) {
    int descriptor = (int)argument[0];
    switch (number) {
    case SYS_fstat:
    case SYS_newfstatat:
    case SYS_statx:
    case SYS_access:
    case SYS_faccessat:
    case SYS_readlink:
    case SYS_readlinkat:
    case SYS_getcwd:
    case SYS_fsync:
    case SYS_fdatasync:
    case SYS_getpid:
    case SYS_gettid:
    case SYS_getuid:
    case SYS_geteuid:
    case SYS_clock_gettime:
    case SYS_clock_getres:
    case SYS_sched_yield:
    case SYS_getrlimit:
    case SYS_poll:
    case SYS_pselect6: return true;
    case SYS_futex: return (argument[1] & FUTEX_CMD_MASK) == FUTEX_WAKE;
    case SYS_prlimit64: return !argument[2];
    case SYS_ioctl: return (unsigned)argument[1] == TCGETS;
    case SYS_openat: return !(argument[2] & (O_ACCMODE | O_CREAT | O_TRUNC)) || may_change_files();
    case SYS_creat:
    case SYS_truncate:
    case SYS_ftruncate:
    case SYS_mkdir:
    case SYS_mkdirat:
    case SYS_rmdir:
    case SYS_unlink:
    case SYS_unlinkat:
    case SYS_rename:
    case SYS_renameat:
    case SYS_renameat2:
    case SYS_chmod:
    case SYS_fchmod:
    case SYS_fchmodat: return may_change_files();
    case SYS_fcntl:
        if ((int)argument[1] == F_GETFD || (int)argument[1] == F_GETFL) return true;
        return is_opened(descriptor) && (int)argument[1] >= F_GETFD && (int)argument[1] <= F_SETFL;
    case SYS_write:
    case SYS_writev: return descriptor == 1 || descriptor == 2 || is_file_of_run(descriptor);
    case SYS_read:
    case SYS_pread64:
    case SYS_pwrite64:
    case SYS_getdents64:
    case SYS_lseek: return is_file_of_run(descriptor);
    case SYS_close: return is_opened(descriptor) || keep_spare(descriptor);
    default: return false;
    }
}

// Unprotects the pages that the call will write. The kernel would return EFAULT for a protected
// page, and raise no fault for us to handle.
static void expect_results(long number, const long *argument) {
    size_t size = LARGEST_STRUCT;
    if (number == SYS_read || number == SYS_pread64 || number == SYS_getdents64 ||
        number == SYS_readlink)
        size = (size_t)argument[2];
    if (number == SYS_readlinkat)
        rtk_reset_expect_write((uintptr_t)argument[2], (size_t)argument[3]);
    if (number == SYS_getcwd) size = (size_t)argument[1];
    if (number == SYS_poll) size = (size_t)argument[1] * 8;
    bool only_reads = number == SYS_write || number == SYS_writev || number == SYS_pwrite64 ||
                      number == SYS_openat || number == SYS_futex;
    for (int i = 0; i < 5 && !only_reads; i++)
        rtk_reset_expect_write((uintptr_t)argument[i], i < 2 ? size : LARGEST_STRUCT);
}

// The seccomp filter sends these calls to the host's file server, unless they carry the filter's
// pass.
static bool is_about_files(long number) {
    return number == SYS_openat || number == SYS_fstat || number == SYS_newfstatat ||
           number == SYS_statx || number == SYS_access || number == SYS_getcwd ||
           number == SYS_faccessat || number == SYS_readlink || number == SYS_readlinkat ||
           number == SYS_getdents64;
}

static void on_syscall(int signal, siginfo_t *info, void *context) {
    (void)signal;
    if (rtk_file_guard_handle(info, context)) return;
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    long number = info->si_syscall;
    const long argument[] = {registers[REG_RDI], registers[REG_RSI], registers[REG_RDX],
                             registers[REG_R10], registers[REG_R8],  registers[REG_R9]};
    if (!can_be_undone(number, argument)) {
        rtk_reset_distrust();
        registers[REG_RAX] = number;
        registers[REG_RIP] -= SYSCALL_SIZE;
        return;
    }
    rtk_run.search->syscalls++;
    expect_results(number, argument);
    long last = is_about_files(number) ? rtk_private_files_pass() : argument[5];
    long result =
        rtk_syscall(number, argument[0], argument[1], argument[2], argument[3], argument[4], last);
    registers[REG_RAX] = result;
    if (number == SYS_openat || number == SYS_creat) note_opened(result);
    if (number == SYS_close && (int)argument[0] < MOST_DESCRIPTORS)
        opened[(int)argument[0] / 64] &= ~((uint64_t)1 << (int)argument[0] % 64);
}

bool rtk_dispatch_start(void) {
    // NOLINTNEXTLINE(readability-redundant-declaration): base/system.h has them in one function.
    extern const char __start_retake_text[], __stop_retake_text[];
    opened = rtk_memory_kept(MOST_DESCRIPTORS / 8);
    closed = rtk_memory_kept(sizeof *closed);
    rtk_descriptors_reset_hooks = (rtk_reset_hooks){rtk_reset_expect_write, rtk_reset_distrust};
    rtk_on_signal(SIGSYS, on_syscall);
    return RTK_SYSCALL(SYS_prctl, SET_DISPATCH, 1, __start_retake_text,
                       __stop_retake_text - __start_retake_text + 1) == 0;
}

void rtk_dispatch_stop(void) {
    RTK_SYSCALL(SYS_prctl, SET_DISPATCH);
}

void rtk_dispatch_close_all(void) {
    rtk_descriptors_close_all();
    for (int i = 0; i < MOST_DESCRIPTORS / 64; i++)
        for (; opened[i]; opened[i] &= opened[i] - 1)
            RTK_SYSCALL(SYS_close, i * 64 + __builtin_ctzl(opened[i]));
    for (; closed->count; closed->count--) {
        const __typeof__(*closed->items) *it = &closed->items[closed->count - 1];
        RTK_SYSCALL(SYS_dup3, it->spare, it->descriptor, it->closes_on_exec ? O_CLOEXEC : 0);
        RTK_SYSCALL(SYS_close, it->spare);
    }
}

#else

bool rtk_dispatch_start(void) {
    // NOLINTNEXTLINE(readability-redundant-declaration): base/system.h has them in one function.
    extern const char __start_retake_text[], __stop_retake_text[];
    return false;
}

void rtk_dispatch_stop(void) {}

void rtk_dispatch_close_all(void) {}

#endif
