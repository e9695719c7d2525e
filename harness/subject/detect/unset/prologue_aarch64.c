// prologue_aarch64.c: follows the stack pointer and the stores through a prologue for AArch64.
#include <string.h>

#include "subject/detect/unset/prologue.h"

// As a base, or in an addition, register 31 is the stack pointer. Elsewhere it is zero.
enum { SP = 31, LINK = 30 };

typedef struct reader {
    rtk_known_value registers[RTK_PROLOGUE_REGISTERS];
    rtk_prologue *out;
} reader;

static uint32_t bits(uint32_t word, int low, int count) {
    return word >> low & ((1u << count) - 1);
}

static int64_t signed_bits(uint32_t word, int low, int count) {
    return (int32_t)(word << (32 - low - count)) >> (32 - count);
}

// For an operand in which 31 is zero.
static bool forget(reader *it, uint32_t number) {
    if (number != SP) it->registers[number].kind = RTK_VALUE_UNKNOWN;
    return true;
}

static bool add(reader *it, uint32_t word, rtk_known_value amount) {
    uint32_t to = bits(word, 0, 5);
    bool is_wide = bits(word, 31, 1), subtracts = bits(word, 30, 1), sets_flags = bits(word, 29, 1);
    rtk_known_value from = it->registers[bits(word, 5, 5)];
    if (sets_flags) return forget(it, to);
    if (!is_wide || from.kind != RTK_VALUE_IN_FRAME || amount.kind != RTK_VALUE_NUMBER)
        return to != SP && forget(it, to);
    from.value += subtracts ? -amount.value : amount.value;
    it->registers[to] = from;
    return true;
}

// `mode` is 1 to move the base afterwards, 3 to move it first, and otherwise it stays.
static bool transfer(reader *it, uint32_t word, bool loads, uint32_t mode, int64_t offset,
                     int64_t size) {
    rtk_known_value *base = &it->registers[bits(word, 5, 5)];
    if (!loads && !rtk_prologue_store(it->out, *base, mode == 1 ? 0 : offset, size)) return false;
    if (mode & 1) base->value += offset;
    return !loads || bits(word, 26, 1) || forget(it, bits(word, 0, 5));
}

static bool transfer_pair(reader *it, uint32_t word) {
    bool is_vector = bits(word, 26, 1), loads = bits(word, 22, 1);
    int64_t size = 4 << (is_vector ? bits(word, 30, 2) : bits(word, 31, 1));
    if (!is_vector && bits(word, 30, 1)) return false;
    return transfer(it, word, loads, bits(word, 23, 2), signed_bits(word, 15, 7) * size,
                    size * 2) &&
           (!loads || is_vector || forget(it, bits(word, 10, 5)));
}

static bool transfer_one(reader *it, uint32_t word) {
    bool is_vector = bits(word, 26, 1);
    int64_t size = is_vector && bits(word, 23, 1) ? 16 : 1 << bits(word, 30, 2);
    bool loads = bits(word, 22, is_vector ? 1 : 2);
    if (bits(word, 24, 1)) return transfer(it, word, loads, 0, bits(word, 10, 12) * size, size);
    return !bits(word, 21, 1) &&
           transfer(it, word, loads, bits(word, 10, 2), signed_bits(word, 12, 9), size);
}

static bool move_wide(reader *it, uint32_t word) {
    enum { MOVZ = 2, MOVK = 3 };
    uint32_t to = bits(word, 0, 5), shift = bits(word, 21, 2) * 16, kind = bits(word, 29, 2);
    rtk_known_value *value = &it->registers[to];
    if (to == SP || shift > 16 ||
        !(kind == MOVZ || (kind == MOVK && value->kind == RTK_VALUE_NUMBER)))
        return forget(it, to);
    int64_t kept = kind == MOVK ? value->value & ~((int64_t)0xffff << shift) : 0;
    *value = (rtk_known_value){RTK_VALUE_NUMBER, kept | (int64_t)bits(word, 5, 16) << shift};
    return true;
}

static bool follow(reader *it, uint32_t word) {
    uint32_t to = bits(word, 0, 5);
    if ((word & 0xfffff01f) == 0xd503201f) return forget(it, LINK); // Hints, and pointer signing.
    if ((word & 0xfff00000) == 0xd5300000) return forget(it, to);   // mrs
    if ((word & 0x3a000000) == 0x28000000) return transfer_pair(it, word);
    if ((word & 0x3a000000) == 0x38000000) return transfer_one(it, word);
    if ((word & 0x1f800000) == 0x12800000) return move_wide(it, word);
    if ((word & 0x1f800000) == 0x11000000) {
        int64_t amount = (int64_t)bits(word, 10, 12) << (bits(word, 22, 1) * 12);
        return add(it, word, (rtk_known_value){RTK_VALUE_NUMBER, amount});
    }
    if ((word & 0x1fe00000) == 0x0b200000) { // With an extended register, as for a large frame.
        bool is_plain = bits(word, 10, 6) == 0x18;
        return add(it, word, is_plain ? it->registers[bits(word, 16, 5)] : (rtk_known_value){0});
    }
    // Any other operation on an immediate, on registers or on vectors writes no memory. Of those,
    // only an `and` that aligns it can write the stack pointer. How much of the frame then lies
    // above that varies.
    if ((word & 0x1c000000) == 0x10000000) return to != SP && forget(it, to);
    return (word & 0x0a000000) == 0x0a000000 && forget(it, to);
}

bool rtk_prologue_read_aarch64(const uint8_t *code, size_t size, rtk_prologue *out) {
    reader it = {.registers[SP].kind = RTK_VALUE_IN_FRAME, .out = out};
    out->store_count = 0;
    for (size_t at = 0; at + sizeof(uint32_t) <= size; at += sizeof(uint32_t)) {
        uint32_t word;
        memcpy(&word, code + at, sizeof word);
        out->bottom = it.registers[SP].value;
        bool is_call = (word & 0xfc000000) == 0x94000000 || (word & 0xfffffc1f) == 0xd63f0000;
        if (is_call) return at + sizeof word == size;
        if (!follow(&it, word)) return false;
    }
    return false;
}
