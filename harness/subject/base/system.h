// system.h: the way to the kernel and to libc that passes none of retake's own interceptors.
#ifndef RTK_BASE_SYSTEM_H
#define RTK_BASE_SYSTEM_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdnoreturn.h>
#include <sys/syscall.h>

#define RTK_LIKELY(x) __builtin_expect(!!(x), 1)
#define RTK_UNLIKELY(x) __builtin_expect(!!(x), 0)

// For a large global table. With these kept apart, the other globals fit in a page, and a reset
// copies only the pages that were written.
#define RTK_APART __attribute__((section(".bss.apart")))

// Returns -errno on failure, and leaves the program's errno alone.
long rtk_syscall(long number, long a, long b, long c, long d, long e, long f);
// If not NULL, it is told of the memory that such a call is about to empty. That raises no fault
// even where the memory is write-protected, so a reset wouldn't hear of it otherwise.
extern bool (*rtk_before_discard)(uintptr_t address, size_t size);
// Arguments that are left out are zero.
#define RTK_SYSCALL(...) RTK_SYSCALL_PADDED(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)
#define RTK_SYSCALL_PADDED(number, a, b, c, d, e, f, ...) \
    rtk_syscall(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))

typedef struct rtk_real {
    const char *name;
    void *_Atomic function;
} rtk_real;

// The library function that an interceptor of the same name stands in front of.
#define RTK_REAL(name)                                                             \
    ({                                                                             \
        static rtk_real rtk_entry                                                  \
            __attribute__((section("retake_reals"), aligned(16))) = {#name, NULL}; \
        void *rtk_found = rtk_entry.function;                                      \
        (__typeof__(name) *)(rtk_found ? rtk_found : rtk_find_real(&rtk_entry));   \
    })
void *rtk_find_real(rtk_real *entry) __attribute__((returns_nonnull));
// Finds all that are there now, so that no run has to.
void rtk_find_reals(void);

// False for an interceptor that the program has replaced with its own function.
static inline bool rtk_is_own_code(uintptr_t address) {
    extern const char __start_retake_text[], __stop_retake_text[];
    return address >= (uintptr_t)__start_retake_text && address < (uintptr_t)__stop_retake_text;
}
// NULL if no module has it.
void *rtk_find_global(const char *name);

// The lowest address of the caller's own frame.
uintptr_t rtk_stack_in_use(void);
// The handler runs on the stack for signals, and returns with no system call from outside our code.
void rtk_on_signal(int number, void (*handler)(int, siginfo_t *, void *));
// The same, with more of sigaction's flags. The handler may also be SIG_DFL or SIG_IGN.
void rtk_on_signal_with(int number, void (*handler)(int, siginfo_t *, void *), unsigned flags);
// In a set of signals, as the kernel has it.
#define RTK_SIGNAL_BIT(number) ((uint64_t)1 << ((number)-1))
// Sets the real thread's mask, but leaves out the signals that retake itself must get.
void rtk_block_in_kernel(uint64_t mask);
// Inside the handler of a bad access, lets a second one be handled too.
void rtk_unblock_faults(void);
void rtk_die_with_parent(long parent);
uint64_t rtk_real_now_ns(void);
// For a fault in the harness or its surroundings. The host reports it as inconclusive.
noreturn void rtk_die(const char *what, const char *detail);

#endif
