// tracee.h: a process of a reversible run, stopped under ptrace. Only for the thread that traces
// it.
#ifndef RTK_REVERSE_TRACEE_H
#define RTK_REVERSE_TRACEE_H

#include <signal.h>

#include "common/stream/ticks.h"
#include "host/reverse/cpu.h"

// Zero is none.
typedef struct rtk_tracee {
    pid_t process;
    const rtk_landmarks *landmarks;
    int memory; // /proc/PID/mem, or 0 until that is needed.
} rtk_tracee;

typedef enum rtk_pace { RTK_PACE_FREE, RTK_PACE_TO_CALL, RTK_PACE_ONE_STEP } rtk_pace;

typedef enum rtk_stop_kind {
    RTK_STOP_GONE,
    RTK_STOP_CALL,  // At the entry or the exit of a system call.
    RTK_STOP_TRAP,  // By a trap instruction.
    RTK_STOP_DEBUG, // By a single step or a debug register.
    RTK_STOP_SIGNAL,
    RTK_STOP_OTHER,
} rtk_stop_kind;

typedef struct rtk_stop {
    rtk_stop_kind kind;
    int signal;
    uint64_t address; // Of a fault.
} rtk_stop;

typedef struct rtk_system_call {
    long number;
    uint64_t arguments[6];
} rtk_system_call;

// False, with errno set, if that is forbidden. The process dies with this thread.
bool rtk_tracee_seize(rtk_tracee *tracee);
void rtk_tracee_kill(rtk_tracee *tracee);

// `signal` is delivered, unless it is 0.
void rtk_tracee_resume(const rtk_tracee *tracee, rtk_pace pace, int signal);
// `status` is from waitpid.
rtk_stop rtk_tracee_stop_of(rtk_tracee *tracee, int status);
// Resumes it, and waits.
rtk_stop rtk_tracee_go(rtk_tracee *tracee, rtk_pace pace, int signal);
// At RTK_STOP_CALL. False at the exit.
bool rtk_tracee_enters(const rtk_tracee *tracee, rtk_system_call *out);

// These reach any mapped page, whatever its protection. The first returns how much it has read.
size_t rtk_tracee_read(rtk_tracee *tracee, uint64_t address, void *out, size_t size);
bool rtk_tracee_write(rtk_tracee *tracee, uint64_t address, const void *bytes, size_t size);
// 0 if it can't be read.
uint64_t rtk_tracee_word(rtk_tracee *tracee, uint64_t address);
bool rtk_tracee_is_at_system_call(rtk_tracee *tracee, uint64_t pc);
// At a function's first instruction.
uint64_t rtk_tracee_return_address(rtk_tracee *tracee, const rtk_cpu *cpu);

rtk_ticker rtk_tracee_ticker(rtk_tracee *tracee);
#define RTK_SET_IN_TICKER(tracee, member, value)                                         \
    rtk_tracee_write(tracee, (tracee)->landmarks->ticker + offsetof(rtk_ticker, member), \
                     &(uint64_t){value}, sizeof(uint64_t))
uint32_t rtk_tracee_frame(rtk_tracee *tracee);

// Each of these leaves its registers as they were. The first gives -errno on failure.
long rtk_tracee_make_call(rtk_tracee *tracee, rtk_system_call call);
// Calls a function of the landmarks', and returns its answer, or 0 if it faults.
uint64_t rtk_tracee_ask(rtk_tracee *tracee, uint64_t function, uint64_t argument);
// False, with errno set, if the system refuses.
bool rtk_tracee_fork(rtk_tracee *tracee, rtk_tracee *out);

#endif
