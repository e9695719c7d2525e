// file_guard.c: where the host can't serve private files, a program that changes none must still
// run. It gets a filter that stops it before its first change, even one by a library's constructor.
#include <fcntl.h>
#include <linux/seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <ucontext.h>
#include <unistd.h>

#include "common/stream/stream.h"
#include "subject/base/early.h"
#include "subject/base/system.h"
#include "subject/model/private_files.h"

enum { RAISED_BY_SECCOMP = 1, ARGUMENTS = 5 };

static rtk_file_state *guarded;

// The registers that hold a call's arguments and its result.
typedef struct registers {
    long arguments[ARGUMENTS];
    long *result;
} registers;

static registers registers_of(ucontext_t *context) {
#if defined(__x86_64__)
    greg_t *all = context->uc_mcontext.gregs;
    return (registers){{all[REG_RDI], all[REG_RSI], all[REG_RDX], all[REG_R10], all[REG_R8]},
                       (long *)&all[REG_RAX]};
#else
    long *all = (long *)context->uc_mcontext.regs;
    return (registers){{all[0], all[1], all[2], all[3], all[4]}, all};
#endif
}

static noreturn void stop(int call, const char *path) {
    for (size_t i = 0; path && path[i] && i + 1 < sizeof guarded->stopped_path; i++)
        guarded->stopped_path[i] = path[i];
    guarded->stopped_call = call;
    guarded->was_stopped = true;
    // It waits to be killed, since a search would report an exit as this run's reason.
    while (!guarded->is_debugged) RTK_SYSCALL(SYS_ppoll);
    for (;;) RTK_SYSCALL(SYS_exit_group, 3);
}

// Such as /dev/null or /dev/stdout.
static bool is_stream(long folder, const char *path) {
    struct stat status = {0};
    RTK_SYSCALL(SYS_newfstatat, folder, path, &status);
    return S_ISCHR(status.st_mode) || S_ISFIFO(status.st_mode) ||
           (S_ISREG(status.st_mode) && status.st_nlink == 0);
}

bool rtk_file_guard_handle(const siginfo_t *info, void *context) {
    if (!guarded || info->si_code != RAISED_BY_SECCOMP) return false;
    registers call = registers_of(context);
    const long *argument = call.arguments;
    int place = (info->si_errno & RTK_GUARD_PATH_MASK) - 1;
    const char *path = place < 0 ? NULL : (const char *)argument[place];
    bool is_harmless =
        info->si_errno & RTK_GUARD_OPENS && is_stream(place ? argument[0] : AT_FDCWD, path);
    if (info->si_syscall == SYS_bind) {
        const struct sockaddr_un *address = (const struct sockaddr_un *)argument[1];
        is_harmless = !address || address->sun_family != AF_UNIX || !address->sun_path[0];
        if (!is_harmless) path = address->sun_path;
    }
    if (!is_harmless) stop(info->si_syscall, path);
    *call.result = rtk_syscall(info->si_syscall, argument[0], argument[1], argument[2], argument[3],
                               argument[4], RTK_FILES_PASS);
    return true;
}

static void on_trap(int signal, siginfo_t *info, void *context) {
    (void)signal;
    rtk_file_guard_handle(info, context);
}

static void install(int argc, char **argv, char **environment) {
    (void)argc, (void)argv;
    long descriptor = rtk_early_stream_descriptor(environment);
    long size = descriptor < 0 ? 0 : RTK_SYSCALL(SYS_lseek, descriptor, 0, SEEK_END);
    if (size < (long)(sizeof(rtk_stream) + sizeof(rtk_file_state))) return;
    long stream = RTK_SYSCALL(SYS_mmap, 0, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    if (stream < 0) return;
    rtk_file_state *state = rtk_file_state_of((void *)stream, (size_t)size);
    if (((rtk_stream *)stream)->version != RTK_STREAM_VERSION || !state->guard_size) {
        RTK_SYSCALL(SYS_munmap, stream, size);
        return;
    }
    guarded = state;
    rtk_on_signal(SIGSYS, on_trap);
    struct sock_fprog filter = {state->guard_size, state->guard};
    if (RTK_SYSCALL(SYS_prctl, PR_SET_NO_NEW_PRIVS, 1) != 0 ||
        RTK_SYSCALL(SYS_prctl, PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) != 0)
        stop(-1, NULL);
}

RTK_RUN_EARLY(install);
