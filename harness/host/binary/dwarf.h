// dwarf.h: the source lines that an address stands for.
#ifndef RTK_BINARY_DWARF_H
#define RTK_BINARY_DWARF_H

#include <elfutils/libdw.h>

#include "host/model/run.h"

typedef RTK_ARRAY(rtk_code_place) rtk_code_places;

// Adds the address's own place, and then the call of each function that was inlined there. Adds
// none if no unit covers it, or if `dwarf` is NULL. Paths are absolute where the unit allows.
void rtk_dwarf_places(Dwarf *dwarf, Dwarf_Addr address, rtk_arena *arena, rtk_code_places *out);
typedef RTK_ARRAY(Dwarf_Die) rtk_dwarf_entries;
// Adds the entries of the functions of those places, but the outermost first.
void rtk_dwarf_functions(Dwarf *dwarf, Dwarf_Addr address, rtk_dwarf_entries *out);
// Appends the namespaces, classes and functions that the entry is declared in, each with "::".
void rtk_dwarf_put_scopes(Dwarf_Die *entry, rtk_text *out);
// The unit whose code holds the address. False if there is none, or if `dwarf` is NULL.
bool rtk_dwarf_unit(Dwarf *dwarf, Dwarf_Addr address, Dwarf_Die *out);

#endif
