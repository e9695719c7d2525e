// realtime.c: virtual time never gets ahead of real time by more than a sleep can resolve.
#include "subject/play/realtime.h"

#include <linux/futex.h>
#include <time.h>

#include "subject/play/frames.h"
#include "subject/play/stop_signal.h"
#include "subject/run/elapsed.h"
#include "subject/sched/queues.h"
#include "subject/sched/scheduler.h"

enum { SHORTEST_SLEEP_NS = 200000, SECOND_NS = 1000000000 };

static uint64_t origin_ns, date;

void rtk_realtime_begin(void) {
    if (rtk_run.is_live) {
        origin_ns = rtk_real_now_ns();
        date = (uint64_t)RTK_REAL(time)(NULL);
    }
    rtk_tape_value(RTK_SOURCE("date"), &date, sizeof date);
    rtk_tape_value(RTK_SOURCE("seed"), &rtk_program_random.state, sizeof rtk_program_random.state);
}

uint64_t rtk_realtime_date(void) {
    return date;
}

uint64_t rtk_realtime_ns(void) {
    return rtk_real_now_ns() - origin_ns;
}

static noreturn void run_out_of_time(void) {
    if (rtk_frames_were_all_missed())
        rtk_run_give_up("the game was still before its first frame after %lu s of virtual time, "
                        "so it got none of the play",
                        rtk_run.request->end_ns / SECOND_NS);
    rtk_scheduler_end();
}

void rtk_realtime_reach(uint64_t time_ns) {
    if (rtk_run.request->end_ns && time_ns > rtk_run.request->end_ns) run_out_of_time();
    if (!rtk_run.is_live) return;
    for (uint64_t real_ns; time_ns > (real_ns = rtk_realtime_ns()) + SHORTEST_SLEEP_NS;) {
        uint64_t left_ns = time_ns - real_ns;
        struct timespec span = {(time_t)(left_ns / SECOND_NS), (long)(left_ns % SECOND_NS)};
        // A futex and not a sleep, since the host takes a thread in our own futex call for a parked
        // one.
        uint32_t never = 0;
        RTK_SYSCALL(SYS_futex, &never, FUTEX_WAIT_PRIVATE, 0, &span);
    }
}

void rtk_realtime_catch_up(rtk_source *source, uint64_t lag_ns) {
    rtk_tape_turn(source);
    uint64_t time_ns = rtk_run.is_live ? rtk_realtime_ns() : 0;
    if (time_ns > rtk_elapsed.now_ns + lag_ns)
        rtk_tape_add(source, &time_ns, sizeof time_ns);
    else
        time_ns = 0;
    while (rtk_entry_copy(rtk_tape_take(source), &time_ns, sizeof time_ns)) continue;
    if (time_ns) rtk_advance_time(time_ns);
    rtk_stop_signal_deliver();
}
