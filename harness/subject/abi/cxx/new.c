// new.c: C++'s operators new and delete, here so that their callers are seen.
//
// A program may replace any of the forms, or malloc. Then each form that is left does as the
// standard says: it calls a plainer form, and the plainest call malloc and free.
#include <stdlib.h>

#include "subject/abi/shim.h"
#include "subject/model/allocators/observed.h"
#include "subject/model/heap.h"

// The program's own forms take their place at the link, or by a detour.
#define REPLACEABLE __attribute__((weak, noinline))

REPLACEABLE void *_Znwm(size_t size);
REPLACEABLE void *_ZnwmSt11align_val_t(size_t size, size_t alignment);
REPLACEABLE void _ZdlPv(void *memory);
REPLACEABLE void _ZdaPv(void *memory);
REPLACEABLE void _ZdlPvSt11align_val_t(void *memory, size_t alignment);
REPLACEABLE void _ZdaPvSt11align_val_t(void *memory, size_t alignment);

#define ONE(...) (&(rtk_heap_form){RTK_FAMILY_NEW, __VA_ARGS__})
#define ARRAY(...) (&(rtk_heap_form){RTK_FAMILY_NEW_ARRAY, __VA_ARGS__})
#define PLAIN .alignment = 0
#define ALIGNED .alignment = alignment
#define SIZED .has_size = true, .size = size

static void *allocate(const rtk_heap_form *form, size_t size, uintptr_t pc) {
    size_t alignment = form->alignment ? form->alignment : 1;
    if (rtk_self && !rtk_replaced.operators) return rtk_allocate_as(form, size, alignment, pc);
    if (rtk_self && !rtk_replaced.malloc) {
        rtk_heap_form asked = rtk_allocator_form(*form);
        return rtk_allocate_as(&asked, size, alignment, rtk_allocator_caller(pc));
    }
    rtk_allocator_call_as(form, pc);
    if (!size) size = 1;
    void *memory = alignment <= RTK_HEAP_UNIT
                       ? malloc(size)
                       : aligned_alloc(alignment, (size + alignment - 1) & -alignment);
    rtk_allocator_caller(0);
    return memory;
}

static void release(const rtk_heap_form *form, void *memory, uintptr_t pc) {
    if (rtk_self && !rtk_replaced.operators) return rtk_free_as(form, memory, pc);
    if (rtk_self && !rtk_replaced.malloc) {
        rtk_heap_form asked = rtk_allocator_form(*form);
        return rtk_free_as(&asked, memory, rtk_allocator_caller(pc));
    }
    rtk_allocator_call_as(form, pc);
    free(memory);
    rtk_allocator_caller(0);
}

// libstdc++'s own form fails again, and then calls the handler or throws.
void *_Znwm(size_t size) {
    void *memory = allocate(ONE(PLAIN), size, RTK_CALLER);
    return memory ? memory : RTK_REAL(_Znwm)(size);
}

void *_ZnwmSt11align_val_t(size_t size, size_t alignment) {
    void *memory = allocate(ONE(ALIGNED), size, RTK_CALLER);
    return memory ? memory : RTK_REAL(_ZnwmSt11align_val_t)(size, alignment);
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declarations and statements.
#define NEW(name, form, parameters, ...)                                                 \
    void *name parameters {                                                              \
        void *memory = rtk_replaced.operators ? NULL : allocate(form, size, RTK_CALLER); \
        if (memory) return memory;                                                       \
        if (rtk_replaced.operators) rtk_allocator_call_as(form, RTK_CALLER);             \
        memory = __VA_ARGS__;                                                            \
        rtk_allocator_caller(0);                                                         \
        return memory;                                                                   \
    }

NEW(_Znam, ARRAY(PLAIN), (size_t size), _Znwm(size))
NEW(_ZnamSt11align_val_t, ARRAY(ALIGNED), (size_t size, size_t alignment),
    _ZnwmSt11align_val_t(size, alignment))
NEW(_ZnwmRKSt9nothrow_t, ONE(PLAIN), (size_t size, void *tag),
    RTK_REAL(_ZnwmRKSt9nothrow_t)(size, tag))
NEW(_ZnamRKSt9nothrow_t, ARRAY(PLAIN), (size_t size, void *tag),
    RTK_REAL(_ZnamRKSt9nothrow_t)(size, tag))
NEW(_ZnwmSt11align_val_tRKSt9nothrow_t, ONE(ALIGNED), (size_t size, size_t alignment, void *tag),
    RTK_REAL(_ZnwmSt11align_val_tRKSt9nothrow_t)(size, alignment, tag))
NEW(_ZnamSt11align_val_tRKSt9nothrow_t, ARRAY(ALIGNED), (size_t size, size_t alignment, void *tag),
    RTK_REAL(_ZnamSt11align_val_tRKSt9nothrow_t)(size, alignment, tag))

void _ZdlPv(void *memory) {
    release(ONE(PLAIN), memory, RTK_CALLER);
}

void _ZdlPvSt11align_val_t(void *memory, size_t alignment) {
    release(ONE(ALIGNED), memory, RTK_CALLER);
}

#define DELETE(name, form, parameters, plainer)                                \
    void name parameters {                                                     \
        if (!rtk_replaced.operators) return release(form, memory, RTK_CALLER); \
        rtk_allocator_call_as(form, RTK_CALLER);                               \
        plainer;                                                               \
        rtk_allocator_caller(0);                                               \
    }

DELETE(_ZdlPvm, ONE(SIZED), (void *memory, size_t size), _ZdlPv(memory))
DELETE(_ZdaPv, ARRAY(PLAIN), (void *memory), _ZdlPv(memory))
DELETE(_ZdaPvm, ARRAY(SIZED), (void *memory, size_t size), _ZdaPv(memory))
DELETE(_ZdlPvmSt11align_val_t, ONE(SIZED, ALIGNED), (void *memory, size_t size, size_t alignment),
       _ZdlPvSt11align_val_t(memory, alignment))
DELETE(_ZdaPvSt11align_val_t, ARRAY(ALIGNED), (void *memory, size_t alignment),
       _ZdlPvSt11align_val_t(memory, alignment))
DELETE(_ZdaPvmSt11align_val_t, ARRAY(SIZED, ALIGNED), (void *memory, size_t size, size_t alignment),
       _ZdaPvSt11align_val_t(memory, alignment))
// NOLINTEND(bugprone-macro-parentheses)
