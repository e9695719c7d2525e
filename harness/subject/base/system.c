// system.c: raw system calls, and the lookup of the functions behind the interceptors.
#include "subject/base/system.h"

#include <dlfcn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <time.h>

#include "subject/base/control.h"
#include "subject/base/format.h"

bool (*rtk_before_discard)(uintptr_t address, size_t size);

long rtk_syscall(long number, long a, long b, long c, long d, long e, long f) {
    if (number == SYS_madvise && c == MADV_DONTNEED && rtk_before_discard)
        rtk_before_discard((uintptr_t)a, (size_t)b);
#if defined(__x86_64__)
    register long r10 __asm__("r10") = d, r8 __asm__("r8") = e, r9 __asm__("r9") = f;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
    return number;
#elif defined(__aarch64__)
    register long x8 __asm__("x8") = number, x0 __asm__("x0") = a, x1 __asm__("x1") = b;
    register long x2 __asm__("x2") = c, x3 __asm__("x3") = d, x4 __asm__("x4") = e;
    register long x5 __asm__("x5") = f;
    __asm__ volatile("svc 0"
                     : "+r"(x0)
                     : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5)
                     : "memory");
    return x0;
#else
#error "retake runs on x86-64 and AArch64"
#endif
}

// The string functions are interceptors too, which may yet have to be found.
__attribute__((unused)) static bool starts_with(const char *text, const char *start) {
    while (*start && *start == *text) start++, text++;
    return !*start;
}

static void *find_next(const char *name) {
    void *function = NULL;
#if defined(__x86_64__)
    // Before glibc 2.36, dlsym gives the condition variables of 2002.
    if (starts_with(name, "pthread_cond_")) function = dlvsym(RTLD_NEXT, name, "GLIBC_2.3.2");
#endif
    return function ? function : dlsym(RTLD_NEXT, name);
}

void rtk_find_reals(void) {
    extern rtk_real __start_retake_reals[], __stop_retake_reals[];
    for (rtk_real *entry = __start_retake_reals; entry < __stop_retake_reals; entry++)
        entry->function = find_next(entry->name);
    dlerror();
}

void *rtk_find_real(rtk_real *entry) {
    rtk_thread *self = rtk_leave_control();
    const char *name = entry->name;
    void *function = find_next(name);
    // A plugin may have brought the library, and kept it to itself.
    static const char *const libraries[] = {"libstdc++.so.6",   "libc++.so.1", "libuv.so.1",
                                            "libSDL2-2.0.so.0", "libomp.so.5", "libgomp.so.1",
                                            "libtbb.so.12",     "libSDL3.so.0"};
    for (size_t i = 0; !function && i < sizeof libraries / sizeof *libraries; i++) {
        void *library = dlopen(libraries[i], RTLD_LAZY | RTLD_NOLOAD);
        if (library) function = dlsym(library, name);
    }
    if (!function) rtk_die("no library defines", name);
    rtk_self = self;
    entry->function = function;
    return function;
}

void *rtk_find_global(const char *name) {
    rtk_thread *self = rtk_leave_control();
    void *address = dlsym(RTLD_DEFAULT, name);
    if (!address) dlerror(); // Or the program would take this error for its own.
    rtk_self = self;
    return address;
}

__attribute__((noinline)) uintptr_t rtk_stack_in_use(void) {
    return (uintptr_t)__builtin_frame_address(0);
}

#if defined(__x86_64__)
// A signal handler returns here, with the interrupted registers in a ucontext_t at the top of the
// stack. libgcc and gdb know this code by sight, but LLVM's unwinder, which comes with libc++,
// needs an unwind entry. Each escape says in DWARF that a value is saved at the stack pointer plus
// `offset`.
#define SAVED_AT(offset) "0x77, (" #offset " & 0x7f) | 0x80, " #offset " >> 7"
#define SAVED(dwarf_register, offset) \
    ".cfi_escape 0x10, " #dwarf_register ", 3, " SAVED_AT(offset) "\n"
// clang-format off
__asm__(".text\n.cfi_startproc simple\n.cfi_signal_frame\n"
        ".cfi_escape 0x0f, 4, " SAVED_AT(160) ", 0x06\n"
        SAVED(8, 40) SAVED(9, 48) SAVED(10, 56) SAVED(11, 64) SAVED(12, 72) SAVED(13, 80)
        SAVED(14, 88) SAVED(15, 96) SAVED(5, 104) SAVED(4, 112) SAVED(6, 120) SAVED(3, 128)
        SAVED(1, 136) SAVED(0, 144) SAVED(2, 152) SAVED(7, 160) SAVED(16, 168)
        " nop\n.type __restore_rt, %function\n__restore_rt: movq $15, %rax\n syscall\n nop\n"
        ".cfi_endproc\n");
// clang-format on
void __restore_rt(void);
#endif

void rtk_on_signal(int number, void (*handler)(int, siginfo_t *, void *)) {
    rtk_on_signal_with(number, handler, 0);
}

void rtk_on_signal_with(int number, void (*handler)(int, siginfo_t *, void *), unsigned flags) {
    enum { HAS_RESTORER = 0x04000000 };
    struct {
        void (*handler)(int, siginfo_t *, void *);
        unsigned long flags;
        void (*restorer)(void);
        uint64_t mask;
    } action = {.handler = handler, .flags = SA_SIGINFO | SA_ONSTACK | flags};
#if defined(__x86_64__)
    action.flags |= HAS_RESTORER;
    action.restorer = __restore_rt;
#endif
    RTK_SYSCALL(SYS_rt_sigaction, number, &action, NULL, sizeof action.mask);
}

void rtk_block_in_kernel(uint64_t mask) {
    // A fault that is blocked would kill the run with no word of where.
    mask &= ~(RTK_SIGNAL_BIT(SIGSEGV) | RTK_SIGNAL_BIT(SIGBUS) | RTK_SIGNAL_BIT(SIGFPE) |
              RTK_SIGNAL_BIT(SIGILL) | RTK_SIGNAL_BIT(SIGTRAP) | RTK_SIGNAL_BIT(SIGABRT) |
              RTK_SIGNAL_BIT(SIGSYS));
    RTK_SYSCALL(SYS_rt_sigprocmask, SIG_SETMASK, &mask, NULL, sizeof mask);
}

void rtk_unblock_faults(void) {
    uint64_t mask = (uint64_t)1 << (SIGSEGV - 1) | (uint64_t)1 << (SIGBUS - 1);
    RTK_SYSCALL(SYS_rt_sigprocmask, SIG_UNBLOCK, &mask, NULL, sizeof mask);
}

void rtk_die_with_parent(long parent) {
    RTK_SYSCALL(SYS_prctl, PR_SET_PDEATHSIG, SIGKILL);
    if (RTK_SYSCALL(SYS_getppid) != parent) RTK_SYSCALL(SYS_exit_group, 3);
}

uint64_t rtk_real_now_ns(void) {
    struct timespec now;
    RTK_REAL(clock_gettime)(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

void rtk_die(const char *what, const char *detail) {
    char line[512];
    rtk_format(line, sizeof line, "retake: %s: %s\n", what, detail);
    RTK_SYSCALL(SYS_write, 2, line, strlen(line));
    for (;;) RTK_SYSCALL(SYS_exit_group, 3);
}
