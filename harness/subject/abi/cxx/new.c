// new.c: C++'s operators new and delete, here so that their callers are seen.
//
// A program may replace only the plain forms, and then the standard has the others call those.
#include <stdlib.h>

#include "subject/abi/shim.h"
#include "subject/model/heap.h"
#include "subject/run/heap.h"

void *_Znwm(size_t size);
void *_ZnwmSt11align_val_t(size_t size, size_t alignment);
void _ZdlPv(void *memory);
void _ZdlPvSt11align_val_t(void *memory, size_t alignment);

#define IS_OURS(function) rtk_is_own_code((uintptr_t)(function))

static void *allocate(size_t size, size_t alignment, uintptr_t pc) {
    if (rtk_self) return rtk_allocate(size, alignment, pc);
    return alignment <= RTK_HEAP_UNIT ? malloc(size ? size : 1) : aligned_alloc(alignment, size);
}

static void release(void *memory, uintptr_t pc) {
    if (rtk_self)
        rtk_free(memory, pc);
    else
        free(memory);
}

// libstdc++'s own form fails again, and then calls the handler or throws.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declarations and statements.
#define NEW(name, plain, alignment, parameters, ...)                                  \
    void *name parameters {                                                           \
        void *memory = IS_OURS(plain) ? allocate(size, alignment, RTK_CALLER) : NULL; \
        return memory ? memory : __VA_ARGS__;                                         \
    }

NEW(_Znwm, _Znwm, 1, (size_t size), RTK_REAL(_Znwm)(size))
NEW(_Znam, _Znwm, 1, (size_t size), _Znwm(size))
NEW(_ZnwmSt11align_val_t, _ZnwmSt11align_val_t, alignment, (size_t size, size_t alignment),
    RTK_REAL(_ZnwmSt11align_val_t)(size, alignment))
NEW(_ZnamSt11align_val_t, _ZnwmSt11align_val_t, alignment, (size_t size, size_t alignment),
    _ZnwmSt11align_val_t(size, alignment))
NEW(_ZnwmRKSt9nothrow_t, _Znwm, 1, (size_t size, void *tag),
    RTK_REAL(_ZnwmRKSt9nothrow_t)(size, tag))
NEW(_ZnamRKSt9nothrow_t, _Znwm, 1, (size_t size, void *tag),
    RTK_REAL(_ZnamRKSt9nothrow_t)(size, tag))
NEW(_ZnwmSt11align_val_tRKSt9nothrow_t, _ZnwmSt11align_val_t, alignment,
    (size_t size, size_t alignment, void *tag),
    RTK_REAL(_ZnwmSt11align_val_tRKSt9nothrow_t)(size, alignment, tag))
NEW(_ZnamSt11align_val_tRKSt9nothrow_t, _ZnwmSt11align_val_t, alignment,
    (size_t size, size_t alignment, void *tag),
    RTK_REAL(_ZnamSt11align_val_tRKSt9nothrow_t)(size, alignment, tag))

#define DELETE(name, parameters, is_ours, otherwise) \
    void name parameters {                           \
        if (is_ours)                                 \
            release(memory, RTK_CALLER);             \
        else                                         \
            otherwise;                               \
    }

#define UNUSED __attribute__((unused))

void _ZdlPv(void *memory) {
    release(memory, RTK_CALLER);
}

void _ZdlPvSt11align_val_t(void *memory, UNUSED size_t alignment) {
    release(memory, RTK_CALLER);
}

DELETE(_ZdlPvm, (void *memory, UNUSED size_t size), IS_OURS(_ZdlPv), _ZdlPv(memory))
DELETE(_ZdaPv, (void *memory), IS_OURS(_ZdlPv), _ZdlPv(memory))
DELETE(_ZdaPvm, (void *memory, UNUSED size_t size), IS_OURS(_ZdlPv) && IS_OURS(_ZdaPv),
       _ZdaPv(memory))
DELETE(_ZdlPvmSt11align_val_t, (void *memory, UNUSED size_t size, size_t alignment),
       IS_OURS(_ZdlPvSt11align_val_t), _ZdlPvSt11align_val_t(memory, alignment))
DELETE(_ZdaPvSt11align_val_t, (void *memory, size_t alignment), IS_OURS(_ZdlPvSt11align_val_t),
       _ZdlPvSt11align_val_t(memory, alignment))
DELETE(_ZdaPvmSt11align_val_t, (void *memory, UNUSED size_t size, size_t alignment),
       IS_OURS(_ZdlPvSt11align_val_t) && IS_OURS(_ZdaPvSt11align_val_t),
       _ZdaPvSt11align_val_t(memory, alignment))
// NOLINTEND(bugprone-macro-parentheses)
