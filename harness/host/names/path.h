// path.h: the way from an object down to one of its bytes, as the source would write it.
#ifndef RTK_NAMES_PATH_H
#define RTK_NAMES_PATH_H

#include "host/names/types.h"

enum { RTK_LONGEST_PATH = 256, RTK_MOST_PARTS = 32 };

// An object of a type, at an address.
typedef struct rtk_part {
    rtk_type type;
    uint64_t start;
} rtk_part;

typedef struct rtk_path {
    // The object itself, and then each base, member and element that holds the byte.
    rtk_part parts[RTK_MOST_PARTS];
    size_t part_count;
    // The members and indices from the first member that is no inside of a library, as in
    // "tiles[3].height"; the class that declares that member; and its name. They may be empty.
    char members[RTK_LONGEST_PATH];
    rtk_type owner;
    const char *first_member;
    // If it ends in plain storage, where another object may have been put: where that starts.
    uint64_t storage;
} rtk_path;

// `code` is the source of the lines that touched the byte. Only that can tell apart the members of
// a union, and bit-fields. The address may lie past the object, in an array that ends it.
void rtk_path_find(rtk_program *program, rtk_part object, uint64_t address, const char *code,
                   rtk_path *out);
// Whether the object is one of the path's parts.
bool rtk_path_passes(rtk_path *path, rtk_part *object);
// Whether the text has the name as a whole word. False for NULL.
bool rtk_code_has_word(const char *code, const char *name);
bool rtk_is_word_character(char c);

#endif
