// hooks.c: the hooks that gcc and clang put at each call and each plain access.
#include "subject/abi/shim.h"
#include "subject/detect/returns.h"
#include "subject/detect/virtuals.h"

static inline __attribute__((always_inline)) void
check(rtk_thread *self, uintptr_t address, size_t size, rtk_access access, uintptr_t pc) {
    if (access & RTK_WRITE) rtk_run_note_write(self, address);
    if (size > RTK_GRANULE) rtk_access_check(self, address + RTK_GRANULE, RTK_GRANULE, access, pc);
    rtk_access_check(self, address, size > RTK_GRANULE ? RTK_GRANULE : size, access, pc);
}

static __attribute__((noinline)) void stop_and_check(rtk_thread *self, uintptr_t address,
                                                     size_t size, rtk_access access, uintptr_t pc) {
    rtk_stop_at_access(self, address, pc);
    check(self, address, size, access, pc);
}

// Every call out of here is a tail call, which spares the hook a frame.
static inline __attribute__((always_inline)) void on_access(const void *address, size_t size,
                                                            rtk_access access, uintptr_t pc) {
    rtk_thread *self = rtk_self;
    if (RTK_UNLIKELY(!self)) {
#ifndef RTK_IDLE_HOOKS
        // A forked child's work may all be inlined into the function that forked.
        if (access & RTK_WRITE && rtk_run.parent_process) rtk_run.outsider_ran = true;
#endif
        return;
    }
    if (rtk_run.accesses_are_steps && RTK_UNLIKELY(++self->steps >= self->stop_at))
        stop_and_check(self, (uintptr_t)address, size, access, pc);
    else
        check(self, (uintptr_t)address, size, access, pc);
}

#define HOOK(name, size, access)                      \
    void __tsan_##name##size(void *address) {         \
        on_access(address, size, access, RTK_CALLER); \
    }

#define HOOKS(size)                               \
    HOOK(read, size, RTK_READ)                    \
    HOOK(write, size, RTK_WRITE)                  \
    HOOK(read_write, size, RTK_WRITE)             \
    HOOK(volatile_read, size, RTK_READ)           \
    HOOK(volatile_write, size, RTK_WRITE)         \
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

void rtk_on_range(const void *address, size_t size, rtk_access access, uintptr_t pc) {
    rtk_thread *self = rtk_self;
    if (!self || !size) return;
    rtk_step_access(self, (uintptr_t)address, pc);
    if (access & RTK_WRITE) rtk_run_note_write(self, (uintptr_t)address);
    rtk_access_range(self, (uintptr_t)address, size, access, pc);
}

void rtk_on_call_range(const void *address, size_t size, rtk_access access, uintptr_t pc) {
    if (rtk_self && rtk_is_instrumented(rtk_self, pc)) rtk_on_range(address, size, access, pc);
}

void __tsan_read_range(void *address, size_t size) {
    rtk_on_range(address, size, RTK_READ, RTK_CALLER);
}

void __tsan_write_range(void *address, size_t size) {
    rtk_on_range(address, size, RTK_WRITE, RTK_CALLER);
}

void __tsan_vptr_read(void **vptr) {
    on_access((void *)vptr, sizeof *vptr, RTK_READ, RTK_CALLER);
}

// A destructor that stores the pointer that is there already harms no call.
void __tsan_vptr_update(void **vptr, void *table) {
    rtk_thread *self = rtk_self;
    if (!self) return;
    rtk_step_access(self, (uintptr_t)vptr, RTK_CALLER);
    if (*vptr == table) return;
    rtk_run_note_write(self, (uintptr_t)vptr);
    rtk_access_check(self, (uintptr_t)vptr, sizeof *vptr, RTK_WRITE, RTK_CALLER);
    rtk_virtuals_note_change(self, vptr, RTK_CALLER);
}

void __tsan_func_entry(void *caller) {
    rtk_thread *self = rtk_self;
    if (RTK_UNLIKELY(!self)) {
#ifndef RTK_IDLE_HOOKS
        // A driver may be bound to the program's copy of a standard template.
        if (rtk_run.under_way && !rtk_is_in_device) rtk_run.outsider_ran = true;
#endif
        return;
    }
    const rtk_call *below = rtk_call_at(self, self->call_depth);
    *rtk_call_at(self, ++self->call_depth) = (rtk_call){
        .caller = (uintptr_t)caller,
        .entry = RTK_CALLER,
        .stack_pointer = (uintptr_t)__builtin_dwarf_cfa(),
        .path = (below->path ^ (uintptr_t)caller) * 0x9e3779b97f4a7c15u + 1,
        .near = below->near << 12 | ((uintptr_t)caller & 0xfff),
    };
}

static __attribute__((noinline)) void leave_shared(rtk_thread *self, uintptr_t stack_pointer,
                                                   uintptr_t pc) {
    if (!self->call_depth) return;
    rtk_returns_note(self, stack_pointer, pc);
    self->shared_depth = --self->call_depth;
}

void __tsan_func_exit(void) {
    rtk_thread *self = rtk_self;
    if (RTK_UNLIKELY(!self)) return;
    if (RTK_LIKELY(self->call_depth > self->shared_depth))
        self->call_depth--;
    else
        leave_shared(self, (uintptr_t)__builtin_dwarf_cfa(), RTK_CALLER);
}

void __tsan_init(void) {
#ifndef RTK_IDLE_HOOKS
    rtk_run.has_hooks = true;
#endif
}
