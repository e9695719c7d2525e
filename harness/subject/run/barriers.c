// barriers.c: looks for the barriers' encodings, and remembers the answer for each address.
#include "subject/run/barriers.h"

#include <string.h>

#include "subject/base/memory.h"
#include "subject/run/callers.h"

enum {
    NEAR = 384,           // Bytes of code, which with its hooks are a few statements.
    LONGEST_WRAPPER = 80, // A function that is only a barrier, even at -O0.
    NEAREST_CALLERS = 3,  // At -O0, std::atomic's own functions stand in between.
    KNOWN_ADDRESSES = 8192
};

// An address shifted left by one, with bit 0 set if a barrier is near. It outlives each run.
static uint64_t *known;

#if defined(__x86_64__)
enum { STRIDE = 1, CALL_SIZE = 5 };

static bool is_barrier(const uint8_t *at, size_t left) {
    // lfence, mfence and sfence.
    if (left >= 3 && at[0] == 0x0f && at[1] == 0xae)
        return at[2] == 0xe8 || at[2] == 0xf0 || at[2] == 0xf8;
    enum { LOCK = 0xf0 };
    if (left < 5 || at[0] != LOCK) return false;
    const uint8_t *code = at + 1 + ((at[1] & 0xf0) == 0x40); // After any REX prefix.
    // A locked cmpxchg or xadd; or an add or an or at the stack pointer, the usual cheap mfence.
    if (code[0] == 0x0f) return code[1] == 0xb0 || code[1] == 0xb1 || code[1] == 0xc1;
    return code[0] == 0x83 && (code[1] & 0xb7) == 0x04 && code[2] == 0x24;
}

// 0 if the bytes are no direct call or jump.
static uintptr_t target_of(const uint8_t *at) {
    int32_t offset;
    memcpy(&offset, at + 1, sizeof offset);
    return at[0] == 0xe8 || at[0] == 0xe9 ? (uintptr_t)at + CALL_SIZE + offset : 0;
}
#else
enum { STRIDE = 4, CALL_SIZE = 4 };

static uint32_t instruction_at(const uint8_t *at) {
    uint32_t instruction;
    memcpy(&instruction, at, sizeof instruction);
    return instruction;
}

// dmb and dsb, for any domain.
static bool is_barrier(const uint8_t *at, size_t left) {
    return left >= STRIDE && (instruction_at(at) & 0xfffff0df) == 0xd503309f;
}

// 0 if the instruction is neither b nor bl.
static uintptr_t target_of(const uint8_t *at) {
    uint32_t instruction = instruction_at(at);
    if ((instruction & 0x7c000000) != 0x14000000) return 0;
    return (uintptr_t)at + (intptr_t)((int32_t)(instruction << 6) >> 4);
}
#endif

// The end of the function that starts at `function`, or `limit` if that comes first.
static uintptr_t end_of(uintptr_t function, uintptr_t inside, uintptr_t limit) {
    while (limit - inside > 1) {
        uintptr_t middle = inside + (limit - inside) / 2;
        if (rtk_callers_function_of(middle + 1) == function)
            inside = middle;
        else
            limit = middle;
    }
    return limit;
}

static bool has_barrier(uintptr_t from, uintptr_t end) {
    for (uintptr_t at = from; at < end; at += STRIDE)
        if (is_barrier((const uint8_t *)at, end - at)) return true;
    return false;
}

static bool is_wrapper(uintptr_t function) {
    if (!function || rtk_callers_function_of(function + 1) != function) return false;
    if (rtk_callers_function_of(function + LONGEST_WRAPPER + 1) == function) return false;
    return has_barrier(function, end_of(function, function, function + LONGEST_WRAPPER));
}

static bool scan(uintptr_t pc) {
    uintptr_t function = rtk_callers_function_of(pc);
    if (!function) return false;
    uintptr_t from = pc - function > NEAR ? pc - NEAR : function;
    uintptr_t end = end_of(function, pc - 1, pc + NEAR);
    if (has_barrier(from, end)) return true;
    for (uintptr_t at = from; at + CALL_SIZE <= end; at += STRIDE)
        if (is_wrapper(target_of((const uint8_t *)at))) return true;
    return false;
}

static bool is_near(uintptr_t pc) {
    uint64_t *entry = &known[pc % KNOWN_ADDRESSES];
    uint64_t answer = *entry;
    if (answer >> 1 != pc) *entry = answer = pc << 1 | scan(pc);
    return answer & 1;
}

bool rtk_barrier_is_near(const rtk_thread *thread, uintptr_t pc) {
    // A thread's outermost call returns into libc or retake, whose barriers are their own.
    uint32_t callers = thread->call_depth - thread->call_floor;
    for (uint32_t i = 0; i + 1 < callers && i < NEAREST_CALLERS; i++)
        if (is_near(rtk_call_at(thread, thread->call_depth - i)->caller)) return true;
    return is_near(pc);
}

void rtk_barriers_prepare(void) {
    known = rtk_memory_shared(KNOWN_ADDRESSES * sizeof *known);
}
