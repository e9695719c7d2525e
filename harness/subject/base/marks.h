// marks.h: a byte for each 8 bytes of memory, which says how many of those the program may access.
//
// This is AddressSanitizer's shadow, under another name since detect/shadow.h has that one. The
// compiler puts a red zone around each global and each local whose address is taken, marks those of
// a function as it starts, and looks at the mark before each access. So the marks must be there in
// any process that holds such code, under retake or not.
//
//   0          all 8 bytes may be accessed
//   1 to 7     only that many, from the first
//   rtk_mark   none, for that reason
//
// They are private memory like any other, so a reset restores the pages of them that were written.
#ifndef RTK_BASE_MARKS_H
#define RTK_BASE_MARKS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "common/marks_offset.h"

enum { RTK_MARKED_BYTES = 8 };

// The compilers fix the values of the first five.
typedef enum rtk_mark {
    RTK_MARK_FRAME_START = 0xf1,
    RTK_MARK_BETWEEN_LOCALS = 0xf2,
    RTK_MARK_FRAME_END = 0xf3,
    RTK_MARK_RETURNED = 0xf5,
    RTK_MARK_OUT_OF_SCOPE = 0xf8,
    RTK_MARK_POISONED = 0xf7, // By the program's own annotation.
    RTK_MARK_AFTER_GLOBAL = 0xf9,
    RTK_MARK_AFTER_BLOCK = 0xfa,
    RTK_MARK_BEFORE_ALLOCA = 0xca,
    RTK_MARK_AFTER_ALLOCA = 0xcb,
} rtk_mark;

// No address from here up has a mark, or can be mapped. 0 until the marks are reserved.
extern uintptr_t rtk_marks_limit __attribute__((visibility("hidden")));

static inline uint8_t *rtk_mark_at(uintptr_t address) {
    return (uint8_t *)RTK_MARKS_OFFSET + address / RTK_MARKED_BYTES;
}

static inline bool rtk_is_in_marks(uintptr_t address) {
    return address - RTK_MARKS_OFFSET < rtk_marks_limit / RTK_MARKED_BYTES;
}

// For any address. False if all the 8 bytes around it may be accessed.
static inline bool rtk_is_marked(uintptr_t address) {
    return address < rtk_marks_limit && *rtk_mark_at(address);
}

// Before any code with checks runs. It ends the process if there is no room.
void rtk_marks_reserve(void);
// Marks each 8 bytes that the range touches. `address` is a multiple of 8.
void rtk_marks_fill(uintptr_t address, size_t size, uint8_t mark);
// Forbids the bytes from `end`, where an object ends, up to `limit`, which is a multiple of 8.
void rtk_marks_add_red_zone(uintptr_t end, uintptr_t limit, rtk_mark mark);
// The program has poisoned some of this range.
void rtk_marks_note_poison(uintptr_t address, size_t size);
// For memory that begins a new life. It costs nothing in a program that poisons none.
void rtk_marks_drop_poison(uintptr_t address, size_t size);
// The first byte of the range that may not be accessed, or 0.
uintptr_t rtk_marks_find(uintptr_t address, size_t size);
// Why the byte, which rtk_marks_find has found, may not be accessed.
rtk_mark rtk_marks_reason(uintptr_t address);

#endif
