// listener.c: connects the scheduler's calls to a play's frames and its real time.
#include "subject/play/frames.h"
#include "subject/play/realtime.h"
#include "subject/play/stop_signal.h"
#include "subject/sched/play_listener.h"

// Each skip of a live clock is recorded as an input, so a read skips only if it is this far behind.
enum { CLOCK_LAG_NS = 2000000 };

static void program_ends(void) {
    if (rtk_frames_were_all_missed())
        rtk_run_give_up("the game ended before its first frame, so it got none of the play");
    if (rtk_run.is_play && rtk_frames_are_none() && !rtk_run.has_finding)
        rtk_run_give_up(
            "the game showed no frame, so the play proves nothing; retake sees those of "
            "SDL, OpenGL and X11, and --frame-at FUNCTION marks any others");
}

static void clock_was_read(void) {
    rtk_realtime_catch_up(RTK_SOURCE("clock"), CLOCK_LAG_NS);
}

const rtk_play_listener rtk_current_play = {
    .program_ends = program_ends,
    .run_begins = rtk_realtime_begin,
    .time_will_reach = rtk_realtime_reach,
    .clock_was_read = clock_was_read,
    .sleep_ended = rtk_stop_signal_deliver,
    .date_s = rtk_realtime_date,
    .real_ns = rtk_realtime_ns,
    .mark = rtk_frames_mark,
};
