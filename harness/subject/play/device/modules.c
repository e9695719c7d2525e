// modules.c: reads and changes the loader's tables.
#include <link.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#include "subject/play/device/library.h"

// The loader makes these addresses absolute on some architectures only.
uintptr_t rtk_module_table(const struct link_map *module, long tag, bool is_address) {
    for (const ElfW(Dyn) *entry = module->l_ld; entry->d_tag != DT_NULL; entry++) {
        uintptr_t value = entry->d_un.d_val;
        if (entry->d_tag == tag)
            return is_address && value < module->l_addr ? value + module->l_addr : value;
    }
    return 0;
}

// Whether the loader has made the page read-only, as it does with each whole page of RELRO.
static int is_sealed(struct dl_phdr_info *module, size_t size, void *page) {
    (void)size;
    uintptr_t mask = -getauxval(AT_PAGESZ);
    for (int i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *header = &module->dlpi_phdr[i];
        uintptr_t start = module->dlpi_addr + header->p_vaddr;
        if (header->p_type == PT_GNU_RELRO && (uintptr_t)page >= (start & mask) &&
            (uintptr_t)page < ((start + header->p_memsz) & mask))
            return true;
    }
    return false;
}

void rtk_module_set_slot(long *slot, long value) {
    uintptr_t size = getauxval(AT_PAGESZ), page = (uintptr_t)slot & -size;
    bool must_open = dl_iterate_phdr(is_sealed, (void *)page);
    if (must_open && RTK_SYSCALL(SYS_mprotect, page, size, PROT_READ | PROT_WRITE) != 0) return;
    *slot = value;
    if (must_open) RTK_SYSCALL(SYS_mprotect, page, size, PROT_READ);
}

static int count_loads(struct dl_phdr_info *module, size_t size, void *out) {
    (void)size;
    *(uint64_t *)out = module->dlpi_adds;
    return 1;
}

uint64_t rtk_module_loads(void) {
    uint64_t loads = 0;
    dl_iterate_phdr(count_loads, &loads);
    return loads;
}
