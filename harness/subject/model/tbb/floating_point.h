// floating_point.h: a thread's rounding mode and the like, which TBB hands on to tasks.
#ifndef RTK_MODEL_TBB_FLOATING_POINT_H
#define RTK_MODEL_TBB_FLOATING_POINT_H

#include <stdint.h>

// These don't use <fenv.h>, which would make every program need libm.
static inline uint64_t rtk_tbb_floating_point(void) {
#if defined(__x86_64__)
    enum { STATUS_FLAGS = 0x3f };
    uint32_t sse;
    uint16_t x87;
    __asm__ volatile("stmxcsr %0\nfnstcw %1" : "=m"(sse), "=m"(x87));
    return (uint64_t)x87 << 32 | (sse & ~STATUS_FLAGS);
#else
    uint64_t control;
    __asm__ volatile("mrs %0, fpcr" : "=r"(control));
    return control;
#endif
}

static inline void rtk_tbb_set_floating_point(uint64_t control) {
    if (control == rtk_tbb_floating_point()) return;
#if defined(__x86_64__)
    uint32_t sse = (uint32_t)control;
    uint16_t x87 = (uint16_t)(control >> 32);
    __asm__ volatile("ldmxcsr %0\nfldcw %1" : : "m"(sse), "m"(x87));
#else
    __asm__ volatile("msr fpcr, %0" : : "r"(control));
#endif
}

#endif
