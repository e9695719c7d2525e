// hooks.c: the hooks that gcc and clang put at each call and each plain access.
#include "subject/abi/shim.h"
#include "subject/model/access.h"
#include "subject/model/calls.h"
#include "subject/model/light.h"
#include "subject/model/signal_flags.h"
#include "subject/run/process.h"

// Every call out of here is a tail call, which spares the hook a frame.
static inline __attribute__((always_inline)) void on_access(const void *address, size_t size,
                                                            rtk_access access, uintptr_t pc) {
    rtk_thread *self = rtk_self;
    if (RTK_UNLIKELY(!self)) {
#ifndef RTK_IDLE_HOOKS
        // A forked child's work may all be inlined into the function that forked, and then only
        // its writes show that it ran.
        if (access & RTK_WRITE && rtk_process.parent) rtk_process.outsider_ran = true;
#endif
        return;
    }
    rtk_on_access(self, (uintptr_t)address, size, access, pc);
}

#define HOOK(name, size, access)                                           \
    __attribute__((aligned(64))) void __tsan_##name##size(void *address) { \
        on_access(address, size, access, RTK_CALLER);                      \
    }

#define VOLATILE_HOOK(name, size, access)                                                    \
    void __tsan_volatile_##name##size(void *address) {                                       \
        if ((size) <= sizeof(sig_atomic_t) && rtk_self &&                                    \
            RTK_UNLIKELY(rtk_signal_flags_are_watched))                                      \
            rtk_signal_flags_access(rtk_self, (uintptr_t)address, size, access, RTK_CALLER); \
        else                                                                                 \
            on_access(address, size, access, RTK_CALLER);                                    \
    }

#define HOOKS(size)                               \
    HOOK(read, size, RTK_READ)                    \
    HOOK(write, size, RTK_WRITE)                  \
    VOLATILE_HOOK(read, size, RTK_READ)           \
    VOLATILE_HOOK(write, size, RTK_WRITE)         \
    HOOK(read_write, size, RTK_WRITE)             \
    HOOK(unaligned_read, size, RTK_READ)          \
    HOOK(unaligned_write, size, RTK_WRITE)        \
    HOOK(unaligned_read_write, size, RTK_WRITE)   \
    HOOK(unaligned_volatile_read, size, RTK_READ) \
    HOOK(unaligned_volatile_write, size, RTK_WRITE)

HOOKS(1)
HOOKS(2)
HOOKS(4)
HOOKS(8)
HOOKS(16)

void __tsan_read_range(void *address, size_t size) {
    rtk_on_range(address, size, RTK_READ, RTK_CALLER);
}

void __tsan_write_range(void *address, size_t size) {
    rtk_on_range(address, size, RTK_WRITE, RTK_CALLER);
}

void __tsan_vptr_read(void **vptr) {
    on_access((void *)vptr, sizeof *vptr, RTK_READ, RTK_CALLER);
}

void __tsan_vptr_update(void **vptr, void *table) {
    if (rtk_self) rtk_on_vptr_store(rtk_self, vptr, table, RTK_CALLER);
}

void __tsan_func_entry(void *caller) {
    rtk_thread *self = rtk_self;
    if (RTK_UNLIKELY(!self)) {
#ifndef RTK_IDLE_HOOKS
        // A device's driver may call the program's instrumented copy of a standard template, which
        // isn't the program's own work.
        if (rtk_process.under_way && !rtk_is_in_device) rtk_process.outsider_ran = true;
#endif
        return;
    }
    rtk_calls_enter(self, (uintptr_t)caller, RTK_CALLER, (uintptr_t)__builtin_dwarf_cfa());
    if (RTK_UNLIKELY(rtk_run.is_watched)) rtk_calls_show_to_watch(self);
}

void __tsan_func_exit(void) {
    rtk_thread *self = rtk_self;
    if (RTK_LIKELY(self)) rtk_calls_leave(self, (uintptr_t)__builtin_dwarf_cfa(), RTK_CALLER);
}

// harness/light_mark/mark.c calls this in place of the one below.
void __tsan_init_light(const char *start, const char *end) {
    (void)start, (void)end;
#ifndef RTK_IDLE_HOOKS
    rtk_light_module_loaded((uintptr_t)start, (uintptr_t)end);
#endif
}

void __tsan_init(void) {
#ifndef RTK_IDLE_HOOKS
    rtk_process.has_hooks = true;
#endif
}
