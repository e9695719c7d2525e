// motion.c: turns gdb's requests to resume into moves, and their ends into stop replies.
#include <inttypes.h>

#include "host/gdb/target.h"

enum { GDB_NO_SIGNAL = 0, GDB_SIGINT = 2, GDB_SIGTRAP = 5 };

size_t rtk_gdb_thread_index(const rtk_gdb_target *target, uint64_t number) {
    size_t running = 0;
    for (size_t i = 0; i < target->threads.count; i++) {
        if (target->threads.items[i].view.id + 1 == number) return i;
        if (target->threads.items[i].is_running) running = i;
    }
    return running;
}

static bool look_at_threads(rtk_gdb_target *target) {
    rtk_cursor *cursor = &target->cursor;
    target->registers.count = 0;
    if (!rtk_cursor_threads(cursor, &target->threads)) return false;
    for (size_t i = 0; i < target->threads.count; i++) {
        const rtk_known_thread *thread = &target->threads.items[i];
        rtk_gdb_registers it = {.cpu = cursor->copy.cpu};
        rtk_floats_get(cursor->copy.tracee.process, &it.floats);
        if (!thread->is_running) rtk_cpu_from_dwarf(&it.cpu, &thread->view.registers);
        it.cpu.thread_pointer = thread->view.thread_pointer;
        it.true_pc = it.cpu.pc;
        it.true_sp = it.cpu.sp;
        RTK_PUSH(&target->registers, it);
    }
    return true;
}

static void put_cause(rtk_text *reply, rtk_arrival arrival) {
    static const char *const words[] = {[RTK_TRAP_CHANGE] = "watch", [RTK_TRAP_ACCESS] = "awatch"};
    if (arrival.kind == RTK_ARRIVED_AT_START) rtk_text_puts(reply, "replaylog:begin;");
    if (arrival.kind == RTK_ARRIVED_AT_END) rtk_text_puts(reply, "replaylog:end;");
    if (arrival.kind != RTK_ARRIVED_AT_TRAP) return;
    if (arrival.trap.kind == RTK_TRAP_CODE)
        rtk_text_puts(reply, "swbreak:;");
    else
        rtk_text_printf(reply, "%s:%" PRIx64 ";", words[arrival.trap.kind], arrival.trap.address);
}

void rtk_gdb_stop(rtk_gdb_target *target, rtk_arrival arrival) {
    if (!look_at_threads(target)) {
        arrival.kind = RTK_ARRIVED_LOST;
        rtk_cursor_go(&target->cursor, rtk_instant_at(target->cursor.history->first_tick));
    }
    if (arrival.kind == RTK_ARRIVED_LOST)
        rtk_text_puts(&target->output,
                      "retake: this part of the run doesn't repeat instruction by instruction, so "
                      "it can't be visited; --backend threads debugs it forwards.\n");
    if (!target->threads.count && !look_at_threads(target))
        return rtk_text_puts(&target->reply, "X09");
    int signal = arrival.kind == RTK_ARRIVED_INTERRUPTED ? GDB_SIGINT : GDB_SIGTRAP;
    if (arrival.kind == RTK_ARRIVED_AT_FINDING || arrival.kind == RTK_ARRIVED_LOST)
        signal = GDB_NO_SIGNAL;
    target->seen_thread = rtk_running_thread(&target->threads)->view.id + 1;
    rtk_text_printf(&target->reply, "T%02xthread:%" PRIx64 ";", signal, target->seen_thread);
    put_cause(&target->reply, arrival);
}

void rtk_gdb_undo_changes(rtk_gdb_target *target) {
    if (target->was_written || target->has_diverted) rtk_cursor_discard_copy(&target->cursor);
    target->was_written = target->has_diverted = false;
}

void rtk_gdb_restart(rtk_gdb_target *target) {
    rtk_gdb_undo_changes(target);
    target->has_skipped = false;
    rtk_cursor_go(&target->cursor, rtk_instant_at(target->cursor.history->first_tick));
    rtk_gdb_stop(target, (rtk_arrival){0});
}

// gdb leaves a breakpoint by a step in which it has taken the breakpoint out, and so lets no other
// thread run. But a step back over a call may pass any number of their turns. So when gdb goes on,
// that step is made again, now with everything that may stop it.
static rtk_arrival go_back(rtk_gdb_target *target, bool is_step, const rtk_move *move) {
    rtk_cursor *cursor = &target->cursor;
    if (target->has_skipped && !move->must_stay) {
        rtk_cursor_go(cursor, target->skipped_from);
        rtk_arrival again = is_step ? rtk_reverse_step(cursor, move) : (rtk_arrival){0};
        if (again.kind != RTK_ARRIVED) return again;
    }
    target->skipped_from = cursor->here;
    return (is_step ? rtk_reverse_step : rtk_reverse_continue)(cursor, move);
}

void rtk_gdb_move(rtk_gdb_target *target, bool is_backwards, bool is_step, uint64_t thread,
                  bool is_locked) {
    for (size_t i = 0; i < target->registers.count && !is_backwards; i++) {
        const rtk_gdb_registers *it = &target->registers.items[i];
        if (it->cpu.pc != it->true_pc || it->cpu.sp != it->true_sp)
            return rtk_gdb_divert(target, i, is_step);
    }
    if (target->was_written && !target->has_diverted)
        rtk_text_puts(&target->output, "retake: a replay goes as it was recorded, so your change "
                                       "is undone; --backend threads would keep it.\n");
    rtk_gdb_undo_changes(target);
    if (!target->threads.count)
        return rtk_gdb_stop(target, (rtk_arrival){.kind = RTK_ARRIVED_LOST});
    // While a condition fails, gdb makes one short move after another.
    if (target->link.has_interrupt) {
        target->link.has_interrupt = false;
        return rtk_gdb_stop(target, (rtk_arrival){.kind = RTK_ARRIVED_INTERRUPTED});
    }
    rtk_move move = {&target->traps, &target->threads.items[rtk_gdb_thread_index(target, thread)],
                     is_step && is_locked, &target->output};
    // A frame may begin in any thread, so the jump waits until gdb has left its breakpoint.
    uint32_t frame = move.must_stay ? 0 : target->next_frame;
    target->next_frame -= frame;
    rtk_arrival arrival;
    if (frame)
        arrival = rtk_go_to_frame(&target->cursor, frame);
    else if (is_backwards)
        arrival = go_back(target, is_step, &move);
    else
        arrival = (is_step ? rtk_step : rtk_continue)(&target->cursor, &move);
    if (frame && arrival.kind == RTK_ARRIVED) arrival.kind = RTK_ARRIVED_AT_FINDING;
    target->has_skipped = arrival.has_skipped;
    if (arrival.kind == RTK_ARRIVED_AT_END) rtk_text_puts(&target->output, "The run ends here.\n");
    rtk_gdb_stop(target, arrival);
}
