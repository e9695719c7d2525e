// counts.c: goes by the block's virtual table, which must lie in the executable.
#include "subject/detect/ownership/counts.h"

#include <link.h>
#include <string.h>

enum { WORD = sizeof(uintptr_t) };

static bool is_in_executable(uintptr_t address, size_t size, uint32_t flags) {
    extern const ElfW(Ehdr) __ehdr_start;
    const ElfW(Phdr) *all = (const void *)((const char *)&__ehdr_start + __ehdr_start.e_phoff);
    for (const ElfW(Phdr) *at = all; at < all + __ehdr_start.e_phnum; at++)
        if (at->p_type == PT_LOAD && (at->p_flags & flags) && address - at->p_vaddr < at->p_memsz &&
            address - at->p_vaddr + size <= at->p_memsz)
            return true;
    return false;
}

// With -fno-rtti there is no name to go by, and the counts have to do.
static bool is_table_of_control(const uintptr_t *table) {
    static const char name[] = "_Sp_counted";
    enum { PREFIX = sizeof "St15" - 1 };
    if ((uintptr_t)table % WORD || !is_in_executable((uintptr_t)table - 2 * WORD, 3 * WORD, PF_R) ||
        table[-2] || !is_in_executable(table[0], 1, PF_X))
        return false;
    if (!table[-1]) return true;
    if (table[-1] % WORD || !is_in_executable(table[-1], 2 * WORD, PF_R)) return false;
    const char *text = ((const char *const *)table[-1])[1];
    if (!is_in_executable((uintptr_t)text, 1 + PREFIX + sizeof name, PF_R)) return false;
    return memcmp(text + (*text == '*') + PREFIX, name, sizeof name - 1) == 0;
}

const rtk_counts *rtk_counts_in(const rtk_heap_block *block) {
    const rtk_counts *it = (const rtk_counts *)block->address;
    bool fits = block->size > 2 * WORD && it->owners >= 0 && it->watchers > 0;
    return fits && is_table_of_control(it->table) ? it : NULL;
}
