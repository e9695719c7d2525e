// signatures.h: what DWARF says of the object that a function is called on, and where that is
// passed.
#ifndef RTK_BINARY_SIGNATURES_H
#define RTK_BINARY_SIGNATURES_H

#include <elfutils/libdw.h>
#include <stdbool.h>

#include "common/base/alloc.h"

typedef RTK_ARRAY(Dwarf_Die) rtk_dies;

typedef struct rtk_signature {
    // What `this` or the first parameter points to. NULL unless that is an object.
    const char *type;
    bool is_dynamic; // The type is known to have a virtual table.
    bool is_virtual; // The function.
    // Which integer register holds the object at the function's start. Negative if that is unknown.
    int argument;
} rtk_signature;

// `classes` has the definitions of the file's classes, for a unit that only declares one.
rtk_signature rtk_signature_of(Dwarf_Die *function, Dwarf_Die *declaration,
                               const rtk_dies *classes);
// Whether the first parameter of an optimised function still has its value at `entry`.
bool rtk_signature_keeps_object(Dwarf_Die *function, Dwarf_Addr entry);

#endif
