// new.c: C++'s operators new and delete, here so that their callers are seen.
//
// A program may replace any of the forms, or malloc. Then each form that is left does as the
// standard says: it calls a plainer form, and the plainest call malloc and free.
#include <stdlib.h>

#include "subject/abi/shim.h"
#include "subject/model/allocators/observed.h"
#include "subject/model/heap.h"

#define UNUSED __attribute__((unused))

// The program's own forms take their place at the link, or by a detour.
#define REPLACEABLE __attribute__((weak, noinline))

REPLACEABLE void *_Znwm(size_t size);
REPLACEABLE void *_ZnwmSt11align_val_t(size_t size, size_t alignment);
REPLACEABLE void _ZdlPv(void *memory);
REPLACEABLE void _ZdaPv(void *memory);
REPLACEABLE void _ZdlPvSt11align_val_t(void *memory, size_t alignment);
REPLACEABLE void _ZdaPvSt11align_val_t(void *memory, size_t alignment);

static void *allocate(size_t size, size_t alignment, uintptr_t pc) {
    if (rtk_self && !rtk_replaced.operators) return rtk_allocate(size, alignment, pc);
    if (rtk_self && !rtk_replaced.malloc)
        return rtk_allocate(size, alignment, rtk_allocator_caller(pc));
    rtk_allocator_call_for(pc);
    if (!size) size = 1;
    void *memory = alignment <= RTK_HEAP_UNIT
                       ? malloc(size)
                       : aligned_alloc(alignment, (size + alignment - 1) & -alignment);
    rtk_allocator_caller(0);
    return memory;
}

static void release(void *memory, uintptr_t pc) {
    if (rtk_self && !rtk_replaced.operators) return rtk_free(memory, pc);
    if (rtk_self && !rtk_replaced.malloc) return rtk_free(memory, rtk_allocator_caller(pc));
    rtk_allocator_call_for(pc);
    free(memory);
    rtk_allocator_caller(0);
}

// libstdc++'s own form fails again, and then calls the handler or throws.
void *_Znwm(size_t size) {
    void *memory = allocate(size, 1, RTK_CALLER);
    return memory ? memory : RTK_REAL(_Znwm)(size);
}

void *_ZnwmSt11align_val_t(size_t size, size_t alignment) {
    void *memory = allocate(size, alignment, RTK_CALLER);
    return memory ? memory : RTK_REAL(_ZnwmSt11align_val_t)(size, alignment);
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declarations and statements.
#define NEW(name, alignment, parameters, ...)                                                 \
    void *name parameters {                                                                   \
        void *memory = rtk_replaced.operators ? NULL : allocate(size, alignment, RTK_CALLER); \
        if (memory) return memory;                                                            \
        if (rtk_replaced.operators) rtk_allocator_call_for(RTK_CALLER);                       \
        memory = __VA_ARGS__;                                                                 \
        rtk_allocator_caller(0);                                                              \
        return memory;                                                                        \
    }

NEW(_Znam, 1, (size_t size), _Znwm(size))
NEW(_ZnamSt11align_val_t, alignment, (size_t size, size_t alignment),
    _ZnwmSt11align_val_t(size, alignment))
NEW(_ZnwmRKSt9nothrow_t, 1, (size_t size, void *tag), RTK_REAL(_ZnwmRKSt9nothrow_t)(size, tag))
NEW(_ZnamRKSt9nothrow_t, 1, (size_t size, void *tag), RTK_REAL(_ZnamRKSt9nothrow_t)(size, tag))
NEW(_ZnwmSt11align_val_tRKSt9nothrow_t, alignment, (size_t size, size_t alignment, void *tag),
    RTK_REAL(_ZnwmSt11align_val_tRKSt9nothrow_t)(size, alignment, tag))
NEW(_ZnamSt11align_val_tRKSt9nothrow_t, alignment, (size_t size, size_t alignment, void *tag),
    RTK_REAL(_ZnamSt11align_val_tRKSt9nothrow_t)(size, alignment, tag))

void _ZdlPv(void *memory) {
    release(memory, RTK_CALLER);
}

void _ZdlPvSt11align_val_t(void *memory, UNUSED size_t alignment) {
    release(memory, RTK_CALLER);
}

#define DELETE(name, parameters, plainer)                                \
    void name parameters {                                               \
        if (!rtk_replaced.operators) return release(memory, RTK_CALLER); \
        rtk_allocator_call_for(RTK_CALLER);                              \
        plainer;                                                         \
        rtk_allocator_caller(0);                                         \
    }

DELETE(_ZdlPvm, (void *memory, UNUSED size_t size), _ZdlPv(memory))
DELETE(_ZdaPv, (void *memory), _ZdlPv(memory))
DELETE(_ZdaPvm, (void *memory, UNUSED size_t size), _ZdaPv(memory))
DELETE(_ZdlPvmSt11align_val_t, (void *memory, UNUSED size_t size, size_t alignment),
       _ZdlPvSt11align_val_t(memory, alignment))
DELETE(_ZdaPvSt11align_val_t, (void *memory, size_t alignment),
       _ZdlPvSt11align_val_t(memory, alignment))
DELETE(_ZdaPvmSt11align_val_t, (void *memory, UNUSED size_t size, size_t alignment),
       _ZdaPvSt11align_val_t(memory, alignment))
// NOLINTEND(bugprone-macro-parentheses)
