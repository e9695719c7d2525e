// symbols.c: walks one of the file's symbol tables.
#include "subject/base/symbols.h"

#include "subject/base/module_file.h"

static void visit_file(rtk_module_file file, uintptr_t bias, bool exported_only,
                       rtk_symbol_visitor *visit, void *context) {
    const ElfW(Shdr) *table = NULL;
    for (const ElfW(Shdr) *at = file.sections; at < file.sections + file.section_count; at++)
        if (at->sh_type == SHT_DYNSYM ? !table : at->sh_type == SHT_SYMTAB && !exported_only)
            table = at;
    if (!table) return;
    rtk_section names = rtk_module_section_at(file, table->sh_link);
    rtk_section rows = rtk_module_section_at(file, (size_t)(table - file.sections));

    const ElfW(Sym) *symbols = (const ElfW(Sym) *)rows.bytes;
    for (const ElfW(Sym) *at = symbols; at < symbols + rows.size / sizeof *at; at++)
        if (ELF64_ST_TYPE(at->st_info) == STT_FUNC && at->st_shndx != SHN_UNDEF &&
            at->st_name < names.size)
            visit(&(rtk_symbol){(const char *)names.bytes + at->st_name, bias + at->st_value,
                                at->st_size},
                  context);
}

void rtk_symbols_each(const struct link_map *module, bool exported_only, rtk_symbol_visitor *visit,
                      void *context) {
    rtk_module_file file;
    if (!rtk_module_file_open(module, &file)) return;
    visit_file(file, module->l_addr, exported_only, visit, context);
    rtk_module_file_close(file);
}
