// annotations.c: the public functions of AddressSanitizer and LeakSanitizer, which code calls when
// the compiler's macros say that it is built for those. libretake-hooks.so has this file too.
#include "subject/abi/shim.h"
#include "subject/base/marks.h"
#include "subject/model/poisoning.h"

#ifdef RTK_IDLE_HOOKS
#define TELL(call) ((void)sizeof((call), 0))
#else
#define TELL(call) call
#endif

void __asan_poison_memory_region(const volatile void *address, size_t size) {
    TELL(rtk_on_poison((uintptr_t)address, size));
}

void __asan_unpoison_memory_region(const volatile void *address, size_t size) {
    TELL(rtk_on_unpoison((uintptr_t)address, size));
}

void *__asan_region_is_poisoned(const volatile void *address, size_t size) {
    uintptr_t first = rtk_marks_find((uintptr_t)address, size);
    TELL(first = first ? first : rtk_first_outside_blocks((uintptr_t)address, size));
    return (void *)first;
}

int __asan_address_is_poisoned(const volatile void *address) {
    return __asan_region_is_poisoned(address, 1) != NULL;
}

void __lsan_ignore_object(const void *block) {
    TELL(rtk_on_leak_excused((uintptr_t)block));
}

void __lsan_disable(void) {
    TELL(rtk_on_leaks_excused(1));
}

void __lsan_enable(void) {
    TELL(rtk_on_leaks_excused(-1));
}

#define GIVES(name, value) \
    long name(void) {      \
        return value;      \
    }

// A container's spare capacity stays open: a library that retake didn't build may grow into it.
GIVES(__sanitizer_annotate_contiguous_container, 0)
GIVES(__sanitizer_annotate_double_ended_contiguous_container, 0)
GIVES(__sanitizer_copy_contiguous_container_annotations, 0)
GIVES(__sanitizer_verify_contiguous_container, 1)
GIVES(__sanitizer_verify_double_ended_contiguous_container, 1)
GIVES(__sanitizer_contiguous_container_find_bad_address, 0)
GIVES(__sanitizer_double_ended_contiguous_container_find_bad_address, 0)
// The fake stack lies inside the real one, where a garbage collector looks anyway.
GIVES(__asan_get_current_fake_stack, 0)
GIVES(__asan_addr_is_in_fake_stack, 0)
// retake makes the reports, and looks for leaks at the end, from all of the program's memory.
GIVES(__asan_set_death_callback, 0)
GIVES(__asan_set_error_report_callback, 0)
GIVES(__asan_describe_address, 0)
GIVES(__asan_print_accumulated_stats, 0)
GIVES(__asan_report_present, 0)
GIVES(__lsan_do_leak_check, 0)
GIVES(__lsan_do_recoverable_leak_check, 0)
GIVES(__lsan_register_root_region, 0)
GIVES(__lsan_unregister_root_region, 0)
