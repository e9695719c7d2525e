// cpu.h: all that the tracer needs to know of x86-64 or AArch64.
#ifndef RTK_REVERSE_CPU_H
#define RTK_REVERSE_CPU_H

#include <stdbool.h>
#include <sys/types.h>
#include <sys/user.h>

#include "common/stream/scene.h"

#if defined(__x86_64__)
typedef struct user_fpregs_struct rtk_floats;
#define RTK_TRAP_INSTRUCTION "\xcc"
#define RTK_SYSTEM_CALL_INSTRUCTION "\x0f\x05"
enum { RTK_DEBUG_REGISTERS = 4, RTK_GDB_REGISTER_BYTES = 560 };
#else
typedef struct user_fpsimd_struct rtk_floats;
#define RTK_TRAP_INSTRUCTION "\x00\x00\x20\xd4"
#define RTK_SYSTEM_CALL_INSTRUCTION "\x01\x00\x00\xd4"
// Its watchpoints stop before the access, as a page's protection does, which serves in their place.
enum { RTK_DEBUG_REGISTERS = 0, RTK_GDB_REGISTER_BYTES = 788 };
#endif
enum { RTK_TRAP_SIZE = sizeof RTK_TRAP_INSTRUCTION - 1 };

typedef struct rtk_cpu {
    struct user_regs_struct words;
    uint64_t pc, sp, thread_pointer; // These count, and not their copies in `words`.
} rtk_cpu;

// Each of these is false if the process is gone.
bool rtk_cpu_get(pid_t process, rtk_cpu *out);
bool rtk_cpu_set(pid_t process, const rtk_cpu *cpu);
bool rtk_floats_get(pid_t process, rtk_floats *out);
bool rtk_floats_set(pid_t process, const rtk_floats *floats);

// The address of the trap instruction that has just stopped it.
uint64_t rtk_cpu_trap_address(const rtk_cpu *cpu);
// At a function's first instruction: where it returns to is this register, or else at `*address`.
uint64_t rtk_cpu_return_address(const rtk_cpu *cpu, uint64_t *address);
// Whether the one instruction between the two left its function by a return.
bool rtk_cpu_has_returned(const rtk_cpu *before, const rtk_cpu *after);
void rtk_cpu_begin_call(rtk_cpu *cpu, uint64_t function, uint64_t stack_top, uint64_t argument);

// For the instruction that is about to make a system call, or a call that has stopped at its entry.
void rtk_cpu_set_arguments(rtk_cpu *cpu, const uint64_t arguments[6]);
void rtk_cpu_set_call_number(rtk_cpu *cpu, long number);
// At a call's entry: has the kernel do nothing.
bool rtk_cpu_skip_call(pid_t process);
long rtk_cpu_result(const rtk_cpu *cpu);
void rtk_cpu_set_result(rtk_cpu *cpu, long result);

// An aligned range of 1, 2, 4 or 8 bytes for a debug register.
typedef struct rtk_debug_range {
    uint64_t address, size;
    bool sees_reads;
} rtk_debug_range;

// False if the machine refuses.
bool rtk_debug_registers_set(pid_t process, const rtk_debug_range *ranges, size_t count);
// A bit for each that the last instruction touched.
unsigned rtk_debug_registers_take_hits(pid_t process);

// A thread that is parked has only the registers that a call preserves.
void rtk_cpu_from_dwarf(rtk_cpu *cpu, const rtk_registers *registers);
void rtk_cpu_to_dwarf(const rtk_cpu *cpu, rtk_registers *out);
// In the order that gdb assumes of a target that doesn't describe itself.
void rtk_cpu_to_gdb(const rtk_cpu *cpu, const rtk_floats *floats, uint8_t *out);
void rtk_cpu_from_gdb(rtk_cpu *cpu, rtk_floats *floats, const uint8_t *bytes);

#endif
