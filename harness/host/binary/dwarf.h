// dwarf.h: the source lines that an address stands for.
#ifndef RTK_BINARY_DWARF_H
#define RTK_BINARY_DWARF_H

#include <elfutils/libdw.h>

#include "host/model/run.h"

typedef RTK_ARRAY(rtk_code_place) rtk_code_places;

// Adds the address's own place, and then the call of each function that was inlined there. Adds
// none if no unit covers it, or if `dwarf` is NULL. Paths are absolute where the unit allows.
void rtk_dwarf_places(Dwarf *dwarf, Dwarf_Addr address, rtk_arena *arena, rtk_code_places *out);
// The unit whose code holds the address. False if there is none, or if `dwarf` is NULL.
bool rtk_dwarf_unit(Dwarf *dwarf, Dwarf_Addr address, Dwarf_Die *out);

#endif
