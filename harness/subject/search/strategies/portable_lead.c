// portable_lead.c: the schedule of a light build. A thread that spins or computes for long gives
// way, as it would on a real processor, and each such switch is logged as a portable choice.
//
// A live game goes by the real clock. A run on a play's input has none, so there a thread gives way
// only when it spins or seems never to end, and the run is nearly the canonical one.
#include <time.h>

#include "subject/run/callers.h"
#include "subject/run/elapsed.h"
#include "subject/sched/play_listener.h"
#include "subject/sched/queues.h"
#include "subject/sched/threads.h"
#include "subject/sched/ticks.h"
#include "subject/search/strategies/portable.h"

enum {
    TURN_NS = 4000000,
    // The thread that draws may use a whole frame. Sound has a cushion of more than twice this.
    TURN_OF_A_FRAME_NS = 16000000,
    TURN_OF_A_LOOP_NS = 1000000,
    TURN_WITH_NO_CLOCK_NS = 250000000,
    // With no clock, a turn is measured by its ticks and by this for each point.
    POINT_NS = 1000,
    // The atomics from one point to the next. A loop with up to six is seen at the same one each
    // time.
    ATOMICS_IN_A_POINT = 60,
    // The same for locks and unlocks, since to read the real clock takes longer than one of those.
    LOCKS_BETWEEN_LOOKS = 12,
    OTHER_POINTS_IN_A_LOOP = 8,
    POINTS_IN_A_SPIN = 16,
    ROUNDS_BETWEEN_PRINTS = 64,
    LONGEST_SPIN_NS = 100000, // That so many points take, if the loop does no work.
    YIELDS_IN_A_SPIN = 64,
    LONGEST_IDLE_YIELD_NS = 20000,
    REST_NS = 100000,
    MARK_EVERY_NS = 400000000,
    WAIT_FOR_BUSY_NS = 200000000,
};

static struct {
    uint64_t turn_began_ns, overruled_since_ns, work_ns;
    uint32_t drawer, frame; // The thread that began the latest frame, and that frame.
    uint64_t last_mark_ns;
    uint32_t locks;
    uint32_t spun_turns; // In a row.
    struct {
        uintptr_t pc, address;
        uint32_t points, misses, rounds;
        uint64_t since_ns, print;
    } loop;
    uint64_t last_yield_ns;
    uint32_t idle_yields;
} lead;

static uint64_t clock_ns(void) {
    return rtk_run.is_live ? rtk_current_play.real_ns() : lead.work_ns;
}

static void log_choice(const rtk_thread *self, rtk_choice_kind kind, const rtk_thread *next) {
    const rtk_position *position = rtk_position_of(self);
    rtk_run_log_whole_choice((rtk_choice){self->id, kind, rtk_position_step(position),
                                          (uint64_t)position->calls << 32 | next->id});
}

static rtk_thread *sleeper_due_by(uint64_t time_ns) {
    rtk_thread *sleeper = rtk_may_have_sleeper() ? rtk_first_sleeper() : NULL;
    return sleeper && sleeper->sched.wait.deadline_ns <= time_ns ? sleeper : NULL;
}

// Who should take over from a thread that gives way. May be NULL.
static rtk_thread *relief(uint64_t now_ns) {
    rtk_thread *ready = rtk_queue_first(RTK_THREAD_READY);
    // With no clock, the sleepers are due once each thread has spun or run for long.
    bool wakes = rtk_run.is_live || !ready || lead.spun_turns > rtk_threads_live();
    rtk_thread *sleeper = wakes ? sleeper_due_by(rtk_run.is_live ? now_ns : RTK_NEVER) : NULL;
    return sleeper ? sleeper : ready;
}

static bool has_run_long(const rtk_thread *self, uint64_t now_ns) {
    uint64_t turn_ns = !rtk_run.is_live          ? TURN_WITH_NO_CLOCK_NS
                       : self->id == lead.drawer ? TURN_OF_A_FRAME_NS
                                                 : TURN_NS;
    return now_ns - lead.turn_began_ns >= turn_ns;
}

// Whether the thread keeps coming back to one point, too quickly to do much in between.
static bool is_in_tight_loop(const rtk_point *point, uint64_t now_ns) {
    if (point->pc != lead.loop.pc || point->address != lead.loop.address) {
        if (++lead.loop.misses > OTHER_POINTS_IN_A_LOOP || !lead.loop.pc)
            lead.loop = (__typeof__(lead.loop)){point->pc, point->address, .since_ns = now_ns};
        return false;
    }
    lead.loop.misses = 0;
    if (++lead.loop.points % POINTS_IN_A_SPIN) return false;
    bool is_quick = now_ns - lead.loop.since_ns < LONGEST_SPIN_NS;
    lead.loop.since_ns = now_ns;
    return is_quick;
}

// Such a loop spins if its registers and stack stay the same. It may still be writing memory that
// we can't see, so this only decides who runs, and is never a finding.
static bool stands_still(const rtk_decision *decision) {
    // To unwind is slow, so a loop that works is looked at less and less.
    uint32_t round = ++lead.loop.rounds;
    if (round & (round - 1) && round % ROUNDS_BETWEEN_PRINTS) return false;
    uint64_t before = lead.loop.print;
    lead.loop.print = rtk_callers_fingerprint(decision->self, decision->point.pc);
    if (!before || before != lead.loop.print) return false;
    lead.loop.pc = 0;
    return true;
}

// A checked replay must make each operation of a spin, and takes far longer over it. So while every
// thread that can run only spins, a live game mostly rests.
static void rest_if_all_spin(const rtk_thread *next) {
    if (!rtk_run.is_live || (next && lead.spun_turns < rtk_threads_live())) return;
    RTK_SYSCALL(SYS_nanosleep, &(struct timespec){.tv_nsec = next ? 4 * REST_NS : REST_NS});
}

// The scheduler offers a sleeper once threads have yielded many times in a row.
static bool only_yields(const rtk_decision *decision, uint64_t now_ns) {
    lead.idle_yields =
        now_ns - lead.last_yield_ns < LONGEST_IDLE_YIELD_NS ? lead.idle_yields + 1 : 0;
    lead.last_yield_ns = now_ns;
    return rtk_thread_sleeps(decision->canonical) &&
           (lead.idle_yields >= YIELDS_IN_A_SPIN || !rtk_run.is_live);
}

// Threads that keep each other busy must not hold up a sleeper. Nor may one that is always late,
// such as a slow sound callback, hold them up for longer than a frame.
static rtk_thread *late_or(rtk_thread *usual, uint64_t now_ns) {
    rtk_thread *late = rtk_run.is_live && now_ns > TURN_NS && !rtk_thread_sleeps(usual)
                           ? sleeper_due_by(now_ns - TURN_NS)
                           : NULL;
    if (late && !lead.overruled_since_ns) lead.overruled_since_ns = now_ns;
    if (late && now_ns - lead.overruled_since_ns < TURN_OF_A_FRAME_NS) return late;
    lead.overruled_since_ns = 0;
    return usual;
}

static rtk_thread *choose(const rtk_decision *decision, rtk_thread *usual, uint64_t now_ns) {
    rtk_thread *self = decision->self;
    if (decision->point.kind == RTK_POINT_YIELD && only_yields(decision, now_ns))
        return decision->canonical;
    if (decision->point.kind >= RTK_POINT_TURN_END) {
        lead.spun_turns = 0;
        return late_or(usual, now_ns);
    }
    bool loops = is_in_tight_loop(&decision->point, now_ns),
         spins = loops && stands_still(decision);
    // One that counts its tries is most likely waiting too.
    bool has_tried_long =
        loops && rtk_run.is_live && now_ns - lead.turn_began_ns >= TURN_OF_A_LOOP_NS;
    if (!spins && !has_tried_long && !has_run_long(self, now_ns)) return self;
    rtk_thread *next = relief(now_ns);
    if (spins) rest_if_all_spin(next);
    lead.spun_turns = spins || !rtk_run.is_live ? lead.spun_turns + 1 : 0;
    return next ? next : self;
}

// A play that is cut off ends at its last mark. If the game hung, that mark should lie in the busy
// thread, and not in the audio thread, which has a short turn now and then.
static bool is_due_to_mark(const rtk_thread *self, uint64_t now_ns) {
    if (lead.frame != rtk_elapsed.frame) {
        lead.frame = rtk_elapsed.frame;
        lead.drawer = self->id;
        lead.last_mark_ns = now_ns;
    }
    bool is_busy = now_ns - lead.turn_began_ns >= TURN_NS;
    if (!rtk_run.is_live ||
        now_ns - lead.last_mark_ns < MARK_EVERY_NS + (is_busy ? 0 : WAIT_FOR_BUSY_NS))
        return false;
    lead.last_mark_ns = now_ns;
    return true;
}

static rtk_thread *go_on(const rtk_thread *self, rtk_thread *next) {
    if (next != self || self->state != RTK_THREAD_RUNNING) {
        // A sleeper's turn begins once the real clock has reached its deadline.
        uint64_t now_ns = clock_ns(), deadline_ns = next->sched.wait.deadline_ns;
        bool waits = rtk_run.is_live && rtk_thread_sleeps(next) && deadline_ns > now_ns;
        lead.turn_began_ns = waits ? deadline_ns : now_ns;
        if (rtk_thread_sleeps(next)) lead.spun_turns = 0;
    }
    rtk_portable_grant(next, ATOMICS_IN_A_POINT - 1);
    return next;
}

// The real clock may be a little short of the deadline at which a turn began.
static uint64_t now_in_turn_ns(void) {
    uint64_t now_ns = clock_ns();
    return now_ns > lead.turn_began_ns ? now_ns : lead.turn_began_ns;
}

static rtk_thread *pick(const rtk_decision *decision) {
    rtk_thread *self = decision->self, *next = rtk_portable_forced();
    if (rtk_run.request->last_step && rtk_elapsed.steps >= rtk_run.request->last_step)
        rtk_scheduler_end();
    rtk_ticks_follow(self);
    if (next) return go_on(self, next);
    self->sched.spin_check.steps_left = 0;
    rtk_thread *usual = rtk_portable_usual(decision);
    rtk_weight weight = rtk_portable_weigh(&decision->point);
    if (weight == RTK_UNCOUNTED) return usual;
    rtk_position_advance(self, weight);
    lead.work_ns += POINT_NS;
    bool is_lock =
        decision->point.kind == RTK_POINT_UNLOCK || decision->point.effect >= RTK_EFFECT_LOCK;
    if (is_lock && ++lead.locks % LOCKS_BETWEEN_LOOKS) return self;
    uint64_t now_ns = now_in_turn_ns();
    bool marks = is_due_to_mark(self, now_ns);
    next = choose(decision, usual, now_ns);
    if (next != usual || marks) log_choice(self, RTK_CHOICE_AT_SYNC, next);
    if (marks) rtk_current_play.mark();
    return go_on(self, next);
}

static bool on_tick(const rtk_look *look) {
    rtk_thread *self = look->self;
    lead.work_ns += (uint64_t)look->ticks * RTK_TICK_NS;
    uint64_t now_ns = now_in_turn_ns();
    rtk_thread *other = relief(now_ns);
    bool gives_way = other && (look->is_spinning || has_run_long(self, now_ns));
    bool marks = is_due_to_mark(self, now_ns);
    rtk_thread *next = gives_way ? other : self;
    if (gives_way || marks) log_choice(self, RTK_CHOICE_BETWEEN_SYNCS, next);
    if (gives_way) lead.spun_turns++;
    if (marks) rtk_current_play.mark();
    rtk_portable_switch(self, next, look->pc);
    // Two looks are enough, unless the second came at another instruction of a spin.
    return other && !gives_way;
}

static void begin(void) {
    rtk_light.is_portable = rtk_stops.at_unlocks = true;
    rtk_run_log_whole_choice((rtk_choice){.kind = RTK_CHOICE_AT_SYNC});
    rtk_ticks_listen(on_tick);
}

const rtk_strategy rtk_strategy_portable_lead = {.begin = begin, .pick = pick, .hears_all = true};
