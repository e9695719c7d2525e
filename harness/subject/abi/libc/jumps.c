// jumps.c: setjmp and longjmp. The model of signals must hear of both, since a jump may leave a
// handler and restore a mask.
#include <setjmp.h>

#include "subject/abi/shim.h"
#include "subject/abi/trampoline.h"
#include "subject/model/signals.h"

#define SETJMP(name, with_mask)                                                            \
    RTK_TRAMPOLINE(name) {                                                                 \
        if (rtk_self)                                                                      \
            rtk_signals_note_place(rtk_self, (const void *)call->arguments[0], with_mask); \
        return (void *)RTK_REAL(name);                                                     \
    }

SETJMP(setjmp, true)
SETJMP(_setjmp, false)
SETJMP(__sigsetjmp, (int)call->arguments[1])

void __longjmp_chk(jmp_buf buffer, int value);

#define LONGJMP(name)                                          \
    void name(jmp_buf buffer, int value) {                     \
        if (rtk_self) rtk_signals_note_jump(rtk_self, buffer); \
        RTK_REAL(name)(buffer, value);                         \
        __builtin_unreachable();                               \
    }

LONGJMP(longjmp)
LONGJMP(_longjmp)
LONGJMP(siglongjmp)
LONGJMP(__longjmp_chk)
