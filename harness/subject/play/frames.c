// frames.c: counts frames, hashes each one's state, and tells the host of a play's.
#include "subject/play/frames.h"

#include "subject/base/digest.h"
#include "subject/model/events.h"
#include "subject/model/output.h"
#include "subject/model/platform.h"
#include "subject/play/file_reads.h"
#include "subject/play/pixels.h"
#include "subject/play/realtime.h"
#include "subject/play/stop_signal.h"
#include "subject/run/elapsed.h"
#include "subject/sched/scheduler.h"
#include "subject/search/campaign.h"

static struct {
    uint64_t state, picture;
    bool by_probes, by_function, is_open, has_ended_one;
} frames;

static void log_state(const rtk_thread *self) {
    char text[17] = "";
    for (int i = 0; i < 16; i++) text[i] = "0123456789abcdef"[frames.state >> (60 - 4 * i) & 15];
    if (frames.state) rtk_run_log_event(self, rtk_name_of("state"), rtk_name_of(text), 0);
}

static void send_and_maybe_end(rtk_frame_record *record) {
    rtk_file_reads_look(); // A play may end here, and must then hold all that the game has read.
    record->is_last |= rtk_stop_signal_cuts_play();
    record->time_ns = rtk_elapsed.now_ns;
    if (rtk_run.request->sends_frames) rtk_run_send(RTK_RECORD_FRAME, record, sizeof *record);
    if (record->frame && rtk_pixels_are_wanted()) rtk_pixels_send(record->frame);
    if (record->is_last) rtk_scheduler_end();
}

static uint64_t picture_hash(void) {
    if (!frames.picture) return 0;
    return RTK_PICTURE_HASH_FORM << RTK_PICTURE_HASH_BITS |
           frames.picture >> (64 - RTK_PICTURE_HASH_BITS);
}

static void close_frame(const rtk_thread *self) {
    log_state(self);
    if (frames.picture && rtk_output_is_compared()) rtk_output_compare_picture(frames.picture);
    if (rtk_run.is_play) {
        rtk_realtime_catch_up(RTK_SOURCE("frame clock"), 0);
        rtk_scheduler_renew_limit();
    }
    rtk_frame_record record = {
        .frame = rtk_elapsed.frame,
        .is_last = rtk_run.request->frames && rtk_elapsed.frame >= rtk_run.request->frames,
        .steps = rtk_elapsed.steps + self->steps - self->sched.counted_steps,
        .state = frames.state,
        .picture = picture_hash(),
    };
    frames.state = frames.picture = 0;
    frames.is_open = false;
    frames.has_ended_one = true;
    send_and_maybe_end(&record);
    if (rtk_run.is_play) rtk_frames_give_up_if_due();
}

static void open_frame(void) {
    frames.is_open = true;
    rtk_event_next_frame();
    if (rtk_elapsed.frame == rtk_run.request->stop_frame) retake_stop();
    if (rtk_elapsed.frame == rtk_run.request->from_frame) rtk_workers_branch();
}

void rtk_frames_begin(rtk_thread *self) {
    rtk_platform_before_frame(self);
    // A program may mark only where its frames begin.
    if (frames.is_open) close_frame(self);
    frames.by_probes = true;
    open_frame();
}

void rtk_frames_end(rtk_thread *self, uintptr_t pc) {
    rtk_platform_before_frame(self);
    if (frames.is_open) close_frame(self);
    rtk_event_frame_ended(self, pc);
}

void rtk_frames_leave_to_function(void) {
    frames.by_function = true;
}

bool rtk_frames_are_by_function(void) {
    return frames.by_function;
}

void rtk_frames_wait_for_display(rtk_thread *self, uintptr_t pc) {
    enum { REFRESH_NS = 16666667, LEAST_FRAME_NS = 1000000 };
    static uint64_t shown_ns;
    if (!rtk_run.is_play && rtk_elapsed.now_ns - shown_ns < LEAST_FRAME_NS)
        rtk_platform_wait(self, NULL, shown_ns + REFRESH_NS, "", pc);
    shown_ns = rtk_elapsed.now_ns;
}

void rtk_frames_shown(rtk_thread *self, uintptr_t pc) {
    if (frames.by_probes || frames.by_function) return;
    if (!frames.is_open) open_frame();
    rtk_frames_end(self, pc);
    if (!frames.is_open) open_frame();
}

void rtk_frames_add_state(const void *memory, size_t size) {
    frames.state = rtk_digest(frames.state, memory, size);
}

void rtk_frames_add_picture(const void *memory, size_t size) {
    frames.picture = rtk_digest(frames.picture, memory, size);
}

uint32_t rtk_frames_under_way(void) {
    return rtk_elapsed.frame + !frames.is_open;
}

bool rtk_frames_are_none(void) {
    return !frames.has_ended_one;
}

bool rtk_frames_were_all_missed(void) {
    return rtk_tape_plays() && !rtk_elapsed.frame && rtk_tape_peek(RTK_SOURCE("frame clock"));
}

void rtk_frames_give_up_if_due(void) {
    const rtk_tape_entry *refusal = rtk_tape_peek(RTK_SOURCE(RTK_SOURCE_GAVE_UP));
    if (!refusal || rtk_elapsed.frame < refusal->frame) return;
    char reason[RTK_MAX_MESSAGE] = "";
    rtk_entry_copy(refusal, reason, sizeof reason - 1);
    rtk_run_give_up("the play goes no further, since `retake record` gave up here: %s", reason);
}

void rtk_frames_mark(void) {
    send_and_maybe_end(&(rtk_frame_record){.steps = rtk_elapsed.steps});
}
