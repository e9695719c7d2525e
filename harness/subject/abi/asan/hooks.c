// hooks.c: the calls that AddressSanitizer's instrumentation makes, and the one that
// UndefinedBehaviorSanitizer's makes for an index. libretake-hooks.so has this file too.
#include <dlfcn.h>
#include <string.h>

#include "subject/abi/shim.h"
#include "subject/base/early.h"
#include "subject/base/marks.h"
#include "subject/model/bounds.h"

#ifdef RTK_IDLE_HOOKS
#define TELL(call) ((void)sizeof((call), 0))
int __asan_option_detect_stack_use_after_return = 0;

__attribute__((constructor)) static void reserve(void) {
    rtk_marks_reserve();
}
#else
#define TELL(call) call
int __asan_option_detect_stack_use_after_return = 1;

typedef void early_function(void);

static void do_nothing(void) {}

// The program's own early functions come before any of ours, and have checks. But the loader calls
// the resolver of an indirect function sooner still, as it relocates the program.
__attribute__((used)) static early_function *reserve(void) {
    rtk_marks_reserve();
    return do_nothing;
}

static void reserved(void) __attribute__((ifunc("reserve")));
RTK_RUN_EARLY(reserved);
#endif

#define STACK_POINTER ((uintptr_t)__builtin_dwarf_cfa())
// NOLINTNEXTLINE(bugprone-macro-parentheses): `name` is being declared.
#define ALIAS(name, target) __typeof__(target) name __attribute__((alias(#target)));

void __asan_init(void) {}
ALIAS(__asan_version_mismatch_check_v8, __asan_init)
// The order of globals' constructors isn't checked.
ALIAS(__asan_before_dynamic_init, __asan_init)
ALIAS(__asan_after_dynamic_init, __asan_init)
ALIAS(__asan_poison_cxx_array_cookie, __asan_init)

size_t __asan_load_cxx_array_cookie(const size_t *cookie) {
    return *cookie;
}

// A very large function leaves the whole check to `load` and `store`. Any other calls `report`, and
// only when it has found a mark.
#define CHECK(verb, size, write)                                       \
    void __asan_##verb##size(const void *address) {                    \
        TELL(rtk_on_checked_access(address, size, write, RTK_CALLER)); \
    }                                                                  \
    ALIAS(__asan_##verb##size##_noabort, __asan_##verb##size)          \
    ALIAS(__asan_report_##verb##size, __asan_##verb##size)             \
    ALIAS(__asan_report_##verb##size##_noabort, __asan_##verb##size)

#define CHECKS(verb, write)                                            \
    CHECK(verb, 1, write)                                              \
    CHECK(verb, 2, write)                                              \
    CHECK(verb, 4, write)                                              \
    CHECK(verb, 8, write)                                              \
    CHECK(verb, 16, write)                                             \
    void __asan_##verb##N(const void *address, size_t size) {          \
        TELL(rtk_on_checked_access(address, size, write, RTK_CALLER)); \
    }                                                                  \
    ALIAS(__asan_##verb##N_noabort, __asan_##verb##N)                  \
    ALIAS(__asan_report_##verb##_n, __asan_##verb##N)                  \
    ALIAS(__asan_report_##verb##_n_noabort, __asan_##verb##N)

CHECKS(load, false)
CHECKS(store, true)

// For the copies that clang makes where there are no race hooks.
void *__asan_memmove(void *to, const void *from, size_t size) {
    TELL(rtk_on_checked_access(from, size, false, RTK_CALLER));
    TELL(rtk_on_checked_access(to, size, true, RTK_CALLER));
    return memmove(to, from, size);
}
ALIAS(__asan_memcpy, __asan_memmove)

void *__asan_memset(void *to, int byte, size_t size) {
    TELL(rtk_on_checked_access(to, size, true, RTK_CALLER));
    return memset(to, byte, size);
}

void __asan_register_globals(const void *table, size_t count) {
    TELL(rtk_on_globals_loaded(table, count));
}

void __asan_unregister_globals(const void *table, size_t count) {
    TELL(rtk_on_globals_unloaded(table, count));
}

enum { SMALLEST_FRAME = 64 };

#define FRAMES(class)                                                                            \
    uintptr_t __asan_stack_malloc_##class(size_t size) {                                         \
        (void)size;                                                                              \
        uintptr_t frame = 0;                                                                     \
        TELL(frame = rtk_on_frame_wanted(SMALLEST_FRAME << (class), STACK_POINTER, RTK_CALLER)); \
        return frame;                                                                            \
    }                                                                                            \
    void __asan_stack_free_##class(uintptr_t frame) {                                            \
        TELL(rtk_on_frame_returned(frame, SMALLEST_FRAME << (class)));                           \
    }

FRAMES(0)
FRAMES(1)
FRAMES(2)
FRAMES(3)
FRAMES(4)
FRAMES(5)
FRAMES(6)
FRAMES(7)
FRAMES(8)
FRAMES(9)
FRAMES(10)

void __asan_handle_no_return(void) {
    TELL(rtk_on_no_return(STACK_POINTER));
}

void __asan_alloca_poison(uintptr_t address, size_t size) {
    TELL(rtk_on_alloca(address, size, RTK_CALLER));
}

void __asan_allocas_unpoison(uintptr_t low, uintptr_t high) {
    if (low && low < high) rtk_marks_fill(low, (high - low) & -RTK_MARKED_BYTES, 0);
}

// A function marks a small variable itself as its block starts and ends, and a large one with
// these.
void __asan_poison_stack_memory(uintptr_t address, size_t size) {
    rtk_marks_fill(address, size, RTK_MARK_OUT_OF_SCOPE);
}

void __asan_unpoison_stack_memory(uintptr_t address, size_t size) {
    rtk_marks_fill(address, size, 0);
    if (size % RTK_MARKED_BYTES) *rtk_mark_at(address + size) = size % RTK_MARKED_BYTES;
}

#define SETS(mark)                                            \
    void __asan_set_shadow_##mark(void *marks, size_t size) { \
        memset(marks, 0x##mark, size);                        \
    }

SETS(00)
SETS(01)
SETS(02)
SETS(03)
SETS(04)
SETS(05)
SETS(06)
SETS(07)
SETS(f1)
SETS(f2)
SETS(f3)
SETS(f5)
SETS(f8)

typedef struct checked_type {
    uint16_t kind;
    uint16_t info; // Of an integer: the logarithm of its bits, and in bit 0 whether it is signed.
    char name[];
} checked_type;

typedef struct index_check {
    const char *file;
    uint32_t line, column;
    const checked_type *array, *index;
} index_check;

__attribute__((unused)) static int64_t value_of(const checked_type *type, uintptr_t value) {
    unsigned bits = 1u << (type->info >> 1);
    if (bits > 64) return *(const int64_t *)value;
    return type->info & 1 ? (int64_t)(value << (64 - bits)) >> (64 - bits) : (int64_t)value;
}

void __ubsan_handle_out_of_bounds(index_check *check, uintptr_t index) {
    TELL(rtk_on_bad_index(check->array->name, value_of(check->index, index), RTK_CALLER));
    if (rtk_self) return;
    // A program that was built with -fsanitize=undefined keeps that report when it runs alone.
    __typeof__(__ubsan_handle_out_of_bounds) *real = dlsym(RTLD_NEXT, __func__);
    if (real) real(check, index);
}
