// timerfd.c: a timerfd on the virtual clock. The kernel's timer behind it is never set.
//
// Nothing happens as a timer expires. Whoever looks at it next works out what has happened since.
#include "subject/detect/happens_before.h"
#include "subject/model/descriptors/create.h"
#include "subject/model/descriptors/table.h"
#include "subject/model/time.h"
#include "subject/run/elapsed.h"

#define SECOND_NS UINT64_C(1000000000)

typedef struct timer {
    rtk_description description;
    clockid_t clock;
    uint64_t next_ns; // Of the first expiry that `expiries` doesn't count, or RTK_NEVER.
    uint64_t interval_ns;
    uint64_t expiries; // Since the last read.
} timer;

static void catch_up(timer *it) {
    if (it->next_ns > rtk_elapsed.now_ns) return;
    uint64_t count = it->interval_ns ? (rtk_elapsed.now_ns - it->next_ns) / it->interval_ns + 1 : 1;
    it->next_ns = it->interval_ns ? it->next_ns + count * it->interval_ns : RTK_NEVER;
    // Linux lets a periodic timer rest until it is read, so only the first expiry is an edge.
    if (!it->expiries) rtk_description_notify(&it->description, POLLIN);
    it->expiries += count;
}

static uint32_t ready(rtk_description *description) {
    timer *it = (timer *)description;
    catch_up(it);
    return it->expiries ? POLLIN : 0;
}

static uint64_t due_ns(rtk_description *description) {
    const timer *it = (timer *)description;
    return it->expiries ? RTK_NEVER : it->next_ns;
}

static long take(const rtk_io *call, rtk_description *description, struct msghdr *message,
                 int flags) {
    (void)call, (void)flags;
    timer *it = (timer *)description;
    if (rtk_message_size(message) < sizeof it->expiries) return -EINVAL;
    if (!ready(description)) return -EAGAIN;
    rtk_message_scatter(message, &it->expiries, sizeof it->expiries);
    it->expiries = 0;
    return sizeof it->expiries;
}

static const rtk_description_kind kind = {"a timerfd", .ready = ready, .receive = take,
                                          .due_ns = due_ns};

long rtk_timerfd_create(const rtk_io *call, clockid_t clock, int flags) {
    rtk_description_step(call);
    long number = RTK_SYSCALL(SYS_timerfd_create, clock, flags);
    if (number < 0) return number;
    timer *it = rtk_description_new(&kind, sizeof *it);
    it->clock = clock == CLOCK_REALTIME_ALARM ? CLOCK_REALTIME : clock;
    it->next_ns = RTK_NEVER;
    return rtk_description_add_number(&it->description, (int)number);
}

static struct timespec span_of(uint64_t ns) {
    return (struct timespec){(time_t)(ns / SECOND_NS), (long)(ns % SECOND_NS)};
}

static bool is_valid(const struct timespec *time) {
    return time->tv_sec >= 0 && rtk_time_is_valid(time);
}

long rtk_timerfd_set(const rtk_io *call, int flags, const struct itimerspec *setting,
                     struct itimerspec *before) {
    if (!setting && !before) return -EFAULT;
    if (setting && (flags & ~(TFD_TIMER_ABSTIME | TFD_TIMER_CANCEL_ON_SET) ||
                    !is_valid(&setting->it_value) || !is_valid(&setting->it_interval)))
        return -EINVAL;
    rtk_description *description = rtk_description_enter(call, 0);
    if (!description)
        return setting
                   ? RTK_OUTSIDE_CALL(SYS_timerfd_settime, call->descriptor, flags, setting, before)
                   : RTK_OUTSIDE_CALL(SYS_timerfd_gettime, call->descriptor, before);
    if (description->kind != &kind) return -EINVAL;
    timer *it = (timer *)description;
    catch_up(it);
    struct itimerspec old = {
        span_of(it->interval_ns),
        span_of(it->next_ns == RTK_NEVER ? 0 : it->next_ns - rtk_elapsed.now_ns)};
    if (setting) {
        const struct timespec *first = &setting->it_value;
        uint64_t again_ns = rtk_deadline_after(&setting->it_interval);
        it->interval_ns = again_ns == RTK_NEVER ? INT64_MAX : again_ns - rtk_elapsed.now_ns;
        it->next_ns = !first->tv_sec && !first->tv_nsec ? RTK_NEVER
                      : flags & TFD_TIMER_ABSTIME       ? rtk_deadline_at(it->clock, first)
                                                        : rtk_deadline_after(first);
        it->expiries = 0;
        rtk_description_deliver(description, 0);
    }
    if (before) *before = old;
    if (!setting) rtk_description_pass_time(call, it->next_ns);
    return 0;
}
