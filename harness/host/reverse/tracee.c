// tracee.c: ptrace and /proc/PID/mem.
#include "host/reverse/tracee.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static void forget(rtk_tracee *tracee) {
    if (tracee->memory > 0) close(tracee->memory);
    tracee->process = tracee->memory = 0;
}

rtk_stop rtk_tracee_stop_of(rtk_tracee *tracee, int status) {
    if (!WIFSTOPPED(status)) {
        forget(tracee);
        return (rtk_stop){0};
    }
    int signal = WSTOPSIG(status);
    if (signal == (SIGTRAP | 0x80)) return (rtk_stop){.kind = RTK_STOP_CALL};
    siginfo_t info;
    if (status >> 16 || ptrace(PTRACE_GETSIGINFO, tracee->process, NULL, &info) != 0)
        return (rtk_stop){.kind = RTK_STOP_OTHER};
    rtk_stop stop = {RTK_STOP_SIGNAL, signal, (uintptr_t)info.si_addr};
    if (signal != SIGTRAP || info.si_code <= 0) return stop;
#if defined(__x86_64__)
    stop.kind = info.si_code == SI_KERNEL ? RTK_STOP_TRAP : RTK_STOP_DEBUG;
#else
    stop.kind = info.si_code == TRAP_BRKPT ? RTK_STOP_TRAP : RTK_STOP_DEBUG;
#endif
    return stop;
}

static rtk_stop wait_for(rtk_tracee *tracee) {
    int status = 0;
    if (tracee->process) TEMP_FAILURE_RETRY(waitpid(tracee->process, &status, __WALL));
    return rtk_tracee_stop_of(tracee, status);
}

bool rtk_tracee_seize(rtk_tracee *tracee) {
    long options = PTRACE_O_EXITKILL | PTRACE_O_TRACESYSGOOD;
    return ptrace(PTRACE_SEIZE, tracee->process, NULL, options) == 0 &&
           ptrace(PTRACE_INTERRUPT, tracee->process, NULL, NULL) == 0 &&
           wait_for(tracee).kind != RTK_STOP_GONE;
}

void rtk_tracee_kill(rtk_tracee *tracee) {
    if (tracee->process) kill(tracee->process, SIGKILL);
    while (tracee->process) wait_for(tracee);
}

void rtk_tracee_resume(const rtk_tracee *tracee, rtk_pace pace, int signal) {
    static const enum __ptrace_request requests[] = {[RTK_PACE_FREE] = PTRACE_CONT,
                                                     [RTK_PACE_TO_CALL] = PTRACE_SYSCALL,
                                                     [RTK_PACE_ONE_STEP] = PTRACE_SINGLESTEP};
    ptrace(requests[pace], tracee->process, NULL, (long)signal);
}

rtk_stop rtk_tracee_go(rtk_tracee *tracee, rtk_pace pace, int signal) {
    rtk_tracee_resume(tracee, pace, signal);
    return wait_for(tracee);
}

bool rtk_tracee_enters(const rtk_tracee *tracee, rtk_system_call *out) {
    struct __ptrace_syscall_info info = {0};
    ptrace(PTRACE_GET_SYSCALL_INFO, tracee->process, sizeof info, &info);
    if (info.op != PTRACE_SYSCALL_INFO_ENTRY) return false;
    out->number = (long)info.entry.nr;
    memcpy(out->arguments, info.entry.args, sizeof out->arguments);
    return true;
}

static int memory_of(rtk_tracee *tracee) {
    if (tracee->memory > 0) return tracee->memory;
    char path[32];
    snprintf(path, sizeof path, "/proc/%d/mem", tracee->process);
    return tracee->memory = open(path, O_RDWR | O_CLOEXEC);
}

size_t rtk_tracee_read(rtk_tracee *tracee, uint64_t address, void *out, size_t size) {
    ssize_t done = pread(memory_of(tracee), out, size, (off_t)address);
    return done < 0 ? 0 : (size_t)done;
}

bool rtk_tracee_write(rtk_tracee *tracee, uint64_t address, const void *bytes, size_t size) {
    return pwrite(memory_of(tracee), bytes, size, (off_t)address) == (ssize_t)size;
}

uint64_t rtk_tracee_word(rtk_tracee *tracee, uint64_t address) {
    uint64_t word = 0;
    return rtk_tracee_read(tracee, address, &word, sizeof word) == sizeof word ? word : 0;
}

bool rtk_tracee_is_at_system_call(rtk_tracee *tracee, uint64_t pc) {
    char code[sizeof RTK_SYSTEM_CALL_INSTRUCTION - 1] = "";
    rtk_tracee_read(tracee, pc, code, sizeof code);
    return memcmp(code, RTK_SYSTEM_CALL_INSTRUCTION, sizeof code) == 0;
}

uint64_t rtk_tracee_return_address(rtk_tracee *tracee, const rtk_cpu *cpu) {
    uint64_t address = 0, in_register = rtk_cpu_return_address(cpu, &address);
    return address ? rtk_tracee_word(tracee, address) : in_register;
}

rtk_ticker rtk_tracee_ticker(rtk_tracee *tracee) {
    rtk_ticker ticker = {0};
    rtk_tracee_read(tracee, tracee->landmarks->ticker, &ticker, sizeof ticker);
    return ticker;
}

uint32_t rtk_tracee_frame(rtk_tracee *tracee) {
    uint32_t frame = 0;
    rtk_tracee_read(tracee, tracee->landmarks->frame, &frame, sizeof frame);
    return frame;
}

static bool is_fault(int signal) {
    return signal == SIGSEGV || signal == SIGBUS || signal == SIGILL || signal == SIGFPE;
}

// Runs from these registers to a trap instruction, and gives the registers there.
static bool run_aside(rtk_tracee *tracee, rtk_cpu *cpu) {
    rtk_cpu saved;
    if (!rtk_cpu_get(tracee->process, &saved) || !rtk_cpu_set(tracee->process, cpu)) return false;
    rtk_stop stop;
    int held = 0; // A signal that came meanwhile, such as the SIGCHLD of the program's child.
    do {
        stop = rtk_tracee_go(tracee, RTK_PACE_FREE, 0);
        if (stop.kind == RTK_STOP_SIGNAL && !is_fault(stop.signal)) held = stop.signal;
    } while (stop.kind != RTK_STOP_GONE && stop.kind != RTK_STOP_TRAP && !is_fault(stop.signal));
    if (held && tracee->process) tgkill(tracee->process, tracee->process, held);
    return rtk_cpu_get(tracee->process, cpu) && rtk_cpu_set(tracee->process, &saved) &&
           stop.kind == RTK_STOP_TRAP;
}

long rtk_tracee_make_call(rtk_tracee *tracee, rtk_system_call call) {
    rtk_cpu cpu;
    if (!rtk_cpu_get(tracee->process, &cpu)) return -ESRCH;
    cpu.pc = tracee->landmarks->system_call;
    rtk_cpu_set_call_number(&cpu, call.number);
    rtk_cpu_set_arguments(&cpu, call.arguments);
    return run_aside(tracee, &cpu) ? rtk_cpu_result(&cpu) : -ESRCH;
}

uint64_t rtk_tracee_ask(rtk_tracee *tracee, uint64_t function, uint64_t argument) {
    rtk_cpu cpu;
    rtk_floats floats;
    if (!rtk_cpu_get(tracee->process, &cpu) || !rtk_floats_get(tracee->process, &floats)) return 0;
    rtk_cpu_begin_call(&cpu, function, tracee->landmarks->stack_top, argument);
    bool has_answered = run_aside(tracee, &cpu);
    rtk_floats_set(tracee->process, &floats);
    return has_answered ? rtk_tracee_ticker(tracee).answer : 0;
}

bool rtk_tracee_fork(rtk_tracee *tracee, rtk_tracee *out) {
    rtk_cpu cpu;
    // As a sibling, it never becomes a zombie that only a stopped process could wait for.
    long child = rtk_tracee_make_call(
        tracee, (rtk_system_call){SYS_clone, {CLONE_PARENT | CLONE_PTRACE | SIGCHLD}});
    *out = (rtk_tracee){child > 0 ? (pid_t)child : 0, tracee->landmarks, 0};
    if (child < 0) errno = (int)-child;
    if (wait_for(out).kind == RTK_STOP_GONE) return false;
    if (rtk_cpu_get(tracee->process, &cpu) && rtk_cpu_set(out->process, &cpu)) return true;
    rtk_tracee_kill(out);
    return false;
}
