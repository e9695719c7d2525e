// exceptions.c: `catch (...)` for C, by the Itanium C++ ABI. The unwinder asks each frame's
// personality routine whether it has a handler. Ours always says yes, and jumps out once the frames
// above it have been cleaned up. The exception is then still in flight, and can be raised again.
#include "subject/model/tbb/exceptions.h"

#include <unwind.h>

#include "subject/base/system.h"

typedef struct exception_globals {
    void *caught;
    unsigned in_flight;
} exception_globals;

// Weak, since a program in C has none of them.
exception_globals *__cxa_get_globals(void) __attribute__((weak));
void *__cxa_begin_catch(void *exception) __attribute__((weak));
void __cxa_end_catch(void);
void _ZSt9terminatev(void) __attribute__((weak));

// If the C++ library came with a plugin, it must be found by name.
#define CXX(name) ((name) ? (name) : RTK_REAL(name))

typedef struct catcher {
    void *place[5];
    void *volatile exception;
    struct catcher *outer;
} catcher;

static _Thread_local catcher *innermost __attribute__((tls_model("initial-exec")));

__attribute__((used)) static _Unwind_Reason_Code catch_all(int version, _Unwind_Action actions,
                                                           uint64_t kind,
                                                           struct _Unwind_Exception *exception,
                                                           struct _Unwind_Context *frame) {
    (void)version, (void)kind, (void)frame;
    if (actions & _UA_FORCE_UNWIND) {
        innermost = innermost->outer;
        return _URC_CONTINUE_UNWIND;
    }
    if (actions & _UA_SEARCH_PHASE) return _URC_HANDLER_FOUND;
    innermost->exception = exception;
    __builtin_longjmp(innermost->place, 1);
}

static __attribute__((noinline)) void call_guarded(void (*call)(void *), void *argument) {
    call(argument);
    // 0x1b says that the routine's address is relative, in 32 bits. Coming last, this also keeps
    // the call from being a jump.
    __asm__ volatile(".cfi_personality 0x1b, catch_all");
}

void *rtk_tbb_try(void (*call)(void *), void *argument) {
    catcher it = {.outer = innermost};
    innermost = &it;
    if (__builtin_setjmp(it.place) == 0) call_guarded(call, argument);
    innermost = it.outer;
    if (it.exception) CXX(__cxa_get_globals)()->in_flight--;
    return it.exception;
}

static void begin_catch(void *exception) {
    CXX(__cxa_get_globals)()->in_flight++;
    CXX(__cxa_begin_catch)(exception);
}

void rtk_tbb_rethrow(void *exception) {
    CXX(__cxa_get_globals)()->in_flight++;
    _Unwind_RaiseException(exception);
    CXX(__cxa_get_globals)()->in_flight--;
    rtk_tbb_terminate(exception);
}

void rtk_tbb_drop(void *exception) {
    begin_catch(exception);
    __cxa_end_catch();
}

void rtk_tbb_terminate(void *exception) {
    begin_catch(exception);
    CXX(_ZSt9terminatev)();
    __builtin_trap();
}
