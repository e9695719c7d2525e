// shim.h: what the shims of the job libraries share. There are hundreds of them, and under control
// none calls the real function, so that is looked up only when it is first needed.
#ifndef RTK_ABI_JOBS_SHIM_H
#define RTK_ABI_JOBS_SHIM_H

#include "subject/abi/shim.h"

#define RTK_REAL_NAMED(name, symbol)                                             \
    ({                                                                           \
        static rtk_real rtk_entry = {symbol, NULL};                              \
        void *rtk_found = rtk_entry.function;                                    \
        (__typeof__(name) *)(rtk_found ? rtk_found : rtk_find_real(&rtk_entry)); \
    })

// Defines a function that has the linker's name `symbol`. Outside control it passes `arguments` on.
// Under control it returns the expression that follows, which may use `self` and `pc`.
#define RTK_SHIM_NAMED(symbol, type, name, parameters, arguments, ...) \
    type name parameters __asm__(symbol);                              \
    type name parameters {                                             \
        rtk_thread *self = rtk_self;                                   \
        if (!self) return RTK_REAL_NAMED(name, symbol) arguments;      \
        __attribute__((unused)) uintptr_t pc = RTK_CALLER;             \
        return (type)(__VA_ARGS__);                                    \
    }

#define RTK_SHIM(type, name, ...) RTK_SHIM_NAMED(#name, type, name, __VA_ARGS__)

// For a function of up to 12 integers or pointers. The real one would know nothing of the model's
// teams and tasks, so to let the call through could give a wrong verdict.
#define RTK_REFUSED_NAMED(symbol, name, shown, why)                                         \
    RTK_SHIM_NAMED(symbol, long, name,                                                      \
                   (long a, long b, long c, long d, long e, long f, long g, long h, long i, \
                    long j, long k, long l),                                                \
                   (a, b, c, d, e, f, g, h, i, j, k, l), rtk_refuse_call(shown, why), 0)

#define RTK_REFUSED(name) \
    RTK_REFUSED_NAMED(#name, name, #name, "retake doesn't model that part of OpenMP")

// An array's items, as the arguments of a call.
#define RTK_4_ITEMS(at) (at)[0], (at)[1], (at)[2], (at)[3]
#define RTK_16_ITEMS(at) \
    RTK_4_ITEMS(at), RTK_4_ITEMS((at) + 4), RTK_4_ITEMS((at) + 8), RTK_4_ITEMS((at) + 12)

#endif
