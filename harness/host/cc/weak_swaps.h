/* weak_swaps.h: lets a weak compare-and-swap fail by chance under clang.
 *
 * clang has one hook for both kinds of swap, and takes it to have succeeded if it returns the
 * expected value. So these macros stand in front of the builtins. Before a weak swap the program
 * asks retake whether it is to fail, and if so makes only the load that a failed swap does.
 *
 * `retake cc` gives this file to -imacros, which can declare nothing. So the question is made of
 * builtins: three signal fences in an order that no program has, and a load of one byte, for which
 * the hook answers 0 (subject/model/atomics.h). In code with no hooks the load just gives the byte.
 *
 * Every dialect of C must be able to read this file, and warn of nothing in it. */
#pragma clang system_header

#define __RETAKE_FAILS_BY_CHANCE                                                       \
    (__atomic_signal_fence(__ATOMIC_ACQUIRE), __atomic_signal_fence(__ATOMIC_RELEASE), \
     __atomic_signal_fence(__ATOMIC_ACQUIRE),                                          \
     !__atomic_load_n((const volatile char *)"w", __ATOMIC_RELAXED))

/* A table with a hex digit for each order. It leaves out the release, which a load can't have. */
#define __RETAKE_LOAD_ORDER(order) (0x520220 >> 4 * (int)(order)&7)

/* `desired` is evaluated once on either path. */
#define __RETAKE_SWAP(is_weak, desired, load, swap) \
    (!((is_weak) && __RETAKE_FAILS_BY_CHANCE && ((void)(desired), (void)(load), 1)) && swap)

#define __RETAKE_GNU_SWAP(builtin, at, expected, desired, weak, order, failure) \
    __RETAKE_SWAP(__builtin_constant_p(weak) && (weak), desired,                \
                  __atomic_load(at, expected, __RETAKE_LOAD_ORDER(failure)),    \
                  builtin(at, expected, desired, weak, order, failure))

#define __RETAKE_C11_SWAP(builtin, at, expected, desired, order, failure)                        \
    __RETAKE_SWAP(1, desired, *(expected) = __c11_atomic_load(at, __RETAKE_LOAD_ORDER(failure)), \
                  builtin(at, expected, desired, order, failure))

/* A comma between template arguments makes more macro arguments. Such a call is left as it is. */
#define __RETAKE_AS_IS(builtin, ...) builtin(__VA_ARGS__)
#define __RETAKE_17TH(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, it, ...) it
#define __RETAKE_BY_COUNT(six, five, other, ...)                                              \
    __RETAKE_17TH(__VA_ARGS__, other, other, other, other, other, other, other, other, other, \
                  other, six, five, other, other, other, other, other)

#define __RETAKE_GNU(builtin, ...)                                                    \
    __RETAKE_BY_COUNT(__RETAKE_GNU_SWAP, __RETAKE_AS_IS, __RETAKE_AS_IS, __VA_ARGS__) \
    (builtin, __VA_ARGS__)

#define __atomic_compare_exchange(...) __RETAKE_GNU(__atomic_compare_exchange, __VA_ARGS__)
#define __atomic_compare_exchange_n(...) __RETAKE_GNU(__atomic_compare_exchange_n, __VA_ARGS__)
#define __c11_atomic_compare_exchange_weak(...)                                       \
    __RETAKE_BY_COUNT(__RETAKE_AS_IS, __RETAKE_C11_SWAP, __RETAKE_AS_IS, __VA_ARGS__) \
    (__c11_atomic_compare_exchange_weak, __VA_ARGS__)
