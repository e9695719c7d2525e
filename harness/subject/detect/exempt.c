// exempt.c: finds the C++ library's shared objects by their symbols.
#include "subject/detect/exempt.h"

#include <errno.h>

#include "subject/base/map.h"
#include "subject/base/system.h"
#include "subject/detect/shadow.h"
#include "subject/run/heap.h"
#include "subject/run/spare_stack.h"

enum { WORD = sizeof(uintptr_t), SMALLEST_PAGE = 4096 };

// The loader takes several kilobytes of stack to say that it has no such name.
static void replace_with_address(void *name) {
    *(const void **)name = rtk_find_global(*(const char **)name);
}

// 0 if no module has it. `known` remembers the answer, which is slow to find.
static uintptr_t find_symbol(const char *name, uintptr_t *known) {
    if (!*known) {
        const void *found = name;
        rtk_call_with_room(replace_with_address, (void *)&found);
        *known = (uintptr_t)found | 1;
    }
    return *known - 1;
}

// C++ lets threads share these, though `cout << setw(3)` writes to one with no lock.
static bool is_in_standard_stream(uintptr_t address) {
    static const struct {
        const char *name;
        size_t size;
    } streams[] = {
        // libstdc++
        {"_ZSt4cout", 272},
        {"_ZSt4cerr", 272},
        {"_ZSt4clog", 272},
        {"_ZSt3cin", 280},
        {"_ZSt5wcout", 272},
        {"_ZSt5wcerr", 272},
        {"_ZSt5wclog", 272},
        {"_ZSt4wcin", 280},
        // libc++
        {"_ZNSt3__14coutE", 160},
        {"_ZNSt3__14cerrE", 160},
        {"_ZNSt3__14clogE", 160},
        {"_ZNSt3__13cinE", 168},
        {"_ZNSt3__15wcoutE", 160},
        {"_ZNSt3__15wcerrE", 160},
        {"_ZNSt3__15wclogE", 160},
        {"_ZNSt3__14wcinE", 168},
    };
    enum { COUNT = sizeof streams / sizeof *streams };
    RTK_APART static uintptr_t known[COUNT];
    if (rtk_heap_owns(address)) return false;
    for (size_t i = 0; i < COUNT; i++) {
        uintptr_t stream = find_symbol(streams[i].name, &known[i]);
        if (stream && address - stream < streams[i].size) return true;
    }
    return false;
}

// The kernel reads a signal mask before it finds that the request makes no sense.
static bool can_read(uintptr_t word) {
    return word && RTK_SYSCALL(SYS_rt_sigprocmask, -1, word, NULL, WORD) != -EFAULT;
}

// Found here if libstdc++ is linked statically, and by name if a plugin brought it.
extern const uintptr_t _ZTVSt5ctypeIcE[] __attribute__((weak));

// libstdc++'s ctype<char> fills its tables for `narrow` and `widen` on first use, with no lock.
// Every thread stores the same values. <bits/locale_facets.h> puts them at these offsets.
static bool is_in_ctype_cache(uintptr_t address) {
    enum { CACHE_START = 56, CACHE_END = 570, FIRST_FUNCTION = 2, DO_TOUPPER = 2 };
    static uintptr_t known;
    const uintptr_t *table = _ZTVSt5ctypeIcE;
    if (!table) table = (const uintptr_t *)find_symbol("_ZTVSt5ctypeIcE", &known);
    if (!table || address - RTK_STACKS < RTK_STACKS_SIZE) return false;
    table += FIRST_FUNCTION;

    // A named locale's facet, or the program's own, is of a derived class and has a block to
    // itself.
    if (rtk_heap_owns(address)) {
        const rtk_heap_block *block = rtk_heap_block_before(address);
        if (!block || block->size < CACHE_END) return false;
        uintptr_t offset = address - block->address;
        uintptr_t function = *(const uintptr_t *)block->address + DO_TOUPPER * (uintptr_t)WORD;
        return offset >= CACHE_START && offset < CACHE_END && function % WORD == 0 &&
               can_read(function) && *(const uintptr_t *)function == table[DO_TOUPPER];
    }
    // The "C" locale's facet is a global with no symbol, so look back for its virtual table.
    for (uintptr_t at = (address - CACHE_START) & -(uintptr_t)WORD; address - at < CACHE_END;
         at -= WORD) {
        bool is_new_page = at / SMALLEST_PAGE != address / SMALLEST_PAGE &&
                           (at + WORD > address - CACHE_START || (at + WORD) % SMALLEST_PAGE == 0);
        if (is_new_page && !can_read(at)) return false;
        if (*(const uintptr_t *)at == (uintptr_t)table) return true;
    }
    return false;
}

static rtk_map flags;

void rtk_race_exempt_flag(uintptr_t address) {
    if (address) *rtk_map_at(&flags, address) = true;
}

bool rtk_race_is_flag(uintptr_t address) {
    return address && rtk_map_get(&flags, address);
}

bool rtk_race_is_exempt(uintptr_t address) {
    return rtk_race_is_flag(address) || is_in_standard_stream(address) ||
           is_in_ctype_cache(address);
}

void rtk_race_exempt_read(const rtk_thread *thread, uintptr_t word, bool only_if_zero) {
    if (only_if_zero && *(const uintptr_t *)word) return;
    rtk_shadow_cell whole_read = RTK_CELL_BYTES | rtk_cell_stamp(thread->detect.slot, 0);
    rtk_granule_forget(rtk_granule_of(word), RTK_CELL_BYTES,
                       RTK_CELL_BYTES | RTK_CELL_WRITE | RTK_CELL_ATOMIC | RTK_CELL_SLOT,
                       whole_read);
}
