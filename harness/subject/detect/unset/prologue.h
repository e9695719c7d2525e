// prologue.h: reads the instructions from a function's start to its call of the entry hook.
//
// Each reader knows only what compilers put there, and gives up at anything else. So it may miss a
// frame, but never a store.
#ifndef RTK_DETECT_UNSET_PROLOGUE_H
#define RTK_DETECT_UNSET_PROLOGUE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { RTK_PROLOGUE_STORES = 96, RTK_PROLOGUE_REGISTERS = 32 };

// Offsets count from the frame's top, and so are negative within it. The top is the stack pointer
// at the function's start, or just after the prologue has aligned it.
typedef struct rtk_prologue {
    int64_t bottom; // The stack pointer at the call.
    uint32_t store_count;
    struct {
        int64_t from, to;
    } stores[RTK_PROLOGUE_STORES];
} rtk_prologue;

// The code ends with the call. False if it isn't understood.
bool rtk_prologue_read_x86_64(const uint8_t *code, size_t size, rtk_prologue *out);
bool rtk_prologue_read_aarch64(const uint8_t *code, size_t size, rtk_prologue *out);

// What the two readers know of a register.
typedef struct rtk_known_value {
    enum {
        RTK_VALUE_UNKNOWN,
        RTK_VALUE_NUMBER,
        RTK_VALUE_IN_FRAME, // `value` is an offset.
        RTK_VALUE_ABOVE,    // It points above the top, from before the stack pointer was aligned.
        RTK_VALUE_MARK,     // It is a part of the address of a local's mark (base/marks.h).
    } kind;
    int64_t value;
} rtk_known_value;

// False if the store might be anywhere.
static inline bool rtk_prologue_store(rtk_prologue *out, rtk_known_value base, int64_t offset,
                                      int64_t size) {
    if (base.kind == RTK_VALUE_MARK) return true;
    if (base.kind == RTK_VALUE_ABOVE) return offset >= 0;
    if (base.kind != RTK_VALUE_IN_FRAME || out->store_count == RTK_PROLOGUE_STORES) return false;
    out->stores[out->store_count].from = base.value + offset;
    out->stores[out->store_count++].to = base.value + offset + size;
    return true;
}

// The stack pointer has been rounded down, by an amount that varies. The frame starts anew there.
static inline void rtk_prologue_align(rtk_prologue *out, rtk_known_value *registers,
                                      int stack_pointer) {
    for (int i = 0; i < RTK_PROLOGUE_REGISTERS; i++)
        if (registers[i].kind == RTK_VALUE_IN_FRAME) registers[i].kind = RTK_VALUE_ABOVE;
    registers[stack_pointer] = (rtk_known_value){RTK_VALUE_IN_FRAME, 0};
    out->store_count = 0;
}

#endif
