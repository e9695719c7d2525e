// diversion.c: runs a function that the user calls, as in `print count_alive()`. That is no part of
// the history, so it runs outside control, in a copy that is thrown away at the next move. It may
// print, but nothing else that it does reaches the outside.
#include <errno.h>
#include <inttypes.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "host/gdb/target.h"

static rtk_stop go(rtk_gdb_target *target, rtk_pace pace) {
    rtk_tracee *tracee = &target->cursor.copy.tracee;
    rtk_tracee_resume(tracee, pace, 0);
    int status = 0;
    while (tracee->process && waitpid(tracee->process, &status, __WALL | WNOHANG) == 0)
        if (rtk_gdb_interrupts(&target->link, 1)) kill(tracee->process, SIGINT);
    return rtk_tracee_stop_of(tracee, status);
}

static void serve_call(rtk_gdb_target *target) {
    rtk_copy *copy = &target->cursor.copy;
    rtk_system_call call;
    if (!rtk_tracee_enters(&copy->tracee, &call)) return;
    rtk_call_kind kind = rtk_journal_kind_of(copy->journal, &copy->tracee, &call);
    if (kind == RTK_CALL_INWARD || kind == RTK_CALL_SIGNALS) {
        rtk_journal_serve(copy->journal, &copy->position, &copy->tracee, &call, NULL);
        return;
    }
    size_t before = target->output.size;
    if (call.arguments[0] == STDOUT_FILENO || call.arguments[0] == STDERR_FILENO)
        rtk_put_sent(&target->output, &copy->tracee, &call,
                     call.number == SYS_write ? (long)call.arguments[2] : INT32_MAX);
    size_t size = target->output.size - before;
    rtk_skip_call(&copy->tracee, size ? (long)size : -EPERM);
}

// gdb has its own numbers for signals, which are Linux's for most of the early ones.
static int gdb_number_of(int signal) {
    enum { GDB_SIGBUS = 10, GDB_UNKNOWN = 143 };
    if (signal == SIGBUS) return GDB_SIGBUS;
    return signal <= SIGSEGV && signal != SIGUSR1 ? signal : GDB_UNKNOWN;
}

void rtk_gdb_divert(rtk_gdb_target *target, size_t thread_index, bool is_step) {
    rtk_copy *copy = &target->cursor.copy;
    rtk_tracee *tracee = &copy->tracee;
    rtk_gdb_registers *it = &target->registers.items[thread_index];
    target->has_diverted = true;
    uint64_t control = it->cpu.thread_pointer + (uint64_t)tracee->landmarks->control_offset;
    rtk_tracee_write(tracee, control, &(uint64_t){0}, sizeof control);
    rtk_cpu_set(tracee->process, &it->cpu);
    rtk_floats_set(tracee->process, &it->floats);
    rtk_traps code = {0};
    for (size_t i = 0; i < target->traps.count; i++)
        if (target->traps.items[i].kind == RTK_TRAP_CODE) RTK_PUSH(&code, target->traps.items[i]);
    rtk_traps_set(&copy->traps, tracee, &code);
    free(code.items);

    bool steps = is_step && !rtk_tracee_is_at_system_call(tracee, it->cpu.pc);
    rtk_stop stop;
    do {
        stop = go(target, steps ? RTK_PACE_ONE_STEP : RTK_PACE_TO_CALL);
        if (stop.kind == RTK_STOP_CALL) serve_call(target);
    } while (stop.kind == RTK_STOP_OTHER || (stop.kind == RTK_STOP_CALL && !is_step));
    rtk_traps_clear(&copy->traps, tracee);
    if (!rtk_cpu_get(tracee->process, &it->cpu)) {
        rtk_gdb_undo_changes(target);
        return rtk_gdb_stop(target, (rtk_arrival){.kind = RTK_ARRIVED_INTERRUPTED});
    }
    rtk_floats_get(tracee->process, &it->floats);
    if (stop.kind == RTK_STOP_TRAP) it->cpu.pc = rtk_cpu_trap_address(&it->cpu);
    rtk_text_printf(&target->reply, "T%02xthread:%" PRIx64 ";%s",
                    gdb_number_of(stop.signal ? stop.signal : SIGTRAP),
                    target->threads.items[thread_index].view.id + 1,
                    stop.kind == RTK_STOP_TRAP ? "swbreak:;" : "");
}
