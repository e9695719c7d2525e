// watch.c: one thread does it all. The window is served whenever the replay gives a picture or
// tells of its progress, and the replay waits for as long as a picture isn't taken.
#include "host/watch/watch.h"

#include <inttypes.h>
#include <signal.h>
#include <uv.h>

#include "host/engine/pictures.h"
#include "host/supervise/interrupt.h"
#include "host/watch/reel.h"
#include "host/watch/window.h"

enum {
    FRAMES_AHEAD = 8,   // Of the one on show.
    FRAMES_BEHIND = 60, // A pass starts drawing this far before the frame that is sought.
    NEAR_FRAMES = 300,  // It is quicker to draw this many than to start again.
    IDLE_MS = 2,
    // The next picture may be a long way off, and only an interrupt stops a replay before it. This
    // one is told from the user's by a signal that retake never catches.
    OWN_INTERRUPT = SIGHUP,
};
#define SLOWEST (1.0 / 16)
#define FASTEST 16.0

typedef struct watching {
    const rtk_play *play;
    rtk_window *window;
    rtk_reel reel;
    uint32_t last;       // The play's last frame.
    uint32_t earliest;   // The first frame that this pass can still show.
    bool has_pass_ended; // By itself, so the reel has the last picture.
    bool draws_all;      // An earlier pass left out drawing that it needed.

    uint32_t shown, sought; // Frames, or 0.
    double clock_ns, speed; // The play's own time, and how fast that goes.
    uint64_t ticked_ns;
    bool is_paused, was_controlled, is_closed, needs_pass;
} watching;

static const rtk_still *newest(const watching *it) {
    return rtk_reel_at(&it->reel, UINT32_MAX);
}

// Where the user is, or is about to be.
static uint32_t position(const watching *it) {
    return it->sought ? it->sought : it->shown;
}

static uint64_t time_of(const watching *it, uint32_t frame) {
    const rtk_frame *found = rtk_play_frame(it->play, frame < it->last ? frame : it->last);
    return found ? found->time_ns : 0;
}

static bool is_at_end(const watching *it) {
    return it->has_pass_ended && !it->sought && (!newest(it) || it->shown >= newest(it)->frame);
}

static void seek(watching *it, double frame) {
    it->sought = frame < 1 ? 1 : frame > it->last ? it->last : (uint32_t)frame;
}

static void skip(watching *it, double seconds) {
    uint32_t frame = position(it);
    double time_ns = (double)time_of(it, frame) + seconds * 1e9;
    while (seconds < 0 && frame > 1 && (double)time_of(it, frame) > time_ns) frame--;
    while (seconds > 0 && frame < it->last && (double)time_of(it, frame) < time_ns) frame++;
    seek(it, frame);
}

static void obey(watching *it, rtk_control control, double amount) {
    it->was_controlled = true;
    switch (control) {
    case RTK_CONTROL_NONE: break;
    case RTK_CONTROL_CLOSE: it->is_closed = true; break;
    case RTK_CONTROL_PAUSE:
        if (is_at_end(it)) seek(it, 1);
        it->is_paused = !it->is_paused;
        break;
    case RTK_CONTROL_STEP:
        it->is_paused = true;
        seek(it, position(it) + amount);
        break;
    case RTK_CONTROL_SKIP: skip(it, amount); break;
    case RTK_CONTROL_SPEED:
        if (it->speed * amount >= SLOWEST && it->speed * amount <= FASTEST) it->speed *= amount;
        break;
    case RTK_CONTROL_SEEK: seek(it, amount * it->last); break;
    }
}

static void show(watching *it, const rtk_still *still) {
    if (still->frame == it->shown) return;
    rtk_image image = rtk_still_image(still);
    rtk_window_show(it->window, &image);
    rtk_image_free(&image);
    it->shown = still->frame;
}

static void follow_seek(watching *it) {
    const rtk_still *last = newest(it);
    uint32_t reached = last ? last->frame : it->earliest;
    bool is_far = !it->has_pass_ended && it->sought > reached + NEAR_FRAMES + reached / 4;
    it->needs_pass |= it->sought < it->earliest || is_far;
    if (it->needs_pass || !last || (it->sought > reached && !it->has_pass_ended)) return;
    const rtk_still *still = rtk_reel_at(&it->reel, it->sought);
    show(it, still);
    it->clock_ns = (double)still->time_ns;
    it->sought = 0;
}

// If the replay can't keep up, the clock waits for it.
static void play_on(watching *it, uint64_t passed_ns) {
    const rtk_still *still = rtk_reel_at(&it->reel, it->shown), *last = newest(it);
    if (!still) return;
    it->clock_ns += (double)passed_ns * it->speed;
    while (still < last && (double)still[1].time_ns <= it->clock_ns) still++;
    if (still == last) it->clock_ns = (double)last->time_ns;
    show(it, still);
}

static void describe(const watching *it, rtk_text *out) {
    rtk_text_printf(out, "frame %" PRIu32 " of %" PRIu32 ", %.1f s", it->shown, it->last,
                    (double)time_of(it, it->shown) / 1e9);
    if (it->speed != 1) rtk_text_printf(out, ", speed %g", it->speed);
    if (it->is_paused) rtk_text_puts(out, ", paused");
    if (it->sought) rtk_text_printf(out, ", going to frame %" PRIu32, it->sought);
    rtk_text_puts(out, " - retake");
}

// False once this pass is of no more use.
static bool serve(watching *it) {
    double amount = 0;
    for (rtk_control control; (control = rtk_window_poll(it->window, &amount));)
        obey(it, control, amount);
    it->is_closed |= rtk_interrupted && rtk_interrupted != OWN_INTERRUPT;
    uint64_t now_ns = uv_hrtime();
    if (it->sought)
        follow_seek(it);
    else if (!it->is_paused)
        play_on(it, now_ns - it->ticked_ns);
    it->ticked_ns = now_ns;
    it->is_paused |= is_at_end(it);

    rtk_text title = {0};
    describe(it, &title);
    rtk_window_update(it->window, title.bytes, (double)position(it) / it->last);
    rtk_text_free(&title);
    return !it->is_closed && !it->needs_pass;
}

static bool take(void *context, const rtk_frame *frame, const rtk_image *image) {
    watching *it = context;
    size_t count = it->reel.stills.count;
    rtk_reel_add(&it->reel, frame, image, position(it));
    if (it->reel.stills.count <= count) it->earliest = it->reel.stills.items->frame;
    for (; serve(it); uv_sleep(IDLE_MS))
        if (frame->frame < (uint64_t)position(it) + FRAMES_AHEAD) return true;
    return false;
}

static void serve_meanwhile(void *context, uint64_t runs, uint64_t steps) {
    (void)runs, (void)steps;
    if (!serve(context) && !rtk_interrupted) rtk_interrupted = OWN_INTERRUPT;
}

// Whatever this returns, the caller frees `out`. True if the replay ran to its end.
static bool make_pass(watching *it, const rtk_subject *subject, const rtk_replay_task *task,
                      rtk_replayed *out) {
    rtk_reel_clear(&it->reel);
    it->sought = position(it);
    it->earliest = it->sought > FRAMES_BEHIND ? it->sought - FRAMES_BEHIND : 1;
    it->needs_pass = it->has_pass_ended = false;
    rtk_picture_sink sink = {
        {it->earliest, UINT32_MAX, 1, .draws_all = it->draws_all}, take, it, .stops_at_miss = true};
    rtk_replay_task drawn = *task;
    drawn.pictures = &sink;
    rtk_error unused; // Nothing is recorded.
    rtk_replay(subject, &drawn, out, &unused);
    if (rtk_interrupted == OWN_INTERRUPT) rtk_interrupted = 0;
    it->is_closed |= rtk_interrupted != 0;
    it->needs_pass |= sink.missed_frame && !it->draws_all;
    it->draws_all |= sink.missed_frame != 0;
    it->has_pass_ended = !it->needs_pass && !it->is_closed;
    return it->has_pass_ended;
}

bool rtk_watch_replay(const rtk_subject *subject, const rtk_replay_task *task, uint32_t first_frame,
                      rtk_replayed *out, rtk_error *error) {
    *out = (rtk_replayed){0};
    watching it = {.play = &task->stored->run.play,
                   .window = rtk_window_open(error),
                   .last = rtk_play_last_frame(&task->stored->run.play),
                   .sought = first_frame ? first_frame : 1,
                   .speed = 1,
                   .is_paused = first_frame != 0,
                   .was_controlled = first_frame != 0};
    if (!it.window) return false;
    if (task->last_frame && task->last_frame < it.last) it.last = task->last_frame;
    rtk_subject watched = *subject;
    watched.progress = (rtk_progress_sink){serve_meanwhile, &it};

    bool has_verdict = false;
    do {
        rtk_replayed pass;
        bool is_whole = make_pass(&it, &watched, task, &pass);
        rtk_replayed_free(has_verdict ? &pass : out);
        if (!has_verdict) *out = pass;
        has_verdict |= is_whole;
        watched.echo = NULL;
        if (is_whole && !newest(&it)) break; // It shows nothing, or ends before that frame.
        // Left alone, the window closes at the end, as a video player's does.
        rtk_interrupt_catch();
        while (serve(&it) && (it.was_controlled || !is_at_end(&it))) uv_sleep(IDLE_MS);
        rtk_interrupt_release();
    } while (it.needs_pass && !it.is_closed);

    bool showed_nothing = has_verdict && !it.shown && out->run.verdict == RTK_OK;
    if (!has_verdict)
        rtk_run_make_inconclusive(&out->run, "you left the replay at frame %" PRIu32 " of %" PRIu32,
                                  it.shown, it.last);
    rtk_reel_clear(&it.reel);
    rtk_window_close(it.window);
    return !showed_nothing || rtk_refuse_no_pictures(error);
}
