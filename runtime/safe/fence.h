// fence.h: asymmetric fences, for two threads that each store and then load (Dekker's pattern).
// With membarrier(2), the rare heavy fence orders every thread, so the light fence before each call
// only restrains the compiler. Without it, both are full fences.
#ifndef RTK_SAFE_FENCE_H
#define RTK_SAFE_FENCE_H

#include <stdatomic.h>
#include <stdbool.h>

// gcc's ThreadSanitizer ignores fences, and says so. No access relies on these for its ordering.
#if defined(__SANITIZE_THREAD__) && !defined(__clang__) && __GNUC__ >= 11
#pragma GCC diagnostic ignored "-Wtsan"
#endif

// Whether membarrier(2) is available. Pass the answer to both fences.
bool rtk_fence_init(void);
void rtk_fence_heavy(bool asymmetric);

static inline void rtk_fence_light(bool asymmetric) {
    if (asymmetric)
        atomic_signal_fence(memory_order_seq_cst);
    else
        atomic_thread_fence(memory_order_seq_cst);
}

#endif
