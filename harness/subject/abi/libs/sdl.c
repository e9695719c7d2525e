// sdl.c: SDL's atomics, and the order between SDL_AddTimer and its callback, which SDL would hide.
// SDL's threads and locks show through pthreads, and its devices are in play/sdl2/.
#include "subject/abi/shim.h"
#include "subject/model/atomics.h"
#include "subject/model/handoff.h"
#include "subject/model/heap.h"
#include "subject/model/threads.h"
#include "subject/play/sdl2/device.h"

typedef void callback(void);

int SDL_AddTimer(uint32_t interval_ms, callback *ring, void *argument);
int SDL_AddTimerNS(uint64_t interval_ns, callback *ring, void *argument);
void SDL_AtomicLock(int *lock);

typedef struct timer {
    callback *ring;
    void *argument;
} timer;

bool rtk_sdl_has_timers;

static timer *new_timer(callback *ring, void *argument) {
    rtk_sdl_has_timers = true;
    // On the heap, so that the argument is reachable for as long as SDL has the timer.
    timer *it = rtk_allocate(sizeof *it, sizeof(void *), 0);
    *it = (timer){ring, argument};
    rtk_handoff_send(rtk_self, it);
    return it;
}

static uint32_t on_timer(uint32_t interval_ms, const timer *it) {
    if (rtk_self) rtk_handoff_receive(rtk_self, it);
    return ((uint32_t(*)(uint32_t, void *))it->ring)(interval_ms, it->argument);
}

static uint32_t on_sdl3_timer(const timer *it, uint32_t id, uint32_t interval_ms) {
    if (rtk_self) rtk_handoff_receive(rtk_self, it);
    return ((uint32_t(*)(void *, uint32_t, uint32_t))it->ring)(it->argument, id, interval_ms);
}

static uint64_t on_sdl3_timer_ns(const timer *it, uint32_t id, uint64_t interval_ns) {
    if (rtk_self) rtk_handoff_receive(rtk_self, it);
    return ((uint64_t(*)(void *, uint32_t, uint64_t))it->ring)(it->argument, id, interval_ns);
}

int SDL_AddTimer(uint32_t interval_ms, callback *ring, void *argument) {
    if (!rtk_self || !ring) return RTK_REAL(SDL_AddTimer)(interval_ms, ring, argument);
    bool is_sdl3 = rtk_sdl_in_use() == RTK_SDL_OTHER;
    callback *ours = is_sdl3 ? (callback *)on_sdl3_timer : (callback *)on_timer;
    return RTK_REAL(SDL_AddTimer)(interval_ms, ours, new_timer(ring, argument));
}

int SDL_AddTimerNS(uint64_t interval_ns, callback *ring, void *argument) {
    if (!rtk_self || !ring) return RTK_REAL(SDL_AddTimerNS)(interval_ns, ring, argument);
    return RTK_REAL(SDL_AddTimerNS)(interval_ns, (callback *)on_sdl3_timer_ns,
                                    new_timer(ring, argument));
}

enum { ORDER = __ATOMIC_SEQ_CST };

// NOLINTBEGIN(bugprone-macro-parentheses): a type can't be put in parentheses.
#define WORD(type, get, set, compare)                                                     \
    type get(type *at) {                                                                  \
        rtk_atomic it = rtk_atomic_begin_on_last(at, sizeof *at, false, RTK_CALLER);      \
        rtk_atomic_loaded(it, ORDER);                                                     \
        return __atomic_load_n(at, ORDER);                                                \
    }                                                                                     \
    static type swap_##type(type *at, type value, uintptr_t pc) {                         \
        rtk_atomic it = rtk_atomic_begin_on_last(at, sizeof *at, true, pc);               \
        type old = __atomic_exchange_n(at, value, ORDER);                                 \
        rtk_atomic_updated(it, ORDER, old != value);                                      \
        return old;                                                                       \
    }                                                                                     \
    type set(type *at, type value) {                                                      \
        return swap_##type(at, value, RTK_CALLER);                                        \
    }                                                                                     \
    int compare(type *at, type old, type value) {                                         \
        rtk_atomic it = rtk_atomic_begin_on_last(at, sizeof *at, true, RTK_CALLER);       \
        bool swapped = __atomic_compare_exchange_n(at, &old, value, false, ORDER, ORDER); \
        if (swapped)                                                                      \
            rtk_atomic_updated(it, ORDER, old != value);                                  \
        else                                                                              \
            rtk_atomic_loaded(it, ORDER);                                                 \
        return swapped;                                                                   \
    }
// NOLINTEND(bugprone-macro-parentheses)

WORD(int, SDL_AtomicGet, SDL_AtomicSet, SDL_AtomicCAS)
WORD(uintptr_t, SDL_AtomicGetPtr, SDL_AtomicSetPtr, SDL_AtomicCASPtr)

int SDL_AtomicAdd(int *at, int value) {
    rtk_atomic it = rtk_atomic_begin_on_last(at, sizeof *at, true, RTK_CALLER);
    int old = __atomic_fetch_add(at, value, ORDER);
    rtk_atomic_updated(it, ORDER, value != 0);
    return old;
}

int SDL_AtomicTryLock(int *lock) {
    return swap_int(lock, 1, RTK_CALLER) == 0;
}

void SDL_AtomicLock(int *lock) {
    while (swap_int(lock, 1, RTK_CALLER)) {
        if (rtk_self)
            rtk_give_way(rtk_self, RTK_CALLER);
        else
            RTK_SYSCALL(SYS_sched_yield);
    }
}

void SDL_AtomicUnlock(int *lock) {
    swap_int(lock, 0, RTK_CALLER);
}

// Whoever is told that the work is done, or may undo it, comes after the thread that did it.
bool SDL_ShouldInit(void *state) {
    bool should = RTK_REAL(SDL_ShouldInit)(state);
    if (rtk_self) rtk_handoff_receive(rtk_self, state);
    return should;
}

bool SDL_ShouldQuit(void *state) {
    bool should = RTK_REAL(SDL_ShouldQuit)(state);
    if (rtk_self) rtk_handoff_receive(rtk_self, state);
    return should;
}

void SDL_SetInitialized(void *state, bool is_done) {
    if (rtk_self) rtk_handoff_signal(rtk_self, state, RTK_CALLER);
    RTK_REAL(SDL_SetInitialized)(state, is_done);
}

// SDL3's names for the same functions.
#define ALSO_NAMED(name, old) extern __typeof__(old)(name) __attribute__((alias(#old)))

ALSO_NAMED(SDL_GetAtomicInt, SDL_AtomicGet);
ALSO_NAMED(SDL_SetAtomicInt, SDL_AtomicSet);
ALSO_NAMED(SDL_AddAtomicInt, SDL_AtomicAdd);
ALSO_NAMED(SDL_CompareAndSwapAtomicInt, SDL_AtomicCAS);
ALSO_NAMED(SDL_GetAtomicU32, SDL_AtomicGet);
ALSO_NAMED(SDL_SetAtomicU32, SDL_AtomicSet);
ALSO_NAMED(SDL_AddAtomicU32, SDL_AtomicAdd);
ALSO_NAMED(SDL_CompareAndSwapAtomicU32, SDL_AtomicCAS);
ALSO_NAMED(SDL_GetAtomicPointer, SDL_AtomicGetPtr);
ALSO_NAMED(SDL_SetAtomicPointer, SDL_AtomicSetPtr);
ALSO_NAMED(SDL_CompareAndSwapAtomicPointer, SDL_AtomicCASPtr);
ALSO_NAMED(SDL_TryLockSpinlock, SDL_AtomicTryLock);
ALSO_NAMED(SDL_LockSpinlock, SDL_AtomicLock);
ALSO_NAMED(SDL_UnlockSpinlock, SDL_AtomicUnlock);
