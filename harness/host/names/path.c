// path.c: goes down through classes and arrays. A library's own members are left out, so the end of
// a std::vector is just that vector, and what a list's node holds is just that object.
#include "host/names/path.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

#include "host/names/entries.h"

typedef struct search {
    rtk_program *program;
    uint64_t address;
    const char *code;
    rtk_path *path;
} search;

typedef struct member {
    Dwarf_Die entry;
    rtk_part part;
    rtk_type owner;
    bool needs_word; // Others share its bytes.
} member;

bool rtk_is_word_character(char c) {
    return isalnum((unsigned char)c) || c == '_' || (unsigned char)c >= 0x80;
}

bool rtk_code_has_word(const char *code, const char *name) {
    for (const char *at = code; name && *name && (at = strstr(at, name)) != NULL; at++)
        if ((at == code || !rtk_is_word_character(at[-1])) &&
            !rtk_is_word_character(at[strlen(name)]))
            return true;
    return false;
}

static bool add_part(rtk_path *path, rtk_part part) {
    if (path->part_count == RTK_MOST_PARTS) return false;
    path->parts[path->part_count++] = part;
    return true;
}

static bool is_data(Dwarf_Die *child) {
    int tag = dwarf_tag(child);
    return (tag == DW_TAG_member || tag == DW_TAG_inheritance) &&
           !dwarf_hasattr(child, DW_AT_declaration);
}

// An empty class takes no room as a base, or as a member with no_unique_address.
static bool is_empty(search *it, rtk_type *type, int depth) {
    if (!rtk_tag_is_class(type->tag) || type->size != 1 || depth == RTK_DEEPEST_ENTRY) return false;
    RTK_EACH_CHILD (child, &type->entry) {
        if (!is_data(&child)) continue;
        rtk_type inner = rtk_type_of(it->program, &child);
        if (!is_empty(it, &inner, depth + 1)) return false;
    }
    return true;
}

// False for a virtual base, whose place depends on the whole object.
static bool place_member(search *it, rtk_part *object, Dwarf_Die *child, member *out) {
    bool has_place = dwarf_hasattr(child, DW_AT_data_member_location);
    uint64_t offset = has_place ? rtk_entry_number(child, DW_AT_data_member_location, UINT64_MAX)
                                : rtk_entry_number(child, DW_AT_data_bit_offset, 0) / 8;
    if (offset == UINT64_MAX || rtk_entry_number(child, DW_AT_virtuality, 0)) return false;
    *out = (member){
        *child, {rtk_type_of(it->program, child), object->start + offset}, .owner = object->type};
    // A compiler reads and writes a bit-field along with its neighbours.
    out->needs_word = dwarf_hasattr(child, DW_AT_bit_size);
    if (out->needs_word && out->part.type.size) out->part.start -= offset % out->part.type.size;
    return true;
}

static bool holds_address(search *it, rtk_part *part) {
    return it->address >= part->start &&
           (!part->type.size || it->address - part->start < part->type.size) &&
           !is_empty(it, &part->type, 0);
}

// Looks in bases and anonymous members too, and adds those to the path.
static bool find_member(search *it, rtk_part *object, int depth, member *out) {
    size_t outer_parts = it->path->part_count, found = 0, named = 0;
    bool is_union = object->type.tag == DW_TAG_union_type;
    RTK_EACH_CHILD (child, &object->type.entry) {
        member next;
        if (!is_data(&child) || !place_member(it, object, &child, &next) ||
            !holds_address(it, &next.part))
            continue;
        if (!*rtk_entry_name(&child)) {
            rtk_part inner = next.part;
            size_t parts = it->path->part_count;
            if (depth == RTK_DEEPEST_ENTRY || !rtk_tag_is_class(inner.type.tag) ||
                !add_part(it->path, inner) || !find_member(it, &inner, depth + 1, &next)) {
                it->path->part_count = parts;
                continue;
            }
            if (dwarf_tag(&child) == DW_TAG_member) next.owner = object->type;
        }
        bool is_named = rtk_code_has_word(it->code, rtk_entry_name(&next.entry));
        if (next.needs_word && !is_named) continue;
        // In a struct the later member wins: it lies in the other's padding, or that has no size.
        if (!found ||
            (is_union ? is_named : !next.needs_word && next.part.start >= out->part.start))
            *out = next;
        found++;
        named += is_named;
    }
    bool is_clear = found == 1 || (found && (!is_union || named == 1));
    if (!is_clear) it->path->part_count = outer_parts;
    return is_clear;
}

static void put(rtk_path *path, const char *before, const char *text) {
    size_t used = strlen(path->members);
    snprintf(path->members + used, sizeof path->members - used, "%s%s", used ? before : "", text);
}

static bool is_instance(rtk_type *type, const char *name) {
    return rtk_starts_with(rtk_entry_name(&type->entry), name);
}

// The standard libraries keep an object in bytes of its size, and give its type as an argument.
static void see_through_storage(search *it, rtk_type *owner, rtk_part *part) {
    bool is_storage =
        is_instance(owner, "__aligned_buffer<") || is_instance(owner, "__aligned_membuf<") ||
        (is_instance(owner, "__shared_ptr_emplace<") && is_instance(&part->type, "_Storage"));
    rtk_type stored = is_storage ? rtk_type_argument(it->program, &owner->entry) : (rtk_type){0};
    if (stored.size && it->address - part->start < stored.size) part->type = stored;
}

static bool enter_member(search *it, rtk_part *object) {
    member found;
    if (!find_member(it, object, 0, &found)) return false;
    rtk_path *path = it->path;
    const char *name = rtk_entry_name(&found.entry);
    bool is_maps_pair = !path->first_member && is_instance(&found.owner, "pair<");
    if (!rtk_is_reserved(name) && !is_maps_pair) {
        if (!path->first_member) path->first_member = name, path->owner = found.owner;
        put(path, ".", name);
    }
    see_through_storage(it, &found.owner, &found.part);
    *object = found.part;
    return true;
}

static bool enter_element(search *it, rtk_part *array, bool is_told) {
    rtk_type element = rtk_type_of(it->program, &array->type.entry);
    if (!element.size || (element.size == 1 && !rtk_tag_is_class(element.tag))) return false;
    uint64_t offset = it->address - array->start;
    RTK_EACH_CHILD (dimension, &array->type.entry) {
        uint64_t stride = element.size;
        for (Dwarf_Die later = rtk_next_sibling(&dimension); later.addr;
             later = rtk_next_sibling(&later))
            stride *= rtk_dimension_length(&later);
        if (!stride) return false;
        char index[24];
        snprintf(index, sizeof index, "[%" PRIu64 "]", offset / stride);
        if (is_told) put(it->path, "", index);
        offset %= stride;
    }
    if (element.tag == DW_TAG_base_type) it->path->storage = array->start;
    *array = (rtk_part){element, it->address - offset};
    return true;
}

void rtk_path_find(rtk_program *program, rtk_part object, uint64_t address, const char *code,
                   rtk_path *out) {
    *out = (rtk_path){0};
    search it = {program, address, code, out};
    bool is_told = false; // Whether an index would follow the name of its own array.
    for (rtk_type outer = {0}; add_part(out, object);) {
        size_t length = strlen(out->members);
        rtk_type type = object.type;
        bool is_array = type.tag == DW_TAG_array_type;
        if (!is_array && !rtk_tag_is_class(type.tag)) return;
        is_told |= out->first_member && is_instance(&outer, "array<");
        if (!(is_array ? enter_element(&it, &object, is_told) : enter_member(&it, &object))) break;
        is_told = strlen(out->members) > length;
        outer = type;
    }
    out->storage = object.start;
}

bool rtk_path_passes(rtk_path *path, rtk_part *object) {
    for (size_t i = 0; i < path->part_count; i++)
        if (path->parts[i].start == object->start &&
            rtk_types_are_same(&path->parts[i].type, &object->type))
            return true;
    return false;
}
