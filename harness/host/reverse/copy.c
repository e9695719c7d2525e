// copy.c: deals with each stop of the process, until one of them is a halt.
#include "host/reverse/copy.h"

#include <errno.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

bool rtk_copy_start(rtk_copy *copy, rtk_history *history, rtk_checkpoint *checkpoint) {
    *copy = (rtk_copy){.journal = history->journal, .position = checkpoint->position};
    return rtk_tracee_fork(&checkpoint->tracee, &copy->tracee) &&
           rtk_cpu_get(copy->tracee.process, &copy->cpu);
}

void rtk_copy_end(rtk_copy *copy) {
    rtk_tracee_kill(&copy->tracee);
    rtk_traps_clear(&copy->traps, &copy->tracee);
}

void rtk_copy_pause_at(rtk_copy *copy, uint64_t tick) {
    RTK_SET_IN_TICKER(&copy->tracee, pause_at, tick);
}

static void each_breakpoint(rtk_copy *copy, void (*act)(rtk_set_trap *, rtk_tracee *)) {
    for (size_t i = 0; i < copy->traps.code.count; i++)
        act(&copy->traps.code.items[i], &copy->tracee);
}

static bool serve_call(rtk_copy *copy) {
    rtk_system_call call;
    if (!rtk_tracee_enters(&copy->tracee, &call)) return false;
    // The file may be a library, with places for breakpoints that had none yet.
    bool maps_file = rtk_journal_kind_of(copy->journal, &copy->tracee, &call) == RTK_CALL_MAPS_FILE;
    if (maps_file) each_breakpoint(copy, rtk_breakpoint_lift);
    if (!rtk_journal_serve(copy->journal, &copy->position, &copy->tracee, &call, copy->output))
        return false;
    if (maps_file) each_breakpoint(copy, rtk_breakpoint_lower);
    if (call.number == SYS_mmap || call.number == SYS_mprotect)
        rtk_traps_protect(&copy->traps, &copy->tracee, true);
    return true;
}

static rtk_halt halt(rtk_copy *copy, rtk_halt how) {
    return rtk_cpu_get(copy->tracee.process, &copy->cpu) ? how : RTK_HALT_LOST;
}

// RTK_HALT_NONE if the trap instruction was the program's own.
static rtk_halt halt_at_trap(rtk_copy *copy) {
    rtk_cpu *cpu = &copy->cpu;
    if (!rtk_cpu_get(copy->tracee.process, cpu)) return RTK_HALT_LOST;
    uint64_t address = rtk_cpu_trap_address(cpu);
    const rtk_set_trap *breakpoint = rtk_breakpoint_at(&copy->traps, address);
    bool has_paused = address == copy->tracee.landmarks->pause;
    if (!has_paused && !(breakpoint && breakpoint->known)) return RTK_HALT_NONE;
    cpu->pc = has_paused ? address + RTK_TRAP_SIZE : address;
    rtk_cpu_set(copy->tracee.process, cpu);
    for (size_t i = 0; i < copy->traps.watches.count; i++)
        copy->traps.watches.items[i].has_fired = false;
    return has_paused ? RTK_HALT_PAUSED : RTK_HALT_MOVED;
}

static bool meets_guard(const rtk_copy *copy, rtk_stop stop) {
    return stop.signal == SIGSEGV && rtk_traps_guard(&copy->traps, stop.address);
}

// With no breakpoint in the way.
static rtk_halt execute(rtk_copy *copy, bool is_unguarded) {
    rtk_tracee *tracee = &copy->tracee;
    // A single step would make the call for real.
    rtk_pace pace =
        rtk_tracee_is_at_system_call(tracee, copy->cpu.pc) ? RTK_PACE_TO_CALL : RTK_PACE_ONE_STEP;
    if (is_unguarded) rtk_traps_protect(&copy->traps, tracee, false);
    rtk_halt how = RTK_HALT_NONE;
    for (int signal = 0; !how;) {
        rtk_stop stop = rtk_tracee_go(tracee, signal ? RTK_PACE_ONE_STEP : pace, signal);
        signal = stop.signal;
        if (!is_unguarded && meets_guard(copy, stop)) return execute(copy, true);
        if (stop.kind == RTK_STOP_TRAP) how = halt_at_trap(copy);
        if (stop.kind == RTK_STOP_DEBUG) how = RTK_HALT_MOVED;
        if (stop.kind == RTK_STOP_CALL) how = serve_call(copy) ? RTK_HALT_MOVED : RTK_HALT_LOST;
        if (stop.kind == RTK_STOP_GONE) how = RTK_HALT_LOST;
    }
    if (is_unguarded) rtk_traps_protect(&copy->traps, tracee, true);
    return halt(copy, how);
}

// `has_fired` is set if a watchpoint has.
static rtk_halt step(rtk_copy *copy, bool is_unguarded, bool *has_fired) {
    rtk_set_trap *breakpoint = rtk_breakpoint_at(&copy->traps, copy->cpu.pc);
    if (breakpoint) rtk_breakpoint_lift(breakpoint, &copy->tracee);
    rtk_halt how = execute(copy, is_unguarded);
    if (breakpoint && !breakpoint->known) rtk_breakpoint_lower(breakpoint, &copy->tracee);
    *has_fired = rtk_traps_look(&copy->traps, &copy->tracee);
    return how;
}

rtk_halt rtk_copy_step(rtk_copy *copy) {
    bool has_fired = false;
    return step(copy, false, &has_fired);
}

static rtk_halt resume(rtk_copy *copy, int signal) {
    rtk_tracee_resume(&copy->tracee, RTK_PACE_TO_CALL, signal);
    return RTK_HALT_NONE;
}

static rtk_halt step_and_resume(rtk_copy *copy, bool is_unguarded) {
    bool has_fired = false;
    rtk_halt how = step(copy, is_unguarded, &has_fired);
    return how == RTK_HALT_MOVED && !has_fired ? resume(copy, 0) : how;
}

rtk_halt rtk_copy_launch(rtk_copy *copy) {
    if (!copy->tracee.process) return RTK_HALT_LOST;
    return rtk_breakpoint_at(&copy->traps, copy->cpu.pc) ? step_and_resume(copy, false)
                                                         : resume(copy, 0);
}

rtk_halt rtk_copy_attend(rtk_copy *copy, int status) {
    rtk_stop stop = rtk_tracee_stop_of(&copy->tracee, status);
    if (stop.kind == RTK_STOP_GONE || (stop.kind == RTK_STOP_CALL && !serve_call(copy)))
        return RTK_HALT_LOST;
    if (stop.kind == RTK_STOP_CALL || stop.kind == RTK_STOP_DEBUG)
        return rtk_traps_look(&copy->traps, &copy->tracee) ? halt(copy, RTK_HALT_MOVED)
                                                           : resume(copy, 0);
    if (meets_guard(copy, stop) && rtk_cpu_get(copy->tracee.process, &copy->cpu))
        return step_and_resume(copy, true);
    rtk_halt how = stop.kind == RTK_STOP_TRAP ? halt_at_trap(copy) : RTK_HALT_NONE;
    return how ? how : resume(copy, stop.signal);
}

rtk_halt rtk_copy_run(rtk_copy *copy) {
    rtk_halt how = rtk_copy_launch(copy);
    while (!how) {
        int status = 0;
        TEMP_FAILURE_RETRY(waitpid(copy->tracee.process, &status, __WALL));
        how = rtk_copy_attend(copy, status);
    }
    return how;
}
