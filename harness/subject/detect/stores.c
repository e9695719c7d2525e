// stores.c: a direct-mapped table from a word's address to the site of its latest store. If another
// word has taken the entry, the site in the shadow's cell is used instead.
#include "subject/detect/stores.h"

#include "subject/detect/happens_before.h"
#include "subject/detect/shadow.h"

enum { WORDS = 1 << 21, SITE_MASK = (1 << RTK_SITE_BITS) - 1 };

// An entry's low 18 bits are the store's site. The rest is a hash of the address and the shadow
// cell, to detect collisions.
static uint64_t *later;

static rtk_shadow_cell store_to(uintptr_t address) {
    RTK_EACH_CELL (cell, address)
        if (*cell & RTK_CELL_WRITE) return *cell;
    return 0;
}

static uint64_t print_of(uintptr_t address, rtk_shadow_cell cell) {
    return (address / RTK_GRANULE + cell) * 0x9e3779b97f4a7c15u & ~(uint64_t)SITE_MASK;
}

void rtk_stores_note(const rtk_thread *thread, uintptr_t address, uintptr_t pc) {
    if (!later) later = rtk_take(WORDS * sizeof *later);
    later[address / RTK_GRANULE % WORDS] =
        print_of(address, store_to(address)) | rtk_site_of(thread, pc);
}

bool rtk_stores_saw(uintptr_t address) {
    return store_to(address) != 0;
}

bool rtk_stores_find(uintptr_t address, rtk_moment *out) {
    rtk_shadow_cell cell = store_to(address);
    if (!cell) return false;
    uint64_t entry = later ? later[address / RTK_GRANULE % WORDS] : 0;
    bool is_later = (entry ^ print_of(address, cell)) <= SITE_MASK;
    rtk_name thread = rtk_order_thread_name(rtk_cell_slot(cell), rtk_cell_epoch(cell));
    *out =
        (rtk_moment){thread, RTK_FRAME_UNKNOWN, is_later ? entry & SITE_MASK : rtk_cell_site(cell),
                     0, rtk_cell_epoch(cell)};
    return true;
}
