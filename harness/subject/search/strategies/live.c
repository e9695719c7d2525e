// live.c: the schedule of a game that someone is playing. It is the canonical one, except that a
// thread which computes for long gives way, as it would on a real processor.
#include "subject/run/elapsed.h"
#include "subject/sched/play_listener.h"
#include "subject/sched/queues.h"
#include "subject/search/strategies/strategies.h"

enum {
    TURN_NS = 4000000,
    // A turn that was long only because the machine was busy is left alone, since a rebuilt game
    // couldn't repeat that switch.
    STEPS_IN_A_TURN = 200000,
    STEPS_OF_A_BUSY_TURN = 20000,
    POINTS_BETWEEN_LOOKS = 32,
    MARK_EVERY_NS = 400000000,
    WAIT_FOR_BUSY_NS = 200000000,
};

static struct {
    uint64_t turn_began_ns, turn_began_at, last_mark_ns;
    uint32_t marked_frame, points;
} live;

// A play that is cut off ends at its last mark. If the game hung, that mark should lie in the busy
// thread, and not in the audio thread, which has a short turn now and then.
static void mark_if_due(uint64_t real_ns, bool is_busy) {
    if (live.marked_frame == rtk_elapsed.frame) {
        if (real_ns - live.last_mark_ns < MARK_EVERY_NS + (is_busy ? 0 : WAIT_FOR_BUSY_NS)) return;
        rtk_current_play.mark();
    }
    live.marked_frame = rtk_elapsed.frame;
    live.last_mark_ns = real_ns;
}

static rtk_thread *relief(uint64_t real_ns) {
    if (real_ns - live.turn_began_ns < TURN_NS ||
        rtk_elapsed.steps - live.turn_began_at < STEPS_IN_A_TURN)
        return NULL;
    rtk_thread *sleeper = rtk_first_sleeper();
    bool is_overdue = sleeper && sleeper->sched.wait.deadline_ns <= real_ns;
    return is_overdue ? sleeper : rtk_queue_first(RTK_THREAD_READY);
}

static rtk_thread *pick(const rtk_decision *decision) {
    rtk_thread *next = decision->canonical;
    bool would_stay = next == decision->self && decision->can_stay;
    if (would_stay && decision->point.kind != RTK_POINT_ACCESS &&
        ++live.points % POINTS_BETWEEN_LOOKS)
        return next;
    uint64_t real_ns = rtk_current_play.real_ns();
    mark_if_due(real_ns,
                would_stay && rtk_elapsed.steps - live.turn_began_at >= STEPS_OF_A_BUSY_TURN);
    if (would_stay && !(next = relief(real_ns))) return decision->self;
    live.turn_began_ns = real_ns;
    live.turn_began_at = rtk_elapsed.steps;
    return next;
}

const rtk_strategy rtk_strategy_live = {.pick = pick};
