// prologue_x86_64.c: follows the stack pointer and the stores through a prologue for x86-64.
#include <string.h>

#include "subject/detect/unset/prologue.h"

enum { RAX = 0, RSP = 4, NO_REGISTER = 16, LONGEST_INSTRUCTION = 15, TWO_BYTES = 0x0f00 };

typedef struct instruction {
    int opcode; // With TWO_BYTES if it came after 0F.
    int prefix; // The last of 66, F2 and F3, or 0.
    bool has_rex, is_wide, is_long_vector;
    int high_reg, high_index, high_base; // 8 or 0, from a REX or VEX prefix.
    // From the ModRM byte. `base` is the other operand, or the base of its address.
    int reg, base;
    bool is_memory;
    int64_t displacement;
} instruction;

typedef struct reader {
    const uint8_t *at, *end;
    rtk_known_value registers[RTK_PROLOGUE_REGISTERS];
    rtk_known_value compared; // With the stack pointer, in a loop that probes a large frame.
    bool has_tested_byte;     // In the last test or comparison.
    rtk_prologue *out;
} reader;

static int64_t take_signed(reader *it, int size) {
    uint64_t value = 0;
    memcpy(&value, it->at, (size_t)size);
    it->at += size;
    return size ? (int64_t)(value << (64 - 8 * size)) >> (64 - 8 * size) : 0;
}

static bool take_vex(reader *it, bool is_long_form, instruction *out) {
    static const int prefixes[] = {0, 0x66, 0xf3, 0xf2};
    int first = *it->at++, last = is_long_form ? *it->at++ : first;
    out->high_reg = first & 0x80 ? 0 : 8;
    if (is_long_form) {
        out->high_index = first & 0x40 ? 0 : 8;
        out->high_base = first & 0x20 ? 0 : 8;
        out->is_wide = last & 0x80;
    }
    out->is_long_vector = last & 4;
    out->prefix = prefixes[last & 3];
    out->opcode = TWO_BYTES | *it->at++;
    return !is_long_form || (first & 0x1f) == 1;
}

static bool take_opcode(reader *it, instruction *out) {
    enum { FS = 0x64, ADDRESS_SIZE = 0x67 };
    int byte = *it->at++;
    if (byte == FS || byte == ADDRESS_SIZE) byte = *it->at++;
    if (byte == 0x66 || byte == 0xf2 || byte == 0xf3) {
        out->prefix = byte;
        byte = *it->at++;
    }
    if (byte == 0xc4 || byte == 0xc5) return take_vex(it, byte == 0xc4, out);
    if ((byte & 0xf0) == 0x40) {
        out->has_rex = true;
        out->is_wide = byte & 8;
        out->high_reg = byte << 1 & 8;
        out->high_index = byte << 2 & 8;
        out->high_base = byte << 3 & 8;
        byte = *it->at++;
    }
    out->opcode = byte == 0x0f ? TWO_BYTES | *it->at++ : byte;
    return true;
}

static bool is_mark(const reader *it, int number) {
    return it->registers[number].kind == RTK_VALUE_MARK;
}

static void take_operands(reader *it, instruction *out) {
    int modrm = *it->at++, mode = modrm >> 6, base = modrm & 7;
    int index = RSP; // Which stands for none.
    out->reg = (modrm >> 3 & 7) | out->high_reg;
    out->is_memory = mode != 3;
    if (out->is_memory && base == RSP) {
        int sib = *it->at++;
        base = sib & 7;
        index = (sib >> 3 & 7) | out->high_index;
    }
    bool has_no_base = mode == 0 && base == 5;
    out->base = has_no_base ? NO_REGISTER : base | out->high_base;
    if (index != RSP && !is_mark(it, out->base))
        out->base = is_mark(it, index) ? index : NO_REGISTER;
    out->displacement = take_signed(it, mode == 2 || has_no_base ? 4 : mode == 1);
}

// False for the stack pointer, which must stay known.
static bool forget(reader *it, int number) {
    it->registers[number].kind = RTK_VALUE_UNKNOWN;
    return number != RSP;
}

static bool make_mark(reader *it, int number) {
    it->registers[number].kind = RTK_VALUE_MARK;
    return number != RSP;
}

// With no REX prefix, 4 to 7 stand for AH to BH.
static int byte_register(const instruction *in, int number) {
    return in->has_rex ? number : number & 3;
}

static bool assign(reader *it, const instruction *in, int to, int from, int64_t offset) {
    if (is_mark(it, from)) return make_mark(it, to);
    if (!in->is_wide || it->registers[from].kind != RTK_VALUE_IN_FRAME) return forget(it, to);
    it->registers[to] = (rtk_known_value){RTK_VALUE_IN_FRAME, it->registers[from].value + offset};
    return true;
}

static bool store(reader *it, const instruction *in, int64_t size) {
    return rtk_prologue_store(it->out, it->registers[in->base], in->displacement, size);
}

// The instruction writes its ModRM operand, which is `size` bytes wide.
static bool write_operand(reader *it, const instruction *in, int64_t size) {
    if (in->is_memory) return store(it, in, size);
    return forget(it, size == 1 ? byte_register(in, in->base) : in->base);
}

static int integer_size(const instruction *in) {
    return in->is_wide ? 8 : in->prefix == 0x66 ? 2 : 4;
}

static int immediate_size(const instruction *in) {
    return integer_size(in) == 2 ? 2 : 4;
}

static bool push(reader *it) {
    it->registers[RSP].value -= 8;
    return rtk_prologue_store(it->out, it->registers[RSP], 0, 8);
}

static bool apply_immediate(reader *it, const instruction *in, int64_t value, int size) {
    enum { ADD, OR, AND = 4, SUB, CMP = 7 };
    int operation = in->reg & 7;
    it->has_tested_byte &= operation != CMP;
    if (operation == CMP || (operation == OR && value == 0)) return true;
    if (in->is_memory || size != 8) return write_operand(it, in, size);
    if (operation == ADD || operation == SUB)
        return assign(it, in, in->base, in->base, operation == ADD ? value : -value);
    if (operation != AND || in->base != RSP || value >= 0) return forget(it, in->base);
    rtk_prologue_align(it->out, it->registers, RSP);
    return true;
}

// A local's mark lies at an eighth of its address, and a constant.
static bool shift(reader *it, const instruction *in, int count) {
    enum { RIGHT = 5 };
    if (in->is_memory || (in->reg & 7) != RIGHT || count != 3 ||
        it->registers[in->base].kind != RTK_VALUE_IN_FRAME)
        return write_operand(it, in, integer_size(in));
    return make_mark(it, in->base);
}

// A jump ahead after a test of AL skips the saving of a variadic function's vector registers. Any
// other goes around gcc's call for a fake frame, or to it; the way without that call makes the most
// stores to the real frame. A jump back closes a loop that lowers the stack pointer page by page,
// until it meets another register.
static bool follow_jump(reader *it, int opcode, int64_t distance) {
    enum { JUMP_IF_EQUAL = 4, JUMP_IF_UNEQUAL = 5 };
    bool if_equal = (opcode & 0xf) == JUMP_IF_EQUAL;
    if (!if_equal && (opcode & 0xf) != JUMP_IF_UNEQUAL) return false;
    if (distance >= 0 && it->has_tested_byte) return if_equal;
    if (distance >= 0 && if_equal) {
        if (distance > it->end - it->at) return false;
        it->at += distance;
    }
    if (distance >= 0 || if_equal) return distance >= 0;
    it->registers[RSP] = it->compared;
    return it->compared.kind == RTK_VALUE_IN_FRAME;
}

static bool follow_vector(reader *it, instruction *in) {
    static const uint8_t harmless[] = {0x10, 0x12, 0x14, 0x15, 0x16, 0x1e, 0x1f,
                                       0x28, 0x57, 0x62, 0x6c, 0x6e, 0x6f, 0xef};
    int whole = in->is_long_vector ? 32 : 16;
    take_operands(it, in);
    switch (in->opcode & 0xff) {
    case 0x11: // movups, movss and movsd
        return !in->is_memory || store(it, in,
                                       in->prefix == 0xf3   ? 4
                                       : in->prefix == 0xf2 ? 8
                                                            : whole);
    case 0x29:
    case 0x7f: return !in->is_memory || store(it, in, whole);
    case 0x13:
    case 0x17:
    case 0xd6: return !in->is_memory || store(it, in, 8);
    case 0x7e: return in->prefix == 0xf3 || write_operand(it, in, in->is_wide ? 8 : 4);
    case 0x70:
    case 0xc6:
        it->at++;
        return true; // Shuffles.
    // Loads, exclusive ors and unpacks write only a vector register. 1E and 1F write nothing.
    default: return memchr(harmless, in->opcode & 0xff, sizeof harmless);
    }
}

static bool follow_with_operands(reader *it, instruction *in) {
    take_operands(it, in);
    int size = integer_size(in);
    switch (in->opcode) {
    case 0x88: return write_operand(it, in, 1);
    case 0x89: return in->is_memory ? store(it, in, size) : assign(it, in, in->base, in->reg, 0);
    case 0x8a: return forget(it, byte_register(in, in->reg));
    case 0x8b: return in->is_memory ? forget(it, in->reg) : assign(it, in, in->reg, in->base, 0);
    case 0x8d: return assign(it, in, in->reg, in->base, in->displacement);
    case 0x39: it->compared = it->registers[in->base == RSP ? in->reg : in->base]; return true;
    case 0x84:
    case 0x85: it->has_tested_byte = in->opcode == 0x84; return true;
    case 0x01:
        if (!in->is_memory && (is_mark(it, in->reg) || is_mark(it, in->base)))
            return make_mark(it, in->base);
        return write_operand(it, in, size);
    case 0x09:
    case 0x21:
    case 0x29:
    case 0x31: return write_operand(it, in, size);
    case 0x63:
    case TWO_BYTES | 0xb6:
    case TWO_BYTES | 0xb7:
    case TWO_BYTES | 0xbe:
    case TWO_BYTES | 0xbf: return forget(it, in->reg);
    case 0x80: return apply_immediate(it, in, take_signed(it, 1), 1);
    case 0x81: return apply_immediate(it, in, take_signed(it, immediate_size(in)), size);
    case 0x83: return apply_immediate(it, in, take_signed(it, 1), size);
    case 0xc1: return shift(it, in, *it->at++);
    case 0xc6: it->at++; return write_operand(it, in, 1);
    case 0xc7: it->at += immediate_size(in); return write_operand(it, in, size);
    case 0xff: return (in->reg & 7) == 6 && push(it);
    default: return false;
    }
}

static bool follow(reader *it, instruction *in) {
    enum { NOP = 0x90, PUSH = 0x50, MOVE_IMMEDIATE = 0xb8, SHORT_JUMP = 0x70, LONG_JUMP = 0x80 };
    int opcode = in->opcode;
    if (opcode == NOP) return !in->high_base;
    if (opcode == (TWO_BYTES | 0x77)) return true; // vzeroupper
    if ((opcode & ~7) == PUSH) return !in->prefix && push(it);
    if ((opcode & ~7) == MOVE_IMMEDIATE) {
        it->at += integer_size(in);
        return forget(it, (opcode & 7) | in->high_base);
    }
    if ((opcode & ~0xf) == SHORT_JUMP) return follow_jump(it, opcode, take_signed(it, 1));
    if ((opcode & ~0xf) == (TWO_BYTES | LONG_JUMP))
        return follow_jump(it, opcode, take_signed(it, 4));
    bool extends = (opcode & ~9) == (TWO_BYTES | 0xb6);
    return opcode & TWO_BYTES && !extends ? follow_vector(it, in) : follow_with_operands(it, in);
}

bool rtk_prologue_read_x86_64(const uint8_t *code, size_t size, rtk_prologue *out) {
    enum { CALL = 0xe8, LONGEST = 1024 };
    if (size > LONGEST) return false;
    // In a copy, an instruction that is misread can't lead past the end.
    uint8_t copy[LONGEST + 2 * LONGEST_INSTRUCTION] = {0};
    memcpy(copy, code, size);
    reader it = {
        .at = copy, .end = copy + size, .registers[RSP].kind = RTK_VALUE_IN_FRAME, .out = out};
    out->store_count = 0;
    while (it.at < it.end) {
        instruction in = {0};
        if (!take_opcode(&it, &in)) return false;
        out->bottom = it.registers[RSP].value;
        if (in.opcode == CALL) return it.at + 4 == it.end;
        if (in.opcode == 0xff && *it.at == 0x15) return it.at + 5 == it.end; // With -fno-plt.
        if (!follow(&it, &in)) return false;
    }
    return false;
}
