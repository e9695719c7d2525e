// scalars.c: writes a value as the source would.
#include "host/values/scalars.h"

#include <inttypes.h>
#include <stdio.h>

#include "host/names/entries.h"

static bool is_string(rtk_program *program, const rtk_value_part *part) {
    if (part->type.tag != DW_TAG_array_type) return false;
    rtk_value_part element = rtk_part_element(program, part, 0);
    return strcmp(rtk_entry_name(&element.type.entry), "char") == 0;
}

static void add_scalars(rtk_program *program, rtk_value_part whole, rtk_text *name, int depth,
                        rtk_scalars *out) {
    size_t size = name->size;
    if (depth == RTK_DEEPEST_ENTRY || !whole.size) return;
    if (rtk_tag_is_class(whole.type.tag)) {
        rtk_value_part member;
        RTK_EACH_CHILD (child, &whole.type.entry) {
            if (!rtk_part_member(program, &whole, &child, &member) || member.size > whole.size)
                continue;
            const char *field = rtk_entry_name(&child);
            // So a std::atomic<int> reads as an int does.
            bool is_wrapped = rtk_is_reserved(field) && member.size == whole.size;
            if (*field && !is_wrapped) rtk_text_printf(name, ".%s", field);
            add_scalars(program, member, name, depth + 1, out);
            name->size = size;
        }
    } else if (whole.type.tag == DW_TAG_array_type && !is_string(program, &whole)) {
        for (uint64_t i = 0, length = rtk_part_length(&whole); i < length; i++) {
            rtk_text_printf(name, "[%" PRIu64 "]", i);
            add_scalars(program, rtk_part_element(program, &whole, i), name, depth + 1, out);
            name->size = size;
        }
    } else {
        RTK_PUSH(out, (rtk_scalar){
                          rtk_arena_copy(rtk_program_arena(program), rtk_text_string(name), size),
                          whole});
    }
}

void rtk_list_scalars(rtk_program *program, const rtk_value_part *value, rtk_scalars *out) {
    rtk_value_part whole = *value;
    whole.offset = 0;
    rtk_text name = {0};
    add_scalars(program, whole, &name, 0, out);
    rtk_text_free(&name);
    // The debug information may be wrong, and nothing may be read outside the value.
    size_t count = 0;
    for (const rtk_scalar *it = out->items; it < out->items + out->count; it++)
        if (it->part.offset <= value->size && it->part.size <= value->size - it->part.offset)
            out->items[count++] = *it;
    out->count = count;
}

void rtk_put_string(rtk_text *out, const uint8_t *bytes, size_t size) {
    rtk_text_puts(out, "\"");
    for (const uint8_t *at = bytes; at < bytes + size; at++) {
        if (*at == '"' || *at == '\\') rtk_text_puts(out, "\\");
        rtk_text_printf(out, *at < ' ' || *at > '~' ? "\\%03o" : "%c", *at);
    }
    rtk_text_puts(out, "\"");
}

// How many bytes come before those that still have the filling of a new heap block.
static size_t written_size(const uint8_t *bytes, size_t size) {
    enum { FILLING = 0xbe }; // As in subject/run/heap.h.
    while (size && bytes[size - 1] == FILLING) size--;
    return size;
}

static void put_characters(rtk_text *out, const uint8_t *bytes, size_t size) {
    size_t written = written_size(bytes, size);
    if (written && !bytes[written - 1]) size = written;
    while (size && !bytes[size - 1]) size--;
    rtk_put_string(out, bytes, size);
}

// With the fewest digits that stand for no other number.
static void put_real(rtk_text *out, const uint8_t *bytes, size_t size) {
    union {
        float single;
        double twice;
        long double longest;
    } it = {.longest = 0};
    memcpy(&it, bytes, size < sizeof it ? size : sizeof it);
    long double value = size == sizeof(float)    ? it.single
                        : size == sizeof(double) ? it.twice
                                                 : it.longest;
    char text[64];
    for (int digits = 6; digits <= __LDBL_DECIMAL_DIG__; digits++) {
        snprintf(text, sizeof text, "%.*Lg", digits, value);
        if (size == sizeof(float)    ? strtof(text, NULL) == it.single
            : size == sizeof(double) ? strtod(text, NULL) == it.twice
                                     : strtold(text, NULL) == value)
            break;
    }
    rtk_text_puts(out, text);
}

static const char *enumerator_of(Dwarf_Die *type, uint64_t value, uint64_t mask) {
    RTK_EACH_CHILD (child, type)
        if (dwarf_tag(&child) == DW_TAG_enumerator &&
            ((rtk_entry_number(&child, DW_AT_const_value, ~value) ^ value) & mask) == 0)
            return rtk_entry_name(&child);
    return NULL;
}

void rtk_put_scalar(rtk_text *out, rtk_program *program, const rtk_scalar *scalar,
                    const uint8_t *bytes) {
    rtk_value_part part = scalar->part;
    bytes += part.offset;
    bool is_enum = part.type.tag == DW_TAG_enumeration_type;
    rtk_type base = is_enum ? rtk_type_of(program, &part.type.entry) : part.type;
    uint64_t encoding = base.entry.addr ? rtk_entry_number(&base.entry, DW_AT_encoding, 0) : 0;
    // A smaller value might well be the program's own.
    if (part.size >= sizeof(uint32_t) && !written_size(bytes, part.size))
        return rtk_text_puts(out, "unset");
    if (part.type.tag == DW_TAG_array_type) return put_characters(out, bytes, part.size);
    if (encoding == DW_ATE_float && part.size >= sizeof(float))
        return put_real(out, bytes, part.size);
    if (!part.bits && part.size > sizeof(uint64_t)) {
        rtk_text_puts(out, "0x");
        for (size_t i = part.size; i-- > 0;) rtk_text_printf(out, "%02x", bytes[i]);
        return;
    }
    unsigned __int128 wide = 0;
    memcpy(&wide, bytes, part.size < sizeof wide ? part.size : sizeof wide);
    unsigned bits = part.bits && part.bits < 64 ? part.bits
                    : part.bits                 ? 64
                                                : 8 * (unsigned)part.size;
    uint64_t mask = UINT64_MAX >> (64 - bits), value = (uint64_t)(wide >> part.first_bit) & mask;
    const char *word = is_enum ? enumerator_of(&part.type.entry, value, mask) : NULL;
    if (encoding == DW_ATE_boolean && value <= 1) word = value ? "true" : "false";
    if (word)
        rtk_text_puts(out, word);
    else if (encoding == DW_ATE_signed || encoding == DW_ATE_signed_char)
        rtk_text_printf(out, "%" PRId64, (int64_t)(value > mask / 2 ? value | ~mask : value));
    else
        rtk_text_printf(out, rtk_type_is_pointer(&part.type) ? "%#" PRIx64 : "%" PRIu64, value);
}
