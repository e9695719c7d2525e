// boost_fiber.c: orders what Boost.Fiber's shared library orders by atomics that we can't see. Its
// channels, futures and condition variables are in its headers, and rest on the functions here.
//
// The library's spinlocks neither yield nor sleep, so a thread that is switched out with one would
// leave the next to spin for ever. Each call that takes one therefore keeps its turn.
//
// A fiber may come back from any of these calls on another thread.
#include "subject/abi/shim.h"
#include "subject/abi/trampoline.h"
#include "subject/model/handoff.h"
#include "subject/model/user_fibers/hand_over.h"

// Out of line, since a compiler may keep the address of a thread-local variable across a call.
static __attribute__((noinline)) void send_on(const void *key) {
    if (rtk_self) rtk_handoff_send(rtk_self, key);
}

static __attribute__((noinline)) void receive_on(const void *key) {
    if (rtk_self) rtk_handoff_receive(rtk_self, key);
}

static __attribute__((noinline)) void keep_turn(bool keeps) {
    if (rtk_self) rtk_hand_over_keep_turn(rtk_self, keeps);
}

static void let_turn_go(const char *unused) {
    (void)unused;
    keep_turn(false);
}

// To the end of the block, which an exception may leave.
#define KEEP_TURN()  \
    keep_turn(true); \
    char turn __attribute__((cleanup(let_turn_go), unused))

static void step(const void *object, uintptr_t pc) {
    if (rtk_self) rtk_handoff_approach(rtk_self, object, pc);
}

// An object's own address may be that of an atomic in it.
static const void *key_of(const void *object) {
    return (const char *)object + 1;
}

// Such as `IN(5mutex, 4lockEv)`, for boost::fibers::mutex::lock().
#define IN(class, member) IN_EXPANDED(class, member)
#define IN_EXPANDED(class, member) _ZN5boost6fibers##class##member
#define REAL(name) RTK_REAL(name)

// clang-format off
#define TRY_LOCK_UNTIL 15try_lock_until_ERKNSt6chrono10time_pointINS2_3_V212steady_clockENS2_8durationIlSt5ratioILl1ELl1000000000EEEEEE
#define WAIT_UNTIL 10wait_untilERKNSt6chrono10time_pointINS2_3_V212steady_clockENS2_8durationIlSt5ratioILl1ELl1000000000EEEEEERSt11unique_lockINS0_6detail13spinlock_ttasEE
#define SUSPEND 7suspendERSt11unique_lockINS0_6detail13spinlock_ttasEE
#define QUEUE_WAIT 16suspend_and_waitERSt11unique_lockINS0_6detail13spinlock_ttasEEPNS0_7contextE
#define QUEUE_WAIT_UNTIL 22suspend_and_wait_untilERSt11unique_lockINS0_6detail13spinlock_ttasEEPNS0_7contextERKNSt6chrono10time_pointINS9_3_V212steady_clockENS9_8durationIlSt5ratioILl1ELl1000000000EEEEEE
#define SUSPEND_UNTIL 13suspend_untilERKNSt6chrono10time_pointINS3_3_V212steady_clockENS3_8durationIlSt5ratioILl1ELl1000000000EEEEEE
// clang-format on

// The forms that have no deadline never look at that argument.
#define TRY(name)                                        \
    bool name(void *mutex, const void *deadline) {       \
        step(mutex, RTK_CALLER);                         \
        KEEP_TURN();                                     \
        bool is_taken = RTK_REAL(name)(mutex, deadline); \
        if (is_taken) receive_on(key_of(mutex));         \
        return is_taken;                                 \
    }
#define MUTEX(class)                         \
    void IN(class, 4lockEv)(void *mutex) {   \
        step(mutex, RTK_CALLER);             \
        KEEP_TURN();                         \
        REAL(IN(class, 4lockEv))(mutex);     \
        receive_on(key_of(mutex));           \
    }                                        \
    void IN(class, 6unlockEv)(void *mutex) { \
        step(mutex, RTK_CALLER);             \
        KEEP_TURN();                         \
        send_on(key_of(mutex));              \
        REAL(IN(class, 6unlockEv))(mutex);   \
    }                                        \
    TRY(IN(class, 8try_lockEv))

MUTEX(5mutex)
MUTEX(11timed_mutex)
MUTEX(15recursive_mutex)
MUTEX(21recursive_timed_mutex)
TRY(IN(11timed_mutex, TRY_LOCK_UNTIL))
TRY(IN(21recursive_timed_mutex, TRY_LOCK_UNTIL))

bool IN(7barrier, 4waitEv)(void *barrier) {
    step(barrier, RTK_CALLER);
    KEEP_TURN();
    send_on(key_of(barrier));
    bool is_last = REAL(IN(7barrier, 4waitEv))(barrier);
    receive_on(key_of(barrier));
    return is_last;
}

// The headers take a spinlock, and the library unlocks it once the fiber has switched out. A
// std::unique_lock begins with its lock's address. The last two are in Boost 1.76 and later.

void IN(7context, SUSPEND)(void *context, void **held) {
    send_on(*held);
    KEEP_TURN();
    REAL(IN(7context, SUSPEND))(context, held);
}

bool IN(7context, WAIT_UNTIL)(void *context, const void *deadline, void **held) {
    send_on(*held);
    KEEP_TURN();
    return REAL(IN(7context, WAIT_UNTIL))(context, deadline, held);
}

void IN(10wait_queue, QUEUE_WAIT)(void *queue, void **held, void *context) {
    send_on(*held);
    KEEP_TURN();
    REAL(IN(10wait_queue, QUEUE_WAIT))(queue, held, context);
}

bool IN(10wait_queue, QUEUE_WAIT_UNTIL)(void *queue, void **held, void *context,
                                        const void *deadline) {
    send_on(*held);
    KEEP_TURN();
    return REAL(IN(10wait_queue, QUEUE_WAIT_UNTIL))(queue, held, context, deadline);
}

// Only its address is used, which is null if the library was built with another kind of spinlock.
extern const char _ZN5boost6fibers7context6resumeERSt11unique_lockINS0_6detail13spinlock_ttasEE[]
    __attribute__((weak));

// A condition variable begins with a spinlock, which a waiter takes in the headers' code.
static void await_condition(const int *spinlock, uintptr_t pc) {
    enum { LOCKED = 0 };
    step(spinlock, pc);
    if (rtk_self && _ZN5boost6fibers7context6resumeERSt11unique_lockINS0_6detail13spinlock_ttasEE)
        rtk_handoff_outwait(rtk_self, spinlock, LOCKED, pc);
}

#define NOTIFY(member)                                           \
    void IN(22condition_variable_any, member)(void *condition) { \
        await_condition(condition, RTK_CALLER);                  \
        KEEP_TURN();                                             \
        REAL(IN(22condition_variable_any, member))(condition);   \
    }                                                            \
    void IN(10wait_queue, member)(void *queue) {                 \
        KEEP_TURN();                                             \
        REAL(IN(10wait_queue, member))(queue);                   \
    }

NOTIFY(10notify_oneEv)
NOTIFY(10notify_allEv)

void IN(7context, 8scheduleEPS1_)(void *context, void *woken) {
    KEEP_TURN();
    REAL(IN(7context, 8scheduleEPS1_))(context, woken);
}

// A scheduling algorithm has mutexes. If a thread were switched out with one, the next might wait
// for it with a spinlock held. Each of these takes at most one argument, and returns at most a
// word.
typedef void *word;
#define SCHEDULES(name)                             \
    word name(void *algorithm, void *argument) {    \
        step(algorithm, RTK_CALLER);                \
        KEEP_TURN();                                \
        return RTK_REAL(name)(algorithm, argument); \
    }
#define SLEEPS(class)                   \
    SCHEDULES(IN(class, SUSPEND_UNTIL)) \
    SCHEDULES(IN(class, 6notifyEv))

SLEEPS(4algo11round_robin)
SLEEPS(4algo11shared_work)
SLEEPS(4algo13work_stealing)
SCHEDULES(IN(4algo11shared_work, 8awakenedEPNS0_7contextE))
SCHEDULES(IN(4algo11shared_work, 9pick_nextEv))

// A boost::fibers::fiber is a pointer to its context, which lies at the top of the fiber's stack.

void IN(5fiber, 6start_Ev)(void **fiber) {
    if (rtk_self) rtk_hand_over_to_stack_below(rtk_self, (uintptr_t)*fiber);
    REAL(IN(5fiber, 6start_Ev))(fiber);
}

void _ZN5boost6fibers7context9terminateEv(void);

// It returns a C++ object through a hidden pointer, which C can't pass on.
RTK_TRAMPOLINE(_ZN5boost6fibers7context9terminateEv) {
    send_on(key_of((const void *)call->arguments[RTK_ARGUMENT_AFTER_RESULT]));
    keep_turn(true); // For the rest of the fiber's life.
    return (void *)RTK_REAL(_ZN5boost6fibers7context9terminateEv);
}

void *IN(7context, 6activeEv)(void);
void IN(7context, 4joinEv)(void *context);

// Either of the next two destroys the context of a fiber that has ended.

void IN(5fiber, 4joinEv)(void **fiber) {
    step(fiber, RTK_CALLER);
    KEEP_TURN();
    if (*fiber && *fiber != REAL(IN(7context, 6activeEv))()) {
        REAL(IN(7context, 4joinEv))(*fiber);
        receive_on(key_of(*fiber));
    }
    REAL(IN(5fiber, 4joinEv))(fiber);
}

void IN(5fiber, 6detachEv)(void **fiber) {
    if (*fiber) receive_on(key_of(*fiber));
    REAL(IN(5fiber, 6detachEv))(fiber);
}
