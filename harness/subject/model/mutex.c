// mutex.c: libc takes and releases each mutex, by calls that never wait. The model tracks the
// holder, and does the waiting.
#include "subject/model/mutex.h"

#include <errno.h>
#include <string.h>

#include "subject/detect/locks.h"
#include "subject/model/primitives.h"
#include "subject/model/sync.h"
#include "subject/run/effects.h"
#include "subject/run/elapsed.h"
#include "subject/run/thread_table.h"
#include "subject/sched/threads.h"

bool rtk_has_tried_lock;

// The model unlocks a robust mutex for a holder that ends, since the kernel never hears of a
// fiber's end. So libc doesn't know of these states, unless the holder was another process.
typedef enum __attribute__((packed)) robustness {
    NOT_ROBUST,
    CONSISTENT,
    OWNER_DIED, // Until the next holder calls pthread_mutex_consistent.
    NOT_RECOVERABLE,
} robustness;

typedef struct mutex_state {
    int holds;       // Above 1 only for a recursive mutex.
    uint32_t holder; // The holding thread's id plus one, or 0.
    bool is_wanted;  // An attempt to take the mutex has failed since it was last free.
    bool was_initialized, was_destroyed;
    robustness robustness;
    rtk_hold last_hold; // Which may have ended.
} mutex_state;

static rtk_primitives mutexes;

// The robust mutexes that are held, so that a thread which ends can find its own.
static struct {
    pthread_mutex_t **items;
    uint32_t count, capacity;
} robust;

static bool is_as_initialized(const pthread_mutex_t *mutex) {
    static const pthread_mutex_t fresh[] = {
        PTHREAD_MUTEX_INITIALIZER, PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP,
        PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP, PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP};
    for (size_t i = 0; i < sizeof fresh / sizeof *fresh; i++)
        if (memcmp((const char *)mutex, (const char *)&fresh[i], sizeof *fresh) == 0) return true;
    return false;
}

static inline mutex_state *state_of(const pthread_mutex_t *mutex) {
    return rtk_primitive_state(&mutexes, mutex, sizeof(mutex_state));
}

// As state_of, but forgets a holder that is out of date. A function may return with a local mutex
// still locked, and its next call then makes a new mutex at the same address.
static inline mutex_state *current_state_of(const pthread_mutex_t *mutex) {
    mutex_state *it = state_of(mutex);
    if (RTK_UNLIKELY(it->holds) && is_as_initialized(mutex)) *it = (mutex_state){0};
    return it;
}

// Whether the holder has ended. libc can't be asked: a later fiber may have the holder's kernel id,
// and libc would take that fiber for the holder.
static bool is_abandoned(const mutex_state *it) {
    const rtk_thread *holder = rtk_thread_with_id(it->holder - 1);
    return !holder || !holder->life.alive;
}

// In live play, a device's thread outside control may hold the mutex, though never for long. A
// replay has no such threads, so this wait is made in real time and is not a step.
static int outwait_device(pthread_mutex_t *mutex) {
    struct timespec limit = {.tv_sec = (time_t)(rtk_real_now_ns() / 1000000000 + 2)};
    int error = RTK_REAL(pthread_mutex_clocklock)(mutex, CLOCK_MONOTONIC, &limit);
    return error == ETIMEDOUT ? EBUSY : error;
}

static inline int try_in_libc(pthread_mutex_t *mutex, const mutex_state *it) {
    if (it->holds && is_abandoned(it)) return EBUSY;
    if (RTK_UNLIKELY(it->robustness == NOT_RECOVERABLE)) return ENOTRECOVERABLE;
    int error = RTK_REAL(pthread_mutex_trylock)(mutex);
    if (RTK_LIKELY(!error)) return 0;
    if (error == EBUSY && !it->holds && rtk_run.is_live) return outwait_device(mutex);
    // Memory that was never initialized as a mutex counts as locked for ever.
    return error == EINVAL && !it->was_initialized && !it->was_destroyed ? EBUSY : error;
}

// The thread has just taken it.
static int note_robust_held(pthread_mutex_t *mutex, const mutex_state *it) {
    RTK_RESERVE(robust.items, robust.capacity, robust.count);
    robust.items[robust.count++] = mutex;
    return it->robustness == OWNER_DIED ? EOWNERDEAD : 0;
}

static void note_robust_given(const pthread_mutex_t *mutex, mutex_state *it) {
    for (uint32_t i = robust.count; i-- > 0;)
        if (robust.items[i] == mutex) robust.items[i] = robust.items[--robust.count];
    if (it->robustness == OWNER_DIED) it->robustness = NOT_RECOVERABLE;
}

static inline int attempt(rtk_thread *self, pthread_mutex_t *mutex, rtk_effect effect,
                          uintptr_t pc) {
    rtk_lifetimes_check_alive(self, (uintptr_t)mutex, pc);
    mutex_state *it = current_state_of(mutex);
    // The unlock is an access too, but by then the mutex itself has ordered its making before us.
    if (it->last_hold.thread != self->id + 1) rtk_touch(self, mutex, RTK_ATOMIC_READ, pc);
    int error = try_in_libc(mutex, it);
    if (error == EINVAL && it->was_destroyed)
        rtk_lifetimes_destroyed_lock_used(self, (uintptr_t)mutex, "mutex", pc);
    if (error == EBUSY) {
        rtk_depend((uintptr_t)mutex, RTK_EFFECT_READ);
        it->is_wanted = true;
    }
    if (error == ENOTRECOVERABLE) rtk_depend((uintptr_t)mutex, RTK_EFFECT_READ);
    if (error == EOWNERDEAD)
        it->robustness = OWNER_DIED;
    else if (error)
        return error;
    if (it->holds && it->holder == self->id + 1) {
        it->holds++;
        return 0;
    }
    rtk_depend((uintptr_t)mutex, effect);
    it->holds = 1;
    it->holder = self->id + 1;
    rtk_hold_begin(&it->last_hold, self, pc);
    rtk_order_acquire(self, mutex);
    return RTK_UNLIKELY(it->robustness) ? note_robust_held(mutex, it) : 0;
}

int rtk_mutex_try(rtk_thread *self, pthread_mutex_t *mutex, uintptr_t pc) {
    rtk_has_tried_lock = true;
    rtk_step_on(self, RTK_POINT_SYNC, mutex, RTK_EFFECT_TRY, pc);
    return attempt(self, mutex, RTK_EFFECT_TRY, pc);
}

// Whether libc refuses to let the holder wait for its own mutex.
static bool checks_for_errors(pthread_mutex_t *held) {
    return RTK_REAL(pthread_mutex_timedlock)(held, &(struct timespec){.tv_sec = -1}) == EDEADLK;
}

// A program may use a mutex as a signal: main locks it twice, and another thread unlocks it. That
// unlock is the fault, so it gets some time to come before the wait counts as a deadlock. Any other
// thread's wait counts at once, or the program might end first.
static void await_wrong_unlock(rtk_thread *self, const pthread_mutex_t *mutex, uintptr_t pc) {
    const uint64_t patience_ns = UINT64_C(10000000000);
    rtk_block_on(self, (rtk_wait){mutex, rtk_elapsed.now_ns + patience_ns, "the lock", .pc = pc});
}

int rtk_mutex_take(rtk_thread *self, pthread_mutex_t *mutex, uint64_t deadline_ns, uintptr_t pc) {
    rtk_effect effect = deadline_ns == RTK_NEVER ? RTK_EFFECT_LOCK : RTK_EFFECT_TRY;
    rtk_has_tried_lock |= effect == RTK_EFFECT_TRY;
    int error;
    for (uint32_t losses = 0; (error = attempt(self, mutex, effect, pc)) == EBUSY; losses++) {
        const mutex_state *it = state_of(mutex);
        if (it->holder == self->id + 1 && checks_for_errors(mutex)) return EDEADLK;
        if (it->holder == self->id + 1 && self->id == 0 && !losses && deadline_ns == RTK_NEVER &&
            !rtk_run.scripted && rtk_threads_live() > 1) {
            await_wrong_unlock(self, mutex, pc);
            continue;
        }
        rtk_wait wait = {mutex,       deadline_ns, "the lock",         0,
                         &it->holder, .pc = pc,    .takes_lock = true, .losses = losses};
        if (!rtk_block_on(self, wait)) return ETIMEDOUT;
    }
    return error;
}

// The program has asked for error numbers, so a misuse is its own to handle.
static bool gives_errors(const pthread_mutex_t *mutex, const mutex_state *it) {
    static const pthread_mutex_t plain = PTHREAD_MUTEX_INITIALIZER,
                                 checking = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP,
                                 adaptive = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
    return it->robustness || (rtk_primitive_has(mutex, &checking, &plain, sizeof plain) &&
                              !rtk_primitive_has(mutex, &adaptive, &checking, sizeof plain));
}

// For an unlock by a thread that the model doesn't know as the holder.
static __attribute__((cold)) void judge_unlock(rtk_thread *self, pthread_mutex_t *mutex,
                                               uintptr_t pc) {
    static const pthread_mutex_t plain = PTHREAD_MUTEX_INITIALIZER,
                                 recursive = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    const mutex_state *it = current_state_of(mutex);
    if (gives_errors(mutex, it)) return;
    if (it->holds) {
        // A fiber may have brought it here, but libc ties a recursive mutex to its thread.
        if (rtk_primitive_has(mutex, &recursive, &plain, sizeof plain) ||
            !rtk_hold_is_own(&it->last_hold, self))
            rtk_locks_report(self, mutex, "unlocked", &it->last_hold, pc);
    } else if (RTK_REAL(pthread_mutex_trylock)(mutex) == 0) {
        // If libc refuses, it was taken outside control.
        RTK_REAL(pthread_mutex_unlock)(mutex);
        // libc also lets the holder of a recursive one in, so that is left to the unlock itself.
        if (!rtk_primitive_has(mutex, &recursive, &plain, sizeof plain))
            rtk_locks_report(self, mutex, "unlocked", NULL, pc);
    }
}

int rtk_mutex_give(rtk_thread *self, pthread_mutex_t *mutex, uintptr_t pc) {
    rtk_lifetimes_check_alive(self, (uintptr_t)mutex, pc);
    mutex_state *it = state_of(mutex);
    if (RTK_UNLIKELY(it->holder != self->id + 1)) judge_unlock(self, mutex, pc);
    int error = RTK_REAL(pthread_mutex_unlock)(mutex);
    if (error == EPERM && !it->holds && !gives_errors(mutex, it))
        rtk_locks_report(self, mutex, "unlocked", NULL, pc);
    if (error == EINVAL && it->was_destroyed) {
        rtk_lifetimes_destroyed_lock_used(self, (uintptr_t)mutex, "mutex", pc);
        return error;
    }
    rtk_touch(self, mutex, RTK_ATOMIC_READ, pc);
    if (error || (it->holds && --it->holds)) return error;
    rtk_depend((uintptr_t)mutex, RTK_EFFECT_UNLOCK);
    rtk_order_release(self, mutex);
    if (it->is_wanted) {
        rtk_effects.changes += rtk_run.accesses_are_steps;
        rtk_wake_all(mutex);
    }
    it->is_wanted = false;
    it->holder = 0;
    if (RTK_UNLIKELY(it->robustness)) note_robust_given(mutex, it);
    return 0;
}

void rtk_mutex_end_thread(rtk_thread *self) {
    for (uint32_t i = robust.count; i-- > 0;) {
        pthread_mutex_t *mutex = robust.items[i];
        mutex_state *it = state_of(mutex);
        if (it->holder != self->id + 1) continue;
        RTK_REAL(pthread_mutex_consistent)(mutex); // In case it came from a process that died.
        while (it->holds && rtk_mutex_give(self, mutex, 0) == 0) continue;
        it->robustness = OWNER_DIED;
    }
}

int rtk_mutex_make_consistent(rtk_thread *self, pthread_mutex_t *mutex, uintptr_t pc) {
    rtk_lifetimes_check_alive(self, (uintptr_t)mutex, pc);
    mutex_state *it = state_of(mutex);
    if (it->robustness != OWNER_DIED || !it->holds) return EINVAL;
    it->robustness = CONSISTENT;
    RTK_REAL(pthread_mutex_consistent)(mutex);
    return 0;
}

int rtk_mutex_init(rtk_thread *self, pthread_mutex_t *mutex, const pthread_mutexattr_t *attributes,
                   uintptr_t pc) {
    rtk_sync_make(self, mutex, pc);
    int kind = PTHREAD_MUTEX_STALLED;
    if (attributes) pthread_mutexattr_getrobust(attributes, &kind);
    *state_of(mutex) =
        (mutex_state){.robustness = kind == PTHREAD_MUTEX_ROBUST ? CONSISTENT : NOT_ROBUST,
                      .was_initialized = true};
    return RTK_REAL(pthread_mutex_init)(mutex, attributes);
}

int rtk_mutex_destroy(rtk_thread *self, pthread_mutex_t *mutex, uintptr_t pc) {
    rtk_step_on(self, RTK_POINT_CALL, mutex, RTK_EFFECT_WRITE, pc);
    rtk_touch(self, mutex, RTK_WRITE, pc);
    mutex_state *it = current_state_of(mutex);
    if (it->holds && !gives_errors(mutex, it))
        rtk_locks_report(self, mutex, "destroyed", &it->last_hold, pc);
    int error = it->holds ? EBUSY : RTK_REAL(pthread_mutex_destroy)(mutex);
    if (error) return error;
    *it = (mutex_state){.was_destroyed = true};
    rtk_lifetimes_lock_destroyed(self, (uintptr_t)mutex, pc);
    return 0;
}

int rtk_mutex_lock(rtk_thread *self, pthread_mutex_t *mutex, clockid_t clock,
                   const struct timespec *time, uintptr_t pc) {
    const mutex_state *it = state_of(mutex);
    bool waits = !time && it->holder != self->id + 1;
    rtk_step(self, (rtk_point){RTK_POINT_SYNC, .effect = RTK_EFFECT_LOCK, .pc = pc,
                               .address = (uintptr_t)mutex, .gate = waits ? &it->holds : NULL});
    if (!rtk_time_is_valid(time) && it->holds) return EINVAL;
    return rtk_mutex_take(self, mutex, time ? rtk_deadline_at(clock, time) : RTK_NEVER, pc);
}

int rtk_mutex_unlock(rtk_thread *self, pthread_mutex_t *mutex, uintptr_t pc) {
    rtk_step_unlock(self, pc);
    bool gives_way = state_of(mutex)->is_wanted && rtk_has_losing_waiter(mutex);
    int error = rtk_mutex_give(self, mutex, pc);
    if (gives_way) rtk_yield(self, pc);
    return error;
}

void rtk_mutex_require_none(const rtk_thread *self, uintptr_t pc) {
    uint64_t mutex, state;
    for (uint32_t at = 0; rtk_map_next(&mutexes.by_address, &at, &mutex, &state);) {
        const mutex_state *it = (const mutex_state *)state;
        if (it->holds && rtk_hold_is_own(&it->last_hold, self))
            rtk_locks_report_held(self, (const void *)mutex, &it->last_hold, pc);
    }
}
