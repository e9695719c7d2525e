// imports.c: points a module's imports of a device's functions at stubs. retake doesn't define
// those names itself, since the linker would then leave the library out, and a build's test for one
// would find retake's.
#include <dlfcn.h>
#include <link.h>
#include <string.h>

#include "subject/play/device/library.h"

// What the module's import leads to, if that is in a device's library. A program may have its own
// function of the name, as a test's mock is.
static void *find_in_device(const struct link_map *module, const char *name) {
    void *real = dlsym(RTLD_NEXT, name);
    void *plugin =
        real || !*module->l_name ? NULL : dlopen(module->l_name, RTLD_LAZY | RTLD_NOLOAD);
    if (plugin) {
        real = dlsym(plugin, name);
        dlclose(plugin);
    }
    if (!real) dlerror();
    Dl_info place;
    return real && dladdr(real, &place) && rtk_library_in_file(place.dli_fname) ? real : NULL;
}

static long stand_in_for(const struct link_map *module, const char *name, bool lookups_only) {
    if (name[0] == 'd' && name[1] == 'l') return rtk_lookups_stand_in(name);
    const rtk_device_library *library = lookups_only ? NULL : rtk_library_of_function(name);
    void *real = library ? find_in_device(module, name) : NULL;
    return real ? rtk_library_stub(library, name, real) : 0;
}

static void divert_table(const struct link_map *module, long table_tag, long size_tag) {
    const ElfW(Rela) *table = (const ElfW(Rela) *)rtk_module_table(module, table_tag, true);
    const ElfW(Sym) *symbols = (const ElfW(Sym) *)rtk_module_table(module, DT_SYMTAB, true);
    const char *names = (const char *)rtk_module_table(module, DT_STRTAB, true);
    if (!table || !symbols || !names) return;
    bool is_sdl2 = strstr(module->l_name, "/libSDL2-"); // It reaches devices only outside control.
    size_t count = rtk_module_table(module, size_tag, false) / sizeof *table;
    // The relocations that name no symbol come first, and are most of them.
    size_t first = table_tag == DT_RELA ? rtk_module_table(module, DT_RELACOUNT, false) : 0;
    for (size_t i = first; i < count; i++) {
        const ElfW(Sym) *symbol = &symbols[ELF64_R_SYM(table[i].r_info)];
        int type = ELF64_ST_TYPE(symbol->st_info);
        if (symbol->st_shndx != SHN_UNDEF || (type != STT_FUNC && type != STT_NOTYPE)) continue;
        long *slot = (long *)(module->l_addr + table[i].r_offset);
        long stand_in = stand_in_for(module, names + symbol->st_name, is_sdl2);
        if (stand_in && *slot != stand_in) rtk_module_set_slot(slot, stand_in);
    }
}

// drivers.c has put stubs in place of a driver's destructors.
static bool is_driver(const struct link_map *module) {
    const uintptr_t *destructors = (const uintptr_t *)rtk_module_table(module, DT_FINI_ARRAY, true);
    return *module->l_name && destructors && rtk_module_table(module, DT_FINI_ARRAYSZ, false) &&
           rtk_is_own_code(*destructors);
}

static bool runs_inside(const struct link_map *module) {
    const rtk_device_library *library = rtk_library_in_file(module->l_name);
    return library ? library->runs_inside : !is_driver(module);
}

void rtk_imports_look(bool is_after_call) {
    static uint64_t loads;
    uint64_t before = loads;
    loads = rtk_module_loads();
    if (loads != before && !is_after_call) rtk_imports_divert();
}

void rtk_imports_divert(void) {
    rtk_thread *self = rtk_leave_control();
    for (const struct link_map *module = _r_debug.r_map; module; module = module->l_next) {
        if (!module->l_ld || !runs_inside(module)) continue;
        divert_table(module, DT_JMPREL, DT_PLTRELSZ);
        divert_table(module, DT_RELA, DT_RELASZ);
    }
    rtk_self = self;
}
