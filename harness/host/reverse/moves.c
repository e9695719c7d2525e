// moves.c: each move leaves the cursor with no traps set, so that the copy's memory is the run's.
#include "host/reverse/moves.h"

#include "host/reverse/search.h"
#include "host/reverse/step_back.h"

static const rtk_traps no_traps;

static rtk_arrival arrival(rtk_arrival_kind kind) {
    return (rtk_arrival){.kind = kind};
}

static rtk_arrival failure(rtk_halt how) {
    return arrival(how == RTK_HALT_INTERRUPTED ? RTK_ARRIVED_INTERRUPTED : RTK_ARRIVED_LOST);
}

static rtk_arrival finish(rtk_cursor *cursor, rtk_instant start, rtk_arrival result) {
    cursor->copy.output = NULL;
    rtk_cursor_clear_traps(cursor);
    if (result.kind == RTK_ARRIVED_LOST) rtk_cursor_go(cursor, start);
    return result;
}

// Forwards

static bool has_hit(const rtk_cursor *cursor, const rtk_traps *traps, rtk_arrival *out) {
    for (size_t i = 0; i < cursor->hits.count; i++) {
        *out = (rtk_arrival){.kind = RTK_ARRIVED_AT_TRAP, .trap = cursor->hits.items[i].at.trap};
        if (rtk_traps_find(traps, &out->trap)) return true;
    }
    return false;
}

static uint64_t next_finding(const rtk_cursor *cursor) {
    const rtk_history *history = cursor->history;
    for (size_t i = 0; i < history->findings.count; i++)
        if (history->findings.items[i] > cursor->ticker.ticks) return history->findings.items[i];
    return history->last_tick;
}

// The move is complete once its thread is at one of these addresses, with its stack no deeper.
typedef struct destination {
    const uint64_t *addresses;
    size_t count;
    uint64_t sp;
} destination;

static rtk_arrival run_to(rtk_cursor *cursor, const rtk_move *move, destination it) {
    rtk_traps traps = {0};
    for (size_t i = 0; i < it.count; i++)
        RTK_PUSH(&traps, (rtk_trap){RTK_TRAP_CODE, it.addresses[i], 0});
    for (size_t i = 0; i < move->traps->count; i++) RTK_PUSH(&traps, move->traps->items[i]);
    bool is_ready = rtk_cursor_set_traps(cursor, &traps);
    free(traps.items);
    if (!is_ready) return arrival(RTK_ARRIVED_LOST);
    cursor->copy.output = move->output;
    uint64_t stop = next_finding(cursor), end = cursor->history->last_tick;
    while (cursor->ticker.ticks < stop) {
        rtk_halt how = rtk_cursor_run(cursor, stop);
        if (how > RTK_HALT_PAUSED) return failure(how);
        rtk_arrival at_trap;
        if (has_hit(cursor, move->traps, &at_trap)) return at_trap;
        const rtk_cpu *cpu = &cursor->copy.cpu;
        if (how == RTK_HALT_MOVED && cpu->sp >= it.sp &&
            cpu->thread_pointer == move->thread->view.thread_pointer)
            return arrival(RTK_ARRIVED);
    }
    return arrival(stop == end ? RTK_ARRIVED_AT_END : RTK_ARRIVED_AT_FINDING);
}

rtk_arrival rtk_continue(rtk_cursor *cursor, const rtk_move *move) {
    rtk_instant start = cursor->here;
    return finish(cursor, start, run_to(cursor, move, (destination){0}));
}

static bool is_in_retake(const rtk_cursor *cursor, const rtk_cpu *cpu) {
    const rtk_landmarks *landmarks = &cursor->history->handover.landmarks;
    return cpu->pc - landmarks->own_code < landmarks->own_code_size;
}

static rtk_arrival step_once(rtk_cursor *cursor, const rtk_move *move) {
    if (!rtk_cursor_set_traps(cursor, move->traps)) return arrival(RTK_ARRIVED_LOST);
    if (cursor->ticker.ticks >= cursor->history->last_tick) return arrival(RTK_ARRIVED_AT_END);
    cursor->copy.output = move->output;
    if (rtk_cursor_step(cursor) != RTK_HALT_MOVED) return arrival(RTK_ARRIVED_LOST);
    rtk_arrival at_trap;
    return has_hit(cursor, move->traps, &at_trap) ? at_trap : arrival(RTK_ARRIVED);
}

static rtk_arrival step(rtk_cursor *cursor, const rtk_move *move) {
    rtk_copy *copy = &cursor->copy;
    rtk_cpu before = copy->cpu;
    if (!move->thread->is_running || is_in_retake(cursor, &before)) {
        const rtk_function *own =
            rtk_function_at(cursor->history->code, move->thread->view.function);
        if (!own) return run_to(cursor, move, (destination){0});
        return run_to(cursor, move, (destination){own->rows.items, own->rows.count, 0});
    }
    rtk_arrival result = step_once(cursor, move);
    if (result.kind != RTK_ARRIVED || !is_in_retake(cursor, &copy->cpu) ||
        rtk_cpu_has_returned(&before, &copy->cpu))
        return result;
    uint64_t back = rtk_tracee_return_address(&copy->tracee, &copy->cpu);
    return run_to(cursor, move, (destination){&back, 1, copy->cpu.sp});
}

rtk_arrival rtk_step(rtk_cursor *cursor, const rtk_move *move) {
    rtk_instant start = cursor->here;
    if (!rtk_cursor_arrive(cursor)) return arrival(RTK_ARRIVED_LOST);
    uint64_t switches = cursor->ticker.switches;
    rtk_arrival result = step(cursor, move);
    if (move->must_stay && move->thread->is_running && cursor->ticker.switches != switches) {
        rtk_cursor_go(cursor, start);
        result = step_once(cursor, move);
    }
    return finish(cursor, start, result);
}

// Backwards

static rtk_arrival go_before(rtk_cursor *cursor, const rtk_hit *hit, const rtk_traps *traps) {
    rtk_arrival result = {.kind = RTK_ARRIVED_AT_TRAP, .trap = hit->at.trap};
    rtk_cursor_go(cursor, hit->at);
    if (hit->at.trap.kind == RTK_TRAP_CODE) return result;
    rtk_known_threads threads = {0};
    if (!rtk_cursor_threads(cursor, &threads)) return arrival(RTK_ARRIVED_LOST);
    rtk_step_back back = {.thread = rtk_running_thread(&threads), .traps = traps};
    rtk_halt how = rtk_go_to_last_instruction(cursor, &back);
    free(threads.items);
    if (how > RTK_HALT_PAUSED) return failure(how);
    // The write may be late in a call, such as an atomic operation that waited for other threads.
    // To go back to the call would then pass over what they did.
    bool passes_more = back.passes_switch || back.passes_breakpoint;
    if (how == RTK_HALT_MOVED && !passes_more) return result;
    return rtk_go_just_before(cursor, hit) ? result : arrival(RTK_ARRIVED_LOST);
}

static rtk_arrival reverse_continue(rtk_cursor *cursor, const rtk_traps *traps) {
    rtk_instant start = cursor->here;
    rtk_hit hit;
    rtk_halt how = rtk_find_last_hit(cursor, start, traps, 0, &hit);
    if (how == RTK_HALT_PAUSED) {
        rtk_cursor_go(cursor, rtk_instant_at(cursor->history->first_tick));
        return arrival(RTK_ARRIVED_AT_START);
    }
    rtk_arrival result = how == RTK_HALT_MOVED ? go_before(cursor, &hit, traps) : failure(how);
    if (result.kind != RTK_ARRIVED_AT_TRAP) rtk_cursor_go(cursor, start);
    return result;
}

rtk_arrival rtk_reverse_continue(rtk_cursor *cursor, const rtk_move *move) {
    rtk_instant start = cursor->here;
    return finish(cursor, start, reverse_continue(cursor, move->traps));
}

rtk_arrival rtk_reverse_step(rtk_cursor *cursor, const rtk_move *move) {
    rtk_instant start = cursor->here;
    rtk_step_back back = {.thread = move->thread, .traps = move->traps};
    rtk_halt how = rtk_go_to_last_instruction(cursor, &back);
    rtk_arrival result = arrival(how == RTK_HALT_MOVED ? RTK_ARRIVED : RTK_ARRIVED_AT_START);
    if (how > RTK_HALT_PAUSED) result = failure(how);
    result.has_skipped = how == RTK_HALT_MOVED && move->must_stay && back.passes_switch;
    if (how == RTK_HALT_MOVED && !result.has_skipped &&
        (back.passes_breakpoint || back.passes_watchpoint)) {
        rtk_cursor_go(cursor, start);
        result = reverse_continue(cursor, move->traps);
    }
    return finish(cursor, start, result);
}

static rtk_halt run_into_frame(rtk_cursor *cursor, uint32_t frame) {
    rtk_history *history = cursor->history;
    rtk_trap count = {RTK_TRAP_CHANGE, history->handover.landmarks.frame, sizeof frame};
    if (!rtk_cursor_set_traps(cursor, &(rtk_traps){&count, 1, 0})) return RTK_HALT_LOST;
    rtk_halt how = RTK_HALT_MOVED;
    while (how == RTK_HALT_MOVED && rtk_tracee_frame(&cursor->copy.tracee) < frame)
        how = rtk_cursor_run(cursor, history->last_tick);
    return how;
}

// The last checkpoint before the frame.
static const rtk_checkpoint *go_towards_frame(rtk_cursor *cursor, uint32_t frame) {
    const rtk_checkpoints *all = &cursor->history->checkpoints;
    const rtk_checkpoint *start = all->all.items + all->all.count - 1;
    while (start > all->all.items && start->frame >= frame) start--;
    rtk_cursor_go(cursor, rtk_instant_at(start->tick));
    return start;
}

static rtk_halt reach_frame(rtk_cursor *cursor, uint32_t frame) {
    // A step back follows, which would otherwise come all this way again.
    if (go_towards_frame(cursor, frame)->frame + 1 < frame) {
        rtk_halt how = run_into_frame(cursor, frame - 1);
        if (how != RTK_HALT_MOVED) return how;
        if (!rtk_cursor_leave_checkpoint(cursor)) return RTK_HALT_LOST;
        go_towards_frame(cursor, frame);
    }
    return run_into_frame(cursor, frame);
}

// The count of frames goes up within some call of the program's. This goes on to its return.
static void leave_call(rtk_cursor *cursor) {
    rtk_known_threads threads = {0};
    rtk_instant within = cursor->here;
    if (rtk_cursor_threads(cursor, &threads)) {
        rtk_move move = {.traps = &no_traps, .thread = rtk_running_thread(&threads)};
        rtk_step_back back = {.thread = move.thread, .traps = &no_traps};
        bool is_out = rtk_go_to_last_instruction(cursor, &back) == RTK_HALT_MOVED &&
                      rtk_step(cursor, &move).kind == RTK_ARRIVED;
        // In a shared library, the call first passes a stub.
        while (is_out && cursor->ticker.ticks <= within.tick &&
               !rtk_function_at(cursor->history->code, cursor->copy.cpu.pc))
            is_out = rtk_step(cursor, &move).kind == RTK_ARRIVED;
        if (!is_out) rtk_cursor_go(cursor, within);
    }
    free(threads.items);
}

rtk_arrival rtk_go_to_frame(rtk_cursor *cursor, uint32_t frame) {
    rtk_instant start = cursor->here;
    rtk_halt how = reach_frame(cursor, frame);
    rtk_arrival result = how == RTK_HALT_MOVED ? arrival(RTK_ARRIVED) : failure(how);
    if (result.kind == RTK_ARRIVED)
        leave_call(cursor);
    else
        rtk_cursor_go(cursor, start);
    return finish(cursor, start, result);
}
