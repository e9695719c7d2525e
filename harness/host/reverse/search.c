// search.c: runs spans of the history with the traps set, the latest first, until one has a hit.
//
// The first spans are short, as a hit is often near. Once they reach back to a lasting checkpoint,
// each core takes one span between two of those.
#include "host/reverse/search.h"

#include <errno.h>
#include <sys/wait.h>
#include <unistd.h>
#include <uv.h>

enum { GROWTH = 16, HITS_BEFORE_HALVING = 64, MOST_SCOUTS = 16 };

typedef struct search {
    rtk_cursor *cursor;
    const rtk_traps *traps;
    uint64_t thread_pointer;
    bool has_hit;
    rtk_hit last;
} search;

static bool counts(const search *it, uint64_t thread_pointer) {
    return !it->thread_pointer || thread_pointer == it->thread_pointer;
}

static void take_hits(void *context, bool has_arrived) {
    search *it = context;
    for (size_t i = 0; i < it->cursor->hits.count; i++) {
        const rtk_hit *hit = &it->cursor->hits.items[i];
        if (!counts(it, hit->thread_pointer) || !rtk_traps_find(it->traps, &hit->at.trap) ||
            (has_arrived && hit->at.trap.kind == RTK_TRAP_CODE))
            continue;
        it->last = *hit;
        it->has_hit = true;
    }
}

// A hit costs as much as many thousands of instructions. So where they come thick and fast, the
// second half of what is left is tried first. Gives RTK_HALT_PAUSED if all went well.
static rtk_halt scan(search *it, uint64_t from, uint64_t to) {
    rtk_cursor *cursor = it->cursor;
    rtk_cursor_go(cursor, rtk_instant_at(from));
    if (!rtk_cursor_set_traps(cursor, it->traps)) return RTK_HALT_LOST;
    for (unsigned halts = 1;; halts++) {
        rtk_halt how = rtk_cursor_run(cursor, to);
        if (how != RTK_HALT_MOVED) return how;
        take_hits(it, false);
        uint64_t tick = cursor->ticker.ticks, middle = tick + (to - tick) / 2;
        if (halts < HITS_BEFORE_HALVING || middle <= tick + 1) continue;
        search later = *it;
        later.has_hit = false;
        how = scan(&later, middle, to);
        if (later.has_hit) *it = later;
        return later.has_hit || how != RTK_HALT_PAUSED ? how : scan(it, tick, middle);
    }
}

// A copy that only finds out whether its span has any hit.
typedef struct scout {
    rtk_copy copy;
    uint64_t from, to;
    rtk_halt halt;
} scout;

static void pass_other_threads(const search *it, scout *one) {
    while (one->halt == RTK_HALT_MOVED && !counts(it, one->copy.cpu.thread_pointer))
        one->halt = rtk_copy_launch(&one->copy);
}

static void send_scout(const search *it, scout *one, uint64_t to) {
    rtk_history *history = it->cursor->history;
    rtk_checkpoint *start = rtk_checkpoint_before(&history->checkpoints, to - 1, true);
    *one = (scout){.from = start->tick, .to = to, .halt = RTK_HALT_LOST};
    if (!rtk_copy_start(&one->copy, history, start)) return;
    rtk_traps_set(&one->copy.traps, &one->copy.tracee, it->traps);
    rtk_copy_pause_at(&one->copy, to);
    one->halt = rtk_copy_launch(&one->copy);
    pass_other_threads(it, one);
}

static void attend_a_scout(const search *it, scout *scouts, size_t count) {
    int status = 0;
    pid_t group = it->cursor->history->checkpoints.group;
    pid_t process = (pid_t)TEMP_FAILURE_RETRY(waitpid(-group, &status, __WALL));
    for (scout *one = scouts; one < scouts + count; one++) {
        if (one->halt || (process > 0 && one->copy.tracee.process != process)) continue;
        one->halt = rtk_copy_attend(&one->copy, status);
        pass_other_threads(it, one);
    }
}

// Gives RTK_HALT_MOVED with the latest span before `*to` that has a hit.
static rtk_halt find_span(const search *it, uint64_t *from, uint64_t *to) {
    const rtk_cursor *cursor = it->cursor;
    scout scouts[MOST_SCOUTS] = {0}; // A ring, in which the latest span comes first.
    size_t cores = uv_available_parallelism(), count = cores < MOST_SCOUTS ? cores : MOST_SCOUTS;
    rtk_halt how = RTK_HALT_PAUSED;
    for (uint64_t sent = 0, done = 0, next = *to; how == RTK_HALT_PAUSED; done++) {
        for (; sent - done < count && next > cursor->history->first_tick; sent++) {
            send_scout(it, &scouts[sent % count], next);
            next = scouts[sent % count].from;
        }
        if (done == sent) break;
        scout *latest = &scouts[done % count];
        while (!latest->halt) {
            attend_a_scout(it, scouts, count);
            if (cursor->is_interrupted && cursor->is_interrupted(cursor->context))
                latest->halt = RTK_HALT_INTERRUPTED;
        }
        how = latest->halt;
        // The first hit's tick is as far back as a closer look needs to start.
        *from = how == RTK_HALT_MOVED ? rtk_tracee_ticker(&latest->copy.tracee).ticks : 0;
        *to = latest->to;
        rtk_copy_end(&latest->copy);
    }
    for (size_t i = 0; i < count; i++) rtk_copy_end(&scouts[i].copy);
    return how;
}

rtk_halt rtk_find_last_hit(rtk_cursor *cursor, rtk_instant before, const rtk_traps *traps,
                           uint64_t thread_pointer, rtk_hit *out) {
    search it = {.cursor = cursor, .traps = traps, .thread_pointer = thread_pointer};
    if (!traps->count) return RTK_HALT_PAUSED;
    if (before.from && !rtk_cursor_retrace(cursor, before, traps, take_hits, &it))
        return RTK_HALT_LOST;
    uint64_t to = before.tick;
    uint64_t floor = rtk_checkpoint_before(&cursor->history->checkpoints, to, true)->tick;
    rtk_halt how = RTK_HALT_PAUSED;
    for (uint64_t span = 2; !it.has_hit && how == RTK_HALT_PAUSED && to > floor; span *= GROWTH) {
        uint64_t from = to - floor > span ? to - span : floor;
        how = scan(&it, from, to);
        to = from;
    }
    if (!it.has_hit && how == RTK_HALT_PAUSED) {
        uint64_t from = 0;
        how = find_span(&it, &from, &to);
        if (how == RTK_HALT_MOVED) how = scan(&it, from, to);
    }
    *out = it.last;
    return how == RTK_HALT_PAUSED && it.has_hit ? RTK_HALT_MOVED : how;
}
