// orders.h: what a memory order, as a compiler passes it, asks for.
#ifndef RTK_MODEL_WEAK_ORDERS_H
#define RTK_MODEL_WEAK_ORDERS_H

#include <stdbool.h>

// The order is in the low 8 bits. gcc may set flags above them.
static inline bool rtk_atomic_acquires(int order) {
    order &= 0xff;
    return order != __ATOMIC_RELAXED && order != __ATOMIC_RELEASE;
}

static inline bool rtk_atomic_releases(int order) {
    return (order & 0xff) >= __ATOMIC_RELEASE;
}

static inline bool rtk_atomic_is_seq_cst(int order) {
    return (order & 0xff) == __ATOMIC_SEQ_CST;
}

#endif
