// libcxx_counts.c: the reference counts that libc++.so changes out of sight: those of a
// shared_ptr's control block, and of a future's shared state. Whichever thread drops the last
// reference destroys the object, and only the count orders that after the other threads' uses.
#include "subject/abi/tsan/atomics.h"

// The start of both, as libc++'s <memory> declares it. Each count is one less than its references.
typedef struct counted {
    const struct counted_table *table;
    long owners;
    long watchers; // Only in a control block.
} counted;

typedef struct counted_table {
    void *destructors[2];
    void (*on_last_owner)(counted *);
    void *get_deleter;
    void (*on_last_watcher)(counted *);
} counted_table;

void libcxx_release_weak(counted *block) __asm__(
    "_ZNSt3__119__shared_weak_count14__release_weakEv");
counted *libcxx_lock_weak(counted *block) __asm__("_ZNSt3__119__shared_weak_count4lockEv");
void _ZNSt3__117__assoc_sub_state12__make_readyEv(counted *state);
counted **_ZNSt3__113shared_futureIvEaSERKS1_(counted **future, counted **other);

// A static libc++ brings functions that replace ours, and then every dropped reference is a race.
__attribute__((constructor)) static void check_libcxx_is_shared(void) {
    if (rtk_self && !rtk_is_own_code((uintptr_t)libcxx_release_weak))
        rtk_run_give_up("the program has libc++ linked into it, so retake can't see its reference "
                        "counts; link it with the shared libc++");
}

// After a read-modify-write of the count that both acquires and releases.
static void note_update(long *count, uintptr_t pc) {
    rtk_thread *self = rtk_self;
    if (!self) return;
    if (rtk_is_instrumented(self, pc)) {
        rtk_atomic_updated(count, sizeof *count, __ATOMIC_ACQ_REL, true, pc);
        return;
    }
    // A library got the pointer in ways that we can't see, so its access is not judged.
    rtk_run.changes++;
    rtk_order_acquire(self, count);
    rtk_order_release(self, count);
}

// True if that was the last reference.
static bool drop(long *count, uintptr_t pc) {
    rtk_atomic_step(count, true, pc);
    note_update(count, pc);
    return __atomic_fetch_sub(count, 1, __ATOMIC_ACQ_REL) == 0;
}

void libcxx_release_weak(counted *block) {
    if (drop(&block->watchers, RTK_CALLER)) block->table->on_last_watcher(block);
}

// weak_ptr::lock. NULL if the object is gone.
counted *libcxx_lock_weak(counted *block) {
    rtk_atomic_step(&block->owners, true, RTK_CALLER);
    long owners = __atomic_load_n(&block->owners, __ATOMIC_SEQ_CST);
    while (owners != -1 && !__atomic_compare_exchange_n(&block->owners, &owners, owners + 1, false,
                                                        __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST))
        continue;
    if (owners != -1) {
        note_update(&block->owners, RTK_CALLER);
        return block;
    }
    if (rtk_self && rtk_is_instrumented(rtk_self, RTK_CALLER))
        rtk_atomic_loaded(&block->owners, sizeof owners, __ATOMIC_SEQ_CST, RTK_CALLER);
    return NULL;
}

// A thread that ends calls this for each promise that it has set "at thread exit", and drops its
// reference straight afterwards.
void _ZNSt3__117__assoc_sub_state12__make_readyEv(counted *state) {
    RTK_REAL(_ZNSt3__117__assoc_sub_state12__make_readyEv)(state);
    rtk_atomic_step(&state->owners, true, RTK_CALLER);
    note_update(&state->owners, RTK_CALLER);
}

// The futures and promises of `void` are compiled into the library. Their functions may wait or
// throw before they drop their reference, so we hold another across the call, and drop it in sight.
typedef struct reference {
    counted *state; // May be NULL.
    uintptr_t pc;
} reference;

static reference hold(counted *state, uintptr_t pc) {
    if (!rtk_self || !state) return (reference){0};
    rtk_lifetimes_check_alive(rtk_self, (uintptr_t)state, pc);
    __atomic_fetch_add(&state->owners, 1, __ATOMIC_RELAXED);
    return (reference){state, pc};
}

static void let_go(const reference *it) {
    if (it->state && drop(&it->state->owners, it->pc)) it->state->table->on_last_owner(it->state);
}

#define HOLD(state) \
    __attribute__((cleanup(let_go), unused)) reference held = hold(state, RTK_CALLER)

// Each of these objects is just a pointer to its state.
#define DROPS_STATE(name)         \
    void name(counted **object) { \
        HOLD(*object);            \
        RTK_REAL(name)(object);   \
    }

DROPS_STATE(_ZNSt3__16futureIvE3getEv)
DROPS_STATE(_ZNSt3__16futureIvED1Ev)
DROPS_STATE(_ZNSt3__113shared_futureIvED1Ev)
DROPS_STATE(_ZNSt3__17promiseIvED1Ev)

counted **_ZNSt3__113shared_futureIvEaSERKS1_(counted **future, counted **other) {
    HOLD(*future);
    return RTK_REAL(_ZNSt3__113shared_futureIvEaSERKS1_)(future, other);
}
