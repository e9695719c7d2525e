// types.h: a type of the program's, without its typedefs and qualifiers.
#ifndef RTK_NAMES_TYPES_H
#define RTK_NAMES_TYPES_H

#include "host/names/program.h"

typedef struct rtk_type {
    Dwarf_Die entry; // Its `addr` is NULL for void, or for no type.
    Dwarf_Die alias; // The last typedef on the way to it, if any.
    int tag;
    uint64_t size; // 0 if it isn't known.
} rtk_type;

// The type that the entry stands for.
rtk_type rtk_type_at(rtk_program *program, Dwarf_Die entry);
// That of a variable or a member, a function's result, an array's elements, or what a pointer
// points at.
rtk_type rtk_type_of(rtk_program *program, Dwarf_Die *entry);
// The first of a template's arguments that is a type.
rtk_type rtk_type_argument(rtk_program *program, Dwarf_Die *instance);
bool rtk_type_is_pointer(const rtk_type *type);
// The length of one dimension of an array, or 0 if it has none.
uint64_t rtk_dimension_length(Dwarf_Die *dimension);
// Also across units.
bool rtk_types_are_same(rtk_type *a, rtk_type *b);
// NULL if it has none.
const char *rtk_type_name(rtk_program *program, rtk_type *type);

#endif
