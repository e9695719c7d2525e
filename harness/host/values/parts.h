// parts.h: a typed piece of memory, and the fields and elements within it.
#ifndef RTK_VALUES_PARTS_H
#define RTK_VALUES_PARTS_H

#include "host/names/types.h"

typedef struct rtk_value_part {
    rtk_type type;
    unsigned dimension; // Of an array: how many have been indexed already.
    uint64_t offset, size;
    unsigned first_bit, bits; // Of a bit-field, from `offset`. Otherwise 0.
} rtk_value_part;

rtk_value_part rtk_part_of_type(rtk_type type);
// `member` is a child of the class's entry. False if it is neither a field nor a plain base.
bool rtk_part_member(rtk_program *program, const rtk_value_part *whole, Dwarf_Die *member,
                     rtk_value_part *out);
// For an array. 0 if it has no fixed length.
uint64_t rtk_part_length(const rtk_value_part *array);
rtk_value_part rtk_part_element(rtk_program *program, const rtk_value_part *array, uint64_t index);

#endif
