// timers.c: alarm, the interval timers and POSIX's timers.
#include "subject/model/timers.h"

#include <sys/time.h>
#include <unistd.h>

#include "subject/abi/libc/signals.h"
#include "subject/abi/shim.h"

enum { SECOND_US = 1000000, MICROSECOND_NS = 1000 };

static struct timespec in_nanoseconds(struct timeval span) {
    bool is_valid = span.tv_usec >= 0 && span.tv_usec < SECOND_US;
    return (struct timespec){span.tv_sec, is_valid ? span.tv_usec * MICROSECOND_NS : -1};
}

// A timer that is armed never reads as 0.
static struct timeval in_microseconds(struct timespec span) {
    bool is_tiny = !span.tv_sec && span.tv_nsec && span.tv_nsec < MICROSECOND_NS;
    return (struct timeval){span.tv_sec, is_tiny ? 1 : span.tv_nsec / MICROSECOND_NS};
}

static int set_interval(int which, const struct itimerval *value, struct itimerval *old,
                        uintptr_t pc) {
    struct itimerspec given = {0}, before;
    if (value)
        given = (struct itimerspec){in_nanoseconds(value->it_interval),
                                    in_nanoseconds(value->it_value)};
    int error = rtk_timer_set_interval(rtk_self, which, value ? &given : NULL, &before, pc);
    if (old && !error)
        *old = (struct itimerval){in_microseconds(before.it_interval),
                                  in_microseconds(before.it_value)};
    return rtk_outcome(error);
}

int setitimer(__itimer_which_t which, const struct itimerval *value, struct itimerval *old) {
    RTK_CONTROLLED(setitimer, which, value, old);
    return set_interval(which, value ? value : &(struct itimerval){0}, old, pc);
}

int getitimer(__itimer_which_t which, struct itimerval *out) {
    RTK_CONTROLLED(getitimer, which, out);
    return set_interval(which, NULL, out, pc);
}

// Linux rounds what was left to the nearest second, but never down to 0.
static unsigned set_alarm(unsigned seconds, uintptr_t pc) {
    struct itimerval old = {0};
    set_interval(ITIMER_REAL, &(struct itimerval){.it_value.tv_sec = seconds}, &old, pc);
    struct timeval left = old.it_value;
    return (unsigned)left.tv_sec + (left.tv_usec >= (left.tv_sec ? SECOND_US / 2 : 1));
}

unsigned alarm(unsigned seconds) {
    RTK_CONTROLLED(alarm, seconds);
    return set_alarm(seconds, pc);
}

useconds_t ualarm(useconds_t span_us, useconds_t interval_us) {
    RTK_CONTROLLED(ualarm, span_us, interval_us);
    struct itimerval value = {{0, interval_us}, {0, span_us}}, old;
    if (set_interval(ITIMER_REAL, &value, &old, pc) != 0) return (useconds_t)-1;
    return (useconds_t)(old.it_value.tv_sec * SECOND_US + old.it_value.tv_usec);
}

static int id_of(timer_t timer) {
    return (int)(intptr_t)timer;
}

int timer_create(clockid_t clock, struct sigevent *event, timer_t *out) {
    RTK_CONTROLLED(timer_create, clock, event, out);
    int id, error = rtk_timer_create(self, clock, event, &id, pc);
    if (!error) *out = (timer_t)(intptr_t)id;
    return rtk_outcome(error);
}

int timer_settime(timer_t timer, int flags, const struct itimerspec *value,
                  struct itimerspec *old) {
    RTK_CONTROLLED(timer_settime, timer, flags, value, old);
    return rtk_outcome(rtk_timer_set(self, id_of(timer), flags, value, old, pc));
}

int timer_gettime(timer_t timer, struct itimerspec *out) {
    RTK_CONTROLLED(timer_gettime, timer, out);
    return rtk_outcome(rtk_timer_set(self, id_of(timer), 0, NULL, out, pc));
}

int timer_getoverrun(timer_t timer) {
    RTK_CONTROLLED(timer_getoverrun, timer);
    int count, error = rtk_timer_overruns(self, id_of(timer), &count, pc);
    return error ? rtk_fail_with(error) : count;
}

int timer_delete(timer_t timer) {
    RTK_CONTROLLED(timer_delete, timer);
    return rtk_outcome(rtk_timer_delete(self, id_of(timer), pc));
}

bool rtk_timers_syscall(long number, const long *argument, long *result, uintptr_t pc) {
    int first = (int)argument[0];
    timer_t timer = (timer_t)(intptr_t)first;
    void *second = (void *)argument[1], *third = (void *)argument[2];
    switch (number) {
#ifdef SYS_alarm
    case SYS_alarm: *result = set_alarm((unsigned)first, pc); break;
#endif
    case SYS_setitimer:
        *result = set_interval(first, second ? second : &(struct itimerval){0}, third, pc);
        break;
    case SYS_getitimer: *result = set_interval(first, NULL, second, pc); break;
    case SYS_timer_create:
        *result = rtk_outcome(rtk_timer_create(rtk_self, first, second, third, pc));
        break;
    case SYS_timer_settime:
        *result = rtk_outcome(
            rtk_timer_set(rtk_self, first, (int)argument[1], third, (void *)argument[3], pc));
        break;
    case SYS_timer_gettime: *result = timer_gettime(timer, second); break;
    case SYS_timer_getoverrun: *result = timer_getoverrun(timer); break;
    case SYS_timer_delete: *result = timer_delete(timer); break;
    default: return false;
    }
    return true;
}
