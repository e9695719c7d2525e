// captions.c: keeps a caption for each word of the memory.
#include "subject/run/captions.h"

#include "subject/base/map.h"

enum { WORD = sizeof(uintptr_t) };

static rtk_map captions; // By an address divided by WORD.

void rtk_caption_set(const void *memory, size_t size, const char *text) {
    for (uintptr_t word = (uintptr_t)memory / WORD; word * WORD < (uintptr_t)memory + size; word++)
        *rtk_map_at(&captions, word) = (uintptr_t)text;
}

const char *rtk_caption_at(uintptr_t address) {
    return captions.count ? (const char *)rtk_map_get(&captions, address / WORD) : NULL;
}
