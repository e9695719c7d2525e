// atomics.c: the hooks that the compiler calls in place of atomic operations, and libatomic's
// functions. Each carries out its operation, and reports it to the model.
#include <string.h>

#include "subject/abi/shim.h"
#include "subject/model/atomics.h"
#include "subject/model/light.h"

// Wide atomics need a lock outside control, where threads really run at once.
static void lock_wide(bool lock) {
    static bool locked;
    if (!lock) __atomic_clear(&locked, __ATOMIC_RELEASE);
    while (lock && __atomic_test_and_set(&locked, __ATOMIC_ACQUIRE)) continue;
}

static void read_wide(size_t size, const volatile void *at, void *out) {
    lock_wide(true);
    memcpy(out, (const void *)at, size);
    lock_wide(false);
}

static bool swap_wide(size_t size, volatile void *at, void *old, const void *value) {
    lock_wide(true);
    bool same = memcmp((const void *)at, old, size) == 0;
    memcpy(same ? (void *)at : old, same ? value : (const void *)at, size);
    lock_wide(false);
    return same;
}

#define LOAD(at) __atomic_load_n(at, __ATOMIC_SEQ_CST)
#define SWAP(at, old, value) \
    __atomic_compare_exchange_n(at, old, value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)

#define UPDATE(bits, name, result)                                                       \
    word##bits __tsan_atomic##bits##_##name(volatile word##bits *at, word##bits value,   \
                                            int order) {                                 \
        if (rtk_atomic_is_free()) {                                                      \
            word##bits old = LOAD(at);                                                   \
            while (!SWAP(at, &old, (word##bits)(result))) continue;                      \
            return old;                                                                  \
        }                                                                                \
        rtk_atomic it = rtk_atomic_begin_write(at, sizeof *at, order, true, RTK_CALLER); \
        volatile word##bits *cell = it.cell;                                             \
        word##bits old = LOAD(cell);                                                     \
        while (!SWAP(cell, &old, (word##bits)(result))) continue;                        \
        rtk_bit_lock_note_update(at, strcmp(#name, "fetch_sub") == 0 && value == 1,      \
                                 (uintptr_t)(result), order);                            \
        rtk_atomic_updated(it, order, old != (word##bits)(result));                      \
        return old;                                                                      \
    }

#define ATOMICS(bits, type)                                                                       \
    typedef type word##bits;                                                                      \
    RTK_INLINED word##bits load##bits(const volatile word##bits *at, int order, uintptr_t pc) {   \
        rtk_atomic it = rtk_atomic_begin_load(at, sizeof *at, order, pc);                         \
        rtk_atomic_loaded(it, order);                                                             \
        return LOAD((volatile word##bits *)it.cell);                                              \
    }                                                                                             \
    word##bits __tsan_atomic##bits##_load(const volatile word##bits *at, int order) {             \
        if (sizeof *at == 1 && rtk_atomic_is_question((const volatile uint8_t *)at))              \
            return rtk_atomic_fails_by_chance(RTK_CALLER) ? 0 : LOAD(at);                         \
        if (rtk_atomic_load_is_free(at, sizeof *at, RTK_CALLER)) return LOAD(at);                 \
        return load##bits(at, order, RTK_CALLER);                                                 \
    }                                                                                             \
    void __tsan_atomic##bits##_store(volatile word##bits *at, word##bits value, int order) {      \
        if (sizeof *at <= sizeof(void *) && rtk_atomic_is_free()) {                               \
            __atomic_thread_fence(__ATOMIC_RELEASE);                                              \
            *at = value;                                                                          \
            return;                                                                               \
        }                                                                                         \
        rtk_atomic it = rtk_atomic_begin_write(at, sizeof *at, order, false, RTK_CALLER);         \
        volatile word##bits *cell = it.cell;                                                      \
        word##bits old = LOAD(cell);                                                              \
        while (!SWAP(cell, &old, value)) continue;                                                \
        rtk_atomic_stored(it, order, old != value);                                               \
    }                                                                                             \
    UPDATE(bits, exchange, value)                                                                 \
    UPDATE(bits, fetch_add, old + value)                                                          \
    UPDATE(bits, fetch_sub, old - value)                                                          \
    UPDATE(bits, fetch_and, old &value)                                                           \
    UPDATE(bits, fetch_or, old | value)                                                           \
    UPDATE(bits, fetch_xor, old ^ value)                                                          \
    UPDATE(bits, fetch_nand, ~(old & value))                                                      \
    static bool compare##bits(volatile word##bits *at, word##bits *old, word##bits value,         \
                              int order, int failure_order, uintptr_t pc) {                       \
        if (rtk_atomic_is_free()) return SWAP(at, old, value);                                    \
        rtk_atomic it = rtk_atomic_begin_swap(at, sizeof *at, old, order, failure_order, pc);     \
        bool swapped = SWAP((volatile word##bits *)it.cell, old, value);                          \
        if (swapped && sizeof *at == sizeof(void *) && rtk_atomic_acquires(order))                \
            rtk_bit_lock_note_swap(at, (uintptr_t)*old, (uintptr_t)value);                        \
        if (swapped)                                                                              \
            rtk_atomic_swapped(it, old, order, *old != value);                                    \
        else                                                                                      \
            rtk_atomic_loaded(it, failure_order);                                                 \
        return swapped;                                                                           \
    }                                                                                             \
    int __tsan_atomic##bits##_compare_exchange_strong(volatile word##bits *at, word##bits *old,   \
                                                      word##bits value, int order, int failure) { \
        return compare##bits(at, old, value, order, failure, RTK_CALLER);                         \
    }                                                                                             \
    int __tsan_atomic##bits##_compare_exchange_weak(volatile word##bits *at, word##bits *old,     \
                                                    word##bits value, int order, int failure) {   \
        if (!rtk_atomic_fails_by_chance(RTK_CALLER))                                              \
            return compare##bits(at, old, value, order, failure, RTK_CALLER);                     \
        *old = load##bits(at, failure, RTK_CALLER);                                               \
        return false;                                                                             \
    }                                                                                             \
    word##bits __tsan_atomic##bits##_compare_exchange_val(                                        \
        volatile word##bits *at, word##bits old, word##bits value, int order, int failure) {      \
        compare##bits(at, &old, value, order, failure, RTK_CALLER);                               \
        return old;                                                                               \
    }

ATOMICS(8, uint8_t)
ATOMICS(16, uint16_t)
ATOMICS(32, uint32_t)
ATOMICS(64, uint64_t)

#undef LOAD
#undef SWAP
#define LOAD(at)                           \
    ({                                     \
        word128 seen;                      \
        read_wide(sizeof seen, at, &seen); \
        seen;                              \
    })
#define SWAP(at, old, value) swap_wide(sizeof(word128), at, old, &(word128){value})
ATOMICS(128, unsigned __int128)

// clang calls libatomic for an atomic that is wider than a register, and gcc's light build does for
// each. The compiler reserves those functions' names, so each gets its name from an asm label.
#define LIBATOMIC(type, name, ...)                                 \
    type libatomic_##name(__VA_ARGS__) __asm__("__atomic_" #name); \
    type libatomic_##name(__VA_ARGS__)
#define SAME_AS_HOOK(name, bytes, bits)                                                 \
    extern __typeof__(__tsan_atomic##bits##_##name) libatomic_##name##_##bytes __asm__( \
        "__atomic_" #name "_" #bytes) __attribute__((alias("__tsan_atomic" #bits "_" #name)));

#define LIBATOMIC_OF_SIZE(bytes, bits)                                                  \
    SAME_AS_HOOK(load, bytes, bits)                                                     \
    SAME_AS_HOOK(store, bytes, bits)                                                    \
    SAME_AS_HOOK(exchange, bytes, bits)                                                 \
    SAME_AS_HOOK(fetch_add, bytes, bits)                                                \
    SAME_AS_HOOK(fetch_sub, bytes, bits)                                                \
    SAME_AS_HOOK(fetch_and, bytes, bits)                                                \
    SAME_AS_HOOK(fetch_or, bytes, bits)                                                 \
    SAME_AS_HOOK(fetch_xor, bytes, bits)                                                \
    SAME_AS_HOOK(fetch_nand, bytes, bits)                                               \
    LIBATOMIC(bool, compare_exchange_##bytes, volatile word##bits *at, word##bits *old, \
              word##bits value, int order, int failure) {                               \
        return compare##bits(at, old, value, order, failure, RTK_CALLER);               \
    }

LIBATOMIC_OF_SIZE(1, 8)
LIBATOMIC_OF_SIZE(2, 16)
LIBATOMIC_OF_SIZE(4, 32)
LIBATOMIC_OF_SIZE(8, 64)
LIBATOMIC_OF_SIZE(16, 128)

LIBATOMIC(void, load, size_t size, void *at, void *out, int order) {
    rtk_atomic it = rtk_atomic_begin_load(at, size, order, RTK_CALLER);
    rtk_atomic_loaded(it, order);
    read_wide(size, it.cell, out);
}

LIBATOMIC(void, store, size_t size, void *at, void *value, int order) {
    rtk_atomic it = rtk_atomic_begin_write(at, size, order, false, RTK_CALLER);
    lock_wide(true);
    bool changed = memcmp((void *)it.cell, value, size) != 0;
    memmove((void *)it.cell, value, size);
    lock_wide(false);
    rtk_atomic_stored(it, order, changed);
}

// `value` and `out` may be the same.
LIBATOMIC(void, exchange, size_t size, char *at, const char *value, char *out, int order) {
    rtk_atomic it = rtk_atomic_begin_write(at, size, order, true, RTK_CALLER);
    char *cell = (char *)it.cell;
    lock_wide(true);
    bool changed = memcmp(cell, value, size) != 0;
    for (size_t i = 0; i < size; i++) {
        char old = cell[i];
        cell[i] = value[i];
        out[i] = old;
    }
    lock_wide(false);
    rtk_atomic_updated(it, order, changed);
}

LIBATOMIC(bool, compare_exchange, size_t size, void *at, void *old, void *value, int order,
          int failure) {
    rtk_atomic it = rtk_atomic_begin_swap(at, size, old, order, failure, RTK_CALLER);
    bool swapped = swap_wide(size, it.cell, old, value);
    if (swapped)
        rtk_atomic_swapped(it, old, order, memcmp(old, value, size) != 0);
    else
        rtk_atomic_loaded(it, failure);
    return swapped;
}

void __tsan_atomic_thread_fence(int order) {
    if (rtk_self)
        rtk_atomic_fence(rtk_self, order, RTK_CALLER);
    else
        __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

void __tsan_atomic_signal_fence(int order) {
    if (rtk_self) rtk_atomic_note_signal_fence(rtk_self, order);
}
