// types.c: dwarf_aggregate_size can't see a class that is defined in another unit, so sizes are
// worked out here.
#include "host/names/types.h"

#include "host/names/entries.h"

static bool is_transparent(int tag) {
    return tag == DW_TAG_typedef || tag == DW_TAG_const_type || tag == DW_TAG_volatile_type ||
           tag == DW_TAG_restrict_type || tag == DW_TAG_atomic_type;
}

bool rtk_type_is_pointer(const rtk_type *type) {
    return type->tag == DW_TAG_pointer_type || type->tag == DW_TAG_reference_type ||
           type->tag == DW_TAG_rvalue_reference_type;
}

uint64_t rtk_dimension_length(Dwarf_Die *dimension) {
    return rtk_entry_number(dimension, DW_AT_count,
                            rtk_entry_number(dimension, DW_AT_upper_bound, UINT64_MAX) + 1);
}

static rtk_type type_at(rtk_program *program, Dwarf_Die entry, int depth) {
    rtk_type type = {0};
    for (; entry.addr && is_transparent(dwarf_tag(&entry)); depth++) {
        if (depth >= RTK_DEEPEST_ENTRY) return (rtk_type){0};
        if (dwarf_tag(&entry) == DW_TAG_typedef) type.alias = entry;
        entry = rtk_entry_link(&entry, DW_AT_type);
    }
    if (!entry.addr || depth >= RTK_DEEPEST_ENTRY) return (rtk_type){0};
    Dwarf_Die whole = rtk_entry_link(&entry, DW_AT_signature);
    if (whole.addr ||
        (rtk_tag_is_class(dwarf_tag(&entry)) && dwarf_hasattr(&entry, DW_AT_declaration) &&
         rtk_program_definition(program, &entry, &whole)))
        entry = whole;
    type.entry = entry;
    type.tag = dwarf_tag(&entry);
    type.size =
        rtk_entry_number(&entry, DW_AT_byte_size, rtk_type_is_pointer(&type) ? sizeof(void *) : 0);
    if (type.tag != DW_TAG_array_type) return type;
    type.size = type_at(program, rtk_entry_link(&entry, DW_AT_type), depth + 1).size;
    RTK_EACH_CHILD (dimension, &entry) type.size *= rtk_dimension_length(&dimension);
    return type;
}

rtk_type rtk_type_at(rtk_program *program, Dwarf_Die entry) {
    return type_at(program, entry, 0);
}

rtk_type rtk_type_of(rtk_program *program, Dwarf_Die *entry) {
    return rtk_type_at(program, rtk_entry_link(entry, DW_AT_type));
}

rtk_type rtk_type_argument(rtk_program *program, Dwarf_Die *instance) {
    // An inlined function leaves its arguments to its origin, and that to its declaration.
    Dwarf_Die at = *instance;
    for (int depth = 0; at.addr && depth < RTK_DEEPEST_ENTRY; depth++) {
        RTK_EACH_CHILD (child, &at)
            if (dwarf_tag(&child) == DW_TAG_template_type_parameter)
                return rtk_type_of(program, &child);
        at = rtk_entry_link(&at, dwarf_hasattr(&at, DW_AT_abstract_origin) ? DW_AT_abstract_origin
                                                                           : DW_AT_specification);
    }
    return (rtk_type){0};
}

static Dwarf_Die *named_entry(rtk_type *type) {
    return *rtk_entry_name(&type->entry) ? &type->entry : &type->alias;
}

bool rtk_types_are_same(rtk_type *a, rtk_type *b) {
    const char *name = rtk_entry_name(named_entry(a));
    return a->entry.addr == b->entry.addr ||
           (*name && a->size == b->size && strcmp(name, rtk_entry_name(named_entry(b))) == 0);
}

const char *rtk_type_name(rtk_program *program, rtk_type *type) {
    return rtk_program_full_name(program, named_entry(type));
}
