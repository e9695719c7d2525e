// cursor.c: keeps `here` up to date as the copy moves, and follows an instant's way.
#include "host/reverse/cursor.h"

#include <assert.h>

enum { MOST_THREADS = 1 << 12 };
// For a Ctrl-C. While pages are guarded, every access may trap.
enum { TICKS_BETWEEN_LOOKS = 1 << 16, TICKS_BETWEEN_GUARDED_LOOKS = 1 << 8 };

static const rtk_traps no_traps;

void rtk_cursor_free(rtk_cursor *cursor) {
    rtk_copy_end(&cursor->copy);
    free(cursor->hits.items);
    rtk_arena_free(&cursor->instants);
}

void rtk_cursor_go(rtk_cursor *cursor, rtk_instant instant) {
    cursor->here = instant;
    cursor->has_arrived = false;
}

void rtk_cursor_discard_copy(rtk_cursor *cursor) {
    rtk_copy_end(&cursor->copy);
    cursor->has_arrived = false;
}

static const rtk_instant *keep(rtk_cursor *cursor, rtk_instant instant) {
    return rtk_arena_copy(&cursor->instants, &instant, sizeof instant);
}

static void count_from(rtk_cursor *cursor, rtk_instant base) {
    cursor->base = keep(cursor, base);
    cursor->bases++;
}

void rtk_cursor_clear_traps(rtk_cursor *cursor) {
    rtk_traps_clear(&cursor->copy.traps, &cursor->copy.tracee);
}

static void set_traps(rtk_cursor *cursor, const rtk_traps *traps) {
    rtk_cursor_clear_traps(cursor);
    rtk_traps_set(&cursor->copy.traps, &cursor->copy.tracee, traps);
    count_from(cursor, cursor->here);
}

bool rtk_cursor_set_traps(rtk_cursor *cursor, const rtk_traps *traps) {
    if (!rtk_cursor_arrive(cursor)) return false;
    set_traps(cursor, traps);
    return true;
}

static void add_hit(rtk_cursor *cursor, rtk_set_trap *fired) {
    if (fired->counted_since != cursor->bases) fired->count = 0;
    fired->counted_since = cursor->bases;
    cursor->here = (rtk_instant){cursor->base->tick, cursor->base, fired->trap, ++fired->count};
    RTK_PUSH(&cursor->hits, (rtk_hit){cursor->here, cursor->copy.cpu.thread_pointer});
}

static void add_step(rtk_cursor *cursor) {
    rtk_instant *here = &cursor->here;
    if (!here->from || here->trap.kind != RTK_TRAP_STEP)
        *here = (rtk_instant){.tick = here->tick, .from = keep(cursor, *here)};
    here->count++;
}

static rtk_halt note_halt(rtk_cursor *cursor, rtk_halt how) {
    rtk_copy *copy = &cursor->copy;
    cursor->hits.count = 0;
    if (how == RTK_HALT_LOST) {
        rtk_cursor_discard_copy(cursor);
        return how;
    }
    uint64_t tick_before = cursor->ticker.ticks;
    cursor->ticker = rtk_tracee_ticker(&copy->tracee);
    // The shorter the way, the less there is to do when it is followed.
    if (cursor->ticker.ticks != tick_before)
        count_from(cursor, rtk_instant_at(cursor->ticker.ticks));
    if (how == RTK_HALT_PAUSED) {
        cursor->here = rtk_instant_at(cursor->ticker.ticks);
        return how;
    }
    for (size_t i = 0; i < copy->traps.watches.count; i++)
        if (copy->traps.watches.items[i].has_fired) add_hit(cursor, &copy->traps.watches.items[i]);
    rtk_set_trap *breakpoint = rtk_breakpoint_at(&copy->traps, copy->cpu.pc);
    if (breakpoint) add_hit(cursor, breakpoint);
    if (!cursor->hits.count) add_step(cursor);
    return how;
}

static void pause_at(rtk_cursor *cursor, uint64_t tick) {
    if (cursor->ticker.pause_at != tick) rtk_copy_pause_at(&cursor->copy, tick);
}

rtk_halt rtk_cursor_step(rtk_cursor *cursor) {
    pause_at(cursor, 0);
    return note_halt(cursor, rtk_copy_step(&cursor->copy));
}

static rtk_halt run(rtk_cursor *cursor, uint64_t tick) {
    pause_at(cursor, tick);
    return note_halt(cursor, rtk_copy_run(&cursor->copy));
}

rtk_halt rtk_cursor_run(rtk_cursor *cursor, uint64_t tick) {
    assert(tick > cursor->ticker.ticks);
    for (;;) {
        if (cursor->is_interrupted && cursor->is_interrupted(cursor->context))
            return RTK_HALT_INTERRUPTED;
        uint64_t stride = cursor->is_interrupted && cursor->copy.traps.guards_pages
                              ? TICKS_BETWEEN_GUARDED_LOOKS
                              : TICKS_BETWEEN_LOOKS;
        uint64_t look = (cursor->ticker.ticks / stride + 1) * stride;
        rtk_halt how = run(cursor, look < tick ? look : tick);
        if (how != RTK_HALT_PAUSED || cursor->ticker.ticks == tick) return how;
    }
}

static bool leave_checkpoint_at(rtk_cursor *cursor, uint64_t tick) {
    if (run(cursor, tick) != RTK_HALT_PAUSED) return false;
    rtk_checkpoints_add(&cursor->history->checkpoints, &cursor->copy.tracee,
                        (rtk_checkpoint){.position = cursor->copy.position});
    return true;
}

bool rtk_cursor_leave_checkpoint(rtk_cursor *cursor) {
    rtk_cursor_clear_traps(cursor);
    return leave_checkpoint_at(cursor, cursor->ticker.ticks + 1);
}

// Whoever goes to a tick is likely to go to an earlier one next, and most likely a near one. So
// this leaves checkpoints on the way, ever closer together.
static bool reach_tick(rtk_cursor *cursor, uint64_t tick) {
    static const uint64_t distances[] = {1 << 22, 1 << 16, 1 << 10, 1 << 4};
    rtk_checkpoints *checkpoints = &cursor->history->checkpoints;
    rtk_checkpoint *nearest = rtk_checkpoint_before(checkpoints, tick, false);
    rtk_copy *copy = &cursor->copy;
    copy->output = NULL;
    if (copy->tracee.process && cursor->ticker.ticks >= nearest->tick &&
        cursor->ticker.ticks < tick) {
        rtk_cursor_clear_traps(cursor);
    } else {
        rtk_copy_end(copy);
        if (!rtk_copy_start(copy, cursor->history, nearest)) return false;
        cursor->ticker = rtk_tracee_ticker(&copy->tracee);
    }
    for (size_t i = 0; i < RTK_COUNT(distances); i++) {
        if (cursor->ticker.ticks + 2 * distances[i] > tick) continue;
        if (!leave_checkpoint_at(cursor, tick - distances[i])) return false;
    }
    cursor->here = rtk_instant_at(tick);
    return cursor->ticker.ticks == tick || run(cursor, tick) == RTK_HALT_PAUSED;
}

static bool has_fired(const rtk_cursor *cursor, const rtk_trap *trap) {
    for (size_t i = 0; i < cursor->hits.count; i++)
        if (rtk_traps_are_same(&cursor->hits.items[i].at.trap, trap)) return true;
    return trap->kind == RTK_TRAP_STEP;
}

typedef struct witness {
    const rtk_traps *traps;
    void (*take)(void *context, bool has_arrived);
    void *context;
} witness;

static bool follow_leg(rtk_cursor *cursor, const rtk_instant *leg, bool is_last, witness *it) {
    rtk_traps traps = {0};
    RTK_PUSH(&traps, leg->trap);
    for (size_t i = 0; i < it->traps->count; i++) RTK_PUSH(&traps, it->traps->items[i]);
    set_traps(cursor, &traps);
    free(traps.items);
    for (uint64_t count = 0; count < leg->count;) {
        rtk_halt how = leg->trap.kind == RTK_TRAP_STEP ? rtk_cursor_step(cursor) : run(cursor, 0);
        if (how != RTK_HALT_MOVED) return false;
        count += has_fired(cursor, &leg->trap);
        if (it->take) it->take(it->context, is_last && count == leg->count);
    }
    cursor->here = *leg;
    return true;
}

bool rtk_cursor_retrace(rtk_cursor *cursor, rtk_instant instant, const rtk_traps *traps,
                        void (*take)(void *context, bool has_arrived), void *context) {
    RTK_ARRAY(const rtk_instant *) legs = {0};
    for (const rtk_instant *leg = &instant; leg->from; leg = leg->from) RTK_PUSH(&legs, leg);
    bool ok = reach_tick(cursor, instant.tick);
    for (size_t i = legs.count; ok && i-- > 0;)
        ok = follow_leg(cursor, legs.items[i], i == 0, &(witness){traps, take, context});
    free((void *)legs.items);
    rtk_cursor_clear_traps(cursor);
    cursor->here = instant;
    return cursor->has_arrived = ok;
}

bool rtk_cursor_arrive(rtk_cursor *cursor) {
    return cursor->has_arrived || rtk_cursor_retrace(cursor, cursor->here, &no_traps, NULL, NULL);
}

bool rtk_cursor_threads(rtk_cursor *cursor, rtk_known_threads *out) {
    out->count = 0;
    if (!rtk_cursor_arrive(cursor)) return false;
    rtk_tracee *tracee = &cursor->copy.tracee;
    const rtk_landmarks *landmarks = tracee->landmarks;
    // The function writes retake's globals, which may share a page with the program's.
    rtk_traps_protect(&cursor->copy.traps, tracee, false);
    uint64_t count = rtk_tracee_ask(tracee, landmarks->list_threads, 0);
    rtk_traps_protect(&cursor->copy.traps, tracee, true);
    for (uint64_t i = 0; i < count && i < MOST_THREADS; i++) {
        rtk_known_thread it = {0};
        rtk_tracee_read(tracee, landmarks->views + i * sizeof it.view, &it.view, sizeof it.view);
        rtk_tracee_read(tracee, it.view.name, it.name, sizeof it.name - 1);
        it.is_running = it.view.thread_pointer == cursor->copy.cpu.thread_pointer;
        RTK_PUSH(out, it);
    }
    // A detached thread gives up its row in the table just before its last switch.
    if (!rtk_running_thread(out))
        RTK_PUSH(out, (rtk_known_thread){{.id = UINT32_MAX / 2 - 1,
                                          .thread_pointer = cursor->copy.cpu.thread_pointer},
                                         "ended",
                                         true});
    return true;
}

const rtk_known_thread *rtk_running_thread(const rtk_known_threads *threads) {
    for (size_t i = 0; i < threads->count; i++)
        if (threads->items[i].is_running) return &threads->items[i];
    return NULL;
}
