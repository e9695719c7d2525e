// containers.c: each library's layout is fixed by its ABI. Another one, such as that of a debug
// mode, has another size, and is told field by field.
#include "host/values/containers.h"

#include "host/names/entries.h"

enum { WORD = sizeof(uint64_t) };

rtk_container rtk_container_of(rtk_value_part *value, const rtk_type *element) {
    rtk_container it = {RTK_CONTAINER_NONE, element->size};
    const char *name = rtk_entry_name(&value->type.entry);
    if (rtk_starts_with(name, "basic_string<char, std::")) {
        if (value->size == 4 * WORD && !strstr(name, "polymorphic_allocator"))
            it.kind = RTK_CONTAINER_GNU_STRING;
        if (value->size == 3 * WORD) it.kind = RTK_CONTAINER_LLVM_STRING;
    }
    if (rtk_starts_with(name, "vector<") && !rtk_starts_with(name, "vector<bool,") &&
        strstr(name, "::allocator<") && value->size == 3 * WORD && element->size)
        it.kind = RTK_CONTAINER_VECTOR;
    return it;
}

rtk_elements rtk_container_elements(rtk_container container, const uint8_t *bytes,
                                    uint64_t address) {
    uint64_t words[3];
    memcpy(words, bytes, sizeof words);
    if (container.kind == RTK_CONTAINER_VECTOR)
        return (rtk_elements){words[0], (words[1] - words[0]) / container.element_size};
    if (container.kind == RTK_CONTAINER_GNU_STRING) return (rtk_elements){words[0], words[1]};
    bool is_long = bytes[0] & 1;
    return is_long ? (rtk_elements){words[2], words[1]}
                   : (rtk_elements){address + 1, bytes[0] >> 1};
}
