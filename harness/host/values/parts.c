// parts.c: offsets of members, bit-fields and elements, from DWARF.
#include "host/values/parts.h"

#include "host/names/entries.h"

rtk_value_part rtk_part_of_type(rtk_type type) {
    return (rtk_value_part){.type = type, .size = type.size};
}

bool rtk_part_member(rtk_program *program, const rtk_value_part *whole, Dwarf_Die *member,
                     rtk_value_part *out) {
    int tag = dwarf_tag(member);
    if ((tag != DW_TAG_member && tag != DW_TAG_inheritance) ||
        dwarf_hasattr(member, DW_AT_declaration) || dwarf_hasattr(member, DW_AT_virtuality))
        return false;
    *out = rtk_part_of_type(rtk_type_of(program, member));
    out->offset = whole->offset + rtk_entry_number(member, DW_AT_data_member_location, 0);
    out->bits = (unsigned)rtk_entry_number(member, DW_AT_bit_size, 0);
    if (!out->bits) return true;
    // The older attribute counts from the top of the unit of storage.
    uint64_t first = rtk_entry_number(member, DW_AT_data_bit_offset, 0);
    if (dwarf_hasattr(member, DW_AT_bit_offset))
        first = 8 * rtk_entry_number(member, DW_AT_byte_size, out->size) -
                rtk_entry_number(member, DW_AT_bit_offset, 0) - out->bits;
    out->offset += first / 8;
    out->first_bit = first % 8;
    out->size = (out->first_bit + out->bits + 7) / 8;
    return true;
}

// Returns how many dimensions are left, and the length of the first of those.
static unsigned dimensions_of(const rtk_value_part *array, uint64_t *length, uint64_t *inner) {
    unsigned count = 0;
    *length = 0;
    *inner = 1;
    RTK_EACH_CHILD (dimension, (Dwarf_Die *)&array->type.entry) {
        if (count == array->dimension) *length = rtk_dimension_length(&dimension);
        if (count++ > array->dimension) *inner *= rtk_dimension_length(&dimension);
    }
    return count - array->dimension;
}

uint64_t rtk_part_length(const rtk_value_part *array) {
    uint64_t length = 0, inner = 0;
    dimensions_of(array, &length, &inner);
    return length;
}

rtk_value_part rtk_part_element(rtk_program *program, const rtk_value_part *array, uint64_t index) {
    uint64_t length = 0, inner = 0;
    rtk_value_part it = rtk_part_of_type(rtk_type_of(program, (Dwarf_Die *)&array->type.entry));
    if (dimensions_of(array, &length, &inner) > 1)
        it = (rtk_value_part){array->type, array->dimension + 1, .size = inner * it.size};
    it.offset = array->offset + index * it.size;
    return it;
}
