// labels.c: a bit for each benign byte, in a word for each line of 64.
#include "subject/detect/labels.h"

#include "subject/base/map.h"

enum { LINE = 64 };

bool rtk_has_labels;

static rtk_map benign_lines, kinds;

static uint64_t key_of(uintptr_t address) {
    return address / LINE + 1;
}

static void set_benign(uintptr_t address, size_t size, bool is_benign) {
    while (size) {
        size_t room = LINE - address % LINE, part = size < room ? size : room;
        uint64_t bits = UINT64_MAX >> (LINE - part) << address % LINE;
        if (is_benign)
            *rtk_map_at(&benign_lines, key_of(address)) |= bits;
        else if (rtk_map_get(&benign_lines, key_of(address)))
            *rtk_map_at(&benign_lines, key_of(address)) &= ~bits;
        address += part;
        size -= part;
    }
}

void rtk_labels_add_benign(uintptr_t address, size_t size) {
    rtk_has_labels = true;
    set_benign(address, size, true);
}

bool rtk_labels_is_benign(uintptr_t address) {
    return rtk_map_get(&benign_lines, key_of(address)) >> address % LINE & 1;
}

void rtk_labels_set_kind(uintptr_t object, rtk_name kind) {
    rtk_has_labels = true;
    if (object) *rtk_map_at(&kinds, object) = kind;
}

rtk_name rtk_labels_kind(uintptr_t object) {
    return object ? (rtk_name)rtk_map_get(&kinds, object) : 0;
}

void rtk_labels_forget(uintptr_t address, size_t size) {
    if (benign_lines.count) set_benign(address, size, false);
    if (rtk_labels_kind(address)) rtk_labels_set_kind(address, 0);
}
