// drivers.c: a library that a device call has loaded, such as a GL driver, lives outside control.
// The loader runs its destructors as the program exits, so each is replaced by a stub that leaves
// control first.
#include <link.h>
#include <string.h>

#include "subject/base/digest.h"
#include "subject/base/map.h"
#include "subject/play/device/library.h"

static uint64_t loads;    // How many libraries the loader had ever loaded, at our last look.
static rtk_map games_own; // Libraries that were loaded by no device call.

static int visit(struct dl_phdr_info *info, size_t size, void *is_after_call) {
    (void)size;
    struct link_map module = {.l_addr = info->dlpi_addr};
    for (int i = 0; i < info->dlpi_phnum; i++)
        if (info->dlpi_phdr[i].p_type == PT_DYNAMIC)
            module.l_ld = (ElfW(Dyn) *)(info->dlpi_addr + info->dlpi_phdr[i].p_vaddr);
    if (!module.l_ld) return 0;
    long *destructors = (long *)rtk_module_table(&module, DT_FINI_ARRAY, true);
    size_t count = rtk_module_table(&module, DT_FINI_ARRAYSZ, false) / sizeof *destructors;
    if (!destructors || !count || rtk_is_own_code((uintptr_t)*destructors)) return 0;

    uint64_t key = rtk_digest(info->dlpi_addr, info->dlpi_name, strlen(info->dlpi_name));
    if (!*(bool *)is_after_call) *rtk_map_at(&games_own, key) = true;
    for (size_t i = 0; i < count && !rtk_map_get(&games_own, key); i++)
        rtk_module_set_slot(&destructors[i],
                            rtk_library_plain_stub("destructor", (void *)destructors[i]));
    return 0;
}

void rtk_drivers_look(bool is_after_call) {
    uint64_t before = loads;
    loads = rtk_module_loads();
    if (loads == before) return;
    rtk_imports_look(is_after_call);
    dl_iterate_phdr(visit, &is_after_call);
}
