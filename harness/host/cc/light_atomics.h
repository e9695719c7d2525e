/* light_atomics.h: in gcc's light build, makes each atomic operation a call.
 *
 * -fno-inline-atomics does that for most. These builtins it would still inline, so each macro gives
 * the one operation that a checked build has for it.
 *
 * Every dialect of C must be able to read this file, and warn of nothing in it. */
#pragma GCC system_header

#define __atomic_test_and_set(at, order) \
    (__atomic_exchange_n((volatile unsigned char *)(at), 1, order) != 0)
#define __atomic_clear(at, order) __atomic_store_n((volatile unsigned char *)(at), 0, order)

/* The arguments that follow an operation's own name variables to protect, and are ignored. */
#define __RETAKE_SYNC(builtin, at, value, ...) builtin(at, value, __ATOMIC_SEQ_CST)
#define __sync_fetch_and_add(...) __RETAKE_SYNC(__atomic_fetch_add, __VA_ARGS__, 0)
#define __sync_fetch_and_sub(...) __RETAKE_SYNC(__atomic_fetch_sub, __VA_ARGS__, 0)
#define __sync_fetch_and_or(...) __RETAKE_SYNC(__atomic_fetch_or, __VA_ARGS__, 0)
#define __sync_fetch_and_and(...) __RETAKE_SYNC(__atomic_fetch_and, __VA_ARGS__, 0)
#define __sync_fetch_and_xor(...) __RETAKE_SYNC(__atomic_fetch_xor, __VA_ARGS__, 0)
#define __sync_fetch_and_nand(...) __RETAKE_SYNC(__atomic_fetch_nand, __VA_ARGS__, 0)
#define __sync_add_and_fetch(...) __RETAKE_SYNC(__atomic_add_fetch, __VA_ARGS__, 0)
#define __sync_sub_and_fetch(...) __RETAKE_SYNC(__atomic_sub_fetch, __VA_ARGS__, 0)
#define __sync_or_and_fetch(...) __RETAKE_SYNC(__atomic_or_fetch, __VA_ARGS__, 0)
#define __sync_and_and_fetch(...) __RETAKE_SYNC(__atomic_and_fetch, __VA_ARGS__, 0)
#define __sync_xor_and_fetch(...) __RETAKE_SYNC(__atomic_xor_fetch, __VA_ARGS__, 0)
#define __sync_nand_and_fetch(...) __RETAKE_SYNC(__atomic_nand_fetch, __VA_ARGS__, 0)

/* These take a pointer where an integer is due, and the other way round, so their values are cast.
 */
#define __RETAKE_TYPE(at) __typeof__(__atomic_load_n(at, __ATOMIC_RELAXED))
#define __RETAKE_SET(builtin, at, value, ...) \
    builtin(at, (__RETAKE_TYPE(at))(value), __ATOMIC_SEQ_CST)
#define __sync_lock_test_and_set(...) __RETAKE_SET(__atomic_exchange_n, __VA_ARGS__, 0)
#define __RETAKE_RELEASE(at, ...) __RETAKE_SET(__atomic_store_n, at, 0, 0)
#define __sync_lock_release(...) __RETAKE_RELEASE(__VA_ARGS__, 0)

#define __RETAKE_SWAP(result, at, old, value, ...)                                         \
    __extension__({                                                                        \
        __RETAKE_TYPE(at) __retake_seen = (__RETAKE_TYPE(at))(old);                        \
        int __retake_swapped __attribute__((__unused__)) =                                 \
            __atomic_compare_exchange_n(at, &__retake_seen, (__RETAKE_TYPE(at))(value), 0, \
                                        __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);               \
        result;                                                                            \
    })
#define __sync_bool_compare_and_swap(...) __RETAKE_SWAP(__retake_swapped != 0, __VA_ARGS__, 0)
#define __sync_val_compare_and_swap(...) __RETAKE_SWAP(__retake_seen, __VA_ARGS__, 0)
