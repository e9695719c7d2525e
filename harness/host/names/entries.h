// entries.h: short ways to read an entry of DWARF.
#ifndef RTK_NAMES_ENTRIES_H
#define RTK_NAMES_ENTRIES_H

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <string.h>

// Files may be damaged or hostile, so every recursion through entries has this bound.
enum { RTK_DEEPEST_ENTRY = 48 };

static inline Dwarf_Die rtk_first_child(Dwarf_Die *parent) {
    Dwarf_Die child;
    return dwarf_child(parent, &child) == 0 ? child : (Dwarf_Die){0};
}

static inline Dwarf_Die rtk_next_sibling(Dwarf_Die *entry) {
    Dwarf_Die next;
    return dwarf_siblingof(entry, &next) == 0 ? next : (Dwarf_Die){0};
}

#define RTK_EACH_CHILD(child, parent)                             \
    for (Dwarf_Die child = rtk_first_child(parent); (child).addr; \
         (child) = rtk_next_sibling(&(child)))

static inline uint64_t rtk_entry_number(Dwarf_Die *entry, unsigned name, uint64_t if_missing) {
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    return dwarf_formudata(dwarf_attr_integrate(entry, name, &attribute), &number) == 0
               ? number
               : if_missing;
}

// Its `addr` is NULL if there is no such attribute.
static inline Dwarf_Die rtk_entry_link(Dwarf_Die *entry, unsigned name) {
    Dwarf_Attribute attribute;
    Dwarf_Die linked;
    bool has =
        entry->addr && dwarf_formref_die(dwarf_attr_integrate(entry, name, &attribute), &linked);
    return has ? linked : (Dwarf_Die){0};
}

// False unless the operation, of the attribute's expression, gives an address in the file.
static inline bool rtk_op_address(Dwarf_Attribute *location, const Dwarf_Op *op, Dwarf_Addr *out) {
    Dwarf_Attribute entry;
    *out = op->number;
    if (op->atom != DW_OP_addrx && op->atom != DW_OP_GNU_addr_index) return op->atom == DW_OP_addr;
    return dwarf_getlocation_attr(location, op, &entry) == 0 && dwarf_formaddr(&entry, out) == 0;
}

// "" for none.
static inline const char *rtk_entry_name(Dwarf_Die *entry) {
    const char *name = entry && entry->addr ? dwarf_diename(entry) : NULL;
    return name ? name : "";
}

static inline bool rtk_starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

static inline bool rtk_tag_is_class(int tag) {
    return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

// Whether the name is of the sort that libraries and compilers keep for their own insides.
static inline bool rtk_is_reserved(const char *name) {
    return rtk_starts_with(name, "__") || rtk_starts_with(name, "_M_") ||
           rtk_starts_with(name, "_vptr");
}

// Whether it is a namespace of the standard library, which holds most of a C++ unit's entries.
static inline bool rtk_entry_is_standard(Dwarf_Die *entry) {
    return dwarf_tag(entry) == DW_TAG_namespace &&
           (strcmp(rtk_entry_name(entry), "std") == 0 || rtk_is_reserved(rtk_entry_name(entry)));
}

#endif
