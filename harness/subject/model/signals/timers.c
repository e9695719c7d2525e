// timers.c: makes timers expire, by the virtual clock or by the work that threads do.
//
// A timer expires as the clock passes its time (`at_alarm`), so it is never late for a sleep that
// it should interrupt. To make the clock get there, a thread of retake's own sleeps until the next
// expiry. The scheduler jumps to its deadline like any other, and a search may wake it early, which
// puts the signal anywhere within --slack. That thread doesn't wait for a timer that would:
//
//   kill the program   Such a timer is a guard, unless it repeats quickly. If all threads are
//                      stuck, that is the finding.
//   do nothing         Its signal is ignored, or still pending. It catches up when that changes.
//
// Work takes no virtual time, so a loop that waits for a timer would never see it expire. Hence
// work is counted, at WORK_NS for each unit of the run's cost. That is the clock of the timers of
// processor time. And if threads work for as long as another timer has left, the clock jumps there.
#include "subject/model/timers.h"

#include <errno.h>
#include <limits.h>
#include <sys/time.h>

#include "common/strategies.h"
#include "subject/base/assert.h"
#include "subject/base/memory.h"
#include "subject/detect/happens_before.h"
#include "subject/detect/ownership/reach.h"
#include "subject/model/identity.h"
#include "subject/model/signals/actions.h"
#include "subject/model/signals/delivery.h"
#include "subject/model/signals/pending.h"
#include "subject/model/threads.h"
#include "subject/model/time.h"
#include "subject/run/elapsed.h"
#include "subject/run/site.h"
#include "subject/sched/interrupts.h"
#include "subject/sched/queues.h"
#include "subject/sched/scheduler.h"
#include "subject/sched/stacks.h"
#include "subject/sched/threads.h"

enum {
    WORK_NS = 100,
    // Linux looks at processor time once in a tick. With less work between two expiries, the
    // handler alone might use it up.
    TICK_NS = 1000000,
    SECOND_NS = 1000000000,
    INTERVAL_TIMERS = 3,
    EARLY_EXPIRIES = 8,
};

typedef struct rtk_timer {
    struct rtk_timer *next;
    int id; // Those of setitimer are below 0.
    clockid_t clock;
    int notify, number;
    union sigval value;
    pid_t receiver, worker; // Made-up ids, or 0 for the process. `worker`'s work is what counts.
    void (*function)(union sigval);
    size_t stack_size;

    uint64_t due_ns, interval_ns; // The first is RTK_NEVER while it is disarmed.
    uint64_t worked_ns;           // The time, for a timer of processor time.
    rtk_moment set_at;
    uint64_t taker; // For rtk_pending_add. It is chosen beforehand, where a choice can be logged.
    int overruns;
    uint32_t threads_to_start;
    bool is_pending, is_deleted;
} timer;

static struct {
    timer *first;
    int next_id;
    uint64_t wake_ns;          // Of the timer thread.
    uint64_t cost, now_ns;     // When work was last counted.
    uint64_t unbroken_work_ns; // Since time last passed by a sleep.
} timers;

// An expiry would give the program its timer's value back.
static void add_roots(void) {
    for (const timer *it = timers.first; it; it = it->next)
        if (!it->is_deleted) rtk_reach_add_root((uintptr_t)it->value.sival_ptr);
}

static bool counts_work(const timer *it) {
    return it->clock < 0 || it->clock == CLOCK_PROCESS_CPUTIME_ID ||
           it->clock == CLOCK_THREAD_CPUTIME_ID;
}

static uint64_t time_on(const timer *it) {
    return counts_work(it) ? it->worked_ns : rtk_elapsed.now_ns;
}

static rtk_thread *receiver_of(const timer *it) {
    return it->receiver ? rtk_thread_with_id(it->receiver - RTK_PROCESS_ID) : NULL;
}

static bool would_do_nothing(const timer *it) {
    if (it->due_ns == RTK_NEVER || it->notify == SIGEV_NONE || it->is_pending) return true;
    if (it->notify == SIGEV_THREAD) return false;
    const rtk_thread *receiver = receiver_of(it);
    if (it->receiver && !(receiver && receiver->life.alive)) return true;
    return rtk_pending_would_drop(it->number, receiver);
}

static bool would_kill(const timer *it) {
    return it->notify != SIGEV_THREAD && rtk_pending_would_kill(it->number, receiver_of(it));
}

// A timer that repeats quickly is no guard. It is a profiler's or a tick, and has lost its handler.
static bool is_guard(const timer *it) {
    return would_kill(it) && !(it->interval_ns && it->interval_ns <= RTK_DEFAULT_SLACK_NS);
}

// Moves the timer past the present, and returns how many expiries that skips.
static uint64_t catch_up(timer *it) {
    if (it->due_ns > time_on(it)) return 0;
    uint64_t skipped = it->interval_ns ? (time_on(it) - it->due_ns) / it->interval_ns + 1 : 1;
    if (!it->interval_ns ||
        __builtin_add_overflow(it->due_ns, skipped * it->interval_ns, &it->due_ns))
        it->due_ns = RTK_NEVER;
    return skipped;
}

static void *notify_in_thread(void *argument) {
    const timer *it = argument;
    rtk_order_acquire(rtk_self, it);
    it->function(it->value);
    return NULL;
}

static void keep_time(rtk_thread *self) {
    self->name_for_children = "timer";
    sigset_t all;
    sigfillset(&all);
    for (;;) {
        for (timer *it = timers.first; it; it = it->next) {
            for (; it->threads_to_start; it->threads_to_start--) {
                rtk_thread *thread = rtk_thread_start(self, rtk_run_thread, 0);
                thread->life.start = notify_in_thread;
                thread->life.argument = it;
                thread->stack_size = it->stack_size;
                rtk_signals_start_with_mask(thread, &all);
                thread->started = it->set_at;
                rtk_thread_detach(thread);
            }
        }
        rtk_block_on(self, (rtk_wait){&timers, timers.wake_ns, "a timer", .pc = 0});
    }
}

// It starts asleep, so a timer that never expires changes no schedule.
static void start_timer_thread(rtk_thread *self) {
    const char *name = self->name_for_children;
    self->name_for_children = "timers";
    rtk_thread *thread = rtk_interrupts.timer_thread = rtk_thread_start(self, keep_time, 0);
    self->name_for_children = name;
    thread->sched.wait = (rtk_wait){&timers, RTK_NEVER, "a timer", .pc = 0};
    rtk_queue_move(thread, RTK_THREAD_WAITING);
}

// Works out when the clock must stop, and when the timer thread must wake.
static void review(void) {
    uint64_t alarm_ns = RTK_NEVER;
    timers.wake_ns = RTK_NEVER;
    rtk_interrupts.watches_work = false;
    for (timer *it = timers.first; it; it = it->next) {
        if (!it->is_pending) catch_up(it);
        if (would_do_nothing(it)) continue;
        rtk_interrupts.watches_work |= !is_guard(it);
        if (counts_work(it)) continue;
        if (it->due_ns < alarm_ns) alarm_ns = it->due_ns;
        if (it->due_ns < timers.wake_ns && !is_guard(it)) timers.wake_ns = it->due_ns;
    }
    rtk_interrupts.alarm_ns = alarm_ns == RTK_NEVER ? 0 : alarm_ns;

    if (timers.wake_ns != RTK_NEVER && !rtk_interrupts.timer_thread) start_timer_thread(rtk_self);
    rtk_thread *sleeper = rtk_interrupts.timer_thread;
    if (!sleeper || sleeper->state != RTK_THREAD_WAITING) return;
    if (sleeper->sched.wait.deadline_ns == timers.wake_ns) return;
    sleeper->sched.wait.deadline_ns = timers.wake_ns;
    rtk_queue_move(sleeper, RTK_THREAD_WAITING);
}

// Makes the choices about the timer's next expiry.
static void choose_ahead(rtk_thread *self, timer *it) {
    if (it->due_ns == RTK_NEVER || it->notify == SIGEV_NONE) return;
    if (!counts_work(it)) {
        if (it->notify == SIGEV_SIGNAL && rtk_disposition_of(it->number) != RTK_SIGNAL_IGNORED)
            it->taker = rtk_choose(self, rtk_pending_count_takers(it->number));
        return;
    }
    // Work may be slow, by as much as the search may delay a thread. Without that a short test
    // would be over before its profiler's first sample.
    uint64_t left_ns = it->due_ns - it->worked_ns;
    if (left_ns > rtk_run.request->slack_ns || would_do_nothing(it) || is_guard(it)) return;
    uint64_t outcome = rtk_choose(self, EARLY_EXPIRIES);
    uint64_t sooner_ns = ((uint64_t)WORK_NS << 2 * outcome) / 4;
    if (outcome && sooner_ns < left_ns) it->worked_ns = it->due_ns - sooner_ns;
}

static void on_leaving(rtk_signal *signal, rtk_thread *taker) {
    timer *it = signal->timer;
    it->is_pending = false;
    uint64_t skipped = catch_up(it);
    it->overruns = skipped < INT_MAX ? (int)skipped : INT_MAX;
    if (it->id >= 0) signal->info.si_overrun = it->overruns;
    if (taker) rtk_order_acquire(taker, it);
    if (taker && !it->is_deleted) choose_ahead(taker, it);
    review();
}

// `worker` is the thread whose work has used up the timer, or NULL.
static void expire(timer *it, const rtk_thread *worker, bool was_stuck) {
    rtk_interrupts.expiries++;
    rtk_interrupts.idle_expiries += was_stuck;
    catch_up(it);
    if (it->notify == SIGEV_THREAD) {
        if (!rtk_interrupts.timer_thread) start_timer_thread(rtk_self);
        it->threads_to_start++;
        rtk_wake_all(&timers);
        return;
    }
    rtk_signal signal = {
        .info = {.si_signo = it->number, .si_code = it->id < 0 ? SI_KERNEL : SI_TIMER},
        .receiver = receiver_of(it),
        .origin = RTK_FROM_A_TIMER,
        .sent_at = it->set_at,
        .timer = it,
        .on_leaving = on_leaving,
        .is_from_guard = was_stuck && !it->interval_ns,
    };
    if (it->id >= 0) signal.info.si_timerid = it->id, signal.info.si_value = it->value;
    uint64_t taker = worker ? rtk_pending_index_of(worker, it->number) : it->taker;
    it->is_pending = rtk_pending_add(&signal, NULL, taker);
}

// Whether only a timer could make any thread go on.
static bool is_stuck(void) {
    if (rtk_self->state == RTK_THREAD_RUNNING || rtk_queue_first(RTK_THREAD_READY)) return false;
    RTK_EACH (thread, RTK_THREAD_WAITING)
        if (rtk_thread_sleeps(thread) && thread != rtk_interrupts.timer_thread) return false;
    return true;
}

static void at_alarm(void) {
    bool was_stuck = is_stuck();
    for (timer *it = timers.first; it; it = it->next)
        if (!counts_work(it) && it->due_ns <= rtk_elapsed.now_ns && !would_do_nothing(it))
            expire(it, NULL, was_stuck);
    // The scheduler may have picked the timer thread, and then it must be ready.
    if (timers.wake_ns <= rtk_elapsed.now_ns) rtk_wake_all(&timers);
    review();
}

// RTK_NEVER is as much work as it takes. How long work takes is a guess, so it sets off no guard.
static void count_work(rtk_thread *self, uint64_t span_ns) {
    bool has_expired = false;
    for (timer *it = timers.first; it; it = it->next) {
        if (!counts_work(it) || (it->worker && it->worker != rtk_identity_of(self))) continue;
        if (would_do_nothing(it) || is_guard(it)) continue;
        uint64_t left_ns = it->due_ns - it->worked_ns;
        it->worked_ns += span_ns < left_ns ? span_ns : left_ns;
        if (span_ns < left_ns) continue;
        expire(it, self, false);
        has_expired = true;
    }
    if (has_expired) review();
}

static void at_work(rtk_thread *self) {
    uint64_t span_ns = (rtk_elapsed.cost - timers.cost) * WORK_NS,
             passed_ns = rtk_elapsed.now_ns - timers.now_ns;
    timers.cost = rtk_elapsed.cost;
    timers.now_ns = rtk_elapsed.now_ns;
    if (self == rtk_interrupts.timer_thread) return;
    bool has_slept = passed_ns > RTK_CLOCK_READ_NS;
    count_work(self, span_ns + (has_slept ? 0 : passed_ns));

    timers.unbroken_work_ns = has_slept ? 0 : timers.unbroken_work_ns + span_ns;
    if (timers.unbroken_work_ns < TICK_NS || timers.wake_ns == RTK_NEVER ||
        timers.unbroken_work_ns < timers.wake_ns - rtk_elapsed.now_ns)
        return;
    timers.unbroken_work_ns = 0;
    rtk_advance_time(timers.wake_ns);
}

static timer *add(timer fresh) {
    rtk_delivery_prepare();
    rtk_pending_on_review = review;
    rtk_interrupts.at_alarm = at_alarm;
    rtk_interrupts.at_work = at_work;
    rtk_interrupts.after_spin = count_work;
    // A timer that is deleted keeps its memory, since its signal or its thread may outlive it.
    timer **link = &timers.first;
    while (*link) link = &(*link)->next;
    *link = rtk_take(sizeof fresh);
    fresh.due_ns = RTK_NEVER;
    **link = fresh;
    return *link;
}

static timer *find(int id) {
    for (timer *it = timers.first; it; it = it->next)
        if (it->id == id) return it;
    return NULL;
}

static struct timespec span_of(uint64_t ns) {
    return (struct timespec){(time_t)(ns / SECOND_NS), (long)(ns % SECOND_NS)};
}

static uint64_t nanoseconds(const struct timespec *span) {
    uint64_t deadline_ns = rtk_deadline_after(span);
    return (deadline_ns == RTK_NEVER ? INT64_MAX : deadline_ns - rtk_elapsed.now_ns);
}

static bool is_valid(const struct timespec *span) {
    return rtk_time_is_valid(span) && span->tv_sec >= 0;
}

static void arm(rtk_thread *self, timer *it, int flags, struct itimerspec value, uintptr_t pc) {
    uint64_t span_ns = nanoseconds(&value.it_value);
    it->interval_ns = span_ns ? nanoseconds(&value.it_interval) : 0;
    it->due_ns = span_ns ? time_on(it) + span_ns : RTK_NEVER;
    it->overruns = 0;
    it->set_at = rtk_moment_of(self, pc);
    if (!span_ns) return;
    if (counts_work(it)) {
        if (it->interval_ns && it->interval_ns < TICK_NS) it->interval_ns = TICK_NS;
        if (span_ns < TICK_NS) it->due_ns = it->worked_ns + TICK_NS;
    } else if (flags & TIMER_ABSTIME) {
        it->due_ns = rtk_deadline_at(it->clock, &value.it_value);
    }
    rtk_order_release(self, it);
    if (!rtk_interrupts.watches_work) {
        timers.cost = rtk_elapsed.cost;
        timers.unbroken_work_ns = 0;
    }
    if (it->due_ns <= time_on(it) && !would_do_nothing(it))
        expire(it, NULL, false);
    else
        choose_ahead(self, it);
}

static int set(rtk_thread *self, timer *it, int flags, const struct itimerspec *value,
               struct itimerspec *old, uintptr_t pc) {
    if (!it || (value && !(is_valid(&value->it_value) && is_valid(&value->it_interval))))
        return EINVAL;
    // A loop may wait for the timer to run down, so to read it takes time.
    if (!value) rtk_read_clock_ns(self, pc);
    timer now = *it;
    catch_up(&now);
    if (value) arm(self, it, flags, *value, pc);
    if (old) {
        old->it_interval = span_of(now.interval_ns);
        old->it_value = span_of(now.due_ns == RTK_NEVER ? 0 : now.due_ns - time_on(&now));
    }
    review();
    rtk_deliver(self, pc);
    if (value && timers.wake_ns != RTK_NEVER) rtk_delivery_open_window(self, pc);
    return 0;
}

int rtk_timer_set_interval(rtk_thread *self, int which, const struct itimerspec *value,
                           struct itimerspec *old, uintptr_t pc) {
    static const int numbers[INTERVAL_TIMERS] = {
        [ITIMER_REAL] = SIGALRM, [ITIMER_VIRTUAL] = SIGVTALRM, [ITIMER_PROF] = SIGPROF};
    if (which < 0 || which >= INTERVAL_TIMERS) return EINVAL;
    rtk_delivery_step(self, pc);
    timer *it = find(-1 - which);
    if (!it)
        it = add((timer){.id = -1 - which,
                         .clock = which == ITIMER_REAL ? CLOCK_MONOTONIC : CLOCK_PROCESS_CPUTIME_ID,
                         .notify = SIGEV_SIGNAL,
                         .number = numbers[which]});
    return set(self, it, 0, value, old, pc);
}

// The thread's id follows `sigev_notify`, where the kernel reads it. Older headers give it no name.
static pid_t thread_id_in(const struct sigevent *event) {
    pid_t id;
    memcpy(&id, &event->sigev_notify_function, sizeof id);
    return id;
}

int rtk_timer_create(rtk_thread *self, clockid_t clock, const struct sigevent *event, int *id,
                     uintptr_t pc) {
    rtk_reach_on_survey(add_roots);
    if (clock >= 0 && RTK_SYSCALL(SYS_clock_getres, clock, NULL) != 0) return EINVAL;
    rtk_delivery_step(self, pc);
    timer fresh = {.id = timers.next_id,
                   .clock = clock,
                   .notify = event ? event->sigev_notify : SIGEV_SIGNAL,
                   .number = event ? event->sigev_signo : SIGALRM,
                   .value = event ? event->sigev_value : (union sigval){timers.next_id},
                   .worker = clock == CLOCK_THREAD_CPUTIME_ID ? rtk_identity_of(self) : 0};
    if (event && fresh.notify == SIGEV_THREAD) {
        fresh.function = event->sigev_notify_function;
        fresh.stack_size = rtk_stack_size_for(event->sigev_notify_attributes);
    } else if (event && fresh.notify == SIGEV_THREAD_ID) {
        fresh.receiver = thread_id_in(event);
        if (!rtk_identity_thread(fresh.receiver) || !rtk_signal_is_valid(fresh.number))
            return EINVAL;
    } else if (fresh.notify != SIGEV_NONE) {
        if (fresh.notify != SIGEV_SIGNAL || !rtk_signal_is_valid(fresh.number)) return EINVAL;
    }
    *id = add(fresh)->id;
    timers.next_id++;
    return 0;
}

static timer *step_and_find(rtk_thread *self, int id, uintptr_t pc) {
    rtk_delivery_step(self, pc);
    return id < 0 ? NULL : find(id);
}

int rtk_timer_set(rtk_thread *self, int id, int flags, const struct itimerspec *value,
                  struct itimerspec *old, uintptr_t pc) {
    return set(self, step_and_find(self, id, pc), flags, value, old, pc);
}

int rtk_timer_overruns(rtk_thread *self, int id, int *count, uintptr_t pc) {
    const timer *it = step_and_find(self, id, pc);
    if (it) *count = it->overruns;
    return it ? 0 : EINVAL;
}

int rtk_timer_delete(rtk_thread *self, int id, uintptr_t pc) {
    timer *it = step_and_find(self, id, pc);
    if (!it) return EINVAL;
    timer **link = &timers.first;
    while (*link != it) link = &(*link)->next;
    *link = it->next;
    it->is_deleted = true;
    review();
    return 0;
}
