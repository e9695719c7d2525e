// cpu.c: reads and writes a traced process's registers.
#include "host/reverse/cpu.h"

#include <elf.h>
#include <stddef.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/uio.h>

#include "common/base/alloc.h"

static bool get(pid_t process, long set, void *out, size_t size) {
    return ptrace(PTRACE_GETREGSET, process, set, &(struct iovec){out, size}) == 0;
}

static bool set(pid_t process, long set, const void *values, size_t size) {
    return ptrace(PTRACE_SETREGSET, process, set, &(struct iovec){(void *)values, size}) == 0;
}

bool rtk_floats_get(pid_t process, rtk_floats *out) {
    return get(process, NT_PRFPREG, out, sizeof *out);
}

bool rtk_floats_set(pid_t process, const rtk_floats *floats) {
    return set(process, NT_PRFPREG, floats, sizeof *floats);
}

// Where some of gdb's registers lie in `rtk_cpu` or `rtk_floats`: `count` of them, `stride` apart.
typedef struct field {
    bool is_float;
    size_t offset, size, count, stride;
    size_t padding; // After each, in gdb's order.
} field;

#define CPU(name, bytes) \
    { .offset = offsetof(rtk_cpu, name), .size = (bytes), .count = 1 }
#define FLOATS(name, ...) \
    { true, offsetof(rtk_floats, name), __VA_ARGS__ }

#if defined(__x86_64__)

// clang-format off
static const field gdb_order[] = {
    CPU(words.rax, 8), CPU(words.rbx, 8), CPU(words.rcx, 8), CPU(words.rdx, 8),
    CPU(words.rsi, 8), CPU(words.rdi, 8), CPU(words.rbp, 8), CPU(sp, 8),
    CPU(words.r8, 8), CPU(words.r9, 8), CPU(words.r10, 8), CPU(words.r11, 8),
    CPU(words.r12, 8), CPU(words.r13, 8), CPU(words.r14, 8), CPU(words.r15, 8),
    CPU(pc, 8), CPU(words.eflags, 4), CPU(words.cs, 4), CPU(words.ss, 4),
    CPU(words.ds, 4), CPU(words.es, 4), CPU(words.fs, 4), CPU(words.gs, 4),
    FLOATS(st_space, 10, 8, 16, 0), FLOATS(cwd, 2, 1, 0, 2),
    FLOATS(swd, 2, 1, 0, 2 + 6 * 4), // The x87's tags and last instruction are left out.
    FLOATS(xmm_space, 16, 16, 16, 0), FLOATS(mxcsr, 4, 1, 0, 0),
    CPU(words.orig_rax, 8), CPU(thread_pointer, 8), CPU(words.gs_base, 8),
};

static const field dwarf_order[] = {
    CPU(words.rax, 8), CPU(words.rdx, 8), CPU(words.rcx, 8), CPU(words.rbx, 8),
    CPU(words.rsi, 8), CPU(words.rdi, 8), CPU(words.rbp, 8), CPU(sp, 8),
    CPU(words.r8, 8), CPU(words.r9, 8), CPU(words.r10, 8), CPU(words.r11, 8),
    CPU(words.r12, 8), CPU(words.r13, 8), CPU(words.r14, 8), CPU(words.r15, 8), CPU(pc, 8),
};
// clang-format on

bool rtk_cpu_get(pid_t process, rtk_cpu *out) {
    if (!get(process, NT_PRSTATUS, &out->words, sizeof out->words)) return false;
    out->pc = out->words.rip;
    out->sp = out->words.rsp;
    out->thread_pointer = out->words.fs_base;
    return true;
}

bool rtk_cpu_set(pid_t process, const rtk_cpu *cpu) {
    struct user_regs_struct words = cpu->words;
    words.rip = cpu->pc;
    words.rsp = cpu->sp;
    words.fs_base = cpu->thread_pointer;
    return set(process, NT_PRSTATUS, &words, sizeof words);
}

uint64_t rtk_cpu_trap_address(const rtk_cpu *cpu) {
    return cpu->pc - RTK_TRAP_SIZE;
}

uint64_t rtk_cpu_return_address(const rtk_cpu *cpu, uint64_t *address) {
    *address = cpu->sp;
    return 0;
}

bool rtk_cpu_has_returned(const rtk_cpu *before, const rtk_cpu *after) {
    return after->sp > before->sp;
}

void rtk_cpu_begin_call(rtk_cpu *cpu, uint64_t function, uint64_t stack_top, uint64_t argument) {
    enum { BACKWARDS = 1 << 10 };
    cpu->pc = function;
    cpu->sp = stack_top - sizeof(uint64_t);
    cpu->words.rdi = argument;
    cpu->words.eflags &= ~(uint64_t)BACKWARDS;
}

void rtk_cpu_set_arguments(rtk_cpu *cpu, const uint64_t arguments[6]) {
    struct user_regs_struct *words = &cpu->words;
    unsigned long long *const places[] = {&words->rdi, &words->rsi, &words->rdx,
                                          &words->r10, &words->r8,  &words->r9};
    for (size_t i = 0; i < RTK_COUNT(places); i++) *places[i] = arguments[i];
}

void rtk_cpu_set_call_number(rtk_cpu *cpu, long number) {
    cpu->words.rax = (uint64_t)number;
}

bool rtk_cpu_skip_call(pid_t process) {
    return ptrace(PTRACE_POKEUSER, process, offsetof(struct user, regs.orig_rax), -1L) == 0;
}

long rtk_cpu_result(const rtk_cpu *cpu) {
    return (long)cpu->words.rax;
}

void rtk_cpu_set_result(rtk_cpu *cpu, long result) {
    cpu->words.rax = (uint64_t)result;
}

enum { STATUS = 6, CONTROL = 7 };

static size_t debug_register(size_t index) {
    return offsetof(struct user, u_debugreg) + index * sizeof(long);
}

bool rtk_debug_registers_set(pid_t process, const rtk_debug_range *ranges, size_t count) {
    static const uint64_t lengths[] = {[1] = 0, [2] = 1, [4] = 3, [8] = 2};
    uint64_t control = 0;
    for (size_t i = 0; i < count; i++) {
        if (ptrace(PTRACE_POKEUSER, process, debug_register(i), ranges[i].address)) return false;
        uint64_t kind = (ranges[i].sees_reads ? 3 : 1) | lengths[ranges[i].size] << 2;
        control |= (uint64_t)1 << 2 * i | kind << (16 + 4 * i);
    }
    return ptrace(PTRACE_POKEUSER, process, debug_register(CONTROL), control) == 0;
}

unsigned rtk_debug_registers_take_hits(pid_t process) {
    long status = ptrace(PTRACE_PEEKUSER, process, debug_register(STATUS), NULL);
    ptrace(PTRACE_POKEUSER, process, debug_register(STATUS), 0L);
    return (unsigned)status & ((1 << RTK_DEBUG_REGISTERS) - 1);
}

#else

#define X0_TO_X30 \
    { .offset = offsetof(rtk_cpu, words.regs), .size = 8, .count = 31, .stride = 8 }

static const field gdb_order[] = {X0_TO_X30,
                                  CPU(sp, 8),
                                  CPU(pc, 8),
                                  CPU(words.pstate, 4),
                                  FLOATS(vregs, 16, 32, 16, 0),
                                  FLOATS(fpsr, 4, 2, 4, 0)};
static const field dwarf_order[] = {X0_TO_X30, CPU(sp, 8)};

enum { LINK = 30, CALL_NUMBER = 8 };

bool rtk_cpu_get(pid_t process, rtk_cpu *out) {
    if (!get(process, NT_PRSTATUS, &out->words, sizeof out->words)) return false;
    out->pc = out->words.pc;
    out->sp = out->words.sp;
    return get(process, NT_ARM_TLS, &out->thread_pointer, sizeof out->thread_pointer);
}

bool rtk_cpu_set(pid_t process, const rtk_cpu *cpu) {
    struct user_regs_struct words = cpu->words;
    words.pc = cpu->pc;
    words.sp = cpu->sp;
    return set(process, NT_PRSTATUS, &words, sizeof words) &&
           set(process, NT_ARM_TLS, &cpu->thread_pointer, sizeof cpu->thread_pointer);
}

uint64_t rtk_cpu_trap_address(const rtk_cpu *cpu) {
    return cpu->pc;
}

uint64_t rtk_cpu_return_address(const rtk_cpu *cpu, uint64_t *address) {
    *address = 0;
    return cpu->words.regs[LINK];
}

bool rtk_cpu_has_returned(const rtk_cpu *before, const rtk_cpu *after) {
    return after->pc == before->words.regs[LINK] && after->pc == after->words.regs[LINK];
}

void rtk_cpu_begin_call(rtk_cpu *cpu, uint64_t function, uint64_t stack_top, uint64_t argument) {
    cpu->pc = function;
    cpu->sp = stack_top;
    cpu->words.regs[0] = argument;
}

void rtk_cpu_set_arguments(rtk_cpu *cpu, const uint64_t arguments[6]) {
    memcpy(cpu->words.regs, arguments, 6 * sizeof *arguments);
}

void rtk_cpu_set_call_number(rtk_cpu *cpu, long number) {
    cpu->words.regs[CALL_NUMBER] = (uint64_t)number;
}

bool rtk_cpu_skip_call(pid_t process) {
    int none = -1;
    return set(process, NT_ARM_SYSTEM_CALL, &none, sizeof none);
}

long rtk_cpu_result(const rtk_cpu *cpu) {
    return (long)cpu->words.regs[0];
}

void rtk_cpu_set_result(rtk_cpu *cpu, long result) {
    cpu->words.regs[0] = (uint64_t)result;
}

bool rtk_debug_registers_set(pid_t process, const rtk_debug_range *ranges, size_t count) {
    (void)process, (void)ranges;
    return count == 0;
}

unsigned rtk_debug_registers_take_hits(pid_t process) {
    (void)process;
    return 0;
}

#endif

static void transfer(const field *order, size_t count, rtk_cpu *cpu, rtk_floats *floats,
                     uint8_t *bytes, bool fills_bytes) {
    for (const field *it = order; it < order + count; it++) {
        uint8_t *own = (it->is_float ? (uint8_t *)floats : (uint8_t *)cpu) + it->offset;
        for (size_t i = 0; i < it->count; i++, own += it->stride, bytes += it->size + it->padding)
            memcpy(fills_bytes ? bytes : own, fills_bytes ? own : bytes, it->size);
    }
}

void rtk_cpu_from_dwarf(rtk_cpu *cpu, const rtk_registers *registers) {
    transfer(dwarf_order, RTK_COUNT(dwarf_order), cpu, &(rtk_floats){0},
             (uint8_t *)registers->values, false);
    cpu->pc = registers->pc;
}

void rtk_cpu_to_dwarf(const rtk_cpu *cpu, rtk_registers *out) {
    transfer(dwarf_order, RTK_COUNT(dwarf_order), (rtk_cpu *)cpu, &(rtk_floats){0},
             (uint8_t *)out->values, true);
    out->pc = cpu->pc;
}

void rtk_cpu_to_gdb(const rtk_cpu *cpu, const rtk_floats *floats, uint8_t *out) {
    memset(out, 0, RTK_GDB_REGISTER_BYTES);
    transfer(gdb_order, RTK_COUNT(gdb_order), (rtk_cpu *)cpu, (rtk_floats *)floats, out, true);
}

void rtk_cpu_from_gdb(rtk_cpu *cpu, rtk_floats *floats, const uint8_t *bytes) {
    transfer(gdb_order, RTK_COUNT(gdb_order), cpu, floats, (uint8_t *)bytes, false);
}
