// libcxx_counts.c: the functions of libc++.so that change a reference count: that of a shared_ptr's
// control block, or of a future's shared state.
#include "subject/abi/shim.h"
#include "subject/model/references.h"
#include "subject/run/run.h"

// How a control block and a shared state both begin, as libc++'s <memory> declares it.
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

void libcxx_release_weak(counted *block) {
    if (rtk_reference_drop(&block->watchers, RTK_CALLER)) block->table->on_last_watcher(block);
}

// weak_ptr::lock. NULL if the object is gone.
counted *libcxx_lock_weak(counted *block) {
    return rtk_reference_add_if_alive(&block->owners, RTK_CALLER) ? block : NULL;
}

// A thread that ends calls this for each promise that it has set "at thread exit", and drops its
// reference straight afterwards.
void _ZNSt3__117__assoc_sub_state12__make_readyEv(counted *state) {
    RTK_REAL(_ZNSt3__117__assoc_sub_state12__make_readyEv)(state);
    rtk_reference_note_drop(&state->owners, RTK_CALLER);
}

// The futures and promises of `void` are compiled into the library. Their functions may wait or
// throw before they drop their reference, so we hold a second reference across the call. The
// model sees us drop that one.
typedef struct reference {
    counted *state; // May be NULL.
    uintptr_t pc;
} reference;

static reference hold(counted *state, uintptr_t pc) {
    if (!rtk_self || !state) return (reference){0};
    rtk_reference_hold(state, &state->owners, pc);
    return (reference){state, pc};
}

static void let_go(const reference *it) {
    if (it->state && rtk_reference_drop(&it->state->owners, it->pc))
        it->state->table->on_last_owner(it->state);
}

#define HOLD(state) \
    __attribute__((cleanup(let_go), unused)) reference held = hold(state, RTK_CALLER)

// A future or a promise is just a pointer to its shared state.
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
