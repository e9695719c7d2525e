// location.h: evaluates DWARF's expressions, which say where a variable or a register is.
#ifndef RTK_NAMES_LOCATION_H
#define RTK_NAMES_LOCATION_H

#include "host/names/program.h"

// One call on a thread's stack.
typedef struct rtk_call_frame {
    const rtk_scene *scene;
    rtk_registers registers;
    uint64_t known; // A bit for each register.
    uint64_t cfa;   // The caller's stack pointer, or 0.
    const rtk_code *code;
    const struct rtk_call_frame *caller; // May be NULL.
} rtk_call_frame;

// A variable, or a part of it.
typedef struct rtk_piece {
    uint64_t offset, size; // In the variable. A size of 0 is all of it.
    bool is_in_memory;
    uint64_t value; // If it is in memory, its address.
} rtk_piece;

enum { RTK_MOST_PIECES = 16 };

// For an expression of the unwind tables. False if it needs what the scene lacks.
bool rtk_evaluate(const rtk_call_frame *frame, const Dwarf_Op *ops, size_t count, rtk_piece *out);
// Returns how many pieces could be found.
size_t rtk_locate(const rtk_call_frame *frame, Dwarf_Die *variable, rtk_piece out[RTK_MOST_PIECES]);

#endif
