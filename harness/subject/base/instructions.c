// instructions.c: encodings, for x86-64 and AArch64. Only what compilers put at the start of a
// function is decoded, and anything else is refused.
#include "subject/base/instructions.h"

#include <string.h>

static int32_t read_int(const uint8_t *at) {
    int32_t value;
    memcpy(&value, at, sizeof value);
    return value;
}

static void write_int(uint8_t *at, uint32_t value) {
    memcpy(at, &value, sizeof value);
}

// A stub's code reads two words, which lie in its second half.
static void fill_stub(uint8_t *at, const void *code, uintptr_t handler, const void *context) {
    const uintptr_t words[] = {(uintptr_t)context, handler};
    memcpy(at, code, RTK_STUB_SIZE / 2);
    memcpy(at + RTK_STUB_SIZE / 2, words, sizeof words);
}

#if defined(__x86_64__)

enum { CALL = 0xe8, JUMP = 0xe9, SHORT_JUMP = 0xeb, RETURN = 0xc3, ESCAPE = 0x0f };
enum { SHORT_BRANCH = 0x70, BRANCH = 0x80 }; // The low 4 bits are the condition.

uint8_t *rtk_code_after_landing_pad(uintptr_t function) {
    uint8_t *code = (uint8_t *)function;
    return memcmp(code, "\xf3\x0f\x1e\xfa", 4) == 0 ? code + 4 : code;
}

bool rtk_code_is_idle(const uint8_t *code) {
    // gcc writes five short no-ops, and clang one long one.
    return memcmp(code, "\x90\x90\x90\x90\x90", 5) == 0 || memcmp(code, "\x0f\x1f\x44", 3) == 0;
}

uintptr_t rtk_code_jump_target(const uint8_t *code) {
    return code[0] == JUMP ? (uintptr_t)(code + RTK_JUMP_SIZE + read_int(code + 1)) : 0;
}

// `at` is an instruction's last four bytes.
static void aim(uint8_t *at, uintptr_t target) {
    write_int(at, (uint32_t)(target - (uintptr_t)(at + 4)));
}

void rtk_code_write_jump(uint8_t *at, uintptr_t target) {
    at[0] = JUMP;
    aim(at + 1, target);
}

void rtk_code_write_stub(uint8_t *at, uintptr_t handler, const void *context) {
    static const uint8_t code[RTK_STUB_SIZE / 2] = {
        0xf3, 0x0f, 0x7e, 0x3d, 8, 0, 0, 0, // movq context(%rip), %xmm7
        0xff, 0x25, 10,   0,    0, 0,       // jmp *handler(%rip)
    };
    fill_stub(at, code, handler, context);
}

void rtk_code_write_keeping_stub(uint8_t *at, uintptr_t handler, const void *context) {
    static const uint8_t code[RTK_STUB_SIZE / 2] = {
        0x4c, 0x8b, 0x1d, 9, 0, 0, 0, // mov context(%rip), %r11
        0xff, 0x25, 11,   0, 0, 0,    // jmp *handler(%rip)
    };
    fill_stub(at, code, handler, context);
}

bool rtk_code_sets_frame_pointer(const uint8_t *code) {
    return memcmp(code, "\x55\x48\x89\xe5", 4) == 0; // push %rbp; mov %rsp, %rbp
}

// Where a jump or a conditional branch leads, or 0 for any other instruction.
static uintptr_t target_of(const uint8_t *code) {
    if (code[0] == SHORT_JUMP || (code[0] & 0xf0) == SHORT_BRANCH)
        return (uintptr_t)(code + 2 + (int8_t)code[1]);
    if (code[0] == ESCAPE && (code[1] & 0xf0) == BRANCH)
        return (uintptr_t)(code + 6 + read_int(code + 2));
    return rtk_code_jump_target(code);
}

// SSE's and AVX's moves and arithmetic that have no immediate operand, by the byte after ESCAPE.
static bool is_vector_opcode(uint8_t opcode) {
    return (opcode & 0xf8) == 0x10 || (opcode & 0xf8) == 0x28 ||
           (opcode >= 0x51 && opcode <= 0x6f) || opcode == 0x7e || opcode == 0x7f ||
           opcode == 0xd6 || opcode == 0xef;
}

// Where the ModRM byte of such an instruction is. NULL for any other instruction.
static const uint8_t *after_vector_opcode(const uint8_t *at) {
    enum { SHORT_VEX = 0xc5, LONG_VEX = 0xc4 };
    if (at[0] == SHORT_VEX) return is_vector_opcode(at[2]) ? at + 3 : NULL;
    if (at[0] == LONG_VEX) return (at[1] & 0x1f) == 1 && is_vector_opcode(at[3]) ? at + 4 : NULL;
    at += *at == 0x66 || *at == 0xf2 || *at == 0xf3;
    at += (*at & 0xf0) == 0x40;
    return at[0] == ESCAPE && is_vector_opcode(at[1]) ? at + 2 : NULL;
}

// For an opcode that a ModRM byte follows, the size of its immediate operand. Otherwise -1.
static int immediate_size(const uint8_t *opcode) {
    if (opcode[0] == ESCAPE) { // No-ops, conditional moves, imul, xadd and widening moves.
        bool is_known = opcode[1] == 0x1f || (opcode[1] & 0xf0) == 0x40 || opcode[1] == 0xaf ||
                        opcode[1] == 0xc1 || (opcode[1] & 0xf6) == 0xb6;
        return is_known ? 0 : -1;
    }
    if (*opcode < 0x40) return (*opcode & 7) < 4 ? 0 : -1; // Arithmetic.
    if (*opcode == 0x63 || (*opcode >= 0x84 && *opcode <= 0x8d)) return 0;
    if (*opcode == 0x80 || *opcode == 0x83 || *opcode == 0xc1 || *opcode == 0xc6 || *opcode == 0x6b)
        return 1;
    if (*opcode == 0x81 || *opcode == 0xc7 || *opcode == 0x69) return 4;
    // An indirect call would return to code that has no unwind entry.
    return *opcode == 0xff && (opcode[1] >> 3 & 7) != 2 ? 0 : -1;
}

// Copies an instruction that is no branch, and returns its size, or 0.
static size_t move_plain(uint8_t *to, const uint8_t *code) {
    enum { LOCK = 0xf0, THREAD_SEGMENT = 0x64, REX = 0x40, WIDE = 8, MOVE_IMMEDIATE = 0xb8 };
    const uint8_t *at = code + (*code == LOCK || *code == THREAD_SEGMENT), *relative = NULL;
    uint8_t rex = (*at & 0xf0) == REX ? *at++ : 0;
    if ((*at & 0xf0) == 0x50 || *at == 0x90 || *at == RETURN) {
        at++;
    } else if ((*at & 0xf8) == MOVE_IMMEDIATE) {
        at += rex & WIDE ? 9 : 5;
    } else {
        const uint8_t *vector = after_vector_opcode(code);
        int immediate = vector ? 0 : immediate_size(at);
        if (immediate < 0) return 0;
        at = vector ? vector : at + (*at == ESCAPE ? 2 : 1);
        int mode = *at >> 6, base = *at++ & 7;
        if (mode == 0 && base == 5) relative = at;
        if (mode != 3 && base == 4) base = *at++ & 7;
        at += immediate + (mode == 1 ? 1 : mode == 2 || (mode == 0 && base == 5) ? 4 : 0);
    }
    memcpy(to, code, (size_t)(at - code));
    if (relative) write_int(to + (relative - code), (uint32_t)(read_int(relative) + (code - to)));
    return (size_t)(at - code);
}

// Any byte may be taken for a branch here, so this can only err toward yes.
static bool is_jumped_into(const uint8_t *code, size_t size) {
    for (size_t i = 0; i + 2 <= size; i++)
        if (target_of(code + i) - (uintptr_t)code < RTK_JUMP_SIZE) return true;
    return false;
}

bool rtk_code_move_start(uint8_t *to, const uint8_t *code, size_t size) {
    const uint8_t *at = code;
    if (rtk_code_is_idle(code))
        at += RTK_JUMP_SIZE;
    else if (!size || is_jumped_into(code, size))
        return false;
    while (at < code + RTK_JUMP_SIZE && at < code + size) {
        uintptr_t target = target_of(at);
        if (*at == JUMP || *at == SHORT_JUMP) {
            rtk_code_write_jump(to, target);
            return true;
        }
        if (*at ==
            CALL) { // push $next; jmp callee. The callee then returns to the function itself.
            uintptr_t next = (uintptr_t)at + RTK_JUMP_SIZE;
            memcpy(to, "\xff\x35\x05\0\0", 6);
            rtk_code_write_jump(to + 6, next + (uintptr_t)read_int(at + 1));
            memcpy(to + 6 + RTK_JUMP_SIZE, &next, sizeof next);
            return true;
        }
        if (target) {
            to[0] = ESCAPE;
            to[1] = BRANCH | (at[*at == ESCAPE] & 0xf);
            aim(to + 2, target);
            to += 6;
            at += *at == ESCAPE ? 6 : 2;
            continue;
        }
        size_t moved = move_plain(to, at);
        if (!moved) return false;
        to += moved;
        at += moved;
    }
    rtk_code_write_jump(to, (uintptr_t)at);
    return true;
}

#else

static const uint32_t NO_OP = 0xd503201f, LANDING_PAD = 0xd503245f, JUMP = 0x14000000;
static const uint32_t OFFSET_BITS = 0x03ffffff;

uint8_t *rtk_code_after_landing_pad(uintptr_t function) {
    uint8_t *code = (uint8_t *)function;
    return (uint32_t)read_int(code) == LANDING_PAD ? code + 4 : code;
}

bool rtk_code_is_idle(const uint8_t *code) {
    return (uint32_t)read_int(code) == NO_OP;
}

uintptr_t rtk_code_jump_target(const uint8_t *code) {
    uint32_t word = (uint32_t)read_int(code);
    return (word & ~OFFSET_BITS) == JUMP ? (uintptr_t)(code + ((int32_t)(word << 6) >> 4)) : 0;
}

void rtk_code_write_jump(uint8_t *at, uintptr_t target) {
    write_int(at, JUMP | ((uint32_t)((target - (uintptr_t)at) >> 2) & OFFSET_BITS));
}

void rtk_code_write_stub(uint8_t *at, uintptr_t handler, const void *context) {
    static const uint32_t code[RTK_STUB_SIZE / 8] = {
        0x5c000087, // ldr d7, context
        0x580000b0, // ldr x16, handler
        0xd61f0200, // br x16
    };
    fill_stub(at, code, handler, context);
}

void rtk_code_write_keeping_stub(uint8_t *at, uintptr_t handler, const void *context) {
    rtk_code_write_stub(at, handler, context);
    write_int(at, 0x58000091); // ldr x17, context
}

bool rtk_code_sets_frame_pointer(const uint8_t *code) {
    (void)code;
    return false;
}

bool rtk_code_move_start(uint8_t *to, const uint8_t *code, size_t size) {
    uint32_t word = (uint32_t)read_int(code);
    uintptr_t target = rtk_code_jump_target(code);
    if (target) {
        rtk_code_write_jump(to, target);
        return true;
    }
    // Branches, adr, adrp and loads of literals depend on where they stand. Hints don't.
    bool is_hint = (word & 0xfffff01f) == NO_OP;
    bool is_relative = (word & 0x1c000000) == 0x14000000 || (word & 0x1f000000) == 0x10000000 ||
                       (word & 0x3b000000) == 0x18000000;
    if (word != NO_OP && (!size || (is_relative && !is_hint))) return false;
    write_int(to, word);
    rtk_code_write_jump(to + 4, (uintptr_t)code + 4);
    return true;
}

#endif
