// fibers.c: the annotations by which a program tells a sanitizer of its own fibers.
#include "subject/abi/shim.h"
#include "subject/model/fiber_annotations.h"

#define STACK_POINTER ((uintptr_t)__builtin_dwarf_cfa())

enum { NO_SYNC = 1 };

static rtk_fiber_handle outside_control;

void *__tsan_get_current_fiber(void) {
    return rtk_self ? rtk_fiber_handle_current(rtk_self) : &outside_control;
}

void *__tsan_create_fiber(unsigned flags) {
    (void)flags;
    return rtk_self ? rtk_fiber_handle_create(rtk_self) : &outside_control;
}

void __tsan_destroy_fiber(void *fiber) {
    if (rtk_self && fiber) rtk_fiber_handle_destroy(fiber);
}

void __tsan_set_fiber_name(void *fiber, const char *name) {
    if (rtk_self && fiber) rtk_fiber_handle_name(rtk_self, fiber, name);
}

void __tsan_switch_to_fiber(void *fiber, unsigned flags) {
    if (rtk_self && fiber)
        rtk_fiber_handle_switch(rtk_self, fiber, !(flags & NO_SYNC), STACK_POINTER, RTK_CALLER);
}

void __sanitizer_start_switch_fiber(void **fake_stack, const void *bottom, size_t size) {
    if (fake_stack) *fake_stack = NULL;
    if (rtk_self) rtk_annotate_next_stack(rtk_self, bottom, size, STACK_POINTER, RTK_CALLER);
}

void __sanitizer_finish_switch_fiber(void *fake_stack, const void **last_bottom,
                                     size_t *last_size) {
    (void)fake_stack;
    size_t size = 0;
    const void *bottom =
        rtk_self ? rtk_annotate_last_stack(rtk_self, &size, STACK_POINTER, RTK_CALLER) : NULL;
    if (last_bottom) *last_bottom = bottom;
    if (last_size) *last_size = size;
}
