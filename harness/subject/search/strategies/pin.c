// pin.c: writes a run as the lines of a `schedule` block, one for each slice in which one thread
// runs. A line names the slice's latest event that hadn't come earlier in the same slice, and
// counts the steps after that event, as in `loader until add victim in frame 2 +3`.
#include "subject/search/strategies/pin.h"

#include <string.h>

#include "common/base/hash.h"
#include "subject/base/format.h"
#include "subject/base/map.h"
#include "subject/run/elapsed.h"
#include "subject/search/strategies/strategies.h"

typedef struct slice {
    rtk_name word, object; // No word: its first step.
    uint32_t frame;
    uint64_t steps, steps_since;
    bool has_stopped, has_spawned;
} slice;

static struct {
    const rtk_strategy *inner;
    slice now;
    uint64_t lines;
    rtk_map seen; // The latest line, from 1, in which each event came.
    bool is_done;
} pin;

static void send(const rtk_thread *thread, const char *rest) {
    rtk_pin_record line;
    rtk_format(line.text, sizeof line.text, "%s%s", rtk_name_text(thread->name), rest);
    rtk_run_send(RTK_RECORD_PIN, &line, strlen(line.text) + 1);
    pin.lines++;
    pin.now = (slice){0};
}

static void send_until(const rtk_thread *thread) {
    const slice *it = &pin.now;
    char rest[RTK_MAX_MESSAGE], frame[32] = "", steps[32] = "";
    if (it->word && it->frame) rtk_format(frame, sizeof frame, " in frame %u", it->frame);
    if (it->steps_since) rtk_format(steps, sizeof steps, " +%lu", it->steps_since);
    rtk_format(rest, sizeof rest, " until %s%s%s%s%s",
               it->word ? rtk_name_text(it->word) : RTK_ANY_STEP, it->object ? " " : "",
               rtk_name_text(it->object), frame, steps);
    send(thread, rest);
}

// A line with no object would match that event of any object.
static bool is_first(rtk_name word, rtk_name object) {
    uint64_t *line =
        rtk_map_at(&pin.seen, rtk_hash_pair((uint64_t)word << 32 | object, rtk_elapsed.frame) | 1);
    bool first = *line != pin.lines + 1;
    *line = pin.lines + 1;
    return first;
}

static void note(const rtk_point *point) {
    slice *it = &pin.now;
    it->steps_since += it->steps++ > 0;
    if (!point->word) return;
    bool is_first_of_word = is_first(point->word, 0);
    if (point->object ? !is_first(point->word, point->object) : !is_first_of_word) return;
    *it = (slice){point->word, point->object,   rtk_elapsed.frame, it->steps,
                  0,           it->has_stopped, it->has_spawned};
}

static rtk_thread *pick(const rtk_decision *decision) {
    rtk_thread *self = decision->self, *next = rtk_strategy_pick(pin.inner, decision);
    if (pin.is_done || !rtk_pinned_has_begun() || decision->point.kind == RTK_POINT_ACCESS)
        return next;
    note(&decision->point);
    bool stops = decision->point.kind == RTK_POINT_STOP;
    // After the last choice the run is canonical, and one more line hands it over.
    bool is_last = !rtk_follow_has_more() && next == decision->canonical && (stops || next != self);
    if (next != self || is_last) {
        if (stops && !pin.now.has_stopped)
            send(self, "");
        else
            send_until(self);
        pin.is_done = is_last;
    } else {
        pin.now.has_stopped |= stops;
    }
    return next;
}

static uint64_t tell(const rtk_thread *self, const char *verb, uint64_t value) {
    char rest[64];
    rtk_format(rest, sizeof rest, " %s %lu", verb, value);
    if (!pin.is_done) send(self, rest);
    return value;
}

static uint64_t draw(rtk_thread *self, uint64_t bound, uint64_t seeded) {
    return tell(self, "draws", pin.inner->draw(self, bound, seeded));
}

static uint64_t choose(rtk_thread *self, uint64_t count) {
    return tell(self, "wakes", pin.inner->choose(self, count));
}

// `fails spawn` means the next one, so a line must first take the thread past any that succeed.
static bool rare_outcome(rtk_thread *self, rtk_rare_outcome which) {
    bool odd = pin.inner->rare_outcome(self, which);
    if (!odd || which != RTK_RARE_FAILED_SPAWN || pin.is_done) {
        pin.now.has_spawned |= which == RTK_RARE_FAILED_SPAWN;
        return odd;
    }
    if (pin.now.has_spawned) send_until(self);
    send(self, " fails spawn");
    return true;
}

static void finish(void) {
    bool went_on_early = pin.now.has_stopped;
    if (pin.is_done || !(pin.lines || went_on_early) || !pin.now.steps) return;
    if (went_on_early) send_until(rtk_run.last_thread);
    send(rtk_run.last_thread, "");
}

const rtk_strategy *rtk_pin_from(const rtk_strategy *inner) {
    static rtk_strategy pinner;
    pin.inner = inner;
    pinner = *inner;
    pinner.pick = pick;
    pinner.hears_all = true;
    pinner.draw = draw;
    pinner.choose = choose;
    pinner.rare_outcome = rare_outcome;
    rtk_run_on_end(finish);
    return &pinner;
}
