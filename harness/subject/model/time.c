// time.c: converts between the program's clocks and the scheduler's virtual time.
#include "subject/model/time.h"

#include <errno.h>

#include "subject/model/entropy.h"
#include "subject/model/frameworks.h"
#include "subject/model/varied.h"
#include "subject/model/waits.h"
#include "subject/run/elapsed.h"
#include "subject/sched/play_listener.h"
#include "subject/sched/portable.h"
#include "subject/sched/queues.h"
#include "subject/sched/scheduler.h"
#include "subject/sched/setup.h"

#define SECOND_NS UINT64_C(1000000000)

static bool is_wall(clockid_t clock) {
    return clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE || clock == CLOCK_TAI;
}

// What each clock shows as a run starts: some way after boot, and some second of 2020. The second
// is drawn, so that a program which seeds itself from the time gets other numbers in each run.
static uint64_t origin_ns(clockid_t clock) {
    enum { START_OF_2020 = 1577836800, SINCE_BOOT = 1000 };
    static uint64_t wall_origin;
    if (!is_wall(clock)) return SINCE_BOOT * SECOND_NS;
    if (wall_origin) return wall_origin * SECOND_NS;
    wall_origin = rtk_run.is_play ? rtk_current_play.date_s()
                                  : START_OF_2020 + rtk_draw_in_passing(rtk_self, RTK_START_TIMES);
    return wall_origin * SECOND_NS;
}

// A time that is centuries away means "never" to the programs that give it.
static uint64_t nanoseconds(const struct timespec *time) {
    if (time->tv_sec < 0) return 0;
    if ((uint64_t)time->tv_sec >= INT64_MAX / SECOND_NS) return RTK_NEVER;
    return (uint64_t)time->tv_sec * SECOND_NS + (uint64_t)time->tv_nsec;
}

uint64_t rtk_deadline_at(clockid_t clock, const struct timespec *time) {
    uint64_t ns = time ? nanoseconds(time) : RTK_NEVER;
    if (ns == RTK_NEVER) return RTK_NEVER;
    if (is_wall(clock)) rtk_setup_note_date_use();
    rtk_run.search->had_choice |= is_wall(clock);
    uint64_t start_ns = origin_ns(clock) + rtk_lead.origin_ns + rtk_lead.work_ns;
    return ns > start_ns ? ns - start_ns : 0;
}

uint64_t rtk_deadline_after(const struct timespec *span) {
    uint64_t ns = span ? nanoseconds(span) : RTK_NEVER;
    return __builtin_add_overflow(ns, rtk_elapsed.now_ns, &ns) ? RTK_NEVER : ns;
}

struct timespec rtk_time_on(rtk_thread *self, clockid_t clock, uintptr_t pc) {
    // Processor time counts only the time that clock reads have taken, and so leaves out sleeps.
    static uint64_t read_ns;
    uint64_t ns = rtk_read_clock_ns(self, pc);
    read_ns += RTK_CLOCK_READ_NS;
    bool counts_work =
        clock < 0 || clock == CLOCK_PROCESS_CPUTIME_ID || clock == CLOCK_THREAD_CPUTIME_ID;
    if (is_wall(clock) && rtk_setup_minds_date() && !rtk_framework_made_call(pc))
        rtk_setup_note_date_use();
    if (is_wall(clock)) rtk_entropy_note_use(pc);
    if (RTK_UNLIKELY(rtk_is_compared)) rtk_varied_read_clock(self, pc);
    ns = (counts_work ? read_ns : ns + origin_ns(clock) + rtk_lead.origin_ns) + rtk_lead.work_ns;
    return (struct timespec){(time_t)(ns / SECOND_NS), (long)(ns % SECOND_NS)};
}

int rtk_sleep(rtk_thread *self, clockid_t clock, int flags, const struct timespec *time,
              struct timespec *left, uintptr_t pc) {
    if (!rtk_time_is_valid(time) || time->tv_sec < 0) return EINVAL;
    rtk_portable_beat(self, pc);
    bool is_absolute = flags & TIMER_ABSTIME;
    uint64_t deadline_ns = is_absolute ? rtk_deadline_at(clock, time) : rtk_deadline_after(time);
    rtk_wait wait = {NULL, deadline_ns, "the end of an endless sleep", .pc = pc};
    rtk_wait_end end;
    while ((end = rtk_wait_in_call(self, wait, RTK_RESTART_NEVER)) == RTK_WAIT_WOKEN) continue;
    if (rtk_run.is_play) rtk_current_play.sleep_ended();
    if (end == RTK_WAIT_TIMED_OUT) return 0;
    // The kernel works this out before the handler runs, which may take time of its own.
    uint64_t ended_ns = self->model.signals.interrupted_ns;
    uint64_t ns = deadline_ns > ended_ns ? deadline_ns - ended_ns : 0;
    if (left && !is_absolute)
        *left = deadline_ns == RTK_NEVER
                    ? *time
                    : (struct timespec){(time_t)(ns / SECOND_NS), (long)(ns % SECOND_NS)};
    return EINTR;
}
